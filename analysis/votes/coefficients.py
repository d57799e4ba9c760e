"""Fleiss' kappa and Krippendorff's alpha, with bootstrap intervals over items."""

from dataclasses import dataclass

import numpy as np

from analysis.votes.arrays import Floats, ratio
from analysis.votes.majority import Maybe, find_marks
from listening.matrix import VoteMatrix

RESAMPLES = 2000
MIN_ITEMS = 5
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval; NaN where undefined."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Coefficients:
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate


def measure_agreement(
    matrix: VoteMatrix, *, maybe: Maybe | str = Maybe.MARK, resamples: int = RESAMPLES, seed: int = 0
) -> Coefficients:
    """Kappa and nominal alpha over the slots that two or more listeners answered.

    Both are NaN if all those votes are the same. Whole items are resampled, since the words of a sentence
    are not independent; with fewer than five items, or `resamples=0`, the intervals are NaN.
    """
    sums = _sum_by_item(matrix, maybe)
    values = _coefficients(sums.sum(axis=0))
    limits = np.full((2, 2), np.nan)
    if resamples and len(sums) >= MIN_ITEMS and not np.isnan(values).any():
        drawn = _coefficients(_resample(sums, resamples, np.random.default_rng(seed)).T)
        tail = _tail_probability(len(sums))
        limits = np.nanquantile(drawn, [tail, 1 - tail], axis=1)
    return Coefficients(*(Estimate(*row) for row in np.vstack([values, limits]).T.tolist()))


def _sum_by_item(matrix: VoteMatrix, maybe: Maybe | str) -> Floats:
    """Items x 6 totals, from which both coefficients follow for any selection of items."""
    votes, marks = matrix.answered.sum(axis=0), find_marks(matrix, maybe).sum(axis=0)
    usable = votes >= 2
    if not usable.any():
        return np.empty((0, 6))
    disagreement = ratio(2 * marks * (votes - marks), votes * (votes - 1))
    terms = np.column_stack([usable, ratio(marks, votes), disagreement, votes, marks, disagreement * votes])
    sums = np.add.reduceat(np.where(usable[:, None], terms, 0), matrix.item_starts)
    return sums[sums[:, 0] > 0]


def _coefficients(totals: Floats) -> Floats:
    slots, shares, disagreement, votes, marks, disagreeing_votes = totals
    kappa = 1 - ratio(disagreement * slots, 2 * shares * (slots - shares))
    alpha = 1 - ratio(disagreeing_votes * (votes - 1), 2 * marks * (votes - marks))
    return np.stack([kappa, alpha])


def _resample(sums: Floats, resamples: int, random: np.random.Generator) -> Floats:
    # Drawing counts of the distinct rows is the same as drawing items, and far quicker for short items.
    distinct, counts = np.unique(sums, axis=0, return_counts=True)
    step = max(1, _DRAWS_AT_ONCE // len(distinct))
    return np.vstack(
        [
            random.multinomial(len(sums), counts / len(sums), min(step, resamples - done)) @ distinct
            for done in range(0, resamples, step)
        ]
    )


def _tail_probability(items: int) -> float:
    """Plain percentiles are too narrow for few items; these are as wide as a t interval would be."""
    from scipy.special import ndtr, stdtrit

    return float(ndtr(np.sqrt(items / (items - 1)) * stdtrit(items - 1, 0.025)))
