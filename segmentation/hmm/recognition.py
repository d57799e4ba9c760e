"""From the class of each frame to timed intervals: the part that both recognisers share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import FRAME_S, Floats
from segmentation.hmm.viterbi import FORBIDDEN, Chain, best_path

# Frames carry an index into this. The first three are the paper's classes, in which V includes N.
CLASSES = np.array(["S", "C", "V", "N"])
S, C, V, N = range(4)
FEWEST_FRAMES = np.array([11, 2, 3, 2])


@dataclass(frozen=True)
class Recognition:
    """Consecutive intervals of the classes C, N, V and S that cover a recording.

    `confidence` is the mean probability that the model gives to the class it chose for a frame of speech.
    The network also gives `log_posteriors` (frames, PHONE_CLASSES), and `phone_onset_logits` (frames,)
    for a phone starting between a frame and the one before.
    """

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    classes: NDArray[np.str_]
    confidence: float
    log_posteriors: Floats | None = None
    phone_onset_logits: Floats | None = None


def _sonorant_chain() -> Chain:
    """State 0 is outside a sonorant run. States 1 to 3 are a vowel, and 4 and 5 a sonorant consonant."""
    arcs = np.zeros((6, 6))
    for source, targets in enumerate([(0, 1, 4), (2,), (3,), (0, 3, 4), (5,), (0, 1, 5)]):
        arcs[source, list(targets)] = 1
    return Chain(arcs[0], arcs, arcs[:, 0] > 0)


_SONORANT_CHAIN = _sonorant_chain()
_SONORANT_CLASSES = np.array([S, V, V, V, N, N])


def split_sonorants(
    classes: NDArray[np.intp], vowel_log_odds: Floats, onset_scores: Floats
) -> NDArray[np.intp]:
    """Turn the sonorant consonants inside each run of V into N, leaving the runs where they are.

    `onset_scores` (frames, 2) are what a change to V and to N adds to a path's log score.
    """
    is_sonorant = classes == V
    is_inside = is_sonorant & np.r_[False, is_sonorant[:-1]]

    def score(frames: slice) -> Floats:
        scores = np.zeros((frames.stop - frames.start, len(_SONORANT_CLASSES)))
        scores[:, 0] = FORBIDDEN * is_sonorant[frames]
        scores[:, 1:4] = vowel_log_odds[frames, None]
        scores[:, 1::3] += onset_scores[frames] * is_inside[frames, None]
        scores[~is_sonorant[frames], 1:] = FORBIDDEN
        return scores

    return np.where(is_sonorant, _SONORANT_CLASSES[best_path(_SONORANT_CHAIN, score, len(classes))], classes)


def find_changes(classes: NDArray[np.intp]) -> NDArray[np.intp]:
    """The frames whose class differs from that of the frame before."""
    return np.flatnonzero(classes[1:] != classes[:-1]) + 1


def time_intervals(
    classes: NDArray[np.intp], changes: Floats | NDArray[np.intp], duration_s: float
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.str_]]:
    """Starts, ends and names of the runs in `classes`, to the millisecond.

    `changes` places each later run's start in frames, perhaps with a fraction. No run is left shorter than
    its minimum, except for a silence that the recording's start or end cuts short.
    """
    runs = classes[np.concatenate([[0], find_changes(classes)])]
    is_sonorant = np.concatenate([[False], runs >= V, [False]])
    # A sonorant consonant alone is a whole V in the paper's terms.
    is_alone = is_sonorant[1:-1] & ~is_sonorant[:-2] & ~is_sonorant[2:]
    least_ms = np.where(is_alone, FEWEST_FRAMES[V], FEWEST_FRAMES[runs]) * round(1000 * FRAME_S)
    for end, inwards in ((0, classes), (-1, classes[::-1])):
        if runs[end] == S and np.any(inwards[: FEWEST_FRAMES[S]] != S):
            least_ms[end] = 1
    earliest_ms = np.cumsum(least_ms)
    slack_ms = np.round((changes - 0.5) * 1000 * FRAME_S) - earliest_ms[:-1]
    most_slack_ms = max(np.floor(1000 * duration_s + 1e-6) - earliest_ms[-1], 0)
    slack_ms = np.maximum.accumulate(np.minimum(np.maximum(slack_ms, 0), most_slack_ms))
    edges_s = np.concatenate([[0], (earliest_ms[:-1] + slack_ms) / 1000, [duration_s]])
    return edges_s[:-1], edges_s[1:], CLASSES[runs]


def mean_confidence(classes: NDArray[np.intp], shares: Floats) -> float:
    """From the paper's class of each frame and the probabilities (frames, 3) of S, C and V."""
    chosen = shares[np.arange(len(classes)), classes]
    return float(chosen[classes != S].mean() if classes.any() else chosen.mean())
