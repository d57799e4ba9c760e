import io
from functools import cache

import numpy as np
import pytest
from scipy.signal import lfilter

from segmentation.hmm import default, load_model, recognise
from segmentation.hmm.recogniser import MODELS_FOLDER
from segmentation.phones import merge_neighbours
from tests.segmentation.speech import agreement, intervals_of, paragraph, sentence
from workspace.errors import InputError

both_models = pytest.mark.parametrize("kind", ["default", "paper"])


@cache
def first_sentence(kind):
    return recognise(sentence(), load_model(kind))


@both_models
@pytest.mark.parametrize("sonorants", ["V", "C"])
def test_segments_cover_the_recording_and_keep_their_minimum_durations(kind, sonorants):
    found = first_sentence(kind)
    assert [0, *found.end_s] == [*found.start_s, len(sentence()) / 16_000]
    segments = merge_neighbours(intervals_of(found), sonorants)
    assert len(segments) > 30
    for start_s, end_s, name in segments[1:-1]:
        assert end_s - start_s > {"C": 0.02, "V": 0.03, "S": 0.11}[name] - 1e-9


def test_the_default_finds_about_one_vowel_for_each_syllable():
    # "When the ferry finally left the harbour, most of the passengers were already asleep below deck."
    # Its 26 syllables make 24 runs of vowels, since two pairs of them touch.
    assert np.sum(first_sentence("default").classes == "V") == pytest.approx(24, abs=3)


@both_models
@pytest.mark.parametrize("gain", [0.001, 0.4])
def test_gain_changes_no_segment(kind, gain):
    found, expected = recognise(sentence() * gain, load_model(kind)), first_sentence(kind)
    assert found.classes.tolist() == expected.classes.tolist()
    assert found.start_s == pytest.approx(expected.start_s, abs=0.0011)


def noises():
    white = np.random.default_rng(0).normal(0, 0.05, 32_000)
    hum = 0.1 * np.sin(2 * np.pi * 50 * np.arange(32_000) / 16_000)
    return {
        "silence": 0 * white,
        "dither": np.round(white * 8) / 32768,
        "white": white,
        "rumble": lfilter([0.2], [1, -0.97], white),
        "hum": hum + white / 50,
    }


@both_models
@pytest.mark.parametrize("noise", noises())
def test_silence_or_noise_alone_is_one_pause(kind, noise):
    assert intervals_of(recognise(noises()[noise], load_model(kind))) == [(0, 2, "S")]


def test_a_long_noisy_pause_between_sentences_stays_a_pause():
    samples = np.concatenate([sentence(), np.zeros(20 * 16_000), sentence()])
    samples += np.random.default_rng(0).normal(0, sentence().std() / 10, len(samples))
    found = recognise(samples, load_model())
    assert np.max((found.end_s - found.start_s)[found.classes == "S"]) >= 20


@both_models
@pytest.mark.parametrize("length", [1, 159, 160, 330, 480, 1000, 2100])
def test_the_shortest_recordings_are_covered_exactly(kind, length):
    found = recognise(sentence()[8000 : 8000 + length], load_model(kind))
    assert [0, *found.end_s] == [*found.start_s, length / 16_000]
    assert np.all(found.end_s > found.start_s)
    assert 0 <= found.confidence <= 1.0001


def test_noise_changes_little_but_lowers_the_confidence():
    noise = np.random.default_rng(0).normal(0, sentence().std(), len(sentence()))
    clean = first_sentence("default")
    assert agreement(clean, recognise(sentence() + noise / 10, load_model())) > 0.88
    assert recognise(sentence() + noise, load_model()).confidence < clean.confidence - 0.03


def test_running_the_network_in_stretches_changes_nothing(monkeypatch):
    whole = recognise(paragraph(2), load_model())
    monkeypatch.setattr(default, "_STRETCH_FRAMES", 150)
    np.testing.assert_allclose(
        recognise(paragraph(2), load_model()).log_posteriors, whole.log_posteriors, atol=1e-3
    )
    np.testing.assert_allclose(np.exp(whole.log_posteriors).sum(axis=1), 1, atol=1e-4)


@both_models
def test_a_shipped_model_is_small_plain_arrays_that_survive_a_round_trip(kind):
    model, path = load_model(kind), MODELS_FOLDER / f"{kind}.npz"
    assert path.stat().st_size <= 5_000_000
    with np.load(path, allow_pickle=False) as arrays:
        assert {arrays[name].dtype.name for name in arrays} == {"float32"}
    again = load_model(model.to_bytes())
    assert (again.kind, again.digest, again.to_bytes()) == (kind, model.digest, path.read_bytes())


def saved(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def test_a_file_that_is_no_sound_model_is_refused_by_name(tmp_path):
    model, path = load_model(), tmp_path / "mine.npz"
    for content in (
        b"",
        b"not a model",
        model.to_bytes()[:100_000],
        saved(input=np.array([{"needs": "pickle"}])),
        saved(**model.arrays | {"input": model.arrays["input"] * np.nan}),
        saved(**model.arrays | {"input": model.arrays["input"][1:]}),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"mine\.npz is damaged"):
            load_model(path)
    with pytest.raises(InputError, match=r"papre: .* default, paper or a trained file"):
        load_model("papre")
