"""Marks that have nothing to do with the panel's, throughout the test or for a stretch of it.

Each check asks two things. The correlation must be low enough to matter. And "marks at one rate whatever
the others do" must explain the votes far better than "listens" does, which few votes cannot show.
"""

import numpy as np
from numpy.typing import NDArray

from listening.screening.evidence import Floats, correlate_sums, fit_rate, predict_rate
from listening.screening.flags import Check, Flag
from listening.screening.reference import CORE_SHARE, LEVEL_COUNT, Reference

UNRELATED_EVIDENCE = 4.0
STRETCH_SHARE = 0.4
STRETCH_EVIDENCE = 5.0
MIN_STRETCH_SLOTS = 25
BLOCKS = 20
# In blocks. Giving up at the end is the common case; one poor passage elsewhere is forgiven.
SHORTEST_TAIL = 2
SHORTEST_STRETCH = 6
SHORTEST_REST = 3

_STARTS, _ENDS = np.array(
    [
        (start, end)
        for start in range(BLOCKS)
        for end in range(start + 1, BLOCKS + 1)
        if (SHORTEST_TAIL if end == BLOCKS else SHORTEST_STRETCH) <= end - start <= BLOCKS - SHORTEST_REST
    ]
).T
# There are many more stretches than endings to choose from, so a stretch needs more evidence.
_NEEDED = STRETCH_EVIDENCE + np.where(_ENDS == BLOCKS, 0, np.log(np.mean(_ENDS != BLOCKS) * BLOCKS))


def weigh_against_listening(
    marks: NDArray[np.intp], slots: NDArray[np.intp], core: NDArray[np.bool_]
) -> Floats:
    """Each listener's evidence for marking at random, from marks and slots by level (listeners x levels).

    The alternative is a listener who follows the levels as the core does, but is as sparing or as
    generous as this one.
    """
    usual = (marks[core].sum(axis=0) + 0.5) / (slots[core].sum(axis=0) + 1)
    log_odds = np.log(usual / (1 - usual)) + np.linspace(-6, 6, 49)[:, None]
    listening = (marks @ log_odds.T - slots @ np.logaddexp(0, log_odds).T).max(axis=1)
    return fit_rate(marks.sum(axis=1), slots.sum(axis=1)) - listening


def check_unrelated(reference: Reference, row: int, evidence: float) -> Flag | None:
    correlation = reference.correlations[row]
    if correlation >= CORE_SHARE * reference.typical or evidence < UNRELATED_EVIDENCE:
        return None
    return Flag(
        Check.UNRELATED,
        f"The marks have little to do with the others' (correlation {correlation:.2f} over "
        f"{reference.compared[row].sum():,} words, against {reference.typical:.2f} for a typical listener).",
    )


def check_gave_up(
    reference: Reference, row: int, heard: NDArray[np.intp], items: NDArray[np.intp]
) -> Flag | None:
    """`heard` lists the listener's compared slots in the order heard."""
    marked, shares = reference.marked[row, heard], reference.shares[row, heard].astype(float)
    blocks = np.arange(len(heard)) * BLOCKS // len(heard)
    cells = blocks * LEVEL_COUNT + reference.levels[row, heard]
    by_block: Floats = np.array(
        [
            np.bincount(cells, values, BLOCKS * LEVEL_COUNT).reshape(BLOCKS, LEVEL_COUNT)
            for values in (None, marked, shares, shares**2, shares * marked)
        ]
    )
    running = np.concatenate([np.zeros_like(by_block[:, :1]), by_block.cumsum(axis=1)], axis=1)
    whole = running[:, -1:]
    inside = running[:, _ENDS] - running[:, _STARTS]
    outside = whole - inside
    evidence = (
        predict_rate(outside[1], outside[0]).sum(axis=1)
        + predict_rate(inside[1].sum(axis=1), inside[0].sum(axis=1))
        - predict_rate(whole[1], whole[0]).sum()
        - _NEEDED
    )
    evidence[np.minimum(inside[0].sum(axis=1), outside[0].sum(axis=1)) < MIN_STRETCH_SLOTS] = -1
    if evidence.max() < 0:
        return None
    within, elsewhere = correlate_sums(*inside.sum(axis=2)), correlate_sums(*outside.sum(axis=2))
    # A passage on which the others hardly differ from slot to slot gives nobody a high correlation.
    contrast = np.minimum(_spread(inside) / np.maximum(_spread(whole), 1e-9), 1)
    careless = (within < STRETCH_SHARE * reference.typical * contrast) & (evidence >= 0)
    careless &= elsewhere >= CORE_SHARE * reference.typical
    if not careless.any():
        return None
    best = np.argmax(np.where(careless, evidence, -1))
    trials = np.cumsum(np.diff(items[heard], prepend=-1) != 0)
    stretch = (blocks >= _STARTS[best]) & (blocks < _ENDS[best])
    first, last = trials[stretch][[0, -1]]
    where = f"from about item {first}" if _ENDS[best] == BLOCKS else f"in about items {first} to {last}"
    return Flag(
        Check.GAVE_UP,
        f"Stops following the speech {where} of {trials[-1]}, in the order heard: there they mark "
        f"{marked[stretch].mean():.0%} of words and correlate {within[best]:.2f} with the others, "
        f"against {marked[~stretch].mean():.0%} and {elsewhere[best]:.2f} in the rest.",
    )


def _spread(sums: Floats) -> Floats:
    count, _, shares, squares, _ = sums.sum(axis=2)
    count = np.maximum(count, 1)
    return np.sqrt(np.maximum(squares / count - (shares / count) ** 2, 0))
