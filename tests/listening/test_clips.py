import io

import numpy as np
import pytest
import soundfile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from listening import clips, examples, loudness
from listening.studies import create_study, open_study, return_to_draft
from tests.listening.factories import make_recording, make_study, visitor
from workspace.storage import list_stored_files


def sine(frequency_hz, seconds, rate_hz=48_000):
    return np.sin(2 * np.pi * frequency_hz * np.arange(round(seconds * rate_hz)) / rate_hz)


def test_loudness_agrees_with_the_standards_calibration_tone():
    """ITU-R BS.1770 has a full-scale 997 Hz sine in one channel read -3.01."""
    assert loudness.measure_loudness_db(sine(997, 2), 48_000) == pytest.approx(-3.01, abs=0.3)


def test_pauses_do_not_make_a_recording_count_as_quiet():
    speech = 0.1 * sine(300, 8)
    with_pause = np.concatenate([speech, 0.001 * sine(300, 16)])
    levels = [loudness.measure_loudness_db(samples, 48_000) for samples in (speech, with_pause)]
    assert levels[1] == pytest.approx(levels[0], abs=0.2)


@given(st.integers(1, 9000), st.floats(0, 1), st.integers(1, 9), st.integers(0, 99))
def test_matching_never_clips(length, scale, peakiness, seed):
    samples = scale * np.random.default_rng(seed).uniform(-1, 1, length) ** (2 * peakiness**2 - 1)
    matched = loudness.match_loudness(samples, 8000)
    assert np.isfinite(matched).all() and np.abs(matched).max() <= 1


@pytest.mark.parametrize(
    ("options", "difference_db"), [({}, 0), ({"lossless_audio": True}, 0), ({"match_loudness": False}, 26)]
)
def test_listeners_hear_recordings_at_one_loudness(project, options, difference_db):
    recordings = [
        make_recording(project, "quiet", "a b", amplitude=0.02, duration_s=1, rate_hz=10_000),
        make_recording(project, "loud", "c d", amplitude=0.4, duration_s=1, rate_hz=44_100),
    ]
    study = create_study(project, "Levels", recordings, practice_trials=0, **options)
    open_study(study)
    listener = visitor(study).start()
    heard = [soundfile.read(io.BytesIO(listener.hear(trial))) for trial in listener.page["trials"]]
    assert np.ptp([20 * np.log10(samples.std()) for samples, _ in heard]) == pytest.approx(
        difference_db, abs=0.3
    )
    assert [len(samples) / rate_hz for samples, rate_hz in heard] == pytest.approx([1, 1], abs=0.01)


def test_audio_is_ranged_and_private(project, client):
    study = make_study(project)
    listener, other = visitor(study).start(), visitor(study).start()
    trial = listener.page["trials"][0]
    probe = listener.get(trial["audio"], Range="bytes=0-1")
    assert (probe.status_code, probe["Content-Type"]) == (206, "audio/mpeg")
    assert probe["Content-Range"] == f"bytes 0-1/{len(listener.hear(trial))}"
    assert b"".join(probe.streaming_content) == listener.hear(trial)[:2]
    assert "private" in probe["Cache-Control"]
    assert (client.get(trial["audio"]).status_code, other.get(trial["audio"]).status_code) == (403, 404)
    assert client.get(reverse("listening:sound", args=[study.slug]), {"name": "volume"}).status_code == 403
    for name in (f"example-{study.items.first().pk}", "synthetic-9", "headphones-0-0", "volume-x", ""):
        assert listener.get(f"sound/?name={name}").status_code == 404


def test_a_trials_audio_costs_one_read_and_one_update(project, run_jobs, django_assert_num_queries):
    listener = visitor(make_study(project)).start()
    run_jobs()
    trial = listener.page["trials"][0]
    for query_count in (2, 1):
        with django_assert_num_queries(query_count):
            listener.hear(trial)
    assert listener.get(f"audio/{10**30}/").status_code == 404


def test_a_synthetic_example_is_made_once_for_each_kind_of_audio(project, monkeypatch):
    made, synthesise = [], examples.synthesise
    monkeypatch.setattr(examples, "synthesise", lambda example: made.append(example) or synthesise(example))
    clips.synthetic_clip.cache_clear()
    formats = []
    for lossless in (False, False, True):
        listener = visitor(make_study(project, lossless_audio=lossless)).start(until="tutorial")
        formats.append(soundfile.info(io.BytesIO(listener.hear({"audio": "sound/?name=synthetic-0"}))).format)
    assert (formats, len(made)) == (["MP3", "MP3", "FLAC"], 2)


def test_opening_prepares_every_clip(project, run_jobs):
    study = make_study(project)
    run_jobs()
    assert all(item.clip.size for item in study.items.all())


def test_going_back_to_a_draft_leaves_no_clip_behind(project, run_jobs, django_capture_on_commit_callbacks):
    study = make_study(project)
    run_jobs()
    with django_capture_on_commit_callbacks(execute=True):
        return_to_draft(study)
    assert not list(list_stored_files(study.folder))


def test_the_synthetic_examples_pause_only_where_they_are_marked_sure():
    for example in examples.EXAMPLES:
        sounding = np.flatnonzero(examples.synthesise(example))
        pauses = np.count_nonzero(np.diff(sounding) > 0.2 * examples.RATE_HZ)
        assert pauses == (example.marks.count("2") if example.layer == "boundary" else 0)
        assert len(example.marks) == len(example.words) - (example.layer == "boundary")
