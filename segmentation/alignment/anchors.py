"""A quick, coarse search that finds roughly where every few words lie in a long recording.

It looks minutes ahead, so it gets past speech that the transcript leaves out and text that was never
spoken. How far it looks is bounded, which keeps time and memory linear in the recording's length.
"""

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import FRAME_S
from segmentation.alignment.evidence import Evidence
from segmentation.alignment.lattice import LOG_ASIDE, LOG_OMISSION, Word
from segmentation.alignment.sounds import Sound

Coarse = NDArray[np.float32]

WORDS_PER_ANCHOR = 3

_FRAMES_PER_STEP = 3
_STEP_S = _FRAMES_PER_STEP * FRAME_S
_LEAST_REACH_S, _MOST_REACH_S = 45, 240
_BEAM = 300.0
_SOUND_BONUS = 0.6  # Makes up for the onsets and the summing over paths, which this search leaves out.


class _Steps:
    """Running totals of each sound's log likelihood, over steps of a few frames."""

    def __init__(self, evidence: Evidence) -> None:
        self.count = len(evidence) // _FRAMES_PER_STEP
        whole = evidence.between(0, self.count * _FRAMES_PER_STEP)
        pooled = sum(whole.likelihoods[:, i::_FRAMES_PER_STEP] for i in range(_FRAMES_PER_STEP))
        self._pooled = Evidence(np.asarray(pooled / _FRAMES_PER_STEP, np.float32), np.empty(0), np.empty(0))
        self._pause = self._add_up(whole.pause.reshape(-1, _FRAMES_PER_STEP).sum(axis=1))
        self._totals: dict[tuple[bytes, float], Coarse] = {}

    @staticmethod
    def _add_up(scores: NDArray[np.floating]) -> Coarse:
        return np.append(0, np.cumsum(scores, dtype=np.float64)).astype(np.float32)

    def _find_totals(self, sound: Sound, stay: float) -> Coarse:
        key = (sound.weights.tobytes(), stay)
        if key not in self._totals:
            self._totals[key] = self._add_up(
                _FRAMES_PER_STEP * self._pooled.score_frames([sound])[0] + log(stay)
            )
        return self._totals[key]

    def pass_word(self, score: Coarse, word: Word, span: slice, *, backwards: bool = False) -> Coarse:
        """The best paths through a word and the gap before it. Backwards, `score` runs backwards too."""

        def stay_in(score: Coarse, totals: Coarse, log_entering: float, log_skipping: float) -> Coarse:
            totals = -totals[span][::-1] if backwards else totals[span]
            inside = score[:-1] - totals[:-1]
            np.maximum.accumulate(inside, out=inside)
            inside += totals[1:]
            inside += log_entering
            passed = score + log_skipping
            np.maximum(passed[1:], inside, out=passed[1:])
            return passed

        def pass_gap(score: Coarse) -> Coarse:
            interrupted = np.maximum.accumulate(score) + (log(word.pause_chance) + LOG_ASIDE)
            return np.maximum(stay_in(score, self._pause, log(word.pause_chance), 0.0), interrupted)

        spoken = score = score if backwards else pass_gap(score)
        for sound in word.sounds[:: -1 if backwards else 1]:
            stay = 1 - _STEP_S / sound.duration_s
            log_entering = log(sound.presence * (1 - stay) / stay) + _SOUND_BONUS
            spoken = stay_in(spoken, self._find_totals(sound, stay), log_entering, log(1 - sound.presence))
        score = np.maximum(spoken, score + LOG_OMISSION)
        return pass_gap(score) if backwards else score


def _choose_reach(words: Sequence[Word], steps: int) -> int:
    """As far as the recording is longer than its words, at a brisk pace."""
    spoken_s = 0.8 * sum(sound.presence * sound.duration_s for word in words for sound in word.sounds)
    return int(np.clip(steps * _STEP_S - spoken_s, _LEAST_REACH_S, _MOST_REACH_S) / _STEP_S)


def _extend(score: Coarse, length: int) -> Coarse:
    return np.concatenate([score[:length], np.full(max(length - len(score), 0), -np.inf, np.float32)])


def find_anchors(words: Sequence[Word], evidence: Evidence) -> list[int]:
    """The frame at which each run of WORDS_PER_ANCHOR words takes over from the last, and where the last ends."""
    steps = _Steps(evidence)
    reach = _choose_reach(words, steps.count)
    runs = [words[i : i + WORDS_PER_ANCHOR] for i in range(0, len(words), WORDS_PER_ANCHOR)]
    starts: list[tuple[int, Coarse]] = []
    first, score = 0, np.zeros(1, np.float32)
    for run in runs:
        starts.append((first, score))
        span = slice(first, min(first + int(score.argmax()) + reach, steps.count) + 1)
        score = _extend(score, span.stop - first)
        for word in run:
            score = steps.pass_word(score, word, span)
        score -= score.max()
        hopeless = int(np.argmax(score > -_BEAM))
        first, score = first + hopeless, score[hopeless:]

    anchors = [first + int(score.argmax())]
    for run, (first, forwards) in zip(reversed(runs), reversed(starts), strict=True):
        span = slice(first, anchors[-1] + 1)
        score = _extend(np.zeros(1, np.float32), span.stop - first)
        for word in reversed(run):
            score = steps.pass_word(score, word, span, backwards=True)
        anchors.append(first + int((_extend(forwards, len(score)) + score[::-1]).argmax()))
    return [_FRAMES_PER_STEP * step for step in reversed(anchors)]
