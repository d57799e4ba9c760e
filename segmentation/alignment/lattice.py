"""The hidden Markov model of a transcript, summed one sound at a time over all frames at once.

A *score* is an array over the edges between frames: the log probability of the paths that reach each
edge. Passing through a state that loops on itself is then one running sum, so that Python loops over
sounds and never over frames. The model reads the same backwards, given reversed frames and sounds.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import FRAME_S
from segmentation.alignment.evidence import Evidence
from segmentation.alignment.sounds import Sound

Score = NDArray[np.float64]

LOG_ASIDE = -8.0
LOG_OMISSION = -9.0
_LOG_LINGER, _LOG_LINGER_STAY = -5.0, -0.04  # A hesitant speaker may hold a sound for a second.
_STATES_PER_SOUND = 2
_SHORTEST_PAUSE_FRAMES = 6
_SHORTEST_ASIDE_FRAMES = 15


class Word(NamedTuple):
    """A word's sounds, and the chance of a pause before it."""

    sounds: Sequence[Sound]
    pause_chance: float


def _stay(score: Score, totals: Score, states: int, shortest: int, log_leaving: float) -> Score:
    """Through a chain of looping states, whose log likelihoods add up to `totals` at each edge."""
    passed = np.empty(len(score))
    passed[:shortest] = -np.inf
    inside = score[:-shortest] - totals[:-shortest]
    for _ in range(states):
        np.logaddexp.accumulate(inside, out=inside)
    inside += log_leaving
    np.add(inside, totals[shortest:], out=passed[shortest:])
    return passed


def pass_sounds(score: Score, sounds: Sequence[Sound], evidence: Evidence) -> list[Score]:
    """The score before the first sound and after each."""
    heard = np.zeros((len(sounds), len(score)))
    np.cumsum(evidence.score_frames(sounds), axis=1, out=heard[:, 1:])
    frames = np.arange(len(score))
    scores = [score]
    for sound, totals in zip(sounds, heard, strict=True):
        stay = 1 - _STATES_PER_SOUND * FRAME_S / sound.duration_s
        log_leaving = _STATES_PER_SOUND * log((1 - stay) / stay) + log(sound.presence)
        entering = score + evidence.onsets
        spoken = _stay(
            entering, totals + log(stay) * frames, _STATES_PER_SOUND, _STATES_PER_SOUND, log_leaving
        )
        # Between alternatives the better one stands for their sum, which is as accurate and much quicker.
        if sound.can_linger:
            totals += _LOG_LINGER_STAY * frames
            lingered = np.maximum.accumulate(entering - totals) + totals
            np.maximum(spoken, lingered + (_LOG_LINGER + log(sound.presence)), out=spoken)
        spoken += evidence.onsets
        score = np.maximum(spoken, score + log(1 - sound.presence), out=spoken)
        scores.append(score)
    return scores


def pass_word(score: Score, sounds: Sequence[Sound], evidence: Evidence) -> Score:
    """Through a word, which the speaker may have left out."""
    return np.maximum(pass_sounds(score, sounds, evidence)[-1], score + LOG_OMISSION)


def pass_gap(score: Score, pause_chance: float, evidence: Evidence) -> Score:
    """From the end of a word to the start of the next: at once, after a pause or after an aside."""
    silent = np.zeros(len(score))
    np.cumsum(evidence.pause, out=silent[1:])
    passed = _stay(score, silent, 1, _SHORTEST_PAUSE_FRAMES, log(pause_chance))
    interrupted = np.maximum.accumulate(score[:-_SHORTEST_ASIDE_FRAMES]) + (log(pause_chance) + LOG_ASIDE)
    np.maximum(passed[_SHORTEST_ASIDE_FRAMES:], interrupted, out=passed[_SHORTEST_ASIDE_FRAMES:])
    return np.maximum(passed, score + log(1 - pause_chance), out=passed)
