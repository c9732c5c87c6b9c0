"""Estimate E[f | u] for a boundary made of planes, by the mean in each cell between them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.core.checks import Array

_SOFTNESS = 0.005  # the estimate fades to 0 this near to a plane, as a regression's would


@dataclass(frozen=True, eq=False)
class Cells:
    """The planes u @ normals = thresholds, and a mean for each choice of their sides."""

    normals: Array
    thresholds: Array
    means: Array
    planes: tuple[int, ...] = ()  # which ones they are, in a longer list

    @classmethod
    def fitted(
        cls, normals: Array, thresholds: Array, points: Array, values: Array
    ) -> tuple[Self, Array]:
        """The estimate, and its prediction at each point when that point is left out."""
        cell, size = cell_between(points @ normals - thresholds), 2 ** len(thresholds)
        # Each cell counts the overall mean as one more value, so an empty cell predicts that.
        sums = np.bincount(cell, values, size) + values.mean()
        counts = np.bincount(cell, minlength=size) + 1
        return cls(normals, thresholds, sums / counts), (sums[cell] - values) / (counts[cell] - 1)

    def __call__(self, points: Array) -> Array:
        heights = points @ self.normals - self.thresholds
        return self.means[cell_between(heights)] * np.tanh(abs(heights).min(axis=1) / _SOFTNESS)

    def slopes(self, points: Array) -> tuple[Array, Array]:
        return self(points), np.zeros_like(points)


def cell_between(heights: Array) -> Array:
    """The index of each point's cell, from its heights above the planes."""
    return (heights > 0) @ 2 ** np.arange(heights.shape[1])
