"""Agreement between every two listeners (Romportl, eq. 15 to 20 and Table 4), and Cohen's kappa."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.votes.arrays import Floats, indicator, is_sparse, known_mean, ratio
from analysis.votes.majority import Maybe
from listening.matrix import Vote, VoteMatrix

_OPTIMAL_ORDER_LISTENERS = 300  # Ordering a tree's leaves optimally takes cubic time.


@dataclass(frozen=True)
class PairMeasures:
    """Symmetric listeners x listeners arrays, NaN on the diagonal and wherever a figure is 0/0."""

    a1: Floats
    a2: Floats
    cohen_kappa: Floats


@dataclass(frozen=True)
class PairAgreement:
    m1: PairMeasures  # "Maybe" is a mark.
    m2: PairMeasures  # "Maybe" is no mark.
    m3: PairMeasures  # As M1, but A2 overlooks a "maybe" that the other listener did not share.
    shared_slots: Floats

    def under(self, maybe: Maybe | str) -> PairMeasures:
        """The figures under this reading of "maybe"."""
        return self.m2 if Maybe(maybe) is Maybe.DROP else self.m1


@dataclass(frozen=True)
class Spread:
    """Over the pairs for which a figure is defined. The SD divides by n - 1."""

    mean: float
    sd: float
    min: float
    max: float
    pairs: int


def compare_pairs(matrix: VoteMatrix) -> PairAgreement:
    """A1, A2 and Cohen's kappa for every pair of listeners, on the slots that both answered."""
    sparse = is_sparse(matrix.answered)
    # Single precision counts exactly up to 16 million slots.
    answered, marked, sure = (
        indicator(mask, sparse=sparse, dtype=np.float32)
        for mask in (matrix.answered, matrix.marked, matrix.votes == Vote.SURE.value)
    )

    def count(first: Any, second: Any) -> Floats:
        product = first @ second.T
        return (product.toarray() if sparse else product).astype(float)

    shared = count(answered, answered)
    both_marked = count(marked, marked)
    m1 = _measure(shared, count(marked, answered), both_marked)
    if not np.any(matrix.votes == Vote.MAYBE.value):
        return PairAgreement(m1, m1, m1, shared)
    own_sure, both_sure, maybe = count(sure, answered), count(sure, sure), marked - sure
    lenient_a2 = ratio(both_marked, own_sure + own_sure.T - both_sure + count(maybe, maybe))
    np.fill_diagonal(lenient_a2, np.nan)
    m3 = PairMeasures(m1.a1, lenient_a2, m1.cohen_kappa)
    return PairAgreement(m1, _measure(shared, own_sure, both_sure), m3, shared)


def _measure(shared: Floats, own: Floats, both: Floats) -> PairMeasures:
    """`own[i, j]` counts i's marks on the slots that j answered too."""
    either = own + own.T - both
    differing = either - both
    differing_by_chance = ratio(own * (shared - own.T) + own.T * (shared - own), shared)
    measures = 1 - ratio(differing, shared), ratio(both, either), 1 - ratio(differing, differing_by_chance)
    for measure in measures:
        np.fill_diagonal(measure, np.nan)
    return PairMeasures(*measures)


def summarise_pairs(values: Floats) -> Spread:
    """Mean, SD, minimum and maximum of one pairwise measure; NaN if no pair has it."""
    upper = values[np.triu_indices(len(values), 1)]
    known = upper[~np.isnan(upper)]
    if not len(known):
        return Spread(np.nan, np.nan, np.nan, np.nan, 0)
    sd = float(known.std(ddof=1)) if len(known) > 1 else np.nan
    return Spread(float(known.mean()), sd, float(known.min()), float(known.max()), len(known))


def cluster_listeners(cohen_kappa: Floats) -> NDArray[np.intp]:
    """Row numbers, ordered so that listeners who agree stand together (average linkage on 1 - kappa)."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    listeners = len(cohen_kappa)
    if listeners < 3:
        return np.arange(listeners)
    distances = 1 - cohen_kappa[np.triu_indices(listeners, 1)]
    # A pair with no words in common is taken to be ordinary.
    distances[np.isnan(distances)] = np.nan_to_num(known_mean(distances))
    tree = linkage(distances, "average", optimal_ordering=listeners <= _OPTIMAL_ORDER_LISTENERS)
    return leaves_list(tree).astype(np.intp)
