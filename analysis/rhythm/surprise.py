"""How far each segment departs from what the segments before it predict inside a phrase."""

from collections.abc import Sequence

import numpy as np

from analysis.rhythm.contexts import Design, count_history, find_rows, list_lags
from analysis.rhythm.stream import C, Floats, S, V, join_segments
from segmentation.segments import PROPERTIES, Segments

_MEDIAL = {C: Design("V,C,V"), V: Design("C,V,C")}


def fit_medial(recordings: Sequence[Segments], order: int = 3) -> Floats:
    """Least-squares coefficients (C and V, 1 + 5 * order, 5 targets) of the two medial contexts."""
    stream = join_segments(recordings)
    history = count_history(stream)
    coefficients = []
    for design in _MEDIAL.values():
        rows = find_rows(stream, design.context)
        rows = rows[history[rows] >= order]
        predictors, targets = np.hsplit(
            design.build_matrix(stream, rows, list_lags(rows, order)), [-len(PROPERTIES)]
        )
        coefficients.append(np.linalg.lstsq(predictors, targets)[0])
    return np.stack(coefficients)


def residuals(segments: Segments, coefficients: Floats) -> Floats:
    """(segments, 5): each property minus its prediction. NaN for a pause, and too soon after one."""
    order = (coefficients.shape[1] - 1) // len(PROPERTIES)
    stream = join_segments([segments])
    predictable = stream.usable & (count_history(stream) >= order) & (np.roll(stream.classes, 1) != S)
    departures = np.full(segments.properties.shape, np.nan)
    for label, design in _MEDIAL.items():
        rows = np.flatnonzero(predictable & (stream.classes == label))
        predictors, targets = np.hsplit(
            design.build_matrix(stream, rows, list_lags(rows, order)), [-len(PROPERTIES)]
        )
        departures[rows] = targets - predictors @ coefficients[label]
    return departures
