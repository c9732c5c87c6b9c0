"""Fit the link of an amount again, if much of its variance lies where Gaussian points are few.

E[f | u] does not depend on how u is drawn. So these points are spread evenly over the radii, and
weighted by their Gaussian density. They are never scored on.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, blocks
from explorer.learning.grid import REACH
from explorer.learning.junta import Junta
from explorer.learning.polynomial import fit_polynomial
from explorer.learning.regression import GRID_DIMENSIONS, kernel_regression
from explorer.tester.samples import lifted

_KURTOSIS = 12  # u·v has 9, and is fitted well enough from Gaussian points
_BEYOND = 1e-6  # the Gaussian mass past the largest radius, where f need not even be defined
_HELD_PARTS = 4  # one point in this many chooses among the links
_FEWEST = 40  # points


@dataclass(frozen=True, eq=False)
class _Sum:
    parts: tuple[Link, ...]

    def __call__(self, points: Array) -> Array:
        values = np.zeros(len(points))
        for rows in blocks(len(points), points.shape[1]):
            values[rows] = sum(part(points[rows]).ravel() for part in self.parts)
        return values


def has_long_tails(values: Array) -> bool:
    return bool(((values - values.mean()) ** 4).mean() > _KURTOSIS * values.var() ** 2)


def with_tails(fit: Junta, span: Array, queries: int, rng: np.random.Generator) -> Algorithm[Junta]:
    """The best of `fit`'s link and a polynomial, each with or without a local correction."""
    if queries < _FEWEST:
        return fit
    reach = chdtri(fit.k, _BEYOND) ** 0.5
    radii, points = rng.uniform(0, reach, queries), rng.standard_normal((queries, fit.k))
    points *= (radii / np.linalg.norm(points, axis=1))[:, None]
    weights = radii ** (fit.k - 1) * np.exp(-(radii**2) / 2)
    values = yield from lifted(points, span @ fit.directions, rng)

    held, used = slice(queries // _HELD_PARTS), slice(queries // _HELD_PARTS, None)
    trends = [fit.link, fit_polynomial(points[used], values[used], weights[used], reach)]
    links = [_Sum((trend,)) for trend in trends]
    if fit.k <= GRID_DIMENSIONS:
        into_grid = np.eye(fit.k) * REACH / reach
        for trend in trends:
            residuals = values[used] - trend(points[used]).ravel()
            correction = kernel_regression(points[used] @ into_grid, residuals).mean
            links.append(_Sum((trend, Junta(into_grid, correction))))
    best = min(links, key=lambda link: weights[held] @ (link(points[held]) - values[held]) ** 2)
    return replace(fit, link=best)
