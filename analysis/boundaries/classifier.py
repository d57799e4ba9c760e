"""The boundary classifier: an additive logistic model of the cues, run twice.

The second run also sees what the first made of the gaps nearby, since boundaries keep their distance.
"""

import json
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.boundaries.catalogue import CUES, FAMILIES, FAMILY_OF
from analysis.boundaries.cues import Floats
from analysis.boundaries.logistic import expit, fit_logistic
from analysis.boundaries.outputs import THRESHOLD
from analysis.boundaries.table import CueTable, Norms
from segmentation.segments import PROPERTIES
from workspace.errors import InputError

FEWEST_SLOTS, FEWEST_OF_A_KIND = 50, 10

_FORMAT = "Juncture boundary classifier 1"
_KNOT = 0.7
_ROWS_AT_ONCE = 5000
_NEIGHBOURS = (-2, -1, 1, 2)
_FAMILY_NUMBERS = np.array([list(FAMILIES).index(FAMILY_OF[name]) for name in CUES])
# Each family has one penalty for its straight effects and one for their bends.
_CUE_GROUPS = np.concatenate([_FAMILY_NUMBERS, *[_FAMILY_NUMBERS + len(FAMILIES)] * 2])
_ALL_GROUPS = np.append(_CUE_GROUPS, [2 * len(FAMILIES)] * len(_NEIGHBOURS))


def _expand(values: Floats) -> Floats:
    """Each cue, and how far it lies beyond a knot on either side, so that its effect may bend."""
    known = np.where(np.isnan(values), 0, values)
    return np.hstack([known, np.maximum(known - _KNOT, 0), np.maximum(-known - _KNOT, 0)])


def _look_around(log_odds: Floats, recordings: NDArray[np.intp]) -> Floats:
    """How likely a boundary is at each nearby gap, on the cues' scale. A recording's ends are boundaries."""
    rows = np.arange(len(log_odds))
    columns = []
    for step in _NEIGHBOURS:
        there = np.clip(rows + step, 0, len(rows) - 1)
        is_inside = (there == rows + step) & (recordings[there] == recordings)
        columns.append(3 * np.where(is_inside, expit(log_odds[there]), 1))
    return np.column_stack(columns)


@dataclass(frozen=True)
class Classifier:
    """The weights of either run start with an intercept; `second` ends with those of the neighbours."""

    norms: Norms
    first: Floats
    second: Floats

    def find_log_odds(self, values: Floats, recordings: NDArray[np.intp]) -> Floats:
        own, nearby = np.split(self.second[1:], [len(_CUE_GROUPS)])
        weights = np.column_stack([self.first[1:], own])
        parts = np.array_split(values, 1 + len(values) // _ROWS_AT_ONCE)
        first, second = np.concatenate([_expand(part) @ weights for part in parts]).T
        return self.second[0] + second + _look_around(self.first[0] + first, recordings) @ nearby

    def predict(self, table: CueTable) -> Floats:
        """The probability of a boundary at each gap of a table that was made with this classifier's norms."""
        heard = CUES.index("loudness_dip")
        if self.first[1 + heard] and len(table.values) and np.isnan(table.values[:, heard]).all():
            raise InputError("This classifier listens to pitch and loudness, so it needs the recordings too.")
        return expit(self.find_log_odds(table.values, table.recordings))

    def to_bytes(self) -> bytes:
        arrays = {"first": self.first, "second": self.second, **vars(self.norms)}
        numbers = {name: values.tolist() for name, values in arrays.items()}
        return json.dumps({"format": _FORMAT, "cue_names": CUES, **numbers}, allow_nan=False).encode()


def read_classifier(content: bytes, name: str = "The file") -> Classifier:
    problem = InputError(f"{name} is damaged, or is no boundary classifier of this version of Juncture.")
    try:
        stored = json.loads(content)
        kind = stored["format"], tuple(stored["cue_names"])
        arrays = [np.array(stored[key], float) for key in ("first", "second", "cues", "properties", "rhythm")]
    except (ValueError, KeyError, TypeError) as error:
        raise problem from error
    shapes = [(1 + len(_CUE_GROUPS),), (1 + len(_ALL_GROUPS),), (2, len(CUES)), (2, 2, len(PROPERTIES))]
    first, second, cues, properties, rhythm = arrays
    if kind != (_FORMAT, CUES) or [values.shape for values in arrays] != [*shapes, Norms.RHYTHM_SHAPE]:
        raise problem
    if not all(np.isfinite(values).all() for values in arrays):
        raise problem
    return Classifier(Norms(cues, properties, rhythm), first, second)


def require_enough(targets: Floats) -> None:
    boundaries, others = int((targets > THRESHOLD).sum()), int((targets <= THRESHOLD).sum())
    if boundaries + others < FEWEST_SLOTS or min(boundaries, others) < FEWEST_OF_A_KIND:
        raise InputError(
            f"There is too little data to train on: {boundaries} labelled gaps with a boundary and "
            f"{others} without. It takes at least {FEWEST_SLOTS}, with {FEWEST_OF_A_KIND} of each kind; "
            "a hundred sentences is a good start."
        )


def _fit_varying(columns: Floats, targets: Floats, groups: NDArray[np.intp]) -> Floats:
    varies = np.ptp(columns, axis=0) > 0
    weights = np.zeros(1 + len(varies))
    weights[np.append(True, varies)] = fit_logistic(columns[:, varies], targets, groups[varies])[0]
    return weights


def train_classifier(table: CueTable, targets: Floats) -> Classifier:
    """`targets` (gaps,) is the probability of a boundary, such as 0, 1 or a posterior; NaN is unlabelled."""
    labelled = ~np.isnan(targets)
    cues = _expand(table.values)
    first = _fit_varying(cues[labelled], targets[labelled], _CUE_GROUPS)
    around = _look_around(first[0] + cues @ first[1:], table.recordings)
    second = _fit_varying(np.hstack([cues[labelled], around[labelled]]), targets[labelled], _ALL_GROUPS)
    return Classifier(table.norms, first, second)
