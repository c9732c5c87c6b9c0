"""The stand-in bound: a function that was fitted to f can be searched in full, at no query.

For any h, and in any class,

    ρ(f) ≤ ρ(h) + E|φ − h|.
"""

import numpy as np

from explorer.core.checks import Link
from explorer.core.oracle import Algorithm, blocks
from explorer.core.reading import Reading
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.noise import DETAIL, neighbourhoods
from explorer.tester.options import Options
from explorer.tester.search import SubspaceSearch
from explorer.tester.spectrum import Spectrum

_MOST_NEIGHBOURS = 256  # of a centre: more average out noise, but leave fewer centres
_CLEAR = 3  # times the last eigenvalue, which a direction must reach to stand apart from the rest
# These cost no queries, so more only trade time for a truer optimum.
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


def distance(
    h: Link, n: int, queries: int, deviation: float, reading: Reading, rng: np.random.Generator
) -> Algorithm[BoundedMean]:
    """Evidence on E|φ(x) − h(x)|. `deviation` is that of f's noise.

    It puts a mean over neighbours in φ's place, which errs upwards by Jensen's inequality. More
    neighbours lower that bias, and more points narrow the margin.
    """
    neighbours = int(np.clip(deviation * queries**0.5, 1, _MOST_NEIGHBOURS))
    evidence = BoundedMean(0, 2)
    for rows in blocks(queries // neighbours, neighbours * n, least=1):
        centres = rng.standard_normal((rows.stop - rows.start, n))
        values = yield from neighbourhoods(centres, np.full(neighbours, DETAIL), rng)
        evidence.add(abs(h(centres) - reading.restored(values).mean(axis=1)))
    return evidence
