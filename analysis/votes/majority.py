"""The simple majority (Romportl, eq. 3 and 4)."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from analysis.votes.arrays import Floats, Mask, ratio
from listening.matrix import Vote, VoteMatrix


class Maybe(StrEnum):
    """What a vote of "maybe" counts as."""

    MARK = "mark"
    DROP = "drop"  # As no mark, like the paper's M2.
    LEVEL = "level"  # A third answer in the EM, and a mark everywhere else.


def find_marks(matrix: VoteMatrix, maybe: Maybe | str = Maybe.MARK) -> Mask:
    """Listeners x slots: true where a vote counts as a mark."""
    return matrix.votes == Vote.SURE.value if Maybe(maybe) is Maybe.DROP else matrix.marked


@dataclass(frozen=True)
class Majority:
    """One value per slot. Shares are NaN where nobody, or nobody with any weight, voted."""

    share: Floats
    marks: Mask


def vote_by_majority(
    matrix: VoteMatrix,
    *,
    threshold: float = 0.5,
    weights: ArrayLike | None = None,
    maybe: Maybe | str = Maybe.MARK,
) -> Majority:
    """Mark each slot whose weighted share of marks is strictly above the threshold.

    The share is taken among those who answered the slot. `weights` has one number per listener, none
    negative, and is equal by default.
    """
    weight = np.ones(len(matrix.listeners)) if weights is None else np.asarray(weights, float)
    if weight.shape != (len(matrix.listeners),) or not np.all(np.isfinite(weight) & (weight >= 0)):
        raise ValueError("Give one weight for each listener, none of them negative.")
    for_it, voted = (
        np.einsum("l,ls->s", weight, mask) for mask in (find_marks(matrix, maybe), matrix.answered)
    )
    # Rounded, so that weights such as 0.1 + 0.2 against 0.3 make a tie and not a majority.
    share = ratio(for_it, voted).round(12)
    return Majority(share, share > threshold)
