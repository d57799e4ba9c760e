"""The statistics that the checks share. Evidence is a natural-log likelihood ratio: 3 is 20 to 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]


def correlate_sums(
    count: ArrayLike, marks: ArrayLike, shares: ArrayLike, squares: ArrayLike, products: ArrayLike
) -> Floats:
    """Pearson's r of 0/1 marks x with shares m, from n, Σx, Σm, Σm² and Σxm. 0 where either is constant."""
    n, x, m, mm, xm = (np.asarray(sums, float) for sums in (count, marks, shares, squares, products))
    share_spread = n * mm - m**2
    # Single-precision sums leave a constant with a spread of rounding errors.
    spread = (n * x - x**2) * np.where(share_spread > 1e-4 * n * mm, share_spread, 0)
    return np.divide(n * xm - x * m, np.sqrt(spread), out=np.zeros(spread.shape), where=spread > 0)


def correlate(marks: NDArray[np.bool_], shares: Floats) -> float:
    return float(correlate_sums(len(marks), marks.sum(), shares.sum(), shares @ shares, shares @ marks))


def fit_rate(marks: ArrayLike, count: ArrayLike) -> Floats:
    """The log likelihood of so many marks in so many slots, at the rate that fits them best."""
    hits, total = np.asarray(marks, float), np.asarray(count, float)
    return _x_log_x(hits) + _x_log_x(total - hits) - _x_log_x(total)


def predict_rate(marks: ArrayLike, count: ArrayLike) -> Floats:
    """`fit_rate` less Schwarz's price for the fitted rate, so that models of any size can be compared."""
    return fit_rate(marks, count) - 0.5 * np.log1p(np.asarray(count, float))


def _x_log_x(values: Floats) -> Floats:
    return values * np.log(np.maximum(values, 1e-12))
