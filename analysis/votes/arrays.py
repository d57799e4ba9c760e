"""Array helpers that the statistics share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Sparse products win below this fill, but only on tables large enough to repay importing SciPy.
_SPARSE_FILL = 0.04
_SPARSE_CELLS = 200_000


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """The quotient, with NaN where the denominator is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator, float), np.asarray(denominator, float))
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom != 0)


def known_mean(values: ArrayLike, axis: int | None = None) -> Floats:
    """The mean of what is not NaN, and NaN if that is nothing."""
    numbers = np.asarray(values, float)
    return ratio(np.nansum(numbers, axis), np.sum(~np.isnan(numbers), axis))


def is_sparse(answered: Mask) -> bool:
    """Whether each listener heard so few slots that sparse products are the quicker."""
    return answered.size > _SPARSE_CELLS and int(np.count_nonzero(answered)) < _SPARSE_FILL * answered.size


def indicator(mask: Mask, *, sparse: bool, dtype: DTypeLike = np.float64) -> Any:
    """A mask as a matrix of zeros and ones, to multiply with."""
    if not sparse:
        return mask.astype(dtype)
    from scipy.sparse import csr_array

    cells = np.divmod(np.flatnonzero(mask), mask.shape[1])
    return csr_array((np.ones(len(cells[0]), dtype), cells), shape=mask.shape)
