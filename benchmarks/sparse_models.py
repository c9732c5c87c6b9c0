"""Generated models of a few directions with a few terms each, on correlated columns."""

from dataclasses import dataclass

import numpy as np

COLUMNS = 30
CURVES = (np.tanh, np.sin, np.abs, lambda u: np.maximum(u, 0), lambda u: np.exp(-(u**2) / 2))


def correlated_rows(count, rng):
    """Standard normal columns. Two that are j apart have the correlation 2⁻ʲ."""
    gaps = abs(np.subtract.outer(np.arange(COLUMNS), np.arange(COLUMNS)))
    return rng.multivariate_normal(np.zeros(COLUMNS), 0.5**gaps, count)


@dataclass(frozen=True)
class SparseModel:
    """A curve of each direction, summed, plus the product of the first two directions' tanh."""

    directions: np.ndarray
    curves: list
    threshold: float | None = None

    @classmethod
    def draw(cls, X, labels, rng):
        """2 to 4 directions of 1 to 4 terms. They share no column, so this basis is shortest."""
        sizes = rng.integers(1, 5, rng.integers(2, 5))
        columns = rng.permutation(COLUMNS)[: sizes.sum()]
        directions = np.zeros((COLUMNS, len(sizes)))
        weights = rng.uniform(0.5, 1.5, len(columns)) * rng.choice([-1, 1], len(columns))
        directions[columns, np.repeat(range(len(sizes)), sizes)] = weights
        model = cls(directions / (X @ directions).std(axis=0), rng.choice(CURVES, len(sizes)))
        return cls(model.directions, model.curves, np.median(model(X))) if labels else model

    def __call__(self, rows):
        u = (rows @ self.directions).T
        values = np.tanh(u[0]) * np.tanh(u[1]) + sum(
            f(v) for f, v in zip(self.curves, u, strict=True)
        )
        return values if self.threshold is None else values > self.threshold


def supports(directions):
    """The set of columns in each direction."""
    return {frozenset(np.flatnonzero(direction).tolist()) for direction in directions.T}
