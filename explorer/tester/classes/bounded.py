"""Links of bounded smoothness (Definition 2.6) or bounded surface area (Definition 2.7).

Both start from the estimate of E[f | u], smooth it by various amounts, and keep the best
candidate that meets the bound. Measuring a link costs no queries.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.checks import Array, Link
from explorer.tester import operators
from explorer.tester.classes.juntas import Juntas, Sign
from explorer.tester.fitting.grid import REACH, Grid, gaussian_weights, smoothed
from explorer.tester.fitting.search import Evidence, Fit
from explorer.tester.oracle import Algorithm, Oracle

_CELLS = {1: 384, 2: 96, 3: 36, 4: 16, 5: 10}
_SMOOTHINGS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_GAINS = (1, 1.3, 1.8, 3, 10, 100)
_TIMES = tuple(np.geomspace(0.0002, 3, 15))
_SLACK = 1.01  # for the supremum between two of those times
_BALANCED = 0.025  # with a smaller mean than this, neither constant is the better one

Restriction = Callable[[Array, float], Algorithm[Link]]


@dataclass(frozen=True)
class Smooth(Juntas):
    s: float

    @property
    def smoothness(self) -> float:
        return self.s

    def members(self, evidence: Evidence, k: int) -> Algorithm[list[Fit]]:
        return _restricted(evidence, k, smooth, self.s, self.s * operators.AREA_PER_S)

    def describe(self, k: int, member: int | None) -> str:
        return f"{super().describe(k, member)} that is {self.s:g}-smooth"


@dataclass(frozen=True)
class SmallArea(Juntas):
    area: float

    @property
    def smoothness(self) -> float:
        return self.area / operators.AREA_PER_S

    def members(self, evidence: Evidence, k: int) -> Algorithm[list[Fit]]:
        return _restricted(evidence, k, level_set, self.area, self.area)

    def describe(self, k: int, member: int | None) -> str:
        return f"{super().describe(k, member)} that is ±1, with surface area ≤ {self.area:g}"


def _restricted(
    evidence: Evidence, k: int, restrict: Restriction, bound: float, free_area: float
) -> Algorithm[list[Fit]]:
    """The best link on each frame. A ±1 link of surface area up to `free_area` meets `bound`."""
    fits = []
    for mean in (yield from evidence.means(min(k, max(_CELLS)))):
        dimension = mean.frame.shape[1]
        link: Link = Sign(mean.link)
        # On the coarse grids, the unrestricted witness is much sharper, if it is allowed.
        if dimension < 3 or (yield from _most_area(link, dimension, evidence.rng)) > free_area:
            table = Grid.of(mean.link, dimension, _CELLS[dimension]).values.astype(np.float32)
            link = yield from restrict(table, bound)
        merit = (link(evidence.coordinates @ mean.frame) * evidence.values).mean()
        fits.append(Fit(mean.frame, link, merit))
    return fits


def _most_area(link: Link, dimension: int, rng: np.random.Generator) -> Algorithm[float]:
    area, error = yield from Oracle(link).serve(operators.surface_area(dimension, 30_000, rng))
    return area + 3 * error


def _expectation(values: Array) -> float:
    return float((gaussian_weights(len(values), values.ndim) * values).sum())


def grid_smoothness(values: Array) -> float:
    # The function is linear within a cell, so its supremum lies at a scale that spans one.
    times = [t for t in _TIMES if np.sqrt(2 * t) > REACH / len(values)]
    return max(_expectation(abs(values - smoothed(values, t))) / t**0.5 for t in times)


def smooth(mean: Array, s: float) -> Algorithm[Link]:
    """Smooth, amplify and clip `mean`, then shrink it towards a constant until Sm ≤ s."""
    constant = 1 if _expectation(mean) >= 0 else -1
    best, top = np.full_like(mean, constant), _expectation(constant * mean)
    centre = constant if top > _BALANCED * _expectation(abs(mean)) else 0
    for time in _SMOOTHINGS:
        soft = smoothed(mean, time)
        soft /= abs(soft).max() + 1e-30
        for gain in _GAINS:
            shape = (gain * soft).clip(-1, 1)
            if _expectation(shape * mean) <= top:
                continue
            share = min(s / (_SLACK * grid_smoothness(shape) + 1e-30), 1)
            candidate = (share * shape + (1 - share) * centre).clip(-1, 1)
            if (score := _expectation(candidate * mean)) > top:
                best, top = candidate, score
            yield
    return _Clipped(Grid(best))


@dataclass(frozen=True, eq=False)
class _Clipped:
    """Interpolation can round a value to just past ±1."""

    of: Link

    def __call__(self, points: Array) -> Array:
        return self.of(points).clip(-1, 1)


def grid_area(values: Array) -> float:
    """The Gaussian surface area of {Grid(values) > 0}.

    It is the sum over the axes of ∫ density·|normal's part along the axis| over the edge's shadow.
    Lines midway between the centres sample each shadow, as the interpolation is smooth there.
    """
    grid, dimension, spacing = Grid(values), values.ndim, 2 * REACH / len(values)
    area = 0.0
    for axis in range(dimension):
        lines = np.moveaxis(values, axis, -1)
        for _ in range(dimension - 1):
            lines = np.moveaxis(lines[1:] + lines[:-1], 0, -2)
        crossed = np.nonzero(np.diff(lines < 0))
        before, after = lines[..., :-1][crossed], lines[..., 1:][crossed]
        where = np.array(crossed, float)[:-1] + 0.5
        where = np.insert(where, axis, crossed[-1] + before / (before - after), axis=0)
        points = (where.T + 0.5) * spacing - REACH
        steps = 1e-4 * spacing * np.eye(dimension)
        normals = np.array([grid(points + step) - grid(points - step) for step in steps])
        cosines = abs(normals[axis]) / (np.linalg.norm(normals, axis=0) + 1e-300)
        area += np.exp(-(points**2).sum(axis=1) / 2) @ cosines
    return float(area * spacing ** (dimension - 1) / (2 * np.pi) ** (dimension / 2))


def level_set(mean: Array, area: float) -> Algorithm[Link]:
    """The best set {P_τ mean > level} whose surface area is at most `area`."""
    best = np.full_like(mean, 1 if _expectation(mean) >= 0 else -1)
    top = _expectation(best * mean)
    weights = gaussian_weights(len(mean), mean.ndim).ravel()
    for time in _SMOOTHINGS:
        soft = smoothed(mean, time)
        order = np.argsort(soft, axis=None)
        levels, below = soft.ravel()[order], np.cumsum((weights * mean.ravel())[order])
        scores = below[-1] - 2 * below  # of the set above each level
        # Try the levels at even steps of mass, from the highest score down.
        steps = np.cumsum(weights[order]).searchsorted(np.linspace(0, 1, 200)[1:-1])
        steps = np.unique(np.r_[steps, scores.argmax()].clip(max=len(levels) - 2))
        for step in steps[np.argsort(-scores[steps])]:
            if scores[step] <= top:
                break
            candidate = soft - (levels[step] + levels[step + 1]) / 2
            yield
            if grid_area(candidate) <= area:
                best, top = candidate, _expectation(np.where(candidate < 0, -mean, mean))
                break
    return Sign(Grid(best))
