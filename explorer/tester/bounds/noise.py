"""The noise bound: no function at all can predict the part of f that is noise.

The signal φ(x) is the mean of f over x's neighbours at a distance of `DETAIL`. Then

    ρ ≤ E|φ| ≤ √(E φ²).
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks
from explorer.tester.bounds.confidence import BoundedMean

DETAIL = 1e-4  # in standard deviations. What is finer counts as noise
DETAIL_TIME = -np.log1p(-(DETAIL**2)) / 2  # the ε of φ = P_ε f
_MOST_NEIGHBOURS = 32
_GROWTH = 0.28  # of the neighbours with the queries, as a power; fitted
_SURELY = 3.5  # standard errors; chosen so that noise alone hardly ever passes
_FURTHER = 10 * DETAIL  # true noise is no larger at this distance, but fine structure is
_ROUGH = 0.08  # of E φ²: how much larger it is for a ±1 function that is about 65-smooth
USUAL_DEVIATION = 0.5  # of f about φ, as with 7% flips: what a plan expects before it has looked


def neighbourhoods(centres: Array, size: int, rng: np.random.Generator) -> Algorithm[Array]:
    """f at `size` independent neighbours of each centre, with a row for each centre."""
    count, n = centres.shape
    points = rng.standard_normal((count, size, n))
    points *= DETAIL
    points += np.exp(-DETAIL_TIME) * centres[:, None]
    return (yield points.reshape(-1, n)).reshape(count, size)


def _neighbours(queries: int, share: float = 1.0) -> int:
    """More neighbours lower the bias of |their mean|, and more centres narrow the margin."""
    return max(int(share * min(queries**_GROWTH, _MOST_NEIGHBOURS)), 2)


class Noise:
    """Evidence on how much of f is signal. Until `refine`, no query depends on f."""

    def __init__(self, n: int, planned: int, rng: np.random.Generator) -> None:
        self._n, self._rng = n, rng
        self._neighbours = _neighbours(planned)
        self.ceiling = BoundedMean(0, 1)  # E|f|
        self._size = BoundedMean(0, 1)  # at least E|φ|, by Jensen's inequality
        self._energy = BoundedMean(-1, 1)  # E φ²
        self._variance = BoundedMean(0, 2)  # E f² − E φ²
        self._rises = np.zeros(2)  # of squared differences, out to `_FURTHER`: sum, sum of squares

    def refine(self, queries: int) -> Algorithm[None]:
        """As `sample`, but adaptive: with little noise, few neighbours do."""
        self._neighbours = _neighbours(queries, min(self.deviation / USUAL_DEVIATION, 1))
        return self.sample(queries)

    def sample(self, queries: int) -> Algorithm[None]:
        size = self._neighbours
        for rows in blocks(queries // (size + 1), size * self._n, least=1):
            centres = self._rng.standard_normal((rows.stop - rows.start, self._n))
            values = yield from neighbourhoods(centres, size, self._rng)
            means, variances = values.mean(axis=1), values.var(axis=1, ddof=1)
            self.ceiling.add(abs(values).mean(axis=1))
            self._size.add(abs(means))
            self._energy.add(means**2 - variances / size)
            self._variance.add(variances)
            further = yield centres + _FURTHER * self._rng.standard_normal(centres.shape)
            rises = (further - means) ** 2 - variances * (1 + 1 / size)
            self._rises += rises.sum(), rises @ rises

    @property
    def signal(self) -> float:
        """An estimate of E|φ| that errs upwards."""
        return min(self._size.mean, max(self._energy.mean, 0) ** 0.5)

    @property
    def deviation(self) -> float:
        """The standard deviation of f about φ."""
        return self._variance.mean**0.5

    @property
    def too_fine(self) -> bool:
        """Whether f is seen to have structure so near to `DETAIL` that it would pass for noise.

        This only ever withdraws a bound, and so needs no share of the risk.
        """
        total, squares = self._rises
        energy = self._energy.mean * self._energy.count
        return bool(total > max(_ROUGH * energy, _SURELY * squares**0.5))

    def upper(self, risk: float) -> float:
        return min(self._size.upper(risk / 2), max(self._energy.upper(risk / 2), 0) ** 0.5)
