"""What each direction does to the answer, and which directions interact. All from the link."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.models.explain.formulas import Directions
from explorer.models.explain.junta import Junta

_ROWS = 500  # more would steady the shares below
# An effect is measured at these: more see finer turns, and take longer.
_QUANTILES = np.r_[0.002, 0.02, np.linspace(0.1, 0.9, 5), 0.98, 0.998]
_PEAK_QUANTILES, _PEAK_ROWS = np.linspace(0.002, 0.998, 61), 100  # and a peak at these
_ALWAYS, _MOSTLY = 0.95, 0.75  # of a direction's changes that go one way
_TIED = 0.999  # of the largest change. Two sides change alike, and rounding must not choose
_PLATEAU = 0.02  # of a curve's range: the peak is the middle of the points this near to the top
_INTERACTS = 0.03  # of the variance of the response; a pair with less is not reported
_PAIRS = 3  # that are reported


class Effect(NamedTuple):
    sentence: str
    side: int  # of the target, which it pushes towards or changes most


class Interaction(NamedTuple):
    first: int
    second: int
    share: float  # of the variance of the response, that needs both (Liu and Owen, 2006)


def total_effects(junta: Junta, coordinates: Array) -> Array:
    """The mean squared change in the response when each coordinate is another row's."""
    before = junta.response(coordinates := coordinates[:_ROWS])
    changes = [junta.response(_swapped(coordinates, j)) - before for j in range(junta.k)]
    return np.array([(change**2).mean() for change in changes])


def effects(directions: Directions, coordinates: Array, notations: list[Notation]) -> list[Effect]:
    return [_effect(directions, coordinates, j, notations[j]) for j in range(directions.junta.k)]


def _curves(junta: Junta, rows: Array, j: int, grid: Array) -> Array:
    """Each row's response as coordinate j runs through `grid` (ICE curves): (step, row, side)."""
    moved = np.repeat(rows[None], len(grid), axis=0)
    moved[:, :, j] = grid[:, None]
    return junta.response(moved.reshape(-1, junta.k)).reshape(*moved.shape[:2], -1)


def _effect(directions: Directions, coordinates: Array, j: int, notation: Notation) -> Effect:
    junta, sides = directions.junta, directions.junta.target.sides
    grid = np.quantile(coordinates[:, j], _QUANTILES, method="nearest")
    changes = np.diff(_curves(junta, coordinates[:_ROWS], j, grid), axis=0)
    net, total = changes.sum(axis=(0, 1)), abs(changes).sum(axis=(0, 1)) + 1e-30
    up, down = int(net.argmax()), int(net.argmin())
    one_way = (1 + net[up] / total[up]) / 2
    if one_way >= _MOSTLY and up != down:
        how = "push" if one_way >= _ALWAYS else "mostly push"
        away = f", and away from {sides[down]}" if len(sides) > 2 else ""
        return Effect(f"Higher values {how} towards {sides[up]}{away}.", up)
    side = int(np.flatnonzero(total >= _TIED * total.max())[-1])
    if abs(changes.sum(axis=1))[:, side].sum() < _MOSTLY * total[side]:
        return Effect("Which way it pushes depends on the other directions.", side)
    grid = np.quantile(coordinates[:, j], _PEAK_QUANTILES, method="nearest")
    mean = _curves(junta, coordinates[:_PEAK_ROWS], j, grid)[:, :, side].mean(axis=1)
    top = grid[mean >= mean.max() - _PLATEAU * np.ptp(mean)]
    peak = notation.text(top[len(top) // 2] * directions.scales[j] + directions.shifts[j], 3)
    return Effect(f"It pushes both ways, and most towards {sides[side]} near {peak}.", side)


def interactions(junta: Junta, coordinates: Array) -> list[Interaction]:
    """The strongest pairs. Without an interaction, swapping both adds up swapping each."""
    coordinates = coordinates[:_ROWS]
    plain = junta.response(coordinates)
    singles = [junta.response(_swapped(coordinates, j)) for j in range(junta.k)]
    found = []
    for i, j in combinations(range(junta.k), 2):
        both = junta.response(_swapped(_swapped(coordinates, i), j))
        variance = ((plain - singles[i] - singles[j] + both) ** 2).mean(axis=0).sum() / 4
        found.append(Interaction(i, j, float(variance / (plain.var(axis=0).sum() or 1))))
    strong = [pair for pair in found if pair.share >= _INTERACTS]
    return sorted(strong, key=lambda pair: -pair.share)[:_PAIRS]


def _swapped(coordinates: Array, j: int) -> Array:
    """The rows are in random order, so another's coordinate is a fresh draw."""
    swapped = coordinates.copy()
    swapped[:, j] = np.roll(coordinates[:, j], j + 1)
    return swapped
