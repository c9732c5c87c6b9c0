"""The stand-in bound: a function that was fitted to f can be searched in full, at no query.

For any h, and in any class,

    ρ(f) ≤ ρ(h) + E|φ − h|.

A net bounds ρ(h) in up to three directions, and the spread bound does in more.
"""

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, Oracle, blocks
from explorer.core.reading import Reading
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.net import MOST_DIRECTIONS
from explorer.tester.bounds.noise import DETAIL, neighbourhoods
from explorer.tester.bounds.spread import FromVectors, Spread
from explorer.tester.options import Options
from explorer.tester.samples import sample
from explorer.tester.search import SubspaceSearch
from explorer.tester.spectrum import Spectrum

_MOST_NEIGHBOURS = 256  # of a centre: more average out noise, but leave fewer centres
_CLEAR = 3  # times the last eigenvalue, which a direction must reach to stand apart from the rest
# These cost no queries, so more only trade time for a truer optimum.
_SEARCHED_POINTS, _EFFORT = 20_000, 6
_SPREAD_VALUES, _SPREAD_FLOATS = 40, 40_000_000  # of h for each query, and in their points
_QUADRIC_STEPS, _QUADRIC_FLOATS = 30, 2**22  # of descent, and in its points, at most
_QUADRIC_COST = 10  # points × signal², for each entry of its matrix
_LOW_DEGREE = 0.4  # of f's signal: with less on Hermite levels 0 to 2, no quadric follows it


def clear_directions(spectrum: Spectrum, n: int) -> int:
    """How many eigenvalues stand above the floor, and apart from a flat rest like the ball's.

    Past a few, they count only if a gap follows them.
    """
    values = np.r_[spectrum.values, 0]
    rest = _CLEAR * values[-2] if len(spectrum.values) < n else 0
    count = int((values > max(spectrum.floor, rest)).sum())
    return count if count <= MOST_DIRECTIONS or values[count - 1] > _CLEAR * values[count] else 0


def quadric(
    n: int, queries: int, signal: float, rng: np.random.Generator
) -> Algorithm[Link | None]:
    """A stand-in on all n directions, for labels that many weak ones decide. None if it cannot fit.

    It is a polynomial of degree 2, clipped to [-1, 1]. Hermite terms are orthonormal, so a step of
    descent is just the expansion of what is still missed.
    """
    count = min(queries, _QUADRIC_FLOATS // n)
    if count * signal**2 < _QUADRIC_COST * n**2:
        return None

    def expansion(points: Array, values: Array) -> Array:
        """The matrix Q of its levels 0 to 2, as (x, 1)·Q·(x, 1). It takes the mean out first."""
        moments = (points.T * (values - values.mean())) @ points / len(values)
        form = moments / 2
        form[-1, -1] = values.mean() - np.trace(form)
        return form

    def polynomial(points: Array) -> Array:
        return np.vecdot(points @ form, points)

    def asked(count: int) -> Algorithm[tuple[Array, Array]]:
        points, values = yield from sample(np.eye(n), count, rng)
        return np.c_[points, np.ones(count)].astype(np.float32), values.astype(np.float32)

    form = expansion(*(yield from asked(count // 20)))
    points, values = yield from asked(count // 20)
    if polynomial(points) @ values / len(values) < _LOW_DEGREE * signal**2:
        return None
    points, values = yield from asked(count - 2 * len(values))
    for _ in range(_QUADRIC_STEPS):
        fitted = polynomial(points)
        unclipped = max((abs(fitted) < 1).mean(), 1 / _QUADRIC_STEPS)
        form += expansion(points, values - fitted.clip(-1, 1)) / unclipped
        yield
    return lambda x: polynomial(np.c_[x, np.ones(len(x))].astype(np.float32)).clip(-1, 1)


def spread_of(h: Link, dimension: int, queries: int, rng: np.random.Generator) -> Algorithm[Spread]:
    """The spread bound's evidence on h, in a round of this many `queries`. It costs none."""
    values = min(_SPREAD_VALUES * queries, max(_SPREAD_FLOATS // dimension, 2 * queries))
    spread = Spread(dimension, values, FromVectors, Reading(), rng)
    yield from Oracle(h).serve(spread.sample(detail=0))
    return spread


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
