"""The hidden Markov model of a transcript, summed one sound at a time over all frames at once.

A *score* is an array over the edges between frames: the log probability of all paths that reach that
edge. Passing through a state that loops on itself is then one running sum, so that Python loops over
sounds and never over frames. The model reads the same backwards, given reversed frames and sounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from segmentation.alignment.sounds import SILENCE, Sound

Score = NDArray[np.float64]

FRAME_S = 0.01

# Chosen on the training speech and on damaged copies of it.
ACOUSTIC_WEIGHT = 0.3  # Neighbouring frames are far from independent.
PRIOR_WEIGHT = 0.85
STATES_PER_SOUND = 2
SHORTEST_PAUSE_FRAMES = 6
SHORTEST_ASIDE_FRAMES = 20
SPEECH_IN_PAUSE = 0.003
SPEECH_IN_ASIDE = 0.5
LOG_ASIDE = -8.0
LOG_OMISSION = -8.0
LOG_GAP_STAY = -0.003
ONSET_WEIGHT = 0.5
ONSET_CENTRE = -2.5
ONSET_LIMIT = 4.0


@dataclass(frozen=True)
class Evidence:
    """`likelihoods` (classes, frames), and a pause's log likelihood (frames,), both relative to an aside.

    An aside is anything that the transcript leaves out, silence included. Against it the right words
    gain score and wrong ones lose it, so that paths which end at different times can be compared.
    """

    likelihoods: NDArray[np.float32]
    pause: NDArray[np.float64]
    onsets: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.pause)

    def between(self, first: int, last: int) -> "Evidence":
        return Evidence(
            self.likelihoods[:, first:last], self.pause[first:last], self.onsets[first : last + 1]
        )

    def backwards(self) -> "Evidence":
        return Evidence(self.likelihoods[:, ::-1], self.pause[::-1], self.onsets[::-1])


def weigh_evidence(log_posteriors: NDArray[np.floating], onset_logits: NDArray[np.floating]) -> Evidence:
    """From the segmenter's log posteriors (frames, classes)."""
    posteriors = np.exp(log_posteriors.T, dtype=np.float32, order="C") + np.float32(1e-6)
    # How common a class is in this speech, drawn towards equal shares where there is little of it.
    shares = posteriors.sum(axis=1) + 30
    shares[SILENCE] = 0
    priors = (shares / shares.mean()) ** PRIOR_WEIGHT
    priors[SILENCE] = SILENCE_PRIOR
    posteriors /= priors[:, None]
    speech = (posteriors.sum(axis=0) - posteriors[SILENCE]) / (len(priors) - 1)
    silence = posteriors[SILENCE].copy()
    aside = silence + SPEECH_IN_ASIDE * speech
    posteriors /= aside
    pause = ACOUSTIC_WEIGHT * np.log((silence + SPEECH_IN_PAUSE * speech) / aside, dtype=np.float64)
    onsets = ONSET_WEIGHT * np.clip(np.append(onset_logits, 0) - ONSET_CENTRE, -ONSET_LIMIT, ONSET_LIMIT) / 2
    onsets[[0, -1]] = 0
    return Evidence(posteriors, pause, onsets)


SILENCE_PRIOR = 12.0


def start_at_first_edge(frames: int) -> Score:
    score = np.full(frames + 1, -np.inf)
    score[0] = 0
    return score


def _stay(score: Score, totals: Score, states: int, shortest: int, log_leaving: float) -> Score:
    """Through a chain of looping states, whose log likelihoods add up to `totals` at each edge."""
    passed = np.empty(len(score))
    passed[:shortest] = -np.inf
    if len(score) > shortest:
        inside = score[:-shortest] - totals[:-shortest]
        for _ in range(states):
            np.logaddexp.accumulate(inside, out=inside)
        inside += log_leaving
        np.add(inside, totals[shortest:], out=passed[shortest:])
    return passed


def pass_sounds(score: Score, sounds: Sequence[Sound], evidence: Evidence) -> list[Score]:
    """The score before the first sound and after each."""
    staying = [1 - STATES_PER_SOUND * FRAME_S / sound.duration_s for sound in sounds]
    frames = np.log(np.array([sound.weights for sound in sounds], np.float32) @ evidence.likelihoods)
    totals = np.zeros((len(sounds), len(score)))
    np.cumsum(ACOUSTIC_WEIGHT * frames + np.log(staying)[:, None], axis=1, out=totals[:, 1:])
    scores = [score]
    for sound, stay, total in zip(sounds, staying, totals, strict=True):
        log_leaving = STATES_PER_SOUND * log((1 - stay) / stay) + log(sound.presence)
        spoken = _stay(score + evidence.onsets, total, STATES_PER_SOUND, STATES_PER_SOUND, log_leaving)
        spoken += evidence.onsets
        score = np.logaddexp(spoken, score + log(1 - sound.presence))
        scores.append(score)
    return scores


def pass_word(score: Score, sounds: Sequence[Sound], evidence: Evidence) -> Score:
    """Through a word, which the speaker may have left out."""
    return np.logaddexp(pass_sounds(score, sounds, evidence)[-1], score + LOG_OMISSION)


def pass_gap(score: Score, pause_chance: float, evidence: Evidence) -> Score:
    """From the end of a word to the start of the next: at once, after a pause or after an aside."""
    waiting = LOG_GAP_STAY * np.arange(len(score))
    silent = waiting.copy()
    silent[1:] += np.cumsum(evidence.pause)
    paused = _stay(score, silent, 1, SHORTEST_PAUSE_FRAMES, log(pause_chance) + LOG_PAUSE_END)
    interrupted = _stay(score, waiting, 1, SHORTEST_ASIDE_FRAMES, log(pause_chance) + LOG_ASIDE)
    return np.logaddexp(np.logaddexp(paused, interrupted), score + log(1 - pause_chance))


LOG_PAUSE_END = -2.5
