"""The share of f's variance that a fit explains: 1 − E(f − g)²/Var f."""

import numpy as np
from scipy.special import stdtrit

from explorer.core.checks import Array


class RunningVariance:
    """For several fits g, over independent groups of points. f should be about standardised."""

    def __init__(self, fits: int) -> None:
        self._groups = self._points = 0
        self._sums = np.zeros(fits + 2)  # of each fit's squared errors, then of f and of f²
        self._products = np.zeros((fits + 2,) * 2)
        self._extremes = np.array([np.inf, -np.inf])

    def add(self, estimates: Array, values: Array, groups: int) -> None:
        """`estimates` has a row for each fit. The points come as `groups` runs of equal length."""
        columns = np.array([*(estimates - values) ** 2, values, values**2])
        means = columns.reshape(len(columns), groups, -1).mean(axis=2)
        self._sums += means.sum(axis=1)
        self._products += means @ means.T
        lowest, highest = self._extremes
        self._extremes = np.array([values.min(initial=lowest), values.max(initial=highest)])
        self._groups += groups
        self._points += len(values)

    @property
    def total(self) -> float:
        """The variance of f. It is exactly 0 if f had one value at every point."""
        mean, square = self._sums[-2:] / max(self._groups, 1)
        return float(max(square - mean**2, 0)) if np.ptp(self._extremes) else 0.0

    @property
    def largest_share(self) -> float:
        """The share of that variance which the most extreme point carries alone."""
        largest = abs(self._extremes - self._sums[-2] / self._groups).max()
        return float(largest**2 / (self._points * self.total)) if self.total else 1.0

    def explained(self, index: int) -> float:
        """It is 0 for a fit that is no better than a constant, and where f does not vary."""
        return max(1 - self._unexplained(index), 0.0)

    def interval(self, index: int, risk: float = 0.05) -> tuple[float, float]:
        """Student's, on the log of the unexplained share. It is approximate.

        The low end also allows for one more point, which the fit misses by the range of f.
        """
        if not self.total or self._groups < 2:
            return 0.0, 1.0
        columns, unexplained = [index, -2, -1], self._unexplained(index)
        error, mean, _ = means = self._sums[columns] / self._groups
        covariance = self._products[np.ix_(columns, columns)] / self._groups - np.outer(
            means, means
        )
        slopes = np.array([1 / (error or 1), 2 * mean / self.total, -1 / self.total])
        deviation = np.sqrt(max(slopes @ covariance @ slopes, 0) / (self._groups - 1))
        factor = np.exp(min(stdtrit(self._groups - 1, 1 - risk / 2) * deviation, 50))
        unseen = np.ptp(self._extremes) ** 2 / (self._points * self.total)
        most = unexplained + np.hypot(unexplained * (factor - 1), unseen)
        return float(max(1 - most, 0)), float(max(1 - unexplained / factor, 0))

    def _unexplained(self, index: int) -> float:
        return float(self._sums[index] / self._groups / self.total) if self.total else 1.0
