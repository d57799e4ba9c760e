"""The whole analysis of one panel. The dashboard, the API and `juncture consensus` all run this."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.votes.arrays import Floats, Mask
from analysis.votes.coefficients import MIN_ITEMS, Coefficients, measure_agreement
from analysis.votes.em import EMFit, fit_em
from analysis.votes.groups import GroupComparison, compare_groups
from analysis.votes.majority import Majority, vote_by_majority
from analysis.votes.pairs import PairAgreement, PairMeasures, compare_pairs
from analysis.votes.panel import Layer, Panel
from analysis.votes.phrases import BoundaryTypes, PhraseLengths, count_boundary_types, measure_phrases
from analysis.votes.reliability import Reliability, measure_reliability
from analysis.votes.settings import Settings, Weighting
from listening.matrix import VoteMatrix


@dataclass(frozen=True)
class Results:
    panel: Panel
    settings: Settings
    weights: Floats
    majority: Majority
    em: EMFit
    pairs: PairAgreement
    coefficients: Coefficients
    # By method, "majority" and "em". Empty for prominence, and the types also without word times.
    boundary_types: dict[str, BoundaryTypes]
    phrase_lengths: dict[str, PhraseLengths]
    reliability: Reliability | None
    groups: dict[str, GroupComparison | None]  # By question.

    @property
    def pair_measures(self) -> PairMeasures:
        """The pairwise figures under the chosen reading of "maybe"."""
        return self.pairs.under(self.settings.maybe)

    @property
    def limitations(self) -> list[str]:
        """What these votes cannot show, in sentences."""
        notes = [self.em.limitation] if self.em.limitation else []
        kappa = self.coefficients.fleiss_kappa
        if self.panel.matrix.answered.sum(axis=0).max(initial=0) < 2:
            notes.append("Agreement and reliability cannot be estimated: no word has two listeners.")
        elif np.isnan(kappa.value):
            if not self.em.converged:
                notes.append("Kappa and alpha cannot be estimated: all the votes to compare are the same.")
        elif np.isnan(kappa.low):
            notes.append(f"Kappa and alpha have no intervals: those need at least {MIN_ITEMS} items.")
        if self.em.iterations and not self.em.converged:
            notes.append(f"The EM had not converged after {self.em.iterations} iterations.")
        if self.settings.weighting is Weighting.EM and not self.em.iterations:
            notes.append("There are no EM rates to weight listeners by, so all count equally.")
        return notes


def analyse_panel(
    panel: Panel,
    settings: Settings | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Results:
    """Consensus, agreement, phrase statistics, reliability and groups. All randomness is seeded."""
    settings = settings or Settings()
    matrix, maybe, seed = panel.matrix, settings.maybe, settings.seed
    em, weights, majority = find_consensus(matrix, settings)
    on_progress(0.2)
    pairs = compare_pairs(matrix)
    coefficients = measure_agreement(matrix, maybe=maybe, seed=seed)
    on_progress(0.5)
    reliability = measure_reliability(matrix, maybe=maybe, seed=seed)
    on_progress(0.7)
    groups = {
        question: compare_groups(matrix, answers, maybe=maybe, pairs=pairs, seed=seed)
        for question, answers in panel.questionnaire.items()
    }

    boundaries = list_marks(majority, em) if panel.layer is Layer.BOUNDARY else {}
    types = {
        method: count_boundary_types(panel, marks, settings.shortest_pause_s)
        for method, marks in boundaries.items()
        if panel.pauses_s
    }
    lengths = {method: measure_phrases(panel, marks) for method, marks in boundaries.items()}
    return Results(
        panel, settings, weights, majority, em, pairs, coefficients, types, lengths, reliability, groups
    )


def find_consensus(matrix: VoteMatrix, settings: Settings) -> tuple[EMFit, Floats, Majority]:
    """The EM fit, the listeners' weights, and the majority under those."""
    em = fit_em(matrix, maybe=settings.maybe, seed=settings.seed)
    weights = _weigh_listeners(matrix.listeners, settings, em)
    majority = vote_by_majority(matrix, threshold=settings.threshold, weights=weights, maybe=settings.maybe)
    return em, weights, majority


def list_marks(majority: Majority, em: EMFit) -> dict[str, Mask]:
    """By method. The EM is left out where it could not be estimated."""
    return {"majority": majority.marks} | ({} if np.isnan(em.boundary_prior) else {"em": em.marks})


def _weigh_listeners(listeners: tuple[str, ...], settings: Settings, em: EMFit) -> Floats:
    """Each listener's weight in the majority."""
    if settings.weighting is Weighting.OWN:
        return np.array([settings.weights.get(listener, 1.0) for listener in listeners], float)
    if settings.weighting is Weighting.EM and em.iterations:
        return np.nan_to_num(em.sensitivity + em.specificity - 1).clip(0)
    return np.ones(len(listeners))
