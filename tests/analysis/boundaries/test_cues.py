import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.boundaries.catalogue import CUES
from analysis.boundaries.cues import Speech, measure_cues
from analysis.boundaries.table import Sample, tabulate
from segmentation.acoustics import compute_signals, measure_segments

# One word falls from 200 to 100 Hz. After a pause the next is level at 150 Hz, and louder.
_PITCH_HZ = np.r_[np.geomspace(200, 100, 8000), np.zeros(3200), np.full(4800, 150)]
_GAIN = np.repeat([0.1, 0, 0.3], [8000, 3200, 4800])
SIGNALS = compute_signals((_GAIN * (np.cumsum(_PITCH_HZ) / 16_000 % 1 - 0.5)).astype(np.float32))
_EDGES_S = np.array([0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 0.8, 1])
SEGMENTS = measure_segments(SIGNALS, _EDGES_S[:-1], _EDGES_S[1:], np.array(list("CVCVCVSCV")), "C")


def test_planted_pitch_loudness_and_lengths_are_measured():
    measured = measure_cues(Speech(["tatata", "ta"], np.array([[0, 0.5], [0.7, 1]]), "", SIGNALS, SEGMENTS))
    cues = {name: values[0] for name, values in measured.cues.items()}
    assert measured.pause_s.tolist() == [0.2]
    assert cues["pitch_end_slope"] == pytest.approx(-12 / 50, abs=0.03)
    assert cues["pitch_reset"] == pytest.approx(6, abs=0.7)
    assert cues["loudness_reset"] > 0.5
    assert np.exp([cues["final_vowel"], cues["next_onset"]]) - 0.03 == pytest.approx([0.2, 0.1])
    assert measured.vowels.tolist() == [[5, 8]]
    measured_cues = np.isfinite(tabulate([Sample(measured, "", "")]).values[0])
    unknown = {name for name, known in zip(CUES, measured_cues, strict=True) if not known}
    # Nothing comes before the first word or soon enough after the pause.
    assert unknown == {
        name for name in CUES if name.startswith("previous") or name.endswith("departure_after")
    }


@given(st.lists(st.tuples(st.floats(-0.1, 1.1), st.floats(0, 0.5)), min_size=1, max_size=8))
def test_any_word_times_give_cues_that_are_finite_or_missing(spans):
    times_s = np.cumsum(sorted(spans), axis=1)
    measured = measure_cues(Speech(["a"] * len(spans), times_s, "", SIGNALS, SEGMENTS))
    values = tabulate([Sample(measured, "", "")]).values
    assert values.shape == (len(spans) - 1, len(CUES))
    assert not np.isinf(values).any()
