"""The best s-smooth function (Definition 2.6), against a mean on a grid.

It is a convex problem: maximise E[mean·g] over |g| ≤ 1, with E|g − P_t g| ≤ s√t at every t.
"""

from dataclasses import dataclass

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm
from explorer.learning.grid import REACH, Grid, expectation, smoothed

# At which smoothness is checked: more need less `_SLACK`, and take longer.
_TIMES = tuple(np.geomspace(0.0002, 3, 15))
_SLACK = 1.01  # for the supremum between two of those times

# More starts or steps give a better witness, and take longer.
_SMOOTHINGS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_GAINS = (1, 1.3, 1.8, 3, 10, 100)
_STEPS = {1: 300, 2: 150}  # of the ascent, by dimension; on coarser grids it gains nothing
_RATE, _DUAL_RATE = 0.03, 0.2  # larger steps go further, but overshoot the constraints
_BALANCED = 0.025  # with a smaller mean than this, neither constant is the better one


@dataclass(frozen=True, eq=False)
class Clipped:
    """`centre` + `share`·(of − centre), within ±1, which rounding alone could leave."""

    of: Link
    share: float = 1.0
    centre: float = 0.0

    def __call__(self, points: Array) -> Array:
        return (self.centre + self.share * (self.of(points) - self.centre)).clip(-1, 1)


def centre_for(average: float, size: float) -> int:
    """The constant to shrink towards, given E[mean] and E|mean|."""
    return int(np.sign(average)) if abs(average) > _BALANCED * size else 0


def smooth(mean: Array, s: float, thorough: bool) -> Algorithm[Link]:
    """Start from the best smoothed, amplified and clipped `mean`, and ascend from there."""
    centre = centre_for(expectation(mean), expectation(abs(mean)))
    best = np.full_like(mean, 1 if expectation(mean) >= 0 else -1)
    top = expectation(best * mean)

    def consider(shape: Array) -> None:
        """Shrink `shape` towards a constant until it is s-smooth, and keep it if it is the best."""
        nonlocal best, top
        if expectation(shape * mean) > top:
            share = min(s / (_SLACK * grid_smoothness(shape) + 1e-30), 1)
            candidate = share * shape + (1 - share) * centre
            if (score := expectation(candidate * mean)) > top:
                best, top = candidate, score

    for time in _SMOOTHINGS:
        soft = smoothed(mean, time)
        soft /= abs(soft).max() + 1e-30
        for gain in _GAINS:
            consider((gain * soft).clip(-1, 1))
        yield
    if thorough and mean.ndim in _STEPS:
        consider((yield from _ascend(best, mean / (abs(mean).max() + 1e-30), s / _SLACK)))
    return Clipped(Grid(best))


def _ascend(shape: Array, mean: Array, s: float) -> Algorithm[Array]:
    """Primal-dual ascent. P_t is self-adjoint, so E|g − P_t g| has the gradient (I − P_t)·sign."""
    times, steps = _times(len(mean)), _STEPS[mean.ndim]
    multipliers = np.zeros(len(times))
    for step in range(steps):
        gradient = mean.copy()
        for index, t in enumerate(times):
            gap = shape - smoothed(shape, t)
            excess = expectation(abs(gap)) / (s * t**0.5) - 1
            multipliers[index] = max(multipliers[index] + _DUAL_RATE * excess, 0)
            if (weight := multipliers[index] + excess) > 0:
                side = np.sign(gap)
                gradient -= (side - smoothed(side, t)) * float(weight / t**0.5)
        shape = (shape + _RATE * mean.ndim * (1 - step / steps) * gradient).clip(-1, 1)
        yield
    return shape


def _times(cells: int) -> list[float]:
    """The function is linear within a cell, so its supremum lies at a scale that spans one."""
    return [t for t in _TIMES if np.sqrt(2 * t) > REACH / cells]


def grid_smoothness(values: Array) -> float:
    return max(expectation(abs(values - smoothed(values, t))) / t**0.5 for t in _times(len(values)))
