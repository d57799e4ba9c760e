"""Reading boundaries off a tier of labels."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from corpus.formats.tiers import Tier, is_pause
from workspace.errors import InputError


def is_boundary(label: str, boundary_labels: Collection[str] | None, place: str) -> bool:
    """Without `boundary_labels` the labels must be 0 and 1, since in a scale of breaks 1 means none."""
    if boundary_labels:
        return label in boundary_labels
    if label not in ("0", "1") and not (is_pause(label) and label not in ("|", "||", "/", "//", "%")):
        raise InputError(
            f'{place} has the label "{label[:40]}". Use 1 and 0, or say which labels mean a boundary.'
        )
    return label == "1"


def read_targets(
    tier: Tier, times_s: NDArray[np.float64], boundary_labels: Collection[str] | None, name: str
) -> NDArray[np.float64]:
    """1 or 0 for the gap after each word but the last. `times_s` is (words, 2).

    A tier with an interval for each word is read in order. Otherwise a label belongs to the gap nearest
    to its point, or to its interval's end.
    """
    marked = np.array(
        [is_boundary(item[-1], boundary_labels, f'{name}: tier "{tier.name}"') for item in tier.items]
    )
    if tier.kind == "interval" and len(marked) == len(times_s):
        return marked[:-1].astype(float)
    # The middle of each word parts the gap before it from the gap after.
    gaps = np.searchsorted(times_s.mean(axis=1), [item[-2] for item in tier.items]) - 1
    return np.isin(np.arange(len(times_s) - 1), gaps[marked.astype(bool)]).astype(float)
