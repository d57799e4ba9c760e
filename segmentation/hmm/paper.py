"""The recogniser of Kochanski et al.: a Gaussian-mixture HMM for each of S, C and V."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from segmentation.acoustics.frames import Floats
from segmentation.acoustics.signals import Signals
from segmentation.acoustics.spectrum import average_frames
from segmentation.hmm.recognition import (
    CLASSES,
    C,
    Recognition,
    S,
    V,
    find_changes,
    mean_confidence,
    split_sonorants,
    time_intervals,
)
from segmentation.hmm.stored import StoredModel
from segmentation.hmm.viterbi import Chain, best_path

# The arcs between each class's emitting states. Its shortest path takes 11, 2 and 3 frames.
ARCS = {
    S: np.eye(11) + np.eye(11, k=1),
    C: np.triu(np.ones((4, 4))),
    V: np.triu(np.ones((4, 4))) - np.eye(4, k=3),
}
GAUSSIANS = {S: 1, C: 4, V: 4}
SONORANT_GAUSSIANS = 16
STATE_CLASSES = np.repeat(list(ARCS), [len(arcs) for arcs in ARCS.values()])

# The paper does not part vowels from sonorant consonants; these are the costs of doing so, in log score.
_SONORANT_CHANGE = -6.0
# A ratio of loudness, equal to about 5 dB.
_LEAST_SPEECH_SWELL = 1.5


def _log_densities(features: Floats, means: Floats, variances: Floats, weights: Floats) -> Floats:
    """(frames, mixtures), for means and variances (mixtures, Gaussians, features). Unused Gaussians weigh 0."""
    precisions = 1 / variances.astype(np.float64)
    offsets = np.log(np.maximum(weights, 1e-30, dtype=np.float64)) - 1e6 * (weights == 0)
    offsets -= 0.5 * np.sum(means**2 * precisions + np.log(2 * np.pi * variances), axis=-1)
    slopes = np.concatenate([means * precisions, -0.5 * precisions], axis=-1)
    logs = slopes @ np.hstack([features, features**2]).T + offsets[..., None]
    peaks = logs.max(axis=1)
    return (peaks + np.log(np.exp(np.maximum(logs - peaks[:, None], -50)).sum(axis=1))).T


def _is_steady(loudness: Floats) -> bool:
    """Whether nothing rises above the background. The features scale such a recording up to a long fricative."""
    smoothed = average_frames(loudness, 10) / average_frames(np.ones_like(loudness), 10)
    return bool(smoothed.max() <= _LEAST_SPEECH_SWELL * np.quantile(smoothed, 0.1))


@dataclass(frozen=True, eq=False)
class PaperModel(StoredModel):
    """`arrays` holds `start`, `transitions`, and the `means`, `variances` and `weights` of the 19 states.

    The same three with the prefix `sonorant_` are one mixture for vowels and one for sonorant consonants.
    """

    arrays: dict[str, Floats]
    kind: ClassVar[str] = "paper"

    def score_states(self, features: Floats, prefix: str = "") -> Floats:
        """Log densities (frames, states)."""
        mixtures = [self.arrays[prefix + name] for name in ("means", "variances", "weights")]
        return _log_densities(features.astype(np.float64), *mixtures)

    def recognise(self, features: Floats, signals: Signals) -> Recognition:
        frames, duration_s = len(features), signals.duration_s
        if _is_steady(signals.loudness):
            return Recognition(np.zeros(1), np.array([duration_s]), CLASSES[[S]], confidence=1.0)
        shares, vowel_log_odds = np.empty((frames, len(ARCS)), np.float32), np.empty(frames)

        def score(stretch: slice) -> Floats:
            scores = self.score_states(features[stretch])
            best = np.column_stack([scores[:, each == STATE_CLASSES].max(axis=1) for each in ARCS])
            odds = np.exp(best - best.max(axis=1, keepdims=True))
            shares[stretch] = odds / odds.sum(axis=1, keepdims=True)
            vowel_log_odds[stretch] = self.score_states(features[stretch], "sonorant_") @ [1, -1]
            return scores

        is_last = np.append(np.diff(STATE_CLASSES) != 0, True)
        start, transitions = (self.arrays[name].astype(np.float64) for name in ("start", "transitions"))
        coarse = STATE_CLASSES[best_path(Chain(start, transitions, is_last), score, frames)]
        classes = split_sonorants(coarse, vowel_log_odds, np.full((frames, 2), _SONORANT_CHANGE))
        intervals = time_intervals(classes, find_changes(classes), duration_s)
        return Recognition(*intervals, confidence=mean_confidence(coarse, shares))
