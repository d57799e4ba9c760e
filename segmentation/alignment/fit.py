"""How far to trust each word's times, and whether a transcript belongs to its audio."""

import numpy as np
from numpy.typing import NDArray

from segmentation.alignment.evidence import Evidence

Floats = NDArray[np.float64]

# A word's match is what it gained over an aside, as a share of the most that could be gained there.
# This logistic model of being placed within 100 ms was fitted on training speech with damaged transcripts.
_INTERCEPT, _SPREAD_WEIGHT = 1.0, -1.65
_MATCH_WEIGHTS_BY_REACH = {0: 1.1, 1: 2.4, 4: 9.9}
_MATCH_RANGE = (-0.5, 0.7)
_GAIN_PER_WORD = 3.0  # What a word's onsets can add.

_LEAST_MATCH, _LEAST_COVERED, _MOST_OMITTED = 0.11, 0.65, 0.25


def _add_nearby(values: Floats, reach: int) -> Floats:
    return np.convolve(values, np.ones(2 * reach + 1))[reach : reach + len(values)]


def _explain_misfit(match: float, covered: float, omitted: float) -> str:
    if omitted > _MOST_OMITTED:
        return f"About {omitted:.0%} of the transcript's words were not found in the audio."
    if match * covered < _LEAST_MATCH:
        return "The transcript does not sound like the audio. Check that they belong together."
    if covered < _LEAST_COVERED:
        return f"About {1 - covered:.0%} of the speech is missing from the transcript."
    return ""


def judge_fit(
    edges: Floats, spreads: Floats, scores: Floats, evidence: Evidence, is_spelled: NDArray[np.bool_]
) -> tuple[Floats, str]:
    """Each word's confidence, and why the transcript does not fit, if it does not.

    The first three are (words, 2), from `find_edges`. Tags and numbers, which are not spelled, match
    anything equally, and so say nothing either way.
    """
    attainable = np.append(0, np.cumsum(evidence.score_best_classes()))
    inside = np.diff(attainable[np.clip(np.rint(edges), 0, len(evidence)).astype(np.intp)])[:, 0]
    possible = inside + _GAIN_PER_WORD
    gained = np.where(is_spelled, np.diff(scores)[:, 0], 1.5 * _LEAST_MATCH * possible)
    log_odds = _INTERCEPT + _SPREAD_WEIGHT * np.log1p(spreads.sum(axis=1))
    for reach, weight in _MATCH_WEIGHTS_BY_REACH.items():
        log_odds += weight * np.clip(_add_nearby(gained, reach) / _add_nearby(possible, reach), *_MATCH_RANGE)
    is_omitted = np.diff(edges)[:, 0] < 1.5
    confidence = np.where(is_omitted, 0, 1 / (1 + np.exp(-log_odds)))
    if attainable[-1] < 1:
        return np.zeros(len(confidence)), "No speech was found in the audio."
    return confidence, _explain_misfit(
        gained.sum() / possible.sum(), inside.sum() / attainable[-1], is_omitted.mean()
    )
