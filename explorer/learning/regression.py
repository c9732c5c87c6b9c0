"""Estimate E[f | u] from samples, for a few coordinates u."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol, Self

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks
from explorer.learning.grid import REACH, Grid, along_each_axis, cell_of, centres
from explorer.learning.learner import Learner
from explorer.learning.losses import SignLoss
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
    """`height`·tanh(network), as `SignLoss` fits it."""

    network: Network
    height: float

    @classmethod
    def of(cls, learner: Learner, frame: Array) -> Self:
        """What a learner with a `SignLoss` has fitted, in the coordinates along `frame`."""
        assert isinstance(loss := learner.loss, SignLoss)
        return cls(learner.network.after(frame.T @ learner.directions), loss.scale * loss.height)

    def __call__(self, points: Array) -> Array:
        return self.height * np.tanh(self.network(points)[:, 0], dtype=float)

    def slopes(self, points: Array) -> tuple[Array, Array]:
        """The value and the gradient at each point."""
        sides, gradients = np.empty((len(points), 1)), np.empty(points.shape)
        for rows in blocks(len(points), self.network.layers[0].size):
            trace = self.network.forward(points[rows])
            sides[rows] = side = np.tanh(trace[-1])
            gradients[rows] = self.network.backward(trace, 1 - side**2)
        return self.height * sides[:, 0], self.height * gradients


class Regression(NamedTuple):
    mean: Mean
    merit: float  # on points that were left out


def merit(predictions: Array, values: Array) -> float:
    """The correlation of the values with a softened sign of the predictions."""
    scale = np.sqrt((values**2).mean()) + 1e-12
    return float((values * np.tanh(predictions / (_SOFT_SIGN * scale))).mean())


def regress(points: Array, values: Array, rng: np.random.Generator) -> Algorithm[Regression]:
    """Fit by kernels or, in more dimensions, by the learner."""
    yield
    if points.shape[1] <= GRID_DIMENSIONS:
        return kernel_regression(points, values)
    held, fitted = np.split(
        rng.permutation(len(values)), [min(len(values) // _HELD_PARTS + 1, _CHECKED)]
    )
    axes = np.eye(points.shape[1])
    learner = Learner(axes, SignLoss(values), rng, cosines=KNOWN)
    yield from learner.fit(points[fitted].astype(np.float32), values[fitted], _STEPS, _BATCH)
    mean = NetworkMean.of(learner, axes)
    return Regression(mean, merit(mean(points[held]), values[held]))


def kernel_regression(points: Array, values: Array) -> Regression:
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
    return Regression(Grid(estimate.reshape((cells,) * dimension)), merit(left_out, seen))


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
