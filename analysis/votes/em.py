"""Maximum-likelihood consensus by EM (Romportl, eq. 5 to 14), which is two-class Dawid-Skene.

Each slot is a boundary with probability p. Given that, listeners answer independently, each with their own
probability for every answer at a boundary and away from one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.votes.arrays import Floats, Mask, indicator, is_sparse, ratio
from analysis.votes.majority import Maybe, find_marks
from listening.matrix import Vote, VoteMatrix

# Two votes a slot give three observable frequencies for five unknowns.
MIN_VOTES = 3

_PAPER_PRIOR, _PAPER_SENSITIVITY, _PAPER_SPECIFICITY = 0.5, 0.7, 0.9
_START_SPREAD = 0.5  # SD of the perturbations, in log odds.
_RATE_FLOOR = 1e-6  # No answer is impossible, which keeps every logarithm finite.
_TOLERANCE = 1e-10  # Gain in log likelihood per vote.
_CERTAIN = 100  # Log odds beyond which a posterior is as good as 0 or 1.
_MIN_EVIDENCE = 0.01  # Expected slots of a class below which a listener's rate for it is undefined.


@dataclass(frozen=True)
class EMFit:
    """`posterior` has a value per slot, the two rates one per listener. What is undefined is NaN."""

    posterior: Floats
    boundary_prior: float
    sensitivity: Floats
    specificity: Floats
    log_likelihoods: tuple[float, ...] = ()  # After each iteration of the start that was kept.
    converged: bool = False
    limitation: str | None = None  # What could not be estimated, and why.

    @property
    def marks(self) -> Mask:
        return self.posterior > 0.5

    @property
    def iterations(self) -> int:
        return len(self.log_likelihoods)


class _Votes:
    """The two sums that EM needs, as matrix products. Level 0 is "none", and the others are kinds of mark."""

    def __init__(self, answered: Mask, marks: list[Mask]) -> None:
        self.listeners, self.slots = answered.shape
        # Where everyone answered everything, "none" is whatever is left, which halves the work.
        self.is_complete = bool(answered.all())
        levels = marks if self.is_complete else [answered & ~np.logical_or.reduce(marks), *marks]
        self.indicator = indicator(np.concatenate(levels), sparse=is_sparse(answered))
        self.totals = self.sum_by_answer(np.ones((1, self.slots)))[0]

    def sum_by_slot(self, values: Floats) -> Floats:
        """(starts, level, listener) to (starts, slots): the sum of the values of each slot's votes."""
        if not self.is_complete:
            return values.reshape(len(values), -1) @ self.indicator
        above_none = (values[:, 1:] - values[:, :1]).reshape(len(values), -1)
        return above_none @ self.indicator + values[:, 0].sum(axis=1, keepdims=True)

    def sum_by_answer(self, values: Floats) -> Floats:
        """(starts, slots) to (starts, level, listener): the sum over the slots that got each answer."""
        sums = (self.indicator @ values.T).T.reshape(len(values), -1, self.listeners)
        if not self.is_complete:
            return sums
        none = values.sum(axis=1)[:, None, None] - sums.sum(axis=1, keepdims=True)
        return np.concatenate([none, sums], axis=1)


def fit_em(
    matrix: VoteMatrix,
    *,
    maybe: Maybe | str = Maybe.MARK,
    starts: int = 5,
    seed: int = 0,
    max_iterations: int = 5000,
) -> EMFit:
    """Estimate which slots are boundaries, and every listener's sensitivity and specificity.

    The first start is the paper's and the others are seeded perturbations of it; the most likely fit is
    kept. Missing votes are left out. With fewer than three votes on every slot, all estimates are NaN.
    """
    answered, marked = matrix.answered, find_marks(matrix, maybe)
    votes_per_slot = np.full(len(matrix.slots), len(answered)) if answered.all() else answered.sum(axis=0)
    if (fit := _fit_without_em(answered, marked, votes_per_slot)) is not None:
        return fit

    levels = [marked]
    if Maybe(maybe) is Maybe.LEVEL:
        levels = [matrix.votes == Vote.MAYBE.value, matrix.votes == Vote.SURE.value]
    heard = votes_per_slot > 0
    votes = (
        _Votes(answered, levels) if heard.all() else _Votes(answered[:, heard], [m[:, heard] for m in levels])
    )
    prior, rates = _draw_starts(starts, votes.totals.shape, np.random.default_rng(seed))
    belief, history, converged = _climb(votes, prior, rates, max_iterations)

    at_boundary = votes.sum_by_answer(belief[None])[0]
    elsewhere = votes.totals - at_boundary
    # The likelihood is blind to the classes' names: "boundary" is the one that people mark more.
    if at_boundary[1:].sum() * elsewhere.sum() < elsewhere[1:].sum() * at_boundary.sum():
        belief, at_boundary, elsewhere = 1 - belief, elsewhere, at_boundary
    posterior = np.full(len(heard), np.nan)
    posterior[heard] = belief
    sensitivity, specificity = 1 - _unmarked_rate(at_boundary), _unmarked_rate(elsewhere)
    return EMFit(posterior, float(belief.mean()), sensitivity, specificity, history, converged)


def _fit_without_em(answered: Mask, marked: Mask, votes_per_slot: Any) -> EMFit | None:
    """The result for panels that leave EM nothing to work on."""
    unknown = np.full(len(answered), np.nan)
    if votes_per_slot.max(initial=0) < MIN_VOTES:
        reason = (
            "The EM consensus, sensitivity and specificity cannot be estimated: "
            "they need at least three listeners on the same words."
        )
        return EMFit(np.full(len(votes_per_slot), np.nan), np.nan, unknown, unknown, limitation=reason)
    marks = np.count_nonzero(marked)
    if 0 < marks < votes_per_slot.sum():
        return None
    posterior = np.where(votes_per_slot > 0, float(marks > 0), np.nan)
    perfect = np.where(answered.any(axis=1), 1.0, np.nan)
    if marks:
        reason = "Everybody marked every word, so specificity, kappa and alpha cannot be estimated."
        return EMFit(posterior, 1.0, perfect, unknown, converged=True, limitation=reason)
    reason = "There are no marks, so sensitivity, kappa and alpha cannot be estimated."
    return EMFit(posterior, 0.0, unknown, perfect, converged=True, limitation=reason)


def _draw_starts(starts: int, shape: tuple[int, ...], random: np.random.Generator) -> tuple[Floats, Floats]:
    """Priors (starts) and answer rates (class, starts, level, listener); class 1 is "boundary"."""
    levels, listeners = shape

    def perturb(probability: float, *size: int) -> Floats:
        noise = random.normal(0, _START_SPREAD, (starts, *size))
        noise[0] = 0
        return 1 / (1 + (1 / probability - 1) * np.exp(noise))

    marking = np.stack([perturb(1 - _PAPER_SPECIFICITY, listeners), perturb(_PAPER_SENSITIVITY, listeners)])
    return perturb(_PAPER_PRIOR), np.stack([1 - marking] + [marking / (levels - 1)] * (levels - 1), axis=2)


def _climb(
    votes: _Votes, prior: Floats, rates: Floats, max_iterations: int
) -> tuple[Floats, tuple[float, ...], bool]:
    """Run all starts side by side, each until it converges. Gives the best one's posterior and history."""
    tolerance = _TOLERANCE * float(votes.totals.sum())
    histories: list[list[float]] = [[] for _ in prior]
    running = list(range(len(prior)))
    ended: dict[int, tuple[Floats, bool]] = {}
    for _ in range(max_iterations):
        belief, likelihoods = _expect(votes, prior, rates)
        going_on = []
        for row, (start, likelihood) in enumerate(zip(running, likelihoods.tolist(), strict=True)):
            history = histories[start]
            is_settled = bool(history) and likelihood - history[-1] < tolerance
            history.append(likelihood)
            ended[start] = belief[row], is_settled
            if not is_settled:
                going_on.append(row)
        if not going_on:
            break
        if len(going_on) < len(running):
            running, belief = [running[row] for row in going_on], belief[going_on]
        prior, rates = _maximise(votes, belief)
    # Of starts that reached the same summit, the first is kept: that is the paper's wherever possible.
    summit = max(history[-1] for history in histories) - 1000 * tolerance
    best = next(start for start, history in enumerate(histories) if history[-1] >= summit)
    return ended[best][0], tuple(histories[best]), ended[best][1]


def _expect(votes: _Votes, prior: Floats, rates: Floats) -> tuple[Floats, Floats]:
    """The posterior (starts, slots) and each start's log likelihood."""
    elsewhere, at_boundary = np.log(rates)
    log_no_boundary = np.log1p(-prior)
    log_odds = votes.sum_by_slot(at_boundary - elsewhere)
    log_odds += (np.log(prior) - log_no_boundary)[:, None]
    # log(1 + odds), in a form that neither overflows nor, for lopsided odds, sinks into slow denormals.
    odds = np.exp(np.minimum(np.maximum(log_odds, -_CERTAIN), _CERTAIN))
    log_evidence = np.maximum(np.log1p(odds), log_odds)
    without_boundaries = elsewhere.reshape(len(prior), -1) @ votes.totals.ravel()
    likelihood = without_boundaries + votes.slots * log_no_boundary + log_evidence.sum(axis=1)
    return odds / (1 + odds), likelihood


def _maximise(votes: _Votes, belief: Floats) -> tuple[Floats, Floats]:
    at_boundary = votes.sum_by_answer(belief)
    counts = np.maximum([votes.totals - at_boundary, at_boundary], 1e-100)
    rates = counts / counts.sum(axis=2, keepdims=True)
    if rates.min() < _RATE_FLOOR:
        pinned = rates < _RATE_FLOOR
        # The exact maximum under the floor: the rates that are not pinned to it share what is left.
        free = np.where(pinned, 0, rates)
        free *= (1 - _RATE_FLOOR * pinned.sum(axis=2, keepdims=True)) / free.sum(axis=2, keepdims=True)
        rates = np.where(pinned, _RATE_FLOOR, free)
    return np.minimum(np.maximum(belief.sum(axis=1) / votes.slots, _RATE_FLOOR), 1 - _RATE_FLOOR), rates


def _unmarked_rate(counts: Floats) -> Floats:
    heard = counts.sum(axis=0)
    return ratio(counts[0], np.where(heard < _MIN_EVIDENCE, 0, heard)).clip(0, 1)
