"""Means over independent groups of points, and their covariance."""

import numpy as np

from explorer.core.checks import Array


class RunningMeans:
    """Of several quantities, in constant memory. Each point counts alike, whatever its group."""

    def __init__(self, quantities: int) -> None:
        self.points = 0
        self._sums = np.zeros(quantities)
        self._products = np.zeros((quantities + 1,) * 2)  # of each group's sums and size

    def add(self, quantities: Array, group: int) -> Array:
        """Add a row for each quantity, in runs of `group` points. Returns the means of the runs."""
        count = quantities.shape[1]
        sums = np.add.reduceat(np.r_[quantities, np.ones((1, count))], range(0, count, group), 1)
        self._sums += sums[:-1].sum(axis=1)
        self._products += sums @ sums.T
        self.points += count
        return sums[:-1] / sums[-1]

    @property
    def values(self) -> Array:
        return self._sums / max(self.points, 1)

    @property
    def groups(self) -> float:
        """Their effective number, which is lower if their sizes differ."""
        return float(self.points**2 / (self._products[-1, -1] or 1))

    def error(self, indices: list[int], weights: Array) -> float:
        """The standard error of a weighted sum of some of the means."""
        full = np.zeros(len(self._sums))
        full[indices] = weights
        centred = np.r_[full, -full @ self.values]
        squares = max(centred @ self._products @ centred, 0)
        return float(np.sqrt(squares * self.groups / (self.groups - 1)) / self.points)
