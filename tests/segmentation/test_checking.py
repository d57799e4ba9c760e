from contextlib import closing

import pytest
from django.db import connections

from segmentation import checking
from segmentation.models import RecogniserCheck
from workspace.models import Job


@pytest.mark.django_db(transaction=True)
def test_the_checks_carry_on_while_another_process_writes(project, add_recordings):
    (recording,) = add_recordings("first")
    segmentation = recording.segmentation
    for number in range(checking._BATCH + 5):
        recording.pk = segmentation.pk = None
        recording.name = f"copy-{number:03}"
        recording.save()
        segmentation.recording = recording
        segmentation.save()
    other = connections.create_connection("default")

    def report(fraction):
        with other.cursor() as cursor:
            cursor.execute(f"UPDATE {Job._meta.db_table} SET attempts = attempts + 1")
        Job.objects.update(progress=fraction)

    with closing(other):
        checking.check_recogniser(project, report)
    names = [point["name"] for point in RecogniserCheck.objects.get().results["V"]["counts"]["recordings"]]
    assert names == [*(f"copy-{number:03}" for number in range(checking._BATCH + 5)), "first"]
