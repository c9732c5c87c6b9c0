"""Estimate E[f | u] from samples, for a few coordinates u."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol, Self

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks
from explorer.learning.grid import REACH, Grid, along_each_axis, cell_of, centres
from explorer.learning.learner import Learner
from explorer.learning.losses import Loss, SignLoss, SquaredError
from explorer.learning.network import Network

GRID_DIMENSIONS = 3  # more coordinates than this go to a small network

KNOWN = 0.99  # the learner's belief in coordinates that it is given: more stops it turning them

# More of each of these is more accurate, and takes longer.
_MOST_CELLS = {1: 512, 2: 160, 3: 48}
_CELL_SCALE, _CELL_RATE = 0.9, 0.7  # cells grow as the points^(1/(rate·(d + 1)))
# Tried in turn, from nearly none to total: a finer ladder takes longer.
_SHRINKAGES = np.array([1, 3, 10, 30, 100, 300, 1e3, 1e4, 1e9], dtype=np.float32)
_CHECKED = 6000  # left-out points that judge a fit
_STEPS, _BATCH = 2000, 256  # of a network

_WIDEST, _NARROWEST = 0.8, 0.7  # kernels, in deviations and in cells: a wider range takes longer
_HELD_PARTS = 5  # a network is judged on one point in this many: more fit better, and judge worse
_SOFT_SIGN = 0.15  # of `merit`: more is steadier, but less like the correlation


class Mean(Protocol):
    """An estimate of E[f | u]."""

    def __call__(self, points: Array) -> Array: ...

    def slopes(self, points: Array) -> tuple[Array, Array]: ...


@dataclass(frozen=True, eq=False)
class NetworkMean:
    """`height`·tanh(network), as `SignLoss` fits it. Without a height, the network itself."""

    network: Network
    height: float | None

    @classmethod
    def of(cls, learner: Learner, frame: Array) -> Self:
        """What a learner has fitted, in the coordinates along `frame`."""
        loss = learner.loss
        height = loss.scale * loss.height if isinstance(loss, SignLoss) else None
        return cls(learner.network.after(frame.T @ learner.directions), height)

    def __call__(self, points: Array) -> Array:
        scores = self.network(points)[:, 0].astype(float)
        return scores if self.height is None else self.height * np.tanh(scores)

    def slopes(self, points: Array) -> tuple[Array, Array]:
        """The value and the gradient at each point."""
        gradients = np.empty(points.shape)
        for rows in blocks(len(points), self.network.layers[0].size):
            trace = self.network.forward(points[rows])
            scores = trace[-1]
            rates = np.ones_like(scores)
            if self.height is not None:
                rates = self.height * (1 - np.tanh(scores) ** 2)
            gradients[rows] = self.network.backward(trace, rates)
        return self(points), gradients


class Regression(NamedTuple):
    mean: Mean
    merit: float  # on points that were left out


def merit(predictions: Array, values: Array, amounts: bool) -> float:
    """The share of variance explained, or the correlation with the predictions' softened sign."""
    if amounts:
        return float(1 - ((predictions - values) ** 2).mean() / (values.var() + 1e-12))
    scale = np.sqrt((values**2).mean()) + 1e-12
    return float((values * np.tanh(predictions / (_SOFT_SIGN * scale))).mean())


def loss_for(values: Array, amounts: bool) -> Loss:
    return SquaredError() if amounts else SignLoss(values)


def regress(
    points: Array, values: Array, amounts: bool, rng: np.random.Generator
) -> Algorithm[Regression]:
    """Fit by kernels or, in more dimensions, by the learner."""
    yield
    if points.shape[1] <= GRID_DIMENSIONS:
        return kernel_regression(points, values, amounts)
    held, fitted = np.split(
        rng.permutation(len(values)), [min(len(values) // _HELD_PARTS + 1, _CHECKED)]
    )
    axes = np.eye(points.shape[1])
    learner = Learner(axes, loss_for(values, amounts), rng, cosines=KNOWN)
    yield from learner.fit(points[fitted].astype(np.float32), values[fitted], _STEPS, _BATCH)
    mean = NetworkMean.of(learner, axes)
    return Regression(mean, merit(mean(points[held]), values[held], amounts))


def kernel_regression(points: Array, values: Array, amounts: bool = False) -> Regression:
    """Kernel averages from wide to narrow, each shrunk towards the one before it.

    So the estimate is sharp where points are dense, and smooth where they are few. Each
    shrinkage is chosen by leaving one point out.
    """
    count, dimension = points.shape
    half = int(_CELL_SCALE * count ** (1 / (_CELL_RATE * (dimension + 1)))) + 2
    cells = min(_MOST_CELLS[dimension], 2 * half)
    cell = cell_of(points, cells)
    tallies = [np.bincount(cell, weights, cells**dimension) for weights in (values, None)]
    histogram = np.array(tallies, dtype=np.float32)

    checked = slice(None, None, -(-count // _CHECKED))
    where, seen = cell[checked], values[checked].astype(np.float32)
    left_out = np.full(len(seen), values.mean(), dtype=np.float32)
    estimate = np.full(cells**dimension, values.mean(), dtype=np.float32)
    for kernel in _kernels(cells):
        sums, counts = along_each_axis(kernel, histogram, dimension)
        others = counts[where] - 1
        residual = sums[where] - seen - others * left_out
        trials = left_out + residual / (others + _SHRINKAGES[:, None])
        best = ((trials - seen) ** 2).sum(axis=1).argmin()
        left_out, shrinkage = trials[best], _SHRINKAGES[best]
        estimate += (sums - counts * estimate) / (counts + shrinkage)
    return Regression(Grid(estimate.reshape((cells,) * dimension)), merit(left_out, seen, amounts))


@lru_cache(maxsize=8)
def _kernels(cells: int) -> list[Array]:
    """Gaussian kernels of peak 1 between the cells of an axis, each half as wide as the last."""
    narrowest = _NARROWEST * 2 * REACH / cells
    widths = narrowest * 2.0 ** np.arange(max(np.log2(_WIDEST / narrowest), 1))[::-1]
    distances = abs(centres(cells)[:, None] - centres(cells))
    return [
        np.where(distances < 4 * w, np.exp(-0.5 * (distances / w) ** 2), 0).astype(np.float32)
        for w in widths
    ]
