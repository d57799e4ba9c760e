import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segmentation.acoustics import compute_signals
from segmentation.acoustics.loudness import measure_loudness
from tests.segmentation.acoustics import referee
from tests.segmentation.speech import paragraph, sentence

SECOND_S = np.arange(16_000) / 16_000
SINE = (0.1 * np.sin(2 * np.pi * 1000 * SECOND_S)).astype(np.float32)
NOISE = np.random.default_rng(0).normal(0, 0.1, 16_000)
NAMES = ("loudness", "aperiodicity", "running_duration_s")


def test_a_sine_has_the_stated_loudness_which_grows_as_the_two_thirds_power():
    assert measure_loudness(SINE)[50] == pytest.approx(87.6, abs=0.05)
    assert measure_loudness(2 * SINE)[50] / measure_loudness(SINE)[50] == pytest.approx(1.587, abs=0.001)


def test_a_steady_sine_runs_for_its_whole_length():
    assert compute_signals(SINE).running_duration_s[50] == pytest.approx(1.01, abs=0.005)


@pytest.mark.parametrize(("half_width_s", "expected"), [(0.02025, 0.93), (0.056, 0.96)])
def test_white_noise_is_nearly_wholly_aperiodic(half_width_s, expected):
    signals = compute_signals(NOISE, aperiodicity_half_width_s=half_width_s)
    assert np.median(signals.aperiodicity) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("period", [160, 53])
def test_a_sawtooth_is_periodic_at_its_own_period_and_not_a_multiple(period):
    signals = compute_signals(np.arange(16_000) % period / period - 0.5)
    assert np.median(signals.aperiodicity) < 1e-6
    assert np.median(signals.period_s) == pytest.approx(period / 16_000)


def test_digital_silence_has_no_loudness_and_an_aperiodicity_of_one():
    signals = compute_signals(np.concatenate([np.zeros(16_000), NOISE]))
    assert set(signals.loudness[:90]) == {0}
    assert set(signals.aperiodicity[10:70]) == {1}


def assert_matches_referee(samples):
    signals, wide = compute_signals(samples), samples.astype(np.float64)
    loudness = referee.loudness(wide)
    np.testing.assert_allclose(signals.loudness, loudness * loudness.sum() / (loudness @ loudness), rtol=2e-3)
    for ours, plain in (
        (signals.aperiodicity, referee.aperiodicity(wide)),
        (signals.running_duration_s, referee.running_duration(wide)),
    ):
        assert np.corrcoef(ours, plain)[0, 1] >= 0.999
        assert np.median(ours / plain) == pytest.approx(1, abs=0.005)


def test_the_signals_follow_their_definitions_across_the_joins_of_chunks():
    assert_matches_referee(paragraph(3))


@pytest.mark.parametrize("name", ["de_emodb/03a01Wa", "ru_festvox/ru_0009", "es_css10/19demarzo_0000"])
def test_the_signals_follow_their_definitions_on_real_speech(shared, name):
    import soundfile

    assert_matches_referee(soundfile.read(shared / f"speech/train/{name}.flac", dtype="float32")[0])


@pytest.mark.parametrize("gain", [1e-3, 0.3])
def test_gain_changes_no_signal(gain):
    loud, quiet = compute_signals(sentence()), compute_signals(sentence() * gain)
    for name in NAMES:
        assert np.quantile(np.abs(getattr(loud, name) - getattr(quiet, name)), 0.99) < 1e-3


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 220_000), max_size=6))
def test_blocks_of_any_sizes_give_what_the_whole_gives(cuts):
    samples = paragraph(3)[:220_001]
    whole, pieces = compute_signals(samples), compute_signals(iter(np.split(samples, sorted(cuts))))
    assert pieces.duration_s == whole.duration_s == 220_001 / 16_000
    for name in NAMES:
        np.testing.assert_array_equal(getattr(pieces, name), getattr(whole, name))


@pytest.mark.parametrize("length", [0, 1, 159, 160, 161, 500, 767, 768, 99_839, 99_840])
def test_any_length_gives_one_finite_value_a_frame(length):
    signals = compute_signals(np.resize(NOISE, length))
    assert signals.duration_s == length / 16_000
    for name in NAMES:
        assert np.isfinite(getattr(signals, name)).tolist() == [True] * max(length // 160, 1)
