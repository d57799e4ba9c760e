"""Least squares for all orders and targets at once, from the Cholesky factor of one Gram matrix.

A Gram matrix here is M'M for a matrix M whose columns are a constant, the predictors and then the targets.
Every function takes any number of leading dimensions, such as one for resamples or folds.
"""

from dataclasses import dataclass

import numpy as np

from analysis.rhythm.stream import Booleans, Floats, Integers

_SMALLEST_VARIANCE = 1e-8


@dataclass(frozen=True)
class Factored:
    """`lower` is the predictors' Cholesky factor. `components` (predictors, targets) are the coefficients
    once each predictor is made orthogonal to those before it, so that adding a lag leaves them unchanged."""

    lower: Floats
    components: Floats
    residual: Floats
    rows: Floats

    def residual_squares(self, parameters: Integers) -> Floats:
        """(len(parameters), targets): the residual sum of squares when that many leading columns are used."""
        unused = np.arange(self.components.shape[-2]) >= parameters[:, None]
        return unused.astype(float) @ self.components**2 + self.residual[..., None, :]

    def r2(self, parameters: Integers) -> Floats:
        return 1 - self.residual_squares(parameters) / self.residual_squares(np.array([1]))

    def coefficients(self) -> Floats:
        """(predictors, targets), with all predictors in the model."""
        return np.linalg.solve(np.swapaxes(self.lower, -1, -2), self.components).astype(float)

    def score(self, grams: Floats, parameters: Integers) -> Floats:
        """(len(parameters), targets): the squared error of this fit on the rows that `grams` sums up."""
        width = self.lower.shape[-1]
        whiten = np.linalg.inv(self.lower)
        squares = whiten @ grams[..., :width, :width] @ np.swapaxes(whiten, -1, -2)
        products = whiten @ grams[..., :width, width:]
        # What each further column adds to the squared error, given the columns before it.
        overlap = (2 * np.tril(squares, -1) + squares * np.eye(width)) @ self.components
        added = np.cumsum(self.components * (overlap - 2 * products), axis=-2)
        return np.einsum("...ii->...i", grams)[..., None, width:] + added[..., parameters - 1, :]

    def rank(self) -> int:
        return int(np.count_nonzero(np.diagonal(self.lower) ** 2 > _SMALLEST_VARIANCE * self.rows))

    def targets_vary(self) -> Booleans:
        return self.residual_squares(np.array([1]))[0] > _SMALLEST_VARIANCE * self.rows


def factor(gram: Floats, targets: int, jitter: float = 1e-11) -> Factored:
    """`jitter` is added to the diagonal, so that a redundant predictor gets no weight instead of an error."""
    rows = gram[..., 0, 0]
    steadied = gram.copy()
    diagonal = np.einsum("...ii->...i", steadied)
    diagonal += jitter * np.maximum(diagonal, rows[..., None])
    lower = np.linalg.cholesky(steadied).astype(float, copy=False)
    return Factored(
        lower=lower[..., :-targets, :-targets],
        components=np.swapaxes(lower[..., -targets:, :-targets], -1, -2),
        residual=(lower[..., -targets:, -targets:] ** 2).sum(axis=-1),
        rows=rows,
    )


def standardising_scale(gram: Floats, targets: int) -> Floats:
    """(predictors, targets): what turns a coefficient into SDs of the target per SD of the predictor."""
    variance = np.diagonal(gram) / gram[0, 0] - (gram[0] / gram[0, 0]) ** 2
    spread = np.sqrt(np.where(variance > _SMALLEST_VARIANCE, variance, 0))
    return spread[:-targets, None] / np.maximum(spread[-targets:], _SMALLEST_VARIANCE)
