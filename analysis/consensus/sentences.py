"""A result sentence by sentence: every word with its votes, its marks and its time."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from analysis.consensus.models import Result

_CONTEXT_WORDS = 3


class Word(NamedTuple):
    text: str
    figures: dict[str, Any] | None  # None for a word that is no slot, such as a sentence's last.
    times_s: Sequence[float] | None

    @property
    def is_disputed(self) -> bool:
        return self.figures is not None and methods_differ(self.figures)


class Dispute(NamedTuple):
    """A word on which the majority and the EM differ, among its neighbours."""

    item: str
    before: str
    word: Word
    after: str


def methods_differ(figures: dict[str, Any]) -> bool:
    return None not in (figures["em"], figures["majority"]) and figures["em"] != figures["majority"]


@dataclass
class Sentence:
    item: dict[str, Any]
    slots: list[dict[str, Any]]
    is_imported: bool

    @cached_property
    def words(self) -> list[Word]:
        if self.is_imported:
            return [Word(slot["word"] or f"[{slot['word_index']}]", slot, None) for slot in self.slots]
        by_index, times = {slot["word_index"]: slot for slot in self.slots}, self.item["times"]
        return [
            Word(text, by_index.get(index), times and times[index])
            for index, text in enumerate(self.item["words"])
        ]

    @property
    def direction(self) -> str:
        """That of most of its letters. Each word is isolated on the page, so the browser cannot tell."""
        kinds = Counter(map(unicodedata.bidirectional, "".join(word.text for word in self.words)))
        return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"

    @property
    def listeners(self) -> int:
        return max(slot["votes"] for slot in self.slots)

    @cached_property
    def disagreement(self) -> float:
        """The chance that two listeners, drawn with replacement, differ on one of its words."""
        shares = [slot["share"] or 0 for slot in self.slots]
        return sum(2 * share * (1 - share) for share in shares) / len(shares)

    @cached_property
    def is_disputed(self) -> bool:
        return any(map(methods_differ, self.slots))

    def list_disputes(self) -> list[Dispute]:
        texts = [word.text for word in self.words]
        return [
            Dispute(
                self.item["name"],
                " ".join(texts[max(0, place - _CONTEXT_WORDS) : place]),
                word,
                " ".join(texts[place + 1 : place + 1 + _CONTEXT_WORDS]),
            )
            for place, word in enumerate(self.words)
            if word.is_disputed
        ]


def list_sentences(result: Result, is_imported: bool) -> list[Sentence]:
    items = {item["name"]: item for item in result.items}
    return [
        Sentence(items[name], list(slots), is_imported)
        for name, slots in groupby(result.figures["words"], itemgetter("item"))
    ]


def choose_sentences(sentences: list[Sentence], show: str, search: str) -> list[Sentence]:
    """`show` is "disagreement" for the most disputed first, or "differences" for where the methods differ."""
    if search := search.strip().casefold():
        sentences = [
            s for s in sentences if search in " ".join([s.item["name"], *s.item["words"]]).casefold()
        ]
    if show == "differences":
        return [sentence for sentence in sentences if sentence.is_disputed]
    if show == "disagreement":
        return sorted(sentences, key=lambda sentence: -sentence.disagreement)
    return sentences
