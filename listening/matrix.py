"""The votes of a panel: who said what about which word."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Vote(IntEnum):
    MISSING = -1
    NONE = 0
    MAYBE = 1
    SURE = 2


class Slot(NamedTuple):
    """A place that can be marked: the gap after a word or, for prominence, the word itself."""

    item: str
    word_index: int
    word: str


@dataclass(frozen=True)
class VoteMatrix:
    """Votes by listener (rows) and slot (columns). An item's slots are adjacent and in word order.

    `order` ranks each listener's slots by when they were heard; it means nothing where a vote is missing.
    """

    listeners: tuple[str, ...]
    slots: tuple[Slot, ...]
    votes: NDArray[np.int8]
    order: NDArray[np.int32]

    @property
    def answered(self) -> NDArray[np.bool_]:
        return self.votes != Vote.MISSING.value

    @property
    def marked(self) -> NDArray[np.bool_]:
        """Sure or maybe."""
        return self.votes > Vote.NONE.value

    def select_listeners(self, rows: ArrayLike) -> "VoteMatrix":
        """The panel of some listeners, given as row numbers or as a mask."""
        kept = np.arange(len(self.listeners))[np.asarray(rows)] if np.size(rows) else np.empty(0, int)
        names = tuple(self.listeners[row] for row in kept)
        return replace(self, listeners=names, votes=self.votes[kept], order=self.order[kept])
