"""Are there enough listeners? Split-half reliability of the words' shares, against panel size."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.votes.arrays import Floats, ratio
from analysis.votes.majority import Maybe, find_marks
from listening.matrix import VoteMatrix

_MOST_SIZES = 16
_MIN_SLOTS = 10
# A large panel's splits hardly differ from each other, so it needs fewer of them.
_MOST_SPLITS, _FEWEST_SPLITS, _CELLS_IN_ALL = 200, 10, 20_000_000


@dataclass(frozen=True)
class SplitHalf:
    """The correlation of two panels of `listeners` each: its mean, and the middle 95% of the splits."""

    listeners: int
    correlation: float
    low: float
    high: float


@dataclass(frozen=True)
class Reliability:
    curve: list[SplitHalf]
    splits: int
    listeners_per_word: int  # The median.
    single_listener: float  # By Spearman-Brown from the largest halves, like `panel`.
    panel: float


def measure_reliability(
    matrix: VoteMatrix, *, maybe: Maybe | str = Maybe.MARK, seed: int = 0
) -> Reliability | None:
    """Correlate the shares of two disjoint random panels, for sizes up to half the listeners per word.

    Each slot's halves come from those who answered it, so partial lists are no obstacle. Gives None with
    fewer than two listeners per word or ten slots, or where the shares do not vary.
    """
    answered, marked = matrix.answered, find_marks(matrix, maybe)
    votes = answered.sum(axis=0)
    per_word = int(np.median(votes[votes > 0])) if votes.any() else 0
    if per_word < 2 or np.count_nonzero(votes >= per_word) < _MIN_SLOTS:
        return None
    sizes = np.unique(np.geomspace(1, per_word // 2, _MOST_SIZES).round().astype(int))
    splits = int(np.clip(_CELLS_IN_ALL // answered.size, _FEWEST_SPLITS, _MOST_SPLITS))
    ends = votes.cumsum()
    # The same slots serve every size, so that the curve shows the effect of size alone.
    ends, starts = (edge[votes >= 2 * sizes[-1]] for edge in (ends, ends - votes))

    random = np.random.default_rng(seed)
    answered, marked = np.ascontiguousarray(answered.T), np.ascontiguousarray(marked.T)
    correlations = np.empty((splits, len(sizes)))
    running = np.zeros(votes.sum() + 1, np.int32)
    for split in range(splits):
        shuffled = random.permutation(len(matrix.listeners))
        # Slot after slot, its votes in shuffled order: one half is the first k of them, the other the last k.
        np.cumsum(marked.take(shuffled, axis=1)[answered.take(shuffled, axis=1)], out=running[1:])
        first = running[starts + sizes[:, None]] - running[starts]
        second = running[ends] - running[ends - sizes[:, None]]
        correlations[split] = _correlate_rows(first, second)

    curve = [
        SplitHalf(int(size), float(np.nanmean(column)), *np.nanquantile(column, [0.025, 0.975]).tolist())
        for size, column in zip(sizes, correlations.T, strict=True)
        if not np.isnan(column).all()
    ]
    if not curve:
        return None
    single = project_reliability(max(curve[-1].correlation, 0), 1 / curve[-1].listeners)
    return Reliability(curve, splits, per_word, single, project_reliability(single, per_word))


def _correlate_rows(first: Floats, second: Floats) -> Floats:
    first, second = (rows - rows.mean(axis=1, keepdims=True) for rows in (first, second))
    return ratio((first * second).sum(axis=1), np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1)))


def project_reliability(reliability: float, times_as_many: float) -> float:
    """The Spearman-Brown formula: the reliability of a panel so many times as large."""
    return times_as_many * reliability / (1 + (times_as_many - 1) * reliability)


def count_listeners_needed(single_listener: float, target: float) -> int | None:
    """Listeners per word that reach `target`, between 0 and 1. None if listeners do not agree at all."""
    if single_listener <= 0:
        return None
    return max(1, math.ceil(round(target * (1 - single_listener) / (single_listener * (1 - target)), 9)))
