import numpy as np
import pytest
import soundfile
from django.core.files.storage import default_storage

from corpus.formats.audio import read_audio
from corpus.models import Recording
from segmentation import store
from segmentation.choosing import change_segmenter
from segmentation.corrections import correct_segments
from segmentation.cutting import cut_recording
from segmentation.exports import describe_segments
from segmentation.hmm import load_model
from segmentation.models import Segmentation, WordTiming
from segmentation.pipeline import analyse
from segmentation.tasks import request_segmentation
from tests.segmentation.recordings import upload


def classes_of(recording):
    return "".join(label for _, _, label in describe_segments(recording)["segments"])


@pytest.mark.parametrize("source", ["default", "paper"])
def test_stored_segments_equal_those_of_the_library(project, owner, add_recordings, source):
    change_segmenter(project, owner, source=source)
    (recording,) = add_recordings("one")
    analysis = analyse(read_audio(recording.audio.open(), 16_000).samples, load_model(source))

    for sonorants in "VC":
        (stored,) = store.load_segmented_recordings(project, sonorants)
        expected = analysis.segments(sonorants)
        assert stored.segments.classes.tolist() == expected.classes.tolist()
        assert stored.segments.end_s == pytest.approx(expected.end_s, abs=1e-6)
        assert stored.segments.properties == pytest.approx(expected.properties, abs=1e-4)
    assert (stored.text_syllables, recording.segmentation.settings["source"]) == (4, source)


def test_running_twice_changes_nothing(project, add_recordings, run_jobs):
    add_recordings("one")
    before = (
        store.fingerprint(project),
        list(Segmentation.objects.values("pk")),
        list(WordTiming.objects.values()),
    )
    request_segmentation(project.recordings.all())
    run_jobs()
    after = (
        store.fingerprint(project),
        list(Segmentation.objects.values("pk")),
        list(WordTiming.objects.values()),
    )
    assert after == before


def test_segments_of_the_former_model_are_never_analysed(project, owner, add_recordings, run_jobs):
    add_recordings("one")
    change_segmenter(project, owner, source="paper")
    assert (list(store.load_segmented_recordings(project)), store.count_pending(project)) == ([], 1)
    run_jobs()
    assert [recording.name for recording in store.load_segmented_recordings(project)] == ["one"]


def test_phone_labels_and_the_table_take_the_recognisers_place(project, owner, labelled, run_jobs):
    assert classes_of(labelled) == "SCVNVCVCVS"
    change_segmenter(project, owner, phone_table={"m": "C"})
    run_jobs()
    assert classes_of(labelled) == "SCVCVCVCVS"


def test_a_correction_made_while_the_job_runs_is_in_its_result(project, owner, labelled):
    change_segmenter(project, owner, source="paper")
    cut_recording(labelled, lambda fraction: correct_segments(labelled, [(0.05, 0.1, "V")], owner))
    (stored,) = store.load_segmented_recordings(project)
    assert (stored.segments.start_s[1], stored.segments.end_s[1], stored.segments.classes[1]) == (
        0.05,
        0.1,
        "V",
    )


def test_a_recording_deleted_while_its_job_runs_leaves_nothing(project, owner, labelled):
    change_segmenter(project, owner, source="paper")
    cut_recording(labelled, lambda fraction: Recording.objects.all().delete())
    assert not Segmentation.objects.exists()


def test_words_are_aligned_unless_the_researcher_brought_times(project, add_recordings):
    (plain,), (timed,) = add_recordings("plain"), add_recordings("timed", word_times=True)
    times = store.load_word_times([plain, timed])
    assert (times[timed.pk].source, times[timed.pk].end_s.tolist()) == ("own", [0.8, 1.3])
    assert times[plain.pk].source == "aligned"
    assert times[plain.pk].end_s == pytest.approx([0.8, 1.3], abs=0.07)
    assert [measured.word_times.source for measured in store.load_measured(project)] == ["aligned", "own"]


def test_a_transcript_that_does_not_fit_is_flagged(project, add_recordings, run_jobs):
    (recording,) = add_recordings("one")
    recording.words = ["kitchen", "quickly", "pitched", "puppet"] * 4
    recording.save()
    assert store.load_word_times([recording]) == {}

    request_segmentation(project.recordings.all())
    run_jobs()
    recording.refresh_from_db()
    times = store.load_word_times([recording])[recording.pk]
    assert not times.fits
    assert times.reason in recording.doubt_reasons
    assert not store.recordings_with_word_times(project).exists()


def test_a_silent_recording_comes_first(project, add_recordings, run_jobs, tmp_path, owner_client):
    add_recordings("a speech")
    soundfile.write(tmp_path / "silent.wav", np.zeros(22_050), 22_050)
    upload(project, tmp_path / "silent.wav")
    request_segmentation(project.recordings.all())
    run_jobs()
    first, _ = owner_client.get(f"/projects/{project.pk}/segments/").context["page"]
    assert (first["name"], first["doubt_reasons"]) == ("silent", ["No speech was found."])


def test_lost_audio_fails_the_job_with_its_cause(project, owner, labelled, run_jobs):
    default_storage.delete(labelled.audio.name)
    change_segmenter(project, owner, source="paper")
    run_jobs(allow_failure=True)
    assert "audio of one is missing" in store.segmenting_jobs(project).get().error
