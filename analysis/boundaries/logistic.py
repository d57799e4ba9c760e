"""Logistic regression whose ridge penalties, one for each group of columns, are set by the data.

The penalties maximise the Laplace approximation of the evidence (MacKay 1992, "The evidence framework
applied to classification networks"). A group that does not help shrinks away, and nothing needs tuning.
"""

import numpy as np
from numpy.typing import NDArray

from analysis.boundaries.cues import Floats

_START_PENALTY = 4.0
_INTERCEPT_PENALTY = 0.01
_MOST_ROUNDS = 60


def expit(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def measure_log_loss(log_odds: Floats, targets: Floats) -> float:
    return float((np.logaddexp(0, log_odds) - targets * log_odds).sum())


def _step(design: Floats, targets: Floats, weights: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """One Newton step, halved until it helps. Returns the weights and their posterior variances."""

    def cost(candidate: Floats) -> float:
        return measure_log_loss(design @ candidate, targets) + float(penalties @ candidate**2) / 2

    chances = expit(design @ weights)
    scaled = design * np.sqrt(chances * (1 - chances))[:, None]
    covariance = np.linalg.inv(scaled.T @ scaled + np.diag(penalties))
    step = covariance @ (design.T @ (targets - chances) - penalties * weights)
    before = cost(weights)
    while cost(weights + step) > before and np.abs(step).max() > 1e-9:
        step /= 2
    return weights + step, np.diag(covariance)


def fit_logistic(columns: Floats, targets: Floats, groups: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """The weights (1 + columns,), intercept first, and the penalty on each.

    `columns` is (rows, columns) and `groups` numbers each column's group from 0. A target is the
    probability that its row is positive: the row counts as positive with that weight, and as negative
    with the rest.
    """
    design = np.column_stack([np.ones(len(columns)), columns])
    weights = np.zeros(design.shape[1])
    penalties = np.full(design.shape[1], _START_PENALTY)
    penalties[0] = _INTERCEPT_PENALTY
    for round_number in range(_MOST_ROUNDS):
        previous = weights
        weights, variances = _step(design, targets, weights, penalties)
        if np.abs(weights - previous).max() < 2e-3 and round_number > 4:
            break
        if round_number >= 3:
            determined = np.bincount(groups, (1 - penalties * variances)[1:])
            # A weak prior on each penalty keeps it finite, both for a useless group and a perfect one.
            penalties[1:] = ((determined + 0.5) / (np.bincount(groups, weights[1:] ** 2) + 0.01))[groups]
    return weights, penalties
