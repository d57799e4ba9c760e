"""A panel's votes, with what else is known of its words and its listeners."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from listening.matrix import VoteMatrix


class Layer(StrEnum):
    BOUNDARY = "boundary"
    PROMINENCE = "prominence"


ItemWord = tuple[str, int]  # An item, and the index of a word in it.


@dataclass(frozen=True)
class Panel:
    matrix: VoteMatrix
    layer: Layer = Layer.BOUNDARY
    # The silence after a word, where word times exist.
    pauses_s: Mapping[ItemWord, float] = field(default_factory=dict)
    # Each item's number of words. An item that is not listed has as many words as slots.
    word_counts: Mapping[str, int] = field(default_factory=dict)
    # Question -> listener -> answer.
    questionnaire: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
