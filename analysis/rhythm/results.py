"""What the regressions return, in the shape that the JSON has."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.rhythm.contexts import Design
from analysis.rhythm.stream import Booleans, Floats

Row = dict[str, Any]  # Of any of a result's tables.

CONSTANT_TARGET = "This property is the same in every row, so there is nothing to predict."
_HISTOGRAM_BINS = 24


@dataclass
class Regression:
    """One context, target and order. Without enough rows, `r2` is None and `reason` says why."""

    context: str
    target: str
    order: int
    n: int
    r2: float | None = None
    r2_low: float | None = None
    r2_high: float | None = None
    r2_fit: float | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    gain_p: float | None = None
    long_range: bool = False
    reason: str | None = None
    more_speech_s: float | None = None
    # The held-out method's own:
    gain_q: float | None = None
    clusters: int | None = None
    # The paper's own:
    r2_noise: float | None = None
    f: float | None = None
    f_p: float | None = None


@dataclass
class Detail:
    """Of one context and target at the highest order fitted. Coefficients are standardised, by lag and
    property; `histograms` holds the resampled r² of order 1 and of that order."""

    context: str
    target: str
    order: int
    coefficients: list[list[float]]
    coefficients_low: list[list[float]]
    coefficients_high: list[list[float]]
    histograms: list[dict[str, Any]]
    coefficients_t: list[list[float]] | None = None


@dataclass
class Fits:
    regressions: list[Regression] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)


def list_regressions(
    design: Design, order: int, n: int, varies: Booleans, figures: Mapping[str, NDArray[Any]]
) -> list[Regression]:
    """One regression for each target, from arrays that hold a figure for each."""
    columns = {name: values.tolist() for name, values in figures.items()}
    constant: dict[str, Any] = {"reason": CONSTANT_TARGET}
    return [
        Regression(
            design.context,
            target,
            order,
            n,
            **({name: values[index] for name, values in columns.items()} if varies[index] else constant),
        )
        for index, target in enumerate(design.targets)
    ]


def describe_shortage(rows: int, needed: int, speech_s: float) -> dict[str, Any]:
    """The `reason` and `more_speech_s` of a regression with too few rows."""
    if not rows:
        return {"reason": f"No segment has this context and enough history before it; {needed} are needed."}
    more_s = speech_s * (needed - rows) / rows
    return {
        "reason": f"Too few rows: {rows} of the {needed} needed. "
        f"That takes about {format_speech_time(more_s)} more of such speech.",
        "more_speech_s": round(more_s, 1),
    }


def format_speech_time(duration_s: float) -> str:
    minutes = max(math.ceil(duration_s / 60), 1)
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:.1f} h"


def count_draws(order: int, draws: Floats) -> dict[str, Any]:
    """A histogram with bins of equal width from `low` to `high`."""
    low, high = float(draws.min()) - 1e-4, float(draws.max()) + 1e-4
    counts, _ = np.histogram(draws, min(_HISTOGRAM_BINS, len(draws) // 3), (low, high))
    return {"order": order, "low": low, "high": high, "counts": counts.tolist()}


def list_rounded(values: Floats) -> list[list[float]]:
    return values.round(4).tolist()
