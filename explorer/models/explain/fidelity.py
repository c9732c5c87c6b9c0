"""How well an explanation follows the model, on real rows that no fit saw.

Rows of one group are not independent, so each interval counts the variation between groups.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from explorer.core.checks import Array

_RISK = 0.05  # that the interval misses the true fidelity
_SKEW = 6  # assumed of squared errors: twice that of normal ones
_EXACT = 1e-4  # a smaller squared error follows a constant, which has no variance to compare with


@dataclass(frozen=True)
class Fidelity:
    """Agreement, or R². `hits` and `counts` are by class, and `each` is by amount."""

    value: float
    interval: tuple[float, float]
    rows: int
    hits: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()
    plain: float | None = None  # R² on the amounts as they are, if `value` is on their asinh
    each: tuple[float, ...] = ()
    on: str = "held-out rows"

    @property
    def constant(self) -> float:
        """What the best constant scores."""
        return max(self.counts) / self.rows if self.counts else 0.0


def agreement(right: Array, groups: Array | None = None) -> tuple[float, tuple[float, float]]:
    """The share that is `right`, and Clopper and Pearson's interval.

    With groups, that is taken at Korn and Graubard's effective number of rows.
    """
    share, rows = float(right.mean()), float(len(right))
    if groups is not None:
        error, count = _standard_error(right - share, groups)
        effective = np.clip(share * (1 - share) / error**2, count, rows) if error else count
        rows = (
            effective * (stats.norm.isf(_RISK / 2) / stats.t.isf(_RISK / 2, max(count - 1, 1))) ** 2
        )
    hits, misses = share * rows, (1 - share) * rows
    low = stats.beta.ppf(_RISK / 2, hits, misses + 1) if hits else 0
    high = stats.beta.isf(_RISK / 2, hits + 1, misses) if misses else 1
    return share, (float(low), float(high))


def r_squared(
    truth: Array, predicted: Array, groups: Array | None = None
) -> tuple[float, tuple[float, float]]:
    """R², and Student's interval for log(1 − R²) by the delta method.

    Squared errors are skewed, so a sample that misses the largest is both too hopeful and too sure.
    The interval therefore reaches further down, by Hall's correction for skewness.
    """
    gaps = predicted - truth, truth - truth.mean(axis=0)
    errors, spreads = ((gap**2).reshape(len(truth), -1).mean(axis=1) for gap in gaps)
    if not errors.any() or not np.ptp(truth, axis=0).any():
        exact = errors.max() < _EXACT
        return float(exact), (1.0 if np.ptp(truth, axis=0).any() else -np.inf, 1.0)
    unexplained = errors.mean() / spreads.mean()
    influence = errors / errors.mean() - spreads / spreads.mean()
    error, count = _standard_error(influence, np.arange(len(truth)) if groups is None else groups)
    # No narrower than for normal errors that are independent of the prediction.
    error = max(error, 2 * np.sqrt(max(1 - unexplained, 0) / len(truth)))
    reach = stats.t.isf(_RISK / 2, max(count - 1, 1))
    skew = _SKEW * (2 * reach**2 + 1) / 6 / np.sqrt(count)
    logs = np.minimum(error * np.array([reach + skew, -reach - skew / 3]), 50)
    low, high = 1 - unexplained * np.exp(logs)
    useless = low < min(1 - unexplained, 0) - 1
    return float(1 - unexplained), (-np.inf if useless else float(low), float(high))


def _standard_error(deviations: Array, groups: Array) -> tuple[float, int]:
    """Of the mean of rows with these `deviations` from it; and the number of groups."""
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    count = len(sums)
    return float(np.sqrt(sums @ sums * count / max(count - 1, 1)) / len(deviations)), count
