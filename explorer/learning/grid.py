"""Functions of a few coordinates, stored as values on a cube of cells."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import Self

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import ndtr

from explorer.core.checks import Array, Link
from explorer.core.gaussian import mixing

REACH = 3.84  # the cube is [-REACH, REACH]^d; beyond it a function keeps its value at the edge


def centres(cells: int) -> Array:
    return (np.arange(cells) + 0.5 - cells / 2) * (2 * REACH / cells)


def cell_of(points: Array, cells: int) -> Array:
    """The flat index of each point's cell."""
    index = ((points + REACH) * (cells / (2 * REACH))).astype(np.intp).clip(0, cells - 1)
    return reduce(lambda flat, column: flat * cells + column, index.T)


def along_each_axis(matrix: Array, cube: Array, dimension: int) -> Array:
    """Apply a square `matrix` along each of the last `dimension` axes of `cube`."""
    cells, shape = len(matrix), cube.shape
    cube = cube.reshape(-1, cells) @ matrix.T
    for axis in range(1, dimension):
        cube = matrix @ cube.reshape(-1, cells, cells**axis)
    return cube.reshape(shape)


@lru_cache(maxsize=8)
def gaussian_weights(cells: int, dimension: int) -> Array:
    """The Gaussian mass of each cell. The outermost cells take the tails."""
    edges = np.r_[-np.inf, centres(cells)[1:] - REACH / cells, np.inf]
    return reduce(np.multiply.outer, [np.diff(ndtr(edges))] * dimension)


def expectation(values: Array) -> float:
    """The Gaussian mean of the function with these values at the centres."""
    return float(np.vdot(gaussian_weights(len(values), values.ndim), values))


@lru_cache(maxsize=64)
def _noise_matrix(cells: int, t: float) -> Array:
    """P_t on one axis: exact at the centres, for a function that is linear between them."""
    c, sigma = mixing(t)
    z = (c * centres(cells)[:, None] - centres(cells)) / sigma
    ramps = sigma * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))  # E(u − centre)₊
    steps = -np.diff(ramps) * (cells / (2 * REACH))
    return -np.diff(steps, prepend=1, append=0).round(12).astype(np.float32)


def smoothed(values: Array, t: float) -> Array:
    """P_t of the function with these values at the centres."""
    return along_each_axis(_noise_matrix(len(values), t), values, values.ndim)


@dataclass(frozen=True, eq=False)
class Grid:
    """The multilinear interpolation of `values`, which sit at the cells' centres."""

    values: Array

    @classmethod
    def of(cls, link: Link, dimension: int, cells: int) -> Self:
        mesh = np.stack(np.meshgrid(*[centres(cells)] * dimension, indexing="ij"), axis=-1)
        return cls(link(mesh.reshape(-1, dimension)).reshape(mesh.shape[:-1]))

    def __call__(self, points: Array) -> Array:
        cells = len(self.values)
        position = (points.T + REACH) * (cells / (2 * REACH)) - 0.5
        return map_coordinates(self.values, position, output=float, order=1, mode="nearest")

    def slopes(self, points: Array) -> tuple[Array, Array]:
        """The value and the gradient in each point's cell."""
        rows = self._table.take(cell_of(points, len(self.values)), axis=1)
        return rows[0], rows[1:].T

    @cached_property
    def _table(self) -> Array:
        spacing = 2 * REACH / len(self.values)
        slopes = [np.gradient(self.values, spacing, axis=axis) for axis in range(self.values.ndim)]
        return np.stack([self.values, *slopes]).reshape(len(slopes) + 1, -1)
