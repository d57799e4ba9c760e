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

    @property
    def item_starts(self) -> NDArray[np.intp]:
        """The column of each item's first slot."""
        items = [slot.item for slot in self.slots]
        return np.flatnonzero([column == 0 or item != items[column - 1] for column, item in enumerate(items)])

    def select_listeners(self, rows: ArrayLike) -> VoteMatrix:
        """The panel of some listeners, given as row numbers or as a mask."""
        kept = np.arange(len(self.listeners))[np.asarray(rows)] if np.size(rows) else np.empty(0, int)
        names = tuple(self.listeners[row] for row in kept)
        return replace(self, listeners=names, votes=self.votes[kept], order=self.order[kept])

    def without_unanswered(self) -> VoteMatrix:
        """The panel without listeners who gave no vote, and without slots that got none."""
        answered = self.answered
        panel, columns = self.select_listeners(answered.any(axis=1)), np.flatnonzero(answered.any(axis=0))
        slots = tuple(self.slots[column] for column in columns)
        return replace(panel, slots=slots, votes=panel.votes[:, columns], order=panel.order[:, columns])
