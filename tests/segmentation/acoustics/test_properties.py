import numpy as np
import pytest

from segmentation.acoustics import Signals, measure_segments


def make_signals(loudness):
    rng, frames = np.random.default_rng(0), len(loudness)
    return Signals(
        loudness, rng.random(frames), np.zeros(frames), rng.uniform(0.02, 0.5, frames), frames / 100
    )


def test_properties_equal_sums_over_tenths_of_a_millisecond():
    signals = make_signals(np.random.default_rng(1).random(100))
    edges_s = np.array([0, 0.0032, 0.155, 0.2, 0.6127, 1])
    found = measure_segments(signals, edges_s[:-1], edges_s[1:], list("SCVCS"))
    mean_aperiodicity = np.average(signals.aperiodicity, weights=signals.loudness)
    for start_s, end_s, row in zip(edges_s, edges_s[1:], found.properties, strict=False):
        times_s = np.arange(start_s + 5e-5, end_s, 1e-4)
        frame, duration_s = np.minimum(np.round(times_s * 100).astype(int), 99), end_s - start_s
        weighted = signals.loudness[frame] * 1e-4 / (0.1 + duration_s)
        expected = [
            np.log(duration_s),
            weighted.sum(),
            weighted @ (signals.aperiodicity[frame] - mean_aperiodicity),
            weighted @ (times_s - (start_s + end_s) / 2),
            np.log(np.mean(1 / signals.running_duration_s[frame])),
        ]
        assert row == pytest.approx(expected, abs=1e-9)


def test_constant_loudness_has_no_skew_wherever_the_edges_fall():
    found = measure_segments(make_signals(np.ones(50)), [0.013, 0.1], [0.1, 0.337], ["C", "V"])
    assert found.properties[:, 3] == pytest.approx([0, 0], abs=1e-12)


@pytest.mark.parametrize(
    ("sonorants", "classes", "ends_s"), [("V", "CVS", [0.1, 0.3, 0.5]), ("C", "CVS", [0.2, 0.3, 0.5])]
)
def test_sonorant_consonants_join_the_class_they_count_as(sonorants, classes, ends_s):
    starts_s, signals = [0, 0.1, 0.2, 0.3, 0.3], make_signals(np.ones(50))
    found = measure_segments(signals, starts_s, [*starts_s[1:], 0.5], list("CNVCS"), sonorants)
    assert ("".join(found.classes), found.end_s.tolist()) == (classes, ends_s)


def test_silence_and_no_intervals_give_finite_results():
    signals = make_signals(np.zeros(50))
    assert np.isfinite(measure_segments(signals, [0], [0.5], ["S"]).properties).all()
    assert measure_segments(signals, [], [], []).properties.shape == (0, 5)
