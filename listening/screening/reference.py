"""What each listener is compared with: the other members of the panel's coherent core.

A plain mean of everyone else would let many cheats set the standard. So listeners are weighted by how
well they agree with the weighted rest, round after round, and those who end near the top are the core.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from listening.matrix import VoteMatrix
from listening.screening.evidence import Floats, correlate_sums

ROUNDS = 4
# A listener belongs to the core from this share of its typical correlation.
CORE_SHARE = 0.5
# The others' share of marks is cut into levels: nobody marks the slot, a few do, about half, most.
LEVEL_EDGES = (0.1, 0.35, 0.65)
LEVEL_COUNT = len(LEVEL_EDGES) + 1
# Pseudo-votes at the panel's marking rate, so that one other listener's mark is no certainty.
PRIOR_VOTES = 0.5


@dataclass(frozen=True)
class Reference:
    """Arrays are listeners x slots, or one value a listener. A listener's own votes never enter their row."""

    marked: NDArray[np.bool_]
    compared: NDArray[np.bool_]  # Answered by this listener and by someone else in the core.
    shares: NDArray[np.float32]  # The core's share of marks; 0 where not compared.
    levels: NDArray[np.int8]
    correlations: Floats
    core: NDArray[np.bool_]
    typical: float  # The core's median correlation.


def build_reference(matrix: VoteMatrix, mechanical: NDArray[np.bool_]) -> Reference:
    """`mechanical` listeners, who mark by counting, agree with each other and so start with little say."""
    marked, answered = matrix.marked, matrix.answered
    marks, answers = marked.astype(np.float32), answered.astype(np.float32)
    counts = answers.sum(axis=1)
    rates = marks.sum(axis=1) / np.maximum(counts, 1)
    varied = (rates > 0) & (rates < 1)
    originals = varied & _find_originals(matrix)
    eligible = originals if originals.sum() > 1 else varied
    weights = eligible * np.where(mechanical, 0.01, 1.0)
    for _ in range(ROUNDS):
        *_, correlations = _compare(marks, answers, weights)
        # The floor keeps a reference for listeners whose only company has no weight yet.
        weights = eligible * np.maximum(correlations, 0.03) ** 2
    core = eligible & (correlations >= CORE_SHARE * _weighted_median(correlations, weights * counts))
    if core.sum() < 2:
        core = eligible
    compared, shares, correlations = _compare(marks, answers, core.astype(float), PRIOR_VOTES)
    typical = _weighted_median(correlations, core * compared.sum(axis=1))
    return Reference(marked & compared, compared, shares, cut_levels(shares), correlations, core, typical)


def cut_levels(shares: Floats, edges: tuple[float, ...] = LEVEL_EDGES) -> NDArray[np.int8]:
    levels = np.zeros(shares.shape, np.int8)
    for edge in edges:
        levels += shares > edge
    return levels


def count_by_level(reference: Reference) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Marks and slots, each listeners x levels."""
    at_level = [reference.levels == level for level in range(LEVEL_COUNT)]
    marks, slots = (
        np.column_stack([np.count_nonzero(cells & here, axis=1) for here in at_level])
        for cells in (reference.marked, reference.compared)
    )
    return marks, slots


def _compare(
    marks: NDArray[np.float32], answers: NDArray[np.float32], weights: Floats, prior_votes: float = 0
) -> tuple[NDArray[np.bool_], NDArray[np.float32], Floats]:
    own = weights.astype(np.float32)
    slot_marks, slot_answers = own @ marks, own @ answers
    rate = slot_marks.sum() / max(slot_answers.sum(), 1e-6)
    company = slot_answers - own[:, None]
    compared = (company > 1e-5) & (answers > 0)
    shares = slot_marks + np.float32(prior_votes * rate) - own[:, None] * marks
    shares /= np.maximum(company, 1e-5, out=company) + np.float32(prior_votes)
    shares *= compared
    correlations = correlate_sums(
        np.count_nonzero(compared, axis=1),
        np.count_nonzero(compared & (marks > 0), axis=1),
        shares.sum(axis=1),
        np.vecdot(shares, shares),
        np.vecdot(shares, marks),
    )
    return compared, shares, correlations


def _find_originals(matrix: VoteMatrix) -> NDArray[np.bool_]:
    """The first of each set of identical listeners: the same votes entered many times are one opinion."""
    first_rows: dict[bytes, int] = {}
    return np.array(
        [first_rows.setdefault(votes.tobytes(), row) == row for row, votes in enumerate(matrix.votes)]
    )


def _weighted_median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf")) if weights.any() else 0.0
