"""Halfspaces and their intersections.

Their averages (Definition 5.6) are mixtures of members, so no average beats the best member.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm
from explorer.learning.junta import Junta
from explorer.tester.classes.juntas import Juntas
from explorer.tester.search import SubspaceSearch, unlike

# Each of these buys a better search with more time.
_ROUGH_POINTS = 4000  # that rank the starts
_STARTS = 4  # for each unit of effort
_SOFTEST, _SHARPENINGS = 4, (8, 25, 80)  # the slopes of the sigmoids that stand for halfspaces
_EVALUATIONS = 25  # at each slope


@dataclass(frozen=True, eq=False)
class Intersection:
    """+1 where u @ normals > thresholds in every column, and −1 elsewhere."""

    normals: Array
    thresholds: Array

    def __call__(self, points: Array) -> Array:
        return np.where((points @ self.normals > self.thresholds).all(axis=1), 1.0, -1.0)


class Halfspaces(Juntas):
    title, fixed_axes, halfspaces = "Halfspaces", True, True

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Junta]]:
        return _intersections(search, 1)

    def describe(self, k: int, link: Link | None = None) -> str:
        return "a halfspace"


class Intersections(Juntas):
    title, fixed_axes = "Intersections", True

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Junta]]:
        return _intersections(search, k)

    def describe(self, k: int, link: Link | None = None) -> str:
        return f"an intersection of {k} halfspaces" if k > 1 else "a halfspace"


def _intersections(search: SubspaceSearch, count: int) -> Algorithm[list[Junta]]:
    """Intersections of `count` halfspaces, by sharpening soft ones from random starts."""
    points, values = search.coordinates, search.values
    # Against centred values no constant scores, so a start cannot slide off to one.
    rough_points, rough_values = points[:_ROUGH_POINTS], values[:_ROUGH_POINTS] - values.mean()
    rough = []
    shape = (_STARTS * search.effort, points.shape[1] + 1, count)
    for planes in search.rng.standard_normal(shape):
        planes[-1] = 0.5 * planes[-1] - 0.5 * np.log(count)
        rough.append(_ascend(planes, rough_points, rough_values, _SOFTEST))
        yield
    axes = np.eye(points.shape[1])[:, :count]
    fits = [_fit(np.vstack([axes, np.full(count, edge)]), search) for edge in (-np.inf, np.inf)]
    ranked = [planes for _, planes in sorted(rough, key=lambda pair: pair[0])]
    for index in unlike([_fit(planes, search) for planes in ranked], points)[: search.effort]:
        planes = ranked[index]
        for sharpness in _SHARPENINGS:
            planes = _ascend(planes, points, values, sharpness)[1]
            yield
        fits.append(_fit(planes, search))
    return fits


def _fit(planes: Array, search: SubspaceSearch) -> Junta:
    frame, normals = np.linalg.qr(planes[:-1] / np.linalg.norm(planes[:-1], axis=0))
    link = Intersection(normals, planes[-1])
    return Junta(frame, link, (link(search.coordinates @ frame) * search.values).mean())


def _ascend(planes: Array, points: Array, values: Array, sharpness: float) -> tuple[float, Array]:
    """Raise a soft intersection's correlation with `values`. Returns the loss, and the planes.

    Each column of `planes` holds a normal and then a threshold.
    """

    def loss(flat: Array) -> tuple[float, Array]:
        trial = flat.reshape(planes.shape)
        lengths = np.linalg.norm(trial[:-1], axis=0)
        normals = trial[:-1] / lengths
        sides = expit(sharpness * (normals.T @ points.T - trial[-1, :, None]))
        inside = sides.prod(axis=0)
        at_planes = (1 - sides) * (values * inside * (sharpness / len(values)))
        turn = (at_planes @ points).T
        turn = (turn - normals * (normals * turn).sum(axis=0)) / lengths
        return -(inside * values).mean(), -np.vstack([turn, -at_planes.sum(axis=1)]).ravel()

    found = minimize(
        loss, planes.ravel(), jac=True, method="L-BFGS-B", options={"maxfun": _EVALUATIONS}
    )
    return found.fun, found.x.reshape(planes.shape)
