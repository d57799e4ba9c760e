"""Precision, recall and F1, for the classifier and for the listeners that it is measured against."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.votes import fit_em
from analysis.votes.arrays import Mask
from listening.matrix import VoteMatrix

_MOST_LISTENERS = 120


def share_of(flags: Mask) -> float | None:
    return float(flags.mean()) if len(flags) else None


def score_marks(marks: Mask, truth: Mask) -> dict[str, Any]:
    """A figure that is undefined is None."""
    both = int(marks.sum() + truth.sum())
    f1 = 2 * int((marks & truth).sum()) / both if both else None
    return {"f1": f1, "precision": share_of(truth[marks]), "recall": share_of(marks[truth])}


def _score_listener(matrix: VoteMatrix, row: int, wanted: Mask) -> dict[str, Any]:
    others = matrix.select_listeners(np.arange(len(matrix.listeners)) != row)
    votes = others.answered.sum(axis=0)
    posterior = fit_em(others, starts=1).posterior
    truth = np.where(np.isnan(posterior), 2 * others.marked.sum(axis=0) > votes, posterior > 0.5)
    shared = wanted & matrix.answered[row] & (votes > 0)
    return score_marks(matrix.marked[row, shared], truth[shared])


def score_single_listeners(panels: Sequence[tuple[VoteMatrix, Mask]]) -> dict[str, Any] | None:
    """Each listener against the consensus of the others, on the wanted slots: the mean of their figures.

    Of a very large panel, evenly spaced listeners stand for all. None if no two heard the same words.
    """
    scores = [
        _score_listener(matrix, row, wanted)
        for matrix, wanted in panels
        if len(matrix.listeners) > 1
        for row in range(0, len(matrix.listeners), -(-len(matrix.listeners) // _MOST_LISTENERS))
    ]
    known = {
        name: [each[name] for each in scores if each[name] is not None]
        for name in ("f1", "precision", "recall")
    }
    if not known["f1"]:
        return None
    means = {name: float(np.mean(values)) if values else None for name, values in known.items()}
    return means | {"listeners": len(known["f1"]), "f1_range": [min(known["f1"]), max(known["f1"])]}
