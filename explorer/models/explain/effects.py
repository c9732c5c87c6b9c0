"""What each direction does to the answer, and which directions interact.

The link suggests each statement. It is kept only if the model's own answers bear it out.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slow `signal` on first use

from explorer.core.checks import Array
from explorer.core.notation import Notation, coarse
from explorer.models.explain.links import AnswerLink
from explorer.models.explain.targets import Target

_ROWS, _CURVES = 500, 200  # rows behind a share, and behind a mean curve: more are steadier
_QUANTILES = 0.5 - 0.498 * np.cos(np.linspace(0, np.pi, 71))  # of a curve, closer in the tails
_ALWAYS, _MOSTLY = 0.95, 0.75  # of a direction's changes that go one way
_TIED = 0.999  # of the largest change. Two sides change alike, and rounding must not choose
_TURN, _NO_TURN = 0.25, 0.15  # of a curve's standard deviation. Between these, a turn is in doubt
_PLATEAU = 0.03  # of a turn's height: it lies in the middle of the points this near to its top
_LISTED_TURNS = 3
_INTERACTS = 0.03  # of the variance of the answers; a pair with less is not reported
_PAIR_ROWS, _KNOTS = 2000, 12  # that test an interaction: more are finer, and slower
_ANCHORS = (1 / 6, 1 / 2, 5 / 6)  # quantiles, at which a coordinate is held to take away its effect
_SURE = 3  # standard errors


class Interaction(NamedTuple):
    first: int
    second: int
    share: float  # of the variance of the model's answers, that needs both


def total_effects(link: AnswerLink, coordinates: Array) -> Array:
    """The mean squared change in the response when each coordinate is another row's."""
    before, k = link.response(coordinates := coordinates[:_ROWS]), coordinates.shape[1]
    swapped = (np.where(own, np.roll(coordinates, 1, 0), coordinates) for own in np.eye(k))
    changes = [link.response(rows) - before for rows in swapped]
    return np.array([(change**2).mean() for change in changes])


class Course:
    """How the answer goes as coordinate j of some `real` rows rises."""

    def __init__(self, link: AnswerLink, real: Array, j: int, target: Target) -> None:
        self._link, self._j, self._along, self._target = link, j, real[:, j], target
        self._grid = np.unique(np.quantile(real[:, j], _QUANTILES, method="nearest"))
        rows = np.repeat(real[None, :_CURVES], len(self._grid), axis=0)
        rows[:, :, j] = self._grid[:, None]
        flat, seen = rows.reshape(-1, real.shape[1]), link.expected(real, target)
        # Away from the real rows, a polynomial can give values that would swamp all others.
        curves = link.expected(flat, target).clip(seen.min(axis=0), seen.max(axis=0))
        curves = curves.reshape(*rows.shape[:2], -1)  # ICE curves, as (step, row, side)
        self._means = curves.mean(axis=1)
        self._totals = abs(np.diff(curves, axis=0)).mean(axis=1).sum(axis=0)
        net = self._means[-1] - self._means[0]
        up, self._down = int(net.argmax()), int(net.argmin())
        self._one_way = (1 + net[up] / (self._totals[up] or 1)) / 2
        large = net[up] >= np.ptp(self._means, axis=0).max() / 2
        self._rises = large and self._one_way >= _MOSTLY and not self._turns(self._means[:, up])
        most = int(np.flatnonzero(self._totals >= _TIED * self._totals.max())[-1])
        self.side = up if self._rises else most

    def sentence(
        self, along: Array, misses: Array, interacts: bool, notation: Notation, shown: Array
    ) -> str:
        """`misses` are what the link lacks of the model's answers, to rows at `along`.

        `shown` is the scale and the shift of the user's coordinate.
        """
        side, names = self.side, self._target.sides
        paired = self._target.continuous or len(names) == 2
        cancels = abs(np.diff(self._means[:, side])).sum() < _MOSTLY * self._totals[side]
        if cancels and not self._rises:
            return "Which way it pushes depends on the other directions." * interacts
        if (turns := self._borne_out(side, along, misses)) is None:
            return ""
        if self._rises:
            how = "push" if self._one_way >= _ALWAYS else "mostly push"
            leaves = not paired and self._borne_out(self._down, along, misses) == []
            away = f", and away from {names[self._down]}" * leaves
            return f"Higher values {how} towards {names[side]}{away}."
        if not 0 < len(turns) <= _LISTED_TURNS:
            return "It pushes both ways, depending on its value." * bool(turns)
        back = f"towards {names[side ^ 1]}" if paired else f"away from {names[side]}"
        ways, stretches = {True: f"towards {names[side]}", False: back}, []
        for place, peak in turns:
            nearest = self._along[abs(self._along - place).argmin()]
            value = notation.text(coarse(nearest * shown[0] + shown[1], notation.spread / 50), 3)
            stretches.append(f"{ways[peak]} up to about {value}")
        return f"Higher values push {', '.join(stretches)}, then {ways[not peak]}."

    def _borne_out(self, side: int, along: Array, misses: Array) -> list[tuple[float, bool]] | None:
        """The turns of one side's curve, if the model's answers follow it and turn alike."""
        curve, misses = self._means[:, side], misses[:, side] - misses[:, side].mean()
        cells = np.searchsorted((self._grid[1:] + self._grid[:-1]) / 2, along)
        effect = curve[cells] - curve[cells].mean()
        if not _is_positive((misses + effect) ** 2 - misses**2):
            return None
        counts = np.bincount(cells, minlength=len(curve)).clip(1)
        sums, squares = (np.bincount(cells, each, len(curve)) for each in (misses, misses**2))
        errors = np.sqrt(squares + misses.var()) / counts
        corrected = curve + np.sign(sums) * (abs(sums) / counts - 2 * errors).clip(0)
        turns = self._turns(curve)
        noise = _SURE * float(np.median(errors))
        readings = self._turns(corrected, _TURN, noise), self._turns(corrected, _NO_TURN), turns
        return turns if len({tuple(peak for _, peak in each) for each in readings}) == 1 else None

    def _turns(
        self, curve: Array, size: float = _TURN, noise: float = 0
    ) -> list[tuple[float, bool]]:
        """Where a curve turns, in order, and whether each turn is a peak."""
        least, turns = max(size * np.interp(self._along, self._grid, curve).std(), noise), []
        curve = curve + 1e-6 * least * np.arange(len(curve))  # or equal tops would both count
        for peak, signed in ((True, curve), (False, -curve)):
            places = scipy.signal.find_peaks(signed, prominence=least)[0]
            plateaus = scipy.signal.peak_widths(signed, places, _PLATEAU)[2:]
            middles = np.interp(plateaus, np.arange(len(curve)), self._grid).mean(axis=0)
            turns += [(middle, peak) for middle in middles.tolist()]
        return sorted(turns)


def interactions(
    link: AnswerLink, coordinates: Array, values: Array, target: Target
) -> list[Interaction]:
    """The strongest first: pairs whose joint effect explains what no sum of single ones can.

    `values` are the model's answers at the `coordinates`. Amounts are taken on their own scale,
    since a sum is no sum on any other.
    """
    step, target = len(values) // _PAIR_ROWS + 1, target.plain
    coordinates, truth = coordinates[::step], target.observed(values[::step])
    k, ends = coordinates.shape[1], (truth.min(axis=0), truth.max(axis=0))
    additive = scipy.linalg.orth(np.hstack([_splines(along) for along in coordinates.T]))
    left, variance = truth - additive @ (additive.T @ truth), truth.var(axis=0).sum() or 1

    anchors = np.quantile(coordinates, _ANCHORS, axis=0, method="nearest")

    def without(*held: int) -> Array:
        each = [np.where(np.isin(range(k), held), anchor, coordinates) for anchor in anchors]
        return np.mean([link.expected(rows, target).clip(*ends) for rows in each], axis=0)

    whole, singles, found = without(), [without(j) for j in range(k)], []
    for i, j in combinations(range(k), 2):
        effect = whole - singles[i] - singles[j] + without(i, j)
        effect -= additive @ (additive.T @ effect)
        effect *= np.clip((left * effect).sum() / ((effect**2).sum() or 1), 0, 1)
        gains = (left**2 - (left - effect) ** 2).sum(axis=1)
        if gains.mean() >= _INTERACTS * variance and _is_positive(gains):
            found.append(Interaction(i, j, float(gains.mean() / variance)))
    return sorted(found, key=lambda pair: -pair.share)


def _splines(along: Array) -> Array:
    """A basis of broken lines, with knots at quantiles and at even steps."""
    count = min(_KNOTS, len(along) // 50 + 2)
    knots = np.quantile(along, np.linspace(0, 1, count), method="nearest")
    knots = np.unique(np.r_[knots, np.linspace(knots[0], knots[-1], count)])
    return np.transpose([np.interp(along, knots, unit) for unit in np.eye(len(knots))])


def _is_positive(gains: Array) -> bool:
    """Whether their mean is, beyond chance. A few huge ones are not enough."""
    return bool(gains.sum() > _SURE * np.sqrt(len(gains)) * gains.std())
