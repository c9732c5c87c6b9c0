"""What each direction does to the answer, and which directions interact. All from the link."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow `signal` on first use

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.models.explain.formulas import Directions
from explorer.models.explain.junta import Junta

_ROWS, _CURVES = 500, 250  # rows behind a share, and behind a mean curve: more are steadier
_QUANTILES = np.linspace(0.002, 0.998, 61)  # of a curve: more see narrower bands, and take longer
_ALWAYS, _MOSTLY = 0.95, 0.75  # of a direction's changes that go one way
_TIED = 0.999  # of the largest change. Two sides change alike, and rounding must not choose
_TURN = 0.25  # of a curve's standard deviation: a smaller rise and fall is not reported
_PLATEAU = 0.03  # of a turn's height: it lies in the middle of the points this near to its top
_LISTED_TURNS = 3
_INTERACTS = 0.03  # of the variance of the response; a pair with less is not reported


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


def _effect(directions: Directions, coordinates: Array, j: int, notation: Notation) -> Effect:
    junta, sides = directions.junta, directions.junta.target.sides
    grid = np.quantile(coordinates[:, j], _QUANTILES, method="nearest")
    curves, matters = _curves(junta, coordinates, j, grid)
    means, totals = curves.mean(axis=1), abs(np.diff(curves, axis=0)).mean(axis=1).sum(axis=0)
    side = int(np.flatnonzero(totals >= _TIED * totals.max())[-1])
    if not matters:
        return Effect("It was not seen to change the explanation's answer.", side)

    net = means[-1] - means[0]
    up, down = int(net.argmax()), int(net.argmin())
    one_way = (1 + net[up] / (totals[up] or 1)) / 2
    large = net[up] >= np.ptp(means, axis=0).max() / 2
    if large and one_way >= _MOSTLY and not _turns(grid, means[:, up]):
        how = "push" if one_way >= _ALWAYS else "mostly push"
        steadily_down = len(sides) > 2 and not _turns(grid, means[:, down])
        away = f", and away from {sides[down]}" if steadily_down else ""
        return Effect(f"Higher values {how} towards {sides[up]}{away}.", up)
    if abs(np.diff(means[:, side])).sum() < _MOSTLY * totals[side]:
        return Effect("Which way it pushes depends on the other directions.", side)
    if not 0 < len(turns := _turns(grid, means[:, side])) <= _LISTED_TURNS:
        return Effect("It pushes both ways, depending on its value.", side)

    back = f"towards {sides[1 - side]}" if len(sides) == 2 else f"away from {sides[side]}"
    ways, stretches = {True: f"towards {sides[side]}", False: back}, []
    for place, peak in turns:
        nearest = coordinates[abs(coordinates[:, j] - place).argmin(), j]
        value = notation.text(nearest * directions.scales[j] + directions.shifts[j], 3)
        stretches.append(f"{ways[peak]} up to about {value}")
    return Effect(f"Higher values push {', '.join(stretches)}, then {ways[not peak]}.", side)


def _curves(junta: Junta, coordinates: Array, j: int, grid: Array) -> tuple[Array, bool]:
    """Some rows' responses as coordinate j runs through `grid`, and whether any answer changes.

    These are ICE curves, with the shape (step, row, side).
    """
    rows = np.repeat(coordinates[None, :_CURVES], len(grid), axis=0)
    rows[:, :, j] = grid[:, None]
    scores, real = junta.link(rows.reshape(-1, junta.k)), junta.response(coordinates)
    # Away from the real rows, a polynomial can give values that would swamp all others.
    curves = junta.target.response(scores).clip(real.min(axis=0), real.max(axis=0))
    answers = junta.target.predict(scores).reshape(len(grid), -1)
    return curves.reshape(*answers.shape, -1), bool((answers != answers[0]).any())


def _turns(grid: Array, curve: Array) -> list[tuple[float, bool]]:
    """Where a curve turns, in order, and whether each turn is a peak. Its ends rest on few rows."""
    grid, curve, turns = grid[1:-1], curve[1:-1], []
    for peak, signed in ((True, curve), (False, -curve)):
        places = scipy.signal.find_peaks(signed, prominence=_TURN * curve.std())[0]
        plateaus = scipy.signal.peak_widths(signed, places, _PLATEAU)[2:]
        middles = np.interp(plateaus, np.arange(len(grid)), grid).mean(axis=0)
        turns += [(middle, peak) for middle in middles.tolist()]
    return sorted(turns)


def interactions(junta: Junta, coordinates: Array) -> list[Interaction]:
    """The strongest first. Without an interaction, swapping both adds up swapping each."""
    coordinates = coordinates[:_ROWS]
    plain = junta.response(coordinates)
    singles = [junta.response(_swapped(coordinates, j)) for j in range(junta.k)]
    found = []
    for i, j in combinations(range(junta.k), 2):
        both = junta.response(_swapped(_swapped(coordinates, i), j))
        variance = ((plain - singles[i] - singles[j] + both) ** 2).mean(axis=0).sum() / 4
        found.append(Interaction(i, j, float(variance / (plain.var(axis=0).sum() or 1))))
    strong = [pair for pair in found if pair.share >= _INTERACTS]
    return sorted(strong, key=lambda pair: -pair.share)


def _swapped(coordinates: Array, j: int) -> Array:
    """The rows are in random order, so another's coordinate is a fresh draw."""
    swapped = coordinates.copy()
    swapped[:, j] = np.roll(coordinates[:, j], j + 1)
    return swapped
