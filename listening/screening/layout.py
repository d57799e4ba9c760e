"""Where slots lie: in which item, next to which others, and when each was heard."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from listening.matrix import Slot, Vote, VoteMatrix


def number_items(slots: Sequence[Slot]) -> NDArray[np.intp]:
    """Each slot's item, numbered from 0."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(slot.item, len(numbers)) for slot in slots], np.intp)


def list_slots_as_heard(matrix: VoteMatrix, row: int) -> NDArray[np.intp]:
    """The columns that one listener answered, in the order heard."""
    columns = np.flatnonzero(matrix.votes[row] != Vote.MISSING.value)
    return columns[np.argsort(matrix.order[row, columns], kind="stable")]
