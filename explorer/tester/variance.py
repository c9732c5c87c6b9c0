"""The share of f's variance that a fit explains: 1 − E(f − g)²/Var f."""

import numpy as np
from scipy.special import stdtrit

from explorer.core.checks import Array
from explorer.tester.means import RunningMeans


class RunningVariance:
    """For several fits g, over independent groups of points. f should be about standardised."""

    def __init__(self, fits: int) -> None:
        self._means = RunningMeans(fits + 2)  # of each fit's squared errors, then of f and of f²
        self._extremes = np.array([np.inf, -np.inf])

    def add(self, estimates: Array, values: Array, group: int) -> None:
        """`estimates` has a row for each fit. The points come in independent runs of `group`."""
        self._means.add(np.array([*(estimates - values) ** 2, values, values**2]), group)
        lowest, highest = self._extremes
        self._extremes = np.array([values.min(initial=lowest), values.max(initial=highest)])

    @property
    def total(self) -> float:
        """The variance of f. It is exactly 0 if f had one value at every point."""
        mean, square = self._means.values[-2:]
        return float(max(square - mean**2, 0)) if np.ptp(self._extremes) else 0.0

    @property
    def largest_share(self) -> float:
        """The share of that variance which the most extreme point carries alone."""
        largest = abs(self._extremes - self._means.values[-2]).max()
        return float(largest**2 / (self._means.points * self.total)) if self.total else 1.0

    def explained(self, index: int) -> float:
        """It is 0 for a fit that is no better than a constant, and where f does not vary."""
        return max(1 - self._unexplained(index), 0.0)

    def interval(self, index: int, risk: float = 0.05) -> tuple[float, float]:
        """Student's, on the log of the unexplained share. It is approximate.

        The low end also allows for one more point, which the fit misses by the range of f.
        """
        means = self._means
        if not self.total or means.groups < 2:
            return 0.0, 1.0
        columns, unexplained = [index, -2, -1], self._unexplained(index)
        error, mean, _ = means.values[columns]
        slopes = np.array([1 / (error or 1), 2 * mean / self.total, -1 / self.total])
        margin = stdtrit(means.groups - 1, 1 - risk / 2) * means.error(columns, slopes)
        factor = np.exp(min(margin, 50))
        unseen = np.ptp(self._extremes) ** 2 / (means.points * self.total)
        most = unexplained + np.hypot(unexplained * (factor - 1), unseen)
        return float(max(1 - most, 0)), float(max(1 - unexplained / factor, 0))

    def _unexplained(self, index: int) -> float:
        return float(self._means.values[index] / self.total) if self.total else 1.0
