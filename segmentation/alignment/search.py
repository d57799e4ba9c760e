"""Forward and backward passes over a transcript, in a window that moves along the recording.

The window keeps time and memory linear in the recording's length. Where the words stop fitting, the
search goes back to the last word that did fit and looks further ahead.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segmentation.alignment.lattice import Evidence, Score, pass_gap, pass_word, start_at_first_edge
from segmentation.alignment.sounds import Sound


class _Effort(NamedTuple):
    reach_frames: int
    beam: float
    most_words: int = 0


_ROUTINE = _Effort(500, 60.0)
_RETRIES = (_Effort(4_000, 500.0, 120), _Effort(60_000, 500.0, 40))
_USUAL_GAIN_PER_FRAME = 0.2
_PATIENCE_WORDS = 10
_LOST_BELOW, _FOUND_ABOVE = 5.0, 30.0  # The score gained over that many words.
_NEGLIGIBLE = 25.0

EDGE_PAUSE_CHANCE = 0.9


class Word(NamedTuple):
    """A word's sounds, and the chance of a pause before it."""

    sounds: Sequence[Sound]
    pause_chance: float


@dataclass(frozen=True)
class Window:
    """A score that is kept only from edge `first` on, for as far as it matters."""

    first: int
    score: Score

    @property
    def last(self) -> int:
        return self.first + len(self.score) - 1

    @property
    def peak(self) -> int:
        return self.first + int(self.score.argmax())

    def between(self, first: int, last: int) -> Score:
        score = np.full(last - first + 1, -np.inf)
        low, high = max(first, self.first), min(last, self.last) + 1
        if low < high:
            score[low - first : high - first] = self.score[low - self.first : high - self.first]
        return score

    def find_median(self) -> float:
        """The edge, between whole frames, with the least expected distance from the true one."""
        chances = np.exp(self.score - self.score.max())
        below = np.cumsum(chances)
        at = int(np.searchsorted(below, below[-1] / 2))
        return self.first + at + 0.5 - float((below[at] - below[-1] / 2) / chances[at])

    def find_spread(self, edge: float) -> float:
        """The expected distance in frames between `edge` and the true edge."""
        chances = np.exp(self.score - self.score.max())
        return float(chances @ np.abs(np.arange(self.first, self.last + 1) - edge) / chances.sum())


def _advance(end: Window, word: Word, evidence: Evidence, effort: _Effort) -> Window:
    # A path that is behind may be the right one, if the best has run on into speech that fits by chance.
    handicapped = end.score - _USUAL_GAIN_PER_FRAME * np.arange(len(end.score))
    first = end.first + int(np.argmax(handicapped > handicapped.max() - effort.beam))
    last = min(len(evidence), end.peak + effort.reach_frames + 20 * len(word.sounds))
    heard = evidence.between(first, last)
    start = pass_gap(end.between(first, last), word.pause_chance, heard)
    return Window(first, pass_word(start, word.sounds, heard))


def _find_gain(ends: list[Window]) -> float:
    return ends[-1].score.max() - ends[-1 - _PATIENCE_WORDS].score.max()


def _retry(ends: list[Window], words: Sequence[Word], evidence: Evidence) -> list[Window] | None:
    """The ends up to where the words fit again, if a wider search finds such a place."""
    for effort in _RETRIES:
        again = ends[: max(1, len(ends) - 2 * _PATIENCE_WORDS)]
        for word in words[len(again) - 1 :][: effort.most_words]:
            again.append(_advance(again[-1], word, evidence, effort))
            if len(again) > len(ends) + _PATIENCE_WORDS and _find_gain(again) > _FOUND_ABOVE:
                return again
        if len(again) > len(words) and again[-1].last == len(evidence):
            return again
    return None


def _search_forwards(words: Sequence[Word], evidence: Evidence) -> list[Window]:
    """The score at the start of the recording and at the end of each word."""
    ends = [Window(0, start_at_first_edge(0))]
    given_up = False
    while (left := len(words) + 1 - len(ends)) > 0:
        # Among the last words there would be no time to notice being lost.
        effort = _ROUTINE if left > _PATIENCE_WORDS else _Effort(_RETRIES[0].reach_frames, _ROUTINE.beam)
        ends.append(_advance(ends[-1], words[-left], evidence, effort))
        if len(ends) <= _PATIENCE_WORDS:
            continue
        if given_up:
            given_up = _find_gain(ends) < _FOUND_ABOVE
        elif _find_gain(ends) < _LOST_BELOW:
            again = _retry(ends, words, evidence)
            ends, given_up = again or ends, again is None
    return ends


def _keep_likely(first: int, forwards: Score, backwards: Score) -> tuple[Window, Window]:
    """An edge's posterior and its backward score, where the posterior is not negligible."""
    posterior = forwards + backwards
    likely = np.flatnonzero(posterior > posterior.max() - _NEGLIGIBLE)
    low, high = int(likely[0]), int(likely[-1]) + 1
    return Window(first + low, posterior[low:high].copy()), Window(first + low, backwards[low:high])


def find_edges(words: Sequence[Word], evidence: Evidence) -> list[tuple[Window, Window]]:
    """The log posterior of each word's start and end, up to a constant."""
    ends = _search_forwards(words, evidence)
    after = Window(len(evidence), start_at_first_edge(0))
    starts, finishes = [], []
    for word in reversed([*words, Word((), EDGE_PAUSE_CHANCE)]):
        before = ends.pop()
        first, last = before.first, after.last
        heard = evidence.between(first, last)
        backwards = after.between(first, last)[::-1]
        forwards = before.between(first, last)
        if word.sounds:
            backwards = pass_word(backwards, word.sounds[::-1], heard.backwards())
            start, _ = _keep_likely(first, pass_gap(forwards, word.pause_chance, heard), backwards[::-1])
            starts.append(start)
        backwards = pass_gap(backwards, word.pause_chance, heard.backwards())
        finish, after = _keep_likely(first, forwards, backwards[::-1])
        finishes.append(finish)
    return list(zip(reversed(starts), reversed(finishes[:-1]), strict=True))
