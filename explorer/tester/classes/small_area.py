"""The best ±1 function of bounded surface area (Definition 2.7), against a mean on a grid.

On a line the search is exact. In more dimensions the search is local.
"""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import label
from scipy.stats import norm

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm
from explorer.learning.grid import (
    REACH,
    Grid,
    centres,
    expectation,
    gaussian_weights,
    smoothed,
)
from explorer.tester.classes.juntas import Sign

# Resolutions, which trade accuracy for time.
_UNITS = 1000  # that the allowed area is counted in
_SMOOTHINGS, _SMOOTHEST = 5, 0.4  # times that are tried, and the longest
_RESOLVED = 0.6  # cells; the least blur under which `grid_area` is right
_LEVELS = 512  # at even steps of mass
_PLATEAU = 0.1  # of the range of values
_PIECES = 3  # the most that are tried without the others


def small_area(mean: Array, area: float, thorough: bool) -> Algorithm[Link]:
    """The sign of a grid, whose edge has a Gaussian surface area of at most `area`."""
    if mean.ndim == 1:
        return Sign(Grid(_best_cuts(mean, area)))
    best = np.full_like(mean, 1 if expectation(mean) >= 0 else -1)
    top = expectation(best * mean)
    least = (_RESOLVED * 2 * REACH / len(mean)) ** 2 / 2
    for shape in _with_fewer_pieces(mean) if thorough else [mean]:
        for time in np.geomspace(least, _SMOOTHEST, _SMOOTHINGS):
            for score, candidate in _level_sets(smoothed(shape, time), mean, area, top):
                if score > top:
                    best, top = candidate, score
            yield
    return Sign(Grid(best))


def _best_cuts(mean: Array, area: float) -> Array:
    """A knapsack along the line: a change of sign at u costs the Gaussian density there."""
    cells = len(mean)
    gains = np.multiply.outer(gaussian_weights(cells, 1) * mean, [[1], [-1]])
    costs = np.ceil(_UNITS * norm.pdf(centres(cells) - REACH / cells) / area).astype(int)
    totals = np.zeros((2, _UNITS + 1))  # (the last cell's sign, the units allowed so far)
    cut = np.zeros((cells, *totals.shape), bool)
    for cell, cost in enumerate(costs):
        if cost <= _UNITS:
            turned = totals[::-1, : _UNITS + 1 - cost]
            cut[cell, :, cost:] = turned > totals[:, cost:]
            totals[:, cost:] = np.maximum(turned, totals[:, cost:])
        totals += gains[cell]
    signs, side, units = np.empty(cells), int(totals[:, -1].argmax()), _UNITS
    for cell in reversed(range(cells)):
        signs[cell] = 1 - 2 * side
        if cut[cell, side, units]:
            side, units = 1 - side, units - costs[cell]
    return signs


def _with_fewer_pieces(mean: Array) -> Iterator[Array]:
    """`mean`, then with only the heaviest connected pieces of either sign left."""
    yield mean
    worth = gaussian_weights(len(mean), mean.ndim) * abs(mean)
    for sign in (1, -1):
        # Pieces that touch at a corner, as a parity's do, part at half the height.
        pieces, count = label(sign * mean > abs(mean).max() / 2)
        order = np.argsort(-np.bincount(pieces.ravel(), worth.ravel())[1:]) + 1
        for kept in range(1, min(count - 1, _PIECES) + 1):
            yield np.where(np.isin(pieces, order[:kept]), mean, -sign * abs(mean))


def _level_sets(soft: Array, mean: Array, area: float, top: float) -> Iterator[tuple[float, Array]]:
    """The allowed sets {soft > level} nearest the best level on each side, if they beat `top`."""
    weights, order = gaussian_weights(len(mean), mean.ndim).ravel(), np.argsort(soft, axis=None)
    ranks = np.cumsum(weights[order]).searchsorted((np.arange(_LEVELS) + 0.5) / _LEVELS)
    ranks = ranks.clip(max=len(order) - 2)
    levels = (soft.ravel()[order[ranks]] + soft.ravel()[order[ranks + 1]]) / 2
    below = np.cumsum((weights * mean.ravel())[order])
    # Near a plateau, an edge hugs the cells, and is longer than `grid_area` can tell.
    clear = np.minimum(levels - soft.min(), soft.max() - levels) > _PLATEAU * np.ptp(soft)
    scores = np.where(clear, below[-1] - 2 * below[ranks], -np.inf)

    def far_enough(at: int) -> bool:
        return scores[at] <= top or grid_area(soft - levels[at]) <= area

    best = int(scores.argmax())
    for outwards in (range(best, _LEVELS), range(best, -1, -1)):
        steps = 0 if far_enough(best) else bisect_left(outwards, True, key=far_enough)
        if steps < len(outwards) and scores[outwards[steps]] > top:
            candidate = soft - levels[outwards[steps]]
            yield expectation(np.where(candidate < 0, -mean, mean)), candidate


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
