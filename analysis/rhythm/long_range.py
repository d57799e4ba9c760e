"""Whether lags 2 and beyond predict more than they would in any other order."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from analysis.rhythm.contexts import list_lags
from analysis.rhythm.gram import Factored, factor
from analysis.rhythm.results import Regression
from analysis.rhythm.sample import Sample, Speech
from analysis.rhythm.settings import FALSE_DISCOVERY_RATE, MAX_ORDER, PERMUTATIONS
from analysis.rhythm.stream import Floats, Integers

_CHUNK_ROWS = 2048


def compute_gain_p(
    speech: Speech, samples: Sequence[Sample], rng: np.random.Generator, on_progress: Callable[[float], None]
) -> list[Floats]:
    """For each sample, p for the gain of orders 2 to 7 over order 1: (6, targets).

    The null keeps each target and its lag 1, and shuffles the segments of each class within their recording
    to supply the farther lags. So a recording that is slow or loud throughout shows no long-range effect.
    """
    stream = speech.stream
    segments = np.flatnonzero(stream.usable)
    stratum = (3 * stream.recording + stream.classes)[segments]
    places = segments[np.argsort(stratum, kind="stable")]
    shuffled = np.arange(len(stream.classes))
    grams: list[list[Floats]] = [[] for _ in samples]
    for done in range(PERMUTATIONS):
        shuffled[places] = segments[np.argsort(stratum + rng.random(len(segments)))]
        for sample, own in zip(samples, grams, strict=True):
            own.append(_shuffled_gram(sample, shuffled))
        on_progress((done + 1) / PERMUTATIONS)
    return [
        _fit_tail(sample, factor(np.stack(own), len(sample.design.targets)))
        for sample, own in zip(samples, grams, strict=True)
    ]


def _shuffled_gram(sample: Sample, shuffled: Integers) -> Floats:
    gram = np.zeros_like(sample.grams[0])
    for start in range(0, len(sample.rows), _CHUNK_ROWS):
        rows = sample.rows[start : start + _CHUNK_ROWS]
        lagged = shuffled.take(list_lags(rows))
        # Where the shuffle offers the target itself or its lag 1, take the segment that it put in their place.
        clash = (lagged == rows[:, None]) | (lagged == rows[:, None] - 1)
        lagged[clash] = shuffled[lagged[clash]]
        lagged[:, 0] = rows - 1
        matrix = sample.design.build_matrix(sample.speech.stream, rows, lagged)
        gram += matrix.T @ matrix
    return gram


def _measure_gain(fit: Factored, parameters: Integers) -> Floats:
    """The fall in squared error beyond order 1, in units of order 1's variance: chi-squared in noise."""
    remaining = fit.residual_squares(parameters[1:])
    return (1 - remaining[..., 1:, :] / remaining[..., :1, :]) * (fit.rows[..., None, None] - parameters[1])


def _fit_tail(sample: Sample, null: Factored) -> Floats:
    """Match a scaled F distribution to the null's mean and variance.

    Shuffling also breaks up what the readers of one text have in common, which makes the null too narrow.
    The scatter between clusters measures by how much (Rao and Scott's correction), and as that measure is
    itself uncertain, it sets the denominator's degrees of freedom.
    """
    parameters = sample.design.parameters
    gains = _measure_gain(null, parameters)
    added = (parameters[2:] - parameters[1])[:, None]
    scatter = [_measure_scatter(sample.cluster_scores[..., parameters[1] : end]) for end in parameters[2:]]
    total, squares = np.moveaxis(np.array(scatter), 1, 0)
    design_effect = np.maximum(total / added, 1)
    squares = np.clip(squares, added * design_effect**2, (added * design_effect) ** 2)

    mean = np.maximum(gains.mean(axis=0) + (design_effect - 1) * added, 1e-9)
    variance = design_effect * gains.var(axis=0, ddof=1) + 2 * (squares - added * design_effect)
    numerator = 2 * mean**2 / np.maximum(variance, 1e-9)
    denominator = (sample.effective_clusters - 1) * np.maximum(mean**2 / squares, 1)
    return special.fdtrc(numerator, denominator, _measure_gain(sample.fit, parameters) / mean)


def _measure_scatter(scores: Floats) -> tuple[Floats, Floats]:
    """For each target, the sum of the design effects of these coefficients, and the sum of their squares."""
    clusters = scores.shape[1]
    products = scores @ np.swapaxes(scores, 1, 2)
    between = products[:, ~np.eye(clusters, dtype=bool)]
    return np.trace(products, axis1=1, axis2=2), clusters**2 * between.var(axis=1)


def claim_long_range(groups: Sequence[Sequence[Regression]]) -> None:
    """Set `gain_q` and `long_range`, holding the false discovery rate over the run, and in each group and order.

    Without the second, true discoveries in verse at order 4 would buy false ones in prose, or at order 2.
    """
    tested = [(number, r) for number, group in enumerate(groups) for r in group if r.gain_p is not None]
    p = np.array([regression.gain_p for _, regression in tested])
    family = np.array([number * MAX_ORDER + regression.order for number, regression in tested])
    q = adjust_false_discovery(p)
    for each in np.unique(family):
        q[family == each] = np.maximum(q[family == each], adjust_false_discovery(p[family == each]))
    for (_, regression), gain_q in zip(tested, q.tolist(), strict=True):
        regression.gain_q = gain_q
        regression.long_range = gain_q <= FALSE_DISCOVERY_RATE and (regression.gain or 0) > 0


def adjust_false_discovery(p: Floats) -> Floats:
    """Benjamini and Yekutieli's adjusted p, which holds however the tests depend on each other."""
    ranks = np.arange(len(p), 0, -1)
    descending = np.argsort(-p)
    q = np.empty_like(p)
    q[descending] = np.minimum.accumulate(p[descending] * len(p) / ranks) * (1 / ranks).sum()
    return np.minimum(q, 1)
