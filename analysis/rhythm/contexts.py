"""The 31 pairs of context and property, and the rows of their regressions."""

from dataclasses import dataclass

import numpy as np

from analysis.rhythm.settings import MAX_ORDER
from analysis.rhythm.stream import Booleans, Floats, Integers, S, Stream, V
from segmentation.segments import PROPERTIES

PAUSE = "S"
POSITIONS = {
    "S,C,V": "initial",
    "S,V,C": "initial",
    "V,C,V": "medial",
    "C,V,C": "medial",
    "V,C,S": "final",
    "C,V,S": "final",
    PAUSE: "pause",
}
TARGETS = {context: PROPERTIES[:1] if context == PAUSE else PROPERTIES for context in POSITIONS}
ORDERS = range(1, MAX_ORDER + 1)


@dataclass(frozen=True)
class Design:
    """The columns of a context's matrix: a constant, five properties for each lag, then the targets.

    Where the segment before a pause may be C or V, `indicator_lag` adds a column that says which.
    """

    context: str
    indicator_lag: int | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        return TARGETS[self.context]

    @property
    def parameters(self) -> Integers:
        """How many leading columns each order uses, from order 0 (the constant alone) to 7."""
        orders = np.arange(MAX_ORDER + 1)
        return 1 + len(PROPERTIES) * orders + (orders >= (self.indicator_lag or MAX_ORDER + 1))

    @property
    def property_columns(self) -> Integers:
        """(7, 5): the column of each lag and property."""
        return self.parameters[:-1, None] + np.arange(len(PROPERTIES))

    def build_matrix(self, stream: Stream, rows: Integers, lagged: Integers) -> Floats:
        """A row for each target in `rows`, from the segments `lagged` (rows, order)."""
        order = lagged.shape[1]
        predictors = stream.properties.take(lagged, axis=0).reshape(len(rows), order * len(PROPERTIES))
        targets = stream.properties.take(rows, axis=0)[:, : len(self.targets)]
        matrix = np.concatenate([np.ones((len(rows), 1)), predictors, targets], axis=1)
        if self.indicator_lag and order >= self.indicator_lag:
            is_vowel = stream.classes[rows - self.indicator_lag] == V
            return np.insert(matrix, self.parameters[self.indicator_lag] - 1, is_vowel, axis=1)
        return matrix


def list_designs(class_indicator: bool = False) -> list[Design]:
    mixed_lags = {"initial": 2, "pause": 1} if class_indicator else {}
    return [Design(context, mixed_lags.get(position)) for context, position in POSITIONS.items()]


def list_lags(rows: Integers, order: int = MAX_ORDER) -> Integers:
    """(rows, order): the segments before each row, nearest first."""
    return rows[:, None] - np.arange(1, order + 1)


def count_history(stream: Stream) -> Integers:
    """For each segment, how many before it may predict it: up to 7, of which only the nearest may be a pause."""
    speech = stream.usable & (stream.classes != S)
    after_speech = stream.joined & _previous(speech)
    index = np.arange(len(speech))
    run = index - np.maximum.accumulate(np.where(after_speech, 0, index))
    after_pause = stream.joined & _previous(stream.usable & ~speech)
    return np.minimum(np.where(after_pause, 1 + np.roll(run, 1), run), MAX_ORDER)


def find_rows(stream: Stream, context: str) -> Integers:
    """The segments in the middle of this context, however short their history."""
    classes = stream.classes
    if context == PAUSE:
        # A perceived phrase edge is a pause of no length, so there is no length to predict.
        fits = (classes == S) & (np.roll(classes, 1) != S) & (stream.duration_s > 0)
    else:
        before, middle, after = ("CVS".index(label) for label in context.split(","))
        fits = (np.roll(classes, 1) == before) & (classes == middle) & (np.roll(classes, -1) == after)
    return np.flatnonzero(fits & stream.usable & stream.joined & stream.joined_to_next)


def _previous(flags: Booleans) -> Booleans:
    return np.append(False, flags[:-1])
