import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM
from scipy.signal import resample
from scipy.sparse.csgraph import shortest_path

from segmentation.hmm import load_model
from segmentation.hmm.paper import STATE_CLASSES
from segmentation.hmm.paper_features import measure_hearing
from segmentation.hmm.recogniser import compute_paper_features
from segmentation.hmm.recognition import C, S, V
from tests.segmentation.acoustics import referee
from tests.segmentation.speech import sentence

SAMPLES = sentence()[:24_000]


@pytest.mark.parametrize(
    ("index", "states", "gaussians", "fewest"), [(S, 11, 1, 11), (C, 4, 4, 2), (V, 4, 4, 3)]
)
def test_the_shipped_model_has_the_papers_topology(index, states, gaussians, fewest):
    arrays, own = load_model("paper").arrays, index == STATE_CLASSES
    assert np.count_nonzero(arrays["weights"][own], axis=1).tolist() == [gaussians] * states
    assert shortest_path(arrays["transitions"][np.ix_(own, own)] > 0, unweighted=True)[0, -1] + 1 == fewest
    assert not arrays["transitions"][own][:-1, ~own].any()
    assert arrays["transitions"][own].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_state_densities_equal_hmmlearns():
    model, features = load_model("paper"), compute_paper_features(SAMPLES)[0].astype(np.float64)
    reference = GMMHMM(19, n_mix=4)
    reference.means_, reference.covars_, reference.weights_ = (
        model.arrays[name].astype(np.float64) for name in ("means", "variances", "weights")
    )
    with np.errstate(divide="ignore"):
        expected = reference._compute_log_likelihood(features)
    np.testing.assert_allclose(model.score_states(features), expected, atol=1e-2, rtol=1e-5)


def test_the_41_features_start_with_the_unsmoothed_spectrum_and_end_with_the_recent_past():
    features, signals = compute_paper_features(SAMPLES)
    assert features.shape == (150, 41)
    np.testing.assert_allclose(
        features[:, :30], referee.spectral_components(SAMPLES, 1, lowest_hz=80), atol=5e-3
    )
    assert features[100, 38] == pytest.approx(np.log(signals.running_duration_s[100] / 0.1), abs=1e-6)
    assert features[100, 39] == pytest.approx(signals.loudness[75:100].mean(), rel=1e-5)


def test_voicing_equals_a_plain_loop_over_lags():
    bands = np.array([resample(output, 15_000) for _, output in referee.rectified_bands(SAMPLES, 80)])
    offsets = np.arange(-112, 113)
    weights = 1 + np.cos(np.pi * offsets / 112)
    voicing = measure_hearing(SAMPLES)[:, -2]
    for frame in (30, 62, 105):
        at = 100 * frame + offsets
        mismatch = [
            np.average(np.abs(bands[:, at] - bands[:, at + lag]).sum(axis=0), weights=weights)
            for lag in range(25, 201)
        ]
        assert voicing[frame] == pytest.approx(np.mean(mismatch) - min(mismatch), rel=0.01)
