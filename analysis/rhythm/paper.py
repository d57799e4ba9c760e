"""The published procedure: least squares on raw properties, the F-test, and 25 resamples of rows."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from analysis.rhythm import results
from analysis.rhythm.contexts import ORDERS, Design, count_history, find_rows, list_lags
from analysis.rhythm.gram import Factored, factor, standardising_scale
from analysis.rhythm.results import Detail, Fits, Regression
from analysis.rhythm.settings import PAPER_MARKER_P, PAPER_RESAMPLES
from analysis.rhythm.stream import Floats, Integers, Stream

# A resample holds 63% of the distinct rows, so with fewer than this it can fit them exactly.
ROWS_PER_PARAMETER = 2
_T_975 = float(special.stdtrit(PAPER_RESAMPLES - 1, 0.975))
_CHUNK_ROWS = 512
_SINGLE_PRECISION_JITTER = 1e-6


@dataclass(frozen=True)
class _OrderFit:
    """`r2` is (resamples, targets)."""

    order: int
    gram: Floats
    fit: Factored
    resampled: Factored
    r2: Floats


def fit_paper(stream: Stream, designs: list[Design], rng: np.random.Generator) -> Fits:
    """All orders of these contexts. `stream` should be standardised."""
    fits = Fits()
    history = count_history(stream)
    speech_s = float(stream.duration_s.sum())
    for design in designs:
        rows = find_rows(stream, design.context)
        fitted: list[_OrderFit] = []
        regressions: list[Regression] = []
        for order, grams in zip(
            ORDERS, _resample_grams(stream, design, rows, history[rows], rng), strict=True
        ):
            n, needed = round(grams[0, 0, 0]), ROWS_PER_PARAMETER * int(design.parameters[order])
            if n < needed:
                shortage = results.describe_shortage(n, needed, speech_s)
                regressions += [
                    Regression(design.context, name, order, n, **shortage) for name in design.targets
                ]
                continue
            fit = factor(grams[0], len(design.targets))
            resampled = factor(grams[1:], len(design.targets), _SINGLE_PRECISION_JITTER)
            fitted.append(
                _OrderFit(order, grams[0], fit, resampled, resampled.r2(design.parameters[[order]])[:, 0])
            )
            regressions += _describe(design, fitted[-1], fitted[0])
        fits.regressions += sorted(regressions, key=lambda cell: design.targets.index(cell.target))
        if fitted:
            fits.details += _detail(design, fitted[-1], fitted[0])
    return fits


def _resample_grams(
    stream: Stream, design: Design, rows: Integers, history: Integers, rng: np.random.Generator
) -> list[Floats]:
    """For each order, the Gram matrix of its rows and then those of 25 resamples of them.

    Rows are resampled among those with as long a history. An order's resample is then the next order's plus
    the rows that only just qualify, and each row is multiplied out once for all orders.
    """
    targets = len(design.targets)
    by_order: list[Floats] = []
    for order in reversed(ORDERS):
        own = rows[history == order]
        grams = _resample_rows(design.build_matrix(stream, own, list_lags(own, order)), rng)
        if by_order:
            kept = np.r_[: design.parameters[order], -targets:0]
            grams += by_order[-1].take(kept, axis=1).take(kept, axis=2)
        by_order.append(grams)
    return by_order[::-1]


def _resample_rows(matrix: Floats, rng: np.random.Generator) -> Floats:
    """(1 + resamples, columns, columns): the Gram matrix, then that of each resample of its rows.

    A resample differs from the whole by each row's pairwise products, times how often it was drawn less one.
    That difference is small, so single precision serves for it, at twice the speed.
    """
    n, width = matrix.shape
    extra_draws = np.empty((PAPER_RESAMPLES, n), dtype=np.float32)
    for resample, drawn in zip(extra_draws, rng.integers(max(n, 1), size=extra_draws.shape), strict=True):
        resample[:] = np.bincount(drawn, minlength=n) - 1
    first_pair, pair_of = _number_pairs(width)
    differences = np.zeros((first_pair[-1], 1 + PAPER_RESAMPLES))
    buffer = np.empty((first_pair[-1], min(n, _CHUNK_ROWS)), dtype=np.float32)
    for start in range(0, n, _CHUNK_ROWS):
        columns = matrix[start : start + _CHUNK_ROWS].T.astype(np.float32, order="C")
        products = buffer[:, : columns.shape[1]]
        for index, column in enumerate(columns):
            np.multiply(columns[index:], column, out=products[first_pair[index] : first_pair[index + 1]])
        differences[:, 1:] += products @ extra_draws[:, start : start + _CHUNK_ROWS].T
    return matrix.T @ matrix + differences.T.take(pair_of, axis=1)


@cache
def _number_pairs(width: int) -> tuple[list[int], Integers]:
    """Number the pairs of columns: where each column's own pairs begin, and the number of every pair."""
    first, second = np.triu_indices(width)
    pair_of = np.empty((width, width), dtype=np.intp)
    pair_of[first, second] = pair_of[second, first] = np.arange(len(first))
    return [*np.diagonal(pair_of).tolist(), len(first)], pair_of


@cache
def expected_noise_r2(n: int, parameters: int) -> float:
    """The r² that this procedure reports, on average, when nothing can be predicted.

    A row drawn w times, with w Poisson, has leverage wc / (1 + wc), and leverages sum to the number of
    parameters. That fixes c, and the residual sum of squares is then parameters / c.
    """
    draws = np.arange(1, 16)
    chance = np.exp(-1) / special.factorial(draws)
    scale = parameters / n
    for _ in range(30):  # Newton's method, which climbs to the root of this concave function.
        excess = chance @ (draws * scale / (1 + draws * scale)) - parameters / n
        if excess > -1e-12:
            break
        scale -= excess / (chance @ (draws / (1 + draws * scale) ** 2))
    return float(1 - parameters / scale / (n - 2))


def _describe(design: Design, this: _OrderFit, first: _OrderFit) -> list[Regression]:
    n, rank = round(float(this.fit.rows)), max(this.fit.rank(), 2)
    r2_fit = this.fit.r2(design.parameters[[this.order]])[0]
    f = r2_fit / (rank - 1) / np.maximum((1 - r2_fit) / (n - rank), 1e-300)
    mean, spread = this.r2.mean(axis=0), this.r2.std(axis=0, ddof=1)
    figures = {
        "r2": mean,
        "r2_low": np.maximum(mean - _T_975 * spread, 0),
        "r2_high": np.minimum(mean + _T_975 * spread, 1),
        "r2_fit": r2_fit,
        "r2_noise": np.full_like(mean, expected_noise_r2(n, rank)),
        "f": f,
        "f_p": special.fdtrc(rank - 1, n - rank, f),
    }
    if this is not first:
        gain = mean - first.r2.mean(axis=0)
        error = np.maximum(np.hypot(spread, first.r2.std(axis=0, ddof=1)), 1e-12)
        gain_p = 2 * special.stdtr(2 * (PAPER_RESAMPLES - 1), -abs(gain) / error)
        figures |= {
            "gain": gain,
            "gain_low": gain - _T_975 * error,
            "gain_high": gain + _T_975 * error,
            "gain_p": gain_p,
            "long_range": (gain > 0) & (gain_p < PAPER_MARKER_P),
        }
    return results.list_regressions(design, this.order, n, this.fit.targets_vary(), figures)


def _detail(design: Design, last: _OrderFit, first: _OrderFit) -> list[Detail]:
    draws = last.resampled.coefficients() * standardising_scale(last.gram, len(design.targets))
    draws = draws[:, design.property_columns[: last.order]]
    mean, spread = draws.mean(axis=0), draws.std(axis=0, ddof=1)
    return [
        Detail(
            design.context,
            target,
            last.order,
            coefficients=results.list_rounded(mean[..., index]),
            coefficients_low=results.list_rounded((mean - _T_975 * spread)[..., index]),
            coefficients_high=results.list_rounded((mean + _T_975 * spread)[..., index]),
            coefficients_t=results.list_rounded((mean / np.maximum(spread, 1e-12))[..., index]),
            histograms=[results.count_draws(fit.order, fit.r2[:, index]) for fit in (first, last)],
        )
        for index, target in enumerate(design.targets)
        if last.fit.targets_vary()[index]
    ]
