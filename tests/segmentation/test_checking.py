from segmentation import checking
from segmentation.models import RecogniserCheck


def test_the_checks_carry_on_while_another_process_writes(project, add_recordings, contested_progress):
    (recording,) = add_recordings("first")
    segmentation = recording.segmentation
    for number in range(checking._BATCH + 5):
        recording.pk = segmentation.pk = None
        recording.name = f"copy-{number:03}"
        recording.save()
        segmentation.recording = recording
        segmentation.save()
    checking.check_recogniser(project, contested_progress)
    names = [point["name"] for point in RecogniserCheck.objects.get().results["V"]["counts"]["recordings"]]
    assert names == [*(f"copy-{number:03}" for number in range(checking._BATCH + 5)), "first"]
