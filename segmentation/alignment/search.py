"""The forward and backward passes that give each word's edges their posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmentation.alignment.anchors import WORDS_PER_ANCHOR, find_anchors
from segmentation.alignment.evidence import Evidence
from segmentation.alignment.lattice import Score, Word, pass_gap, pass_word

EDGE_PAUSE_CHANCE = 0.9

_SEARCHED_WHOLE_FRAMES = 500
_MARGIN_FRAMES = 65
_NEGLIGIBLE = 25.0


@dataclass(frozen=True)
class Window:
    """A score that is kept only from edge `first` on, for as far as it matters."""

    first: int
    score: Score

    @property
    def last(self) -> int:
        return self.first + len(self.score) - 1

    def between(self, first: int, last: int) -> Score:
        score = np.full(last - first + 1, -np.inf)
        low, high = max(first, self.first), min(last, self.last) + 1
        if low < high:
            score[low - first : high - first] = self.score[low - self.first : high - self.first]
        return score


class Edge(NamedTuple):
    """A word's start or end, in frames.

    `at` is the posterior median, which has the least expected distance from the truth, and `spread` is
    that distance. `score` is what the words before it have gained over an aside.
    """

    at: float
    spread: float
    score: float


def _bound_words(words: Sequence[Word], evidence: Evidence) -> list[tuple[int, int]]:
    """The frames within which each word, and the gap before it, must lie."""
    if len(evidence) <= _SEARCHED_WHOLE_FRAMES:
        return [(0, len(evidence))] * len(words)
    anchors = find_anchors(words, evidence)
    runs = [i // WORDS_PER_ANCHOR for i in range(len(words))]
    return [
        (max(anchors[run] - _MARGIN_FRAMES, 0), min(anchors[run + 1] + _MARGIN_FRAMES, len(evidence)))
        for run in runs
    ]


def _search_forwards(words: Sequence[Word], evidence: Evidence) -> list[Window]:
    """The score at the start of the recording and at the end of each word."""
    ends = [Window(0, np.zeros(1))]
    for word, (first, last) in zip(words, _bound_words(words, evidence), strict=True):
        heard = evidence.between(first, last)
        start = pass_gap(ends[-1].between(first, last), word.pause_chance, heard)
        ends.append(Window(first, pass_word(start, word.sounds, heard)))
    return ends


def _locate(first: int, forwards: Score, backwards: Score) -> tuple[Edge, Window]:
    """An edge, and its backward score wherever its posterior is not negligible."""
    posterior = forwards + backwards
    mode = posterior.argmax()
    likely = (posterior > posterior[mode] - _NEGLIGIBLE).nonzero()[0]
    low, high = int(likely[0]), int(likely[-1]) + 1
    chances = np.exp(posterior[low:high] - posterior[mode])
    below = chances.cumsum()
    middle = below.searchsorted(below[-1] / 2)
    median = middle + 0.5 - (below[middle] - below[-1] / 2) / chances[middle]
    spread = chances @ np.abs(np.arange(high - low) - median) / below[-1]
    return Edge(first + low + median, spread, forwards[mode]), Window(first + low, backwards[low:high])


def find_edges(words: Sequence[Word], evidence: Evidence) -> NDArray[np.float64]:
    """The fields of Edge for the start and end of each word: (3, words, 2)."""
    ends = _search_forwards(words, evidence)
    after = Window(len(evidence), np.zeros(1))
    edges = []
    for word in reversed([*words, Word((), EDGE_PAUSE_CHANCE)]):
        before = ends.pop()
        first, last = before.first, after.last
        heard = evidence.between(first, last)
        forwards, backwards = before.between(first, last), after.between(first, last)[::-1]
        if word.sounds:
            backwards = pass_word(backwards, word.sounds[::-1], heard.backwards())
            edges.append(_locate(first, pass_gap(forwards, word.pause_chance, heard), backwards[::-1])[0])
        backwards = pass_gap(backwards, word.pause_chance, heard.backwards())
        end, after = _locate(first, forwards, backwards[::-1])
        edges.append(end)
    # The last edge found is the start of the recording.
    return np.array(edges[-2::-1]).T.reshape(3, -1, 2)
