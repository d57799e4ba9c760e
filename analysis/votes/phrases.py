"""What a set of boundaries amounts to: their types (Romportl's Table 2) and phrase lengths (Table 3)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analysis.votes.arrays import Mask
from analysis.votes.panel import Panel

SHORTEST_PAUSE_S = 0.11


@dataclass(frozen=True)
class BoundaryTypes:
    """Boundaries inside items: without a pause (B1), with one (B2), and in items that have no word times."""

    b1: int
    b2: int
    untimed: int


@dataclass(frozen=True)
class PhraseLengths:
    """In words. `histogram[k]` counts the phrases of k + 1 words."""

    phrases: int
    mean: float
    sd: float
    max: int
    histogram: list[int]


def _split_by_item(panel: Panel) -> list[tuple[range, int]]:
    """For each item, the columns of the gaps between its words, and its number of words."""
    slots = panel.matrix.slots
    spans = []
    for start, stop in pairwise([*panel.matrix.item_starts.tolist(), len(slots)]):
        words = max(panel.word_counts.get(slots[start].item, 0), stop - start)
        spans.append((range(start, min(stop, start + words - 1)), words))
    return spans


def count_boundary_types(
    panel: Panel, marks: Mask, shortest_pause_s: float = SHORTEST_PAUSE_S
) -> BoundaryTypes:
    """Count `marks` (one per slot) by type. The end of an item is not counted."""
    slots = [
        panel.matrix.slots[column] for gaps, _ in _split_by_item(panel) for column in gaps if marks[column]
    ]
    # To the microsecond, or a pause from 1.0 to 1.11 s could fall short of 0.11.
    pauses_s = np.round([panel.pauses_s.get((s.item, s.word_index), np.nan) for s in slots], 6)
    kinds = pauses_s < shortest_pause_s, pauses_s >= shortest_pause_s, np.isnan(pauses_s)
    return BoundaryTypes(*(int(kind.sum()) for kind in kinds))


def measure_phrases(panel: Panel, marks: Mask) -> PhraseLengths:
    """Lengths of the phrases that `marks` (one per slot) cut out. An item's end always closes a phrase."""
    lengths = []
    for gaps, words in _split_by_item(panel):
        ends = [position for position, column in enumerate(gaps, 1) if marks[column]]
        lengths += [end - start for start, end in pairwise([0, *ends, words])]
    if not lengths:
        return PhraseLengths(0, np.nan, np.nan, 0, [])
    sd = float(np.std(lengths, ddof=1)) if len(lengths) > 1 else np.nan
    return PhraseLengths(
        len(lengths), float(np.mean(lengths)), sd, max(lengths), np.bincount(lengths)[1:].tolist()
    )
