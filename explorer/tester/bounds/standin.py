"""The stand-in bound: a function that was fitted to f can be searched in full, at no query.

For any h, and in any class,

    ρ(f) ≤ ρ(h) + E|φ − h|.
"""

from itertools import product

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, blocks
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.net import StepFunction
from explorer.tester.bounds.noise import DETAIL, USUAL_DEVIATION, neighbourhoods
from explorer.tester.options import Options
from explorer.tester.search import SubspaceSearch
from explorer.tester.spectrum import Spectrum

_TRIAL_SHARE = 0.15  # of the queries, to choose how sharp h is
_GAINS = (1, 2, 1e6)
_MOST_NEIGHBOURS = 256
_CLEAR = 3  # times the last eigenvalue, which a direction must reach to stand apart from the rest
_SEARCHED_POINTS, _EFFORT = 20_000, 6


def clear_directions(spectrum: Spectrum, n: int) -> int:
    """How many eigenvalues stand above the floor, and apart from a flat rest like the ball's."""
    rest = _CLEAR * spectrum.values[-1] if len(spectrum.values) < n else 0
    return int((spectrum.values > max(spectrum.floor, rest)).sum())


def searched(
    h: Link, dimension: int, options: Options, rng: np.random.Generator
) -> Algorithm[float]:
    """The best correlation that the class's search finds with h, as a share of E|h|."""
    points = rng.standard_normal((_SEARCHED_POINTS, max(dimension, options.k)))
    values = h(points[:, :dimension])
    search = SubspaceSearch(points, values, dimension, _EFFORT, rng)
    fits = yield from options.witnesses.members(search, options.k)
    return float(max(fit(points) @ values for fit in fits) / abs(values).sum())


class StandIn:
    """h(x) = table(x @ directions), and evidence from `queries` on its distance from φ.

    `deviation` is that of f's noise, or None if the queries may not depend on it.
    """

    def __init__(
        self,
        table: StepFunction,
        directions: Array,
        queries: int,
        deviation: float | None,
        rng: np.random.Generator,
    ) -> None:
        self.table, self._directions, self._rng = table, directions, rng
        self.distance = BoundedMean(0, 2)  # at least E|φ − h|, by Jensen's inequality
        # More neighbours lower the bias from noise, and more points narrow the margin.
        balanced = (USUAL_DEVIATION if deviation is None else deviation) * queries**0.5
        self._neighbours = int(np.clip(balanced, 1, _MOST_NEIGHBOURS))
        self._points = queries // self._neighbours

    def measure(self, signal: float) -> Algorithm[None]:
        """A regression hedges near an edge, so first amplify and clip it, if that helps."""
        trials, width = int(_TRIAL_SHARE * self._points), self._neighbours * len(self._directions)
        shapes = list(product(_GAINS, (self.table.height, signal, 1)))
        distances = np.zeros(len(shapes))
        for rows in blocks(trials, width, least=1):
            fitted, seen = yield from self._compare(rows.stop - rows.start)
            distances += [abs((gain * fitted).clip(-top, top) - seen).sum() for gain, top in shapes]
        gain, top = shapes[distances.argmin()]
        self.table = StepFunction((gain * self.table.values).clip(-top, top))
        for rows in blocks(self._points - trials, width, least=1):
            fitted, seen = yield from self._compare(rows.stop - rows.start)
            self.distance.add(abs(fitted - seen))

    def _compare(self, count: int) -> Algorithm[tuple[Array, Array]]:
        """h, and an unbiased estimate of φ, at fresh points."""
        centres = self._rng.standard_normal((count, len(self._directions)))
        values = yield from neighbourhoods(centres, np.full(self._neighbours, DETAIL), self._rng)
        return self.table(centres @ self._directions), values.mean(axis=1)
