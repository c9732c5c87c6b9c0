"""Confidence bounds. Those on bounded values hold at every moment of a run, for any tails.

To test a value μ of a mean, bet against it at odds that are fair if μ is right. By Ville's
inequality, the wealth then ever reaches 1/risk with a chance of at most `risk`.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from explorer.core.checks import Array

_NODES = np.linspace(0, 1, 1025)  # values are binned to these: more are tighter, and slower
_STAKES = np.r_[0.99, 0.5 ** np.arange(1, 11)][:, None]  # shares of the wealth, one to a bettor


def largest_plausible(log_wealths: Callable[[float], Array], risk: float) -> float:
    """The largest μ in [0, 1] against which the bettors' mean wealth is under 1/`risk`."""

    def excess(mean: float) -> float:
        logs = log_wealths(mean)
        return np.logaddexp.reduce(logs) + np.log(risk / len(logs))

    almost_one = 1 - 1e-9
    if excess(almost_one) <= 0:
        return 1.0
    return 0.0 if excess(0) >= 0 else brentq(excess, 0, almost_one, xtol=1e-9)


class BoundedMean:
    """The common mean of independent values between `low` and `high`, in constant memory."""

    def __init__(self, low: float, high: float) -> None:
        self.count = 0
        self._low, self._width = low, high - low
        self._weights = np.zeros(len(_NODES))

    def add(self, values: Array) -> None:
        # Splitting a value between two nodes keeps its mean, and can only lower a log-wealth.
        position = ((values - self._low) / self._width).clip(0, 1) * (len(_NODES) - 1)
        node = np.minimum(position.astype(int), len(_NODES) - 2)
        self._weights += np.bincount(node, 1 - (position - node), len(_NODES))
        self._weights += np.bincount(node + 1, position - node, len(_NODES))
        self.count += len(values)

    @property
    def mean(self) -> float:
        return self._low + self._width * float(self._weights @ _NODES) / max(self.count, 1)

    def upper(self, risk: float) -> float:
        return self._low + self._width * _upper(self._weights, risk)

    def lower(self, risk: float) -> float:
        return self._low + self._width * (1 - _upper(self._weights[::-1], risk))


def largest_ratio(samples: list[tuple[Array, Array]], risk: float) -> float:
    """An approximate bound on the sum of some means, over the sum of some others.

    Each of the independent `samples` has a part of the numerator and one of the denominator. To
    the normal margin it adds one more value, as extreme as any that was seen.
    """
    above, below = np.sum([(top.mean(), bottom.mean()) for top, bottom in samples], axis=0)
    if below <= 0:
        return np.inf
    ratio = max(above / below, 0)
    errors = [(top - ratio * bottom) / len(top) for top, bottom in samples]
    deviation = np.sqrt(sum(len(each) * each.var(ddof=1) for each in errors))
    unseen = max(abs(each - each.mean()).max() for each in errors)
    return float(ratio + (unseen - ndtri(risk) * deviation) / below)


def _upper(weights: Array, risk: float) -> float:
    """Each value x in [0, 1] multiplies a stake by (1 − x)/(1 − μ), whose mean is 1."""
    room, weights = 1 - _NODES[weights > 0], weights[weights > 0]
    return largest_plausible(
        lambda mean: np.log1p(_STAKES * (room / (1 - mean) - 1)) @ weights, risk
    )
