"""The segmenter's posteriors, as likelihoods that the aligner can compare along a recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.alignment.sounds import SILENCE, Sound

# Chosen on the training speech, and on copies of it with noise, echo and damaged transcripts.
ACOUSTIC_WEIGHT = 0.3  # Neighbouring frames are far from independent.
_PRIOR_WEIGHT = 0.85
_SILENCE_PRIOR = 25.0
_SPEECH_IN_PAUSE = 0.003
_SPEECH_IN_ASIDE = 0.5
_ASIDE_MATCH = 0.42  # Wrong words reach about 0.3 of the best possible score, and right ones 0.5 or more.
_ONSET_WEIGHT, _USUAL_ONSET_LOGIT, _ONSET_LIMIT = 0.5, -2.5, 4.0


@dataclass(frozen=True)
class Evidence:
    """`likelihoods` (classes, frames) and a pause's log likelihood (frames,), both relative to an aside.

    An aside is anything that the transcript leaves out, silence included. Against it the right words
    gain score and wrong ones do not. `onsets` (frames + 1,) is what a sound gains by starting or ending
    at an edge.
    """

    likelihoods: NDArray[np.float32]
    pause: NDArray[np.float64]
    onsets: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.pause)

    def between(self, first: int, last: int) -> Evidence:
        return Evidence(
            self.likelihoods[:, first:last], self.pause[first:last], self.onsets[first : last + 1]
        )

    def backwards(self) -> Evidence:
        return Evidence(self.likelihoods[:, ::-1].copy(), self.pause[::-1], self.onsets[::-1])

    def score_frames(self, sounds: Sequence[Sound]) -> NDArray[np.float32]:
        """The log likelihood of each sound in each frame: (sounds, frames)."""
        scores = np.log(np.array([sound.weights for sound in sounds]) @ self.likelihoods)
        return np.asarray(ACOUSTIC_WEIGHT * scores, np.float32)

    def score_best_classes(self) -> NDArray[np.float64]:
        """The most that any sound could gain in each frame; 0 in silence."""
        best = np.delete(self.likelihoods, SILENCE, axis=0).max(axis=0)
        return ACOUSTIC_WEIGHT * np.log(np.maximum(best, 1), dtype=np.float64)


def weigh_evidence(log_posteriors: NDArray[np.floating], onset_logits: NDArray[np.floating]) -> Evidence:
    """From the segmenter's log posteriors (frames, classes) and its logits of a phone's onset (frames,)."""
    likelihoods = np.exp(log_posteriors.T, dtype=np.float32, order="C") + np.float32(1e-6)
    is_speech = (np.arange(len(likelihoods)) != SILENCE)[:, None]
    # How common a class is in this speech, drawn towards equal shares where there is little of it.
    shares = likelihoods.sum(axis=1, keepdims=True) + 30
    likelihoods /= np.where(
        is_speech, (shares / shares.mean(where=is_speech)) ** _PRIOR_WEIGHT, _SILENCE_PRIOR
    )
    silence, speech = likelihoods[SILENCE], likelihoods.mean(axis=0, where=is_speech)
    aside = silence + _SPEECH_IN_ASIDE * speech
    aside *= np.maximum(likelihoods.max(axis=0) / aside, 1) ** _ASIDE_MATCH
    pause = ACOUSTIC_WEIGHT * np.log((silence + _SPEECH_IN_PAUSE * speech) / aside, dtype=np.float64)
    likelihoods /= aside
    onsets = np.zeros(len(pause) + 1)
    onsets[1:-1] = (
        _ONSET_WEIGHT / 2 * np.clip(onset_logits[1:] - _USUAL_ONSET_LOGIT, -_ONSET_LIMIT, _ONSET_LIMIT)
    )
    return Evidence(likelihoods, pause, onsets)
