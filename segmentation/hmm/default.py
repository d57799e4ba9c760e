"""The default recogniser: the paper's three classes and minimum durations, with a network's emissions."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from segmentation.acoustics.frames import Floats
from segmentation.hmm.classes import BROAD_CLASSES, PHONE_CLASSES
from segmentation.hmm.mel import NetworkInput
from segmentation.hmm.network import ONSETS, OUTPUTS, REACH_FRAMES, Weights, run_network
from segmentation.hmm.recognition import (
    CLASSES,
    FEWEST_FRAMES,
    C,
    N,
    Recognition,
    S,
    V,
    find_changes,
    mean_confidence,
    split_sonorants,
    time_intervals,
)
from segmentation.hmm.stored import StoredModel
from segmentation.hmm.viterbi import Chain, best_path

# What the log odds of an onset add to a path. Chosen on speakers held out of training.
_ONSET_WEIGHT = 1.0
_ONSET_BONUS = 1.0
_STRETCH_FRAMES = 1600

_MEMBERS = np.array([BROAD_CLASSES[name] == CLASSES for name in PHONE_CLASSES], np.float32)
# Each class is a row of states, of which the last may repeat.
_STATE_CLASSES = np.repeat([S, C, V], FEWEST_FRAMES[:N])
_FIRST_STATES = np.searchsorted(_STATE_CLASSES, [S, C, V])
_CLASS_ONSETS = slice(ONSETS.index("S"), ONSETS.index("sonorant") + 1)
_SONORANT_ONSETS = slice(ONSETS.index("V"), ONSETS.index("N") + 1)


def _build_chain() -> Chain:
    arcs = np.eye(len(_STATE_CLASSES), k=1)
    lasts = _FIRST_STATES + FEWEST_FRAMES[:N] - 1
    arcs[np.ix_(lasts, _FIRST_STATES)] = 1 - np.eye(len(lasts))
    arcs[lasts, lasts] = 1
    # The recording may start or end part of the way through a silence.
    start, is_final = (_STATE_CLASSES == S).astype(float), _STATE_CLASSES == S
    start[_FIRST_STATES], is_final[lasts] = 1, True
    return Chain(start, arcs, is_final)


_CHAIN = _build_chain()


def _refine_changes(classes: NDArray[np.intp], onset_logits: Floats) -> Floats:
    """Move each change to the centre of mass of its onset output, within two frames."""
    changes = find_changes(classes)
    before, after = classes[changes - 1], classes[changes]
    is_between_sonorants = (before >= V) & (after >= V)
    column = _CLASS_ONSETS.start + np.where(is_between_sonorants, after + 1, np.minimum(after, V))
    nearby = np.clip(changes[:, None] + np.arange(-2, 3), 0, len(classes) - 1)
    mass = 1 / (1 + np.exp(-np.maximum(onset_logits[nearby, column[:, None]], -30)))
    return np.sum(mass * nearby, axis=1, dtype=np.float64) / mass.sum(axis=1, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class NetworkModel(StoredModel):
    """`arrays` holds the network's weights, and `log_priors`: how common each phone class was in training."""

    arrays: Weights
    kind: ClassVar[str] = "default"
    classes: ClassVar[tuple[str, ...]] = PHONE_CLASSES

    @property
    def log_priors(self) -> Floats:
        return self.arrays["log_priors"]

    def listen(self, power: Floats) -> tuple[Floats, Floats, Floats]:
        """From `mel_power`: log posteriors of PHONE_CLASSES, probabilities of CLASSES, logits of ONSETS."""
        source, frames = NetworkInput(power), len(power)
        log_posteriors, shares, onset_logits = (
            np.empty((frames, len(names)), np.float32) for names in (PHONE_CLASSES, CLASSES, ONSETS)
        )
        for start in range(0, frames, _STRETCH_FRAMES):
            kept = slice(start, min(start + _STRETCH_FRAMES, frames))
            first = max(start - REACH_FRAMES, 0)
            logits = run_network(self.arrays, source.steps(first, kept.stop + REACH_FRAMES))
            # Classes by frames, since NumPy reduces over a short last axis slowly.
            logits = logits.reshape(-1, OUTPUTS)[start - first : kept.stop - first].T.copy()
            phones, onset_logits[kept] = logits[: len(PHONE_CLASSES)], logits[len(PHONE_CLASSES) :].T
            phones = np.maximum(phones - phones.max(axis=0), -40)
            odds = np.exp(phones)
            totals = odds.sum(axis=0)
            log_posteriors[kept], shares[kept] = (phones - np.log(totals)).T, (odds / totals).T @ _MEMBERS
        return log_posteriors, shares, onset_logits

    def recognise(self, power: Floats, duration_s: float) -> Recognition:
        log_posteriors, shares, onset_logits = self.listen(power)
        vowel_log_odds = np.log(shares[:, V] / shares[:, N])
        shares[:, V] += shares[:, N]
        onset_scores = _ONSET_WEIGHT * onset_logits + _ONSET_BONUS
        onset_scores[0] = 0

        def score(frames: slice) -> Floats:
            scores = np.log(shares[frames, :N], dtype=np.float64).take(_STATE_CLASSES, axis=1)
            scores[:, _FIRST_STATES] += onset_scores[frames, _CLASS_ONSETS]
            return scores

        coarse = _STATE_CLASSES[best_path(_CHAIN, score, len(power))]
        classes = split_sonorants(coarse, vowel_log_odds, onset_scores[:, _SONORANT_ONSETS])
        return Recognition(
            *time_intervals(classes, _refine_changes(classes, onset_logits), duration_s),
            confidence=mean_confidence(coarse, shares),
            log_posteriors=log_posteriors,
            phone_onset_logits=onset_logits[:, ONSETS.index("phone")],
        )
