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
    votes_per_slot = answered.sum(axis=0, dtype=np.int32)
    if (fit := _fit_without_em(answered, marked, votes_per_slot)) is not None:
        return fit

    levels = [answered & ~marked, marked]
    if Maybe(maybe) is Maybe.LEVEL:
        levels[1:] = [matrix.votes == Vote.MAYBE.value, matrix.votes == Vote.SURE.value]
    heard = votes_per_slot > 0
    stacked = np.concatenate(levels)
    votes = indicator(stacked if heard.all() else stacked[:, heard], sparse=is_sparse(answered))
    totals = (votes @ np.ones(votes.shape[1])).reshape(len(levels), -1)

    prior, rates = _draw_starts(starts, totals.shape, np.random.default_rng(seed))
    belief, history, converged = _climb(votes, totals, prior, rates, max_iterations)

    at_boundary = (votes @ belief).reshape(totals.shape)
    elsewhere = totals - at_boundary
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
    votes: Any, totals: Floats, prior: Floats, rates: Floats, max_iterations: int
) -> tuple[Floats, tuple[float, ...], bool]:
    """Run all starts side by side, each until it converges. Gives the best one's posterior and history."""
    tolerance = _TOLERANCE * totals.sum()
    by_slot = votes.T
    histories: list[list[float]] = [[] for _ in prior]
    running, previous = np.arange(len(prior)), np.full(len(prior), -np.inf)
    ended: dict[int, tuple[Floats, bool]] = {}
    for iteration in range(1, max_iterations + 1):
        belief, likelihood = _expect(by_slot, totals, prior, rates)
        settled = likelihood - previous < tolerance
        for row, start in enumerate(running):
            histories[start].append(float(likelihood[row]))
            if settled[row] or iteration == max_iterations:
                ended[start] = belief[row], bool(settled[row])
        if settled.all():
            break
        running, previous = running[~settled], likelihood[~settled]
        prior, rates = _maximise(votes, totals, belief[~settled])
    # Of starts that reached the same summit, the first is kept: that is the paper's wherever possible.
    summit = max(history[-1] for history in histories) - 1000 * tolerance
    best = next(start for start, history in enumerate(histories) if history[-1] >= summit)
    return ended[best][0], tuple(histories[best]), ended[best][1]


def _expect(by_slot: Any, totals: Floats, prior: Floats, rates: Floats) -> tuple[Floats, Floats]:
    """The posterior (starts, slots) and each start's log likelihood."""
    elsewhere, at_boundary = np.log(rates).reshape(2, len(prior), -1)
    log_odds = np.ascontiguousarray((by_slot @ (at_boundary - elsewhere).T).T)
    log_odds += np.log(prior / (1 - prior))[:, None]
    smaller_odds = np.exp(-np.minimum(np.abs(log_odds), 500))
    without_boundaries = elsewhere @ totals.ravel() + log_odds.shape[1] * np.log1p(-prior)
    likelihood = without_boundaries + (np.maximum(log_odds, 0) + np.log1p(smaller_odds)).sum(axis=1)
    return np.where(log_odds > 0, 1, smaller_odds) / (1 + smaller_odds), likelihood


def _maximise(votes: Any, totals: Floats, belief: Floats) -> tuple[Floats, Floats]:
    at_boundary = (votes @ belief.T).T.reshape(len(belief), *totals.shape)
    counts = np.maximum(np.stack([totals - at_boundary, at_boundary]), 1e-100)
    # The exact maximum under the floor: rates that fall below it are pinned, and the others share the rest.
    rates = counts / counts.sum(axis=2, keepdims=True)
    pinned = rates < _RATE_FLOOR
    free = np.where(pinned, 0, rates)
    free *= (1 - _RATE_FLOOR * pinned.sum(axis=2, keepdims=True)) / free.sum(axis=2, keepdims=True)
    return belief.mean(axis=1).clip(_RATE_FLOOR, 1 - _RATE_FLOOR), np.where(pinned, _RATE_FLOOR, free)


def _unmarked_rate(counts: Floats) -> Floats:
    heard = counts.sum(axis=0)
    return ratio(counts[0], np.where(heard < _MIN_EVIDENCE, 0, heard)).clip(0, 1)
