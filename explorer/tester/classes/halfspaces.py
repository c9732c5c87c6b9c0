"""Halfspaces and their intersections.

Their averages (Definition 5.6) are mixtures of members, so no average beats the best member.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.tester.classes.juntas import Juntas
from explorer.tester.search import Fit, SubspaceSearch, unlike

# All fitted.
_ROUGH_POINTS = 4000
_STARTS = 4  # for each unit of effort
_SOFTEST, _SHARPENINGS = 4, (8, 25, 80)  # the slopes of the soft walls
_EVALUATIONS = 25  # at each of them
_LEAST_SPREAD = 1e-3


@dataclass(frozen=True, eq=False)
class Intersection:
    """+1 where u @ normals > thresholds in every column, and −1 elsewhere."""

    normals: Array
    thresholds: Array

    def __call__(self, points: Array) -> Array:
        return np.where((points @ self.normals > self.thresholds).all(axis=1), 1.0, -1.0)


class Halfspaces(Juntas):
    title, fixed_axes, halfspaces = "Halfspaces", True, True

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Fit]]:
        return _intersections(search, 1)

    def describe(self, k: int, member: int | None) -> str:
        return "a halfspace"


class Intersections(Juntas):
    title, fixed_axes = "Intersections", True

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Fit]]:
        return _intersections(search, k)

    def describe(self, k: int, member: int | None) -> str:
        return f"an intersection of {k} halfspaces"


def _intersections(search: SubspaceSearch, count: int) -> Algorithm[list[Fit]]:
    """Intersections of `count` halfspaces, by sharpening soft ones from random starts."""
    points, values = search.coordinates, search.values
    rough_points, rough_values = points[:_ROUGH_POINTS], values[:_ROUGH_POINTS]
    rough = []
    shape = (_STARTS * search.effort, points.shape[1] + 1, count)
    for walls in search.rng.standard_normal(shape):
        walls[-1] = 0.5 * walls[-1] - 0.5 * np.log(count)
        rough.append(_ascend(walls, rough_points, rough_values, _SOFTEST, standardised=True))
        yield
    axes = np.eye(points.shape[1])[:, :count]
    fits = [_fit(np.vstack([axes, np.full(count, edge)]), search) for edge in (-np.inf, np.inf)]
    ranked = [walls for _, walls in sorted(rough, key=lambda pair: pair[0])]
    for index in unlike([_fit(walls, search) for walls in ranked], points)[: search.effort]:
        walls = ranked[index]
        for sharpness in _SHARPENINGS:
            walls = _ascend(walls, points, values, sharpness, standardised=False)[1]
            yield
        fits.append(_fit(walls, search))
    return fits


def _fit(walls: Array, search: SubspaceSearch) -> Fit:
    frame, normals = np.linalg.qr(walls[:-1] / np.linalg.norm(walls[:-1], axis=0))
    link = Intersection(normals, walls[-1])
    return Fit(frame, link, (link(search.coordinates @ frame) * search.values).mean())


def _ascend(
    walls: Array, points: Array, values: Array, sharpness: float, standardised: bool
) -> tuple[float, Array]:
    """Improve `walls`, whose columns hold a normal and then a threshold. Returns the loss too.

    The goal is the correlation of a soft intersection with the values. Pearson's correlation,
    if `standardised`, does not slide off to a constant when the class is rare.
    """

    def loss(flat: Array) -> tuple[float, Array]:
        trial = flat.reshape(walls.shape)
        lengths = np.linalg.norm(trial[:-1], axis=0)
        normals = trial[:-1] / lengths
        sides = expit(sharpness * (normals.T @ points.T - trial[-1, :, None]))
        inside = sides.prod(axis=0)
        gain, upstream = (inside * values).mean(), values
        if standardised:
            centred, spread = inside - inside.mean(), inside.std() + _LEAST_SPREAD
            gain = (centred * values).mean() / spread
            upstream = (values - values.mean() - gain * centred / spread) / spread
        at_walls = (1 - sides) * (upstream * inside * (sharpness / len(values)))
        turn = (at_walls @ points).T
        turn = (turn - normals * (normals * turn).sum(axis=0)) / lengths
        return -gain, -np.vstack([turn, -at_walls.sum(axis=1)]).ravel()

    found = minimize(
        loss, walls.ravel(), jac=True, method="L-BFGS-B", options={"maxfun": _EVALUATIONS}
    )
    return found.fun, found.x.reshape(walls.shape)
