"""Listeners who copy one another.

Agreement alone cannot show it, for two good listeners may agree on 97% of slots. What gives a copier away
is whom they follow. A sound listener follows the speech, so the rest of the panel tells us more about
their votes than any one person does. A copier follows one person, and once that person's votes are known
the panel tells us nothing more. That holds however many slips the copier adds.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from listening.matrix import VoteMatrix
from listening.screening.evidence import fit_rate
from listening.screening.flags import Check, Flag
from listening.screening.reference import LEVEL_COUNT, Reference, cut_levels

MIN_SHARED_SLOTS = 50
SHORTLIST = 3
# Departures that correlate less are not worth testing, unless the pair is itself much of the panel.
LEAST_LIKENESS = 0.1
SMALL_PANEL = 30
# The chance of accusing any sound pair in the whole panel that the evidence is scaled for.
PANEL_RISK = 0.01
FINE_EDGES = (0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.85)
# Two like-minded listeners can outdo a few others, so both limits ease with the number of others on a slot.
OTHERS = (1, 2, 3, 5, 15)
# A copier with slips: the most that the panel may still add, as a share of what the source adds.
PANEL_ADDS = (-1.0, 0.03, 0.15, 0.25, 0.75)
# A copier who sometimes listens: the least that the source must explain of what the panel leaves open.
SOURCE_EXPLAINS = (0.68, 0.58, 0.46, 0.37, 0.25)

Pair = tuple[int, int]


def find_copies(
    matrix: VoteMatrix, reference: Reference, candidates: NDArray[np.bool_]
) -> Iterator[tuple[int, Flag]]:
    """A flag for each member of each pair among `candidates`, since votes cannot tell who copied whom."""
    rows = np.flatnonzero(candidates)
    if len(rows) < 2:
        return
    needed = np.log(len(rows) * (len(rows) - 1) / PANEL_RISK)
    panel = reference.core & candidates
    suspected = _test_pairs(matrix, _shortlist_pairs(reference, rows), panel, needed)
    # Copies make the panel look larger than it is, so test again with one voice for each pair.
    for pair in suspected:
        panel[min(pair, key=lambda row: (reference.core[row], reference.correlations[row]))] = False
    for pair, likeness in _test_pairs(matrix, list(suspected), panel, needed).items():
        for row, partner in (pair, pair[::-1]):
            name = matrix.listeners[partner]
            reason = (
                f"Gives the same answer as {name} on {likeness}, so one probably copied the other "
                "(votes cannot tell which)."
            )
            yield row, Flag(Check.COPIED, reason, name)


def _test_pairs(
    matrix: VoteMatrix, pairs: list[Pair], panel: NDArray[np.bool_], needed: float
) -> dict[Pair, str]:
    """The pairs in which one follows the other, each with a description of how alike they are."""
    found: dict[Pair, str] = {}
    if not pairs:
        return found
    marked, answered = matrix.marked, matrix.answered
    panel_marks, panel_answers = marked[panel].sum(axis=0), answered[panel].sum(axis=0)
    for first, second in pairs:
        in_panel = [row for row in (first, second) if panel[row]]
        shared = np.flatnonzero(answered[first] & answered[second] & (panel_answers > len(in_panel)))
        if len(shared) < MIN_SHARED_SLOTS:
            continue
        others = panel_answers[shared] - len(in_panel)
        shares = (panel_marks[shared] - sum(marked[row, shared] for row in in_panel)) / others
        ours, theirs = marked[first, shared], marked[second, shared]
        cells = cut_levels(shares, FINE_EDGES) * 4 + ours * 2 + theirs
        table = np.bincount(cells, minlength=4 * (len(FINE_EDGES) + 1)).reshape(-1, 2, 2)
        if any(_follows(votes, others.mean(), needed) for votes in (table, table.transpose(0, 2, 1))):
            same = ours == theirs
            against = np.count_nonzero(same & (ours != (shares > 0.5)))
            found[first, second] = (
                f"{same.mean():.0%} of {len(same):,} words, including {against:,} where most others disagree"
            )
    return found


def _shortlist_pairs(reference: Reference, rows: NDArray[np.intp]) -> list[Pair]:
    """For each listener, the few whose departures from the panel are most like their own."""
    departures = np.zeros((len(rows), reference.marked.shape[1]), np.float32)
    for index, row in enumerate(rows):
        compared = reference.compared[row]
        marked, levels = reference.marked[row, compared], reference.levels[row, compared]
        usual = np.bincount(levels, marked, LEVEL_COUNT) / np.bincount(levels, None, LEVEL_COUNT).clip(1)
        departure = marked - usual[levels]
        departures[index, compared] = departure / max(departure.std(), 1e-6)
    products = departures @ departures.T
    present = reference.compared[rows].astype(np.float32)
    shared = present.shape[1] if present.all() else (present @ present.T).clip(1)
    least = LEAST_LIKENESS if len(rows) > SMALL_PANEL else -np.inf
    worth_testing = (shared >= MIN_SHARED_SLOTS) & (products / shared > least)
    likeness = np.where(worth_testing, products / np.sqrt(shared), -np.inf)
    np.fill_diagonal(likeness, -np.inf)
    nearest = np.argsort(-likeness, axis=1)[:, :SHORTLIST]
    pairs = {
        (int(rows[min(index, other)]), int(rows[max(index, other)]))
        for index, others in enumerate(nearest)
        for other in others
        if likeness[index, other] > -np.inf
    }
    return sorted(pairs)


def _follows(table: NDArray[np.intp], others: float, needed: float) -> bool:
    """Whether the suspect follows the source. `table` counts slots by panel level, source and suspect."""
    marks, slots = table[..., 1], table.sum(axis=2)
    by_both = fit_rate(marks, slots).sum()
    by_source = fit_rate(marks.sum(axis=0), slots.sum(axis=0)).sum()
    by_panel = fit_rate(marks.sum(axis=1), slots.sum(axis=1)).sum()
    # Each further fitted rate gains half a unit of likelihood by chance.
    panel_adds = by_both - by_source - (np.count_nonzero(slots) - 2) / 2
    source_adds = by_both - by_panel
    # The two must also mark alike: doing the opposite is as predictable, but it is not copying.
    alike = np.linalg.det(table.sum(axis=0)) > 0
    # A gain in likelihood has a variance of about twice itself; give the pair the benefit of that doubt.
    surely_adds = source_adds - 2 * np.sqrt(2 * np.maximum(source_adds, 0))
    only_source = panel_adds + 1 < np.interp(others, OTHERS, PANEL_ADDS) * surely_adds
    dependent = surely_adds > 0 and (
        only_source or surely_adds > -np.interp(others, OTHERS, SOURCE_EXPLAINS) * by_panel
    )
    return bool(alike and dependent and by_source - by_panel > needed)
