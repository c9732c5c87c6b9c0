"""The spread bound: k directions cannot hold a signal that lies in many.

With a(x, σ) = E[y·d(y)] and d(y) = (f(cx + σy) − f(cx − σy))/2, let M = 2∫ E[a·aᵀ] dσ/σ from
`_FINEST` to 1. Its trace is the variance of f, but for finer detail. Then

    ρ² ≤ (E f)² + (the sum of M's top k eigenvalues) + (the variance in that finer detail).

Anchors draw log σ uniformly, so M is `_WEIGHT` times the mean of a·aᵀ. A sample's top k
eigenvalues sum to at least its trace on the best subspace, so only that one trace needs a margin.
"""

import numpy as np
from scipy.special import chdtri

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Mixtures, blocks
from explorer.tester.bounds.confidence import BoundedMean, largest_plausible
from explorer.tester.bounds.noise import DETAIL

_MOST_VECTOR_N = 500  # past this, the Gram form is about as tight, and much cheaper
_FINEST = 0.03  # a finer σ leaves less detail, but widens the margin
_WEIGHT = -2 * np.log(_FINEST)
_STEEPEST = 2 / np.pi  # |a|² is at most (E|y|)², as at the edge of a halfspace
_RATES = 2.0 ** -np.arange(1, 9) / _WEIGHT * 4  # of the bets, for each anchor
_DETAIL_SHARE = 0.15  # of the queries, for the first and last terms
_OFFSETS = (24, 64)  # for each anchor: more lower its variance, but leave fewer anchors
_MOST_PLANES, _MOST_TURNS = 250, 8  # for those terms in the Gram form, whose own margin is wider
_NEGLECTED = 1e-14  # the chance, for each anchor, that the bound leaves out
_MOST_SIDE = 512  # of a table in the Gram form
_TILE = 32  # anchors, and offsets, in one request for it


class Spread:
    """Evidence on the three terms. Its queries do not depend on f."""

    def __init__(self, n: int, queries: int, vectors: bool, rng: np.random.Generator) -> None:
        """Each `sample` takes at most `queries`. Without `vectors`, the cost is free of n."""
        self._n, self._rng = n, rng
        vectors, triples = vectors and n <= _MOST_VECTOR_N, int(_DETAIL_SHARE * queries) // 3
        self._planes = triples if vectors else min(triples, _MOST_PLANES)
        self._turns = min(triples // max(self._planes, 1), _MOST_TURNS)
        queries -= 3 * self._planes * self._turns
        self._eigenvalues = FromVectors(n, queries, rng) if vectors else FromGram(n, queries, rng)
        self._mean = BoundedMean(-1, 1)
        self._detail = BoundedMean(-2, 2)

    def sample(self) -> Algorithm[None]:
        """The detail's variance is ‖P_ε f‖² − ‖P_t f‖² = E[f(x)·(f(x_2ε) − f(x_2t))].

        Each Gaussian plane gives a few such triples of points, at even turns around its origin.
        """
        apart = np.arccos(1 - np.array([0, DETAIL, _FINEST]) ** 2)
        angles = np.add.outer(apart, np.linspace(0, np.pi, self._turns, endpoint=False)).ravel()
        weights = np.column_stack([np.cos(angles), np.sin(angles)])
        for rows in blocks(self._planes, 2 * self._n + len(angles), least=1):
            planes = self._rng.standard_normal((rows.stop - rows.start, 2, self._n))
            values = yield Mixtures(np.tile(weights, (len(planes), 1, 1)), planes)
            here, near, far = np.hsplit(values, 3)
            self._mean.add(here.mean(axis=1))
            self._detail.add((here * (near - far)).mean(axis=1))
        yield from self._eigenvalues.sample()

    def upper(self, k: int, risk: float) -> float:
        mean = max(self._mean.upper(risk / 10), -self._mean.lower(risk / 10))
        detail = max(self._detail.upper(risk * 3 / 10), 0)
        return (mean**2 + self._eigenvalues.upper(k, risk / 2) + detail) ** 0.5


def _scales(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """c and σ for each of `count` anchors."""
    sigma = _FINEST ** rng.random(count)
    return np.sqrt(1 - sigma**2), sigma


class FromVectors:
    """M itself, from pairs of distinct offsets at each anchor. It needs more queries as n grows."""

    def __init__(self, n: int, queries: int, rng: np.random.Generator) -> None:
        self._queries, self._rng = queries, rng
        self._offsets = int(np.clip(2 * n**0.5, *_OFFSETS))
        self._anchors = 0
        self._total = np.zeros((n, n))

    def sample(self) -> Algorithm[None]:
        m, n = self._offsets, len(self._total)
        for rows in blocks(self._queries // (2 * m), 2 * m * n, least=1):
            count = rows.stop - rows.start
            c, sigma = _scales(count, self._rng)
            centres = c[:, None, None] * self._rng.standard_normal((count, 1, n))
            y = self._rng.standard_normal((count, m, n))
            steps = sigma[:, None, None] * y
            points = np.concatenate([centres + steps, centres - steps]).reshape(-1, n)
            ahead, behind = (yield points).reshape(2, count, m)
            terms = y * ((ahead - behind) / 2)[..., None]
            sums, singles = terms.sum(axis=1), terms[ahead != behind]
            self._total += (sums.T @ sums - singles.T @ singles) * (_WEIGHT / (m * (m - 1)))
            self._anchors += count

    def upper(self, k: int, risk: float) -> float:
        """Bennett's inequality for an anchor's trace X on the best subspace, whose mean is μ.

        Whatever f is, E X² ≤ slope·μ + rest, and X ≥ −depth.
        """
        m, top = self._offsets, np.linalg.eigvalsh(self._total)[-k:].sum()
        slope, rest = _WEIGHT * (_STEEPEST + 4 / m), 2 * k * _WEIGHT**2 / (m * (m - 1))
        depth = _WEIGHT * chdtri(k * m, _NEGLECTED) / (m * (m - 1))
        penalty = (np.expm1(_RATES * depth) - _RATES * depth) / depth**2
        return largest_plausible(
            lambda mean: (
                self._anchors * (_RATES * mean - penalty * (slope * mean + rest)) - _RATES * top
            ),
            risk,
        )


class FromGram:
    """M's eigenvalues from square tables of d, anchors by offsets. Its cost is free of n.

    A table's Gram matrix holds that of the a's, plus higher Hermite terms that only raise it.
    """

    def __init__(self, n: int, queries: int, rng: np.random.Generator) -> None:
        self._n, self._rng = n, rng
        self._at_once = max(-(-queries // (2 * _MOST_SIDE**2)), 1)
        side = max(int((queries / (2 * self._at_once)) ** 0.5), 1)
        self._tiles = -(-side // _TILE)
        self._tile = side // self._tiles
        self._side = self._tiles * self._tile
        self._tables = 0
        self._total = np.zeros(self._side)  # of the tables' eigenvalues, largest first

    def sample(self) -> Algorithm[None]:
        for _ in range(self._at_once):
            table = yield from self._table()
            self._total += _WEIGHT * (np.linalg.svd(table, compute_uv=False) / self._side) ** 2
            self._tables += 1

    def _table(self) -> Algorithm[Array]:
        """It asks for one square tile of the table at a time."""
        size, n = self._tile, self._n
        offsets = self._rng.standard_normal((self._tiles, size, n))
        anchor, offset = np.eye(2 * size).reshape(2, size, -1)
        bases, tiles = np.empty((2 * size, n)), np.empty((self._tiles, self._tiles, size, size))
        for row in tiles:
            self._rng.standard_normal(out=bases[:size])
            c, sigma = _scales(size, self._rng)
            centres, steps = (c[:, None] * anchor)[:, None], sigma[:, None, None] * offset
            weights = np.concatenate([centres + steps, centres - steps]).reshape(-1, 2 * size)
            for tile, some in zip(row, offsets, strict=True):
                bases[size:] = some
                ahead, behind = (yield Mixtures(weights, bases)).reshape(2, size, size)
                tile[:] = (ahead - behind) / 2
        return tiles.swapaxes(1, 2).reshape(self._side, self._side)

    def upper(self, k: int, risk: float) -> float:
        """Chernoff's bound twice: over the offsets given the anchors, then over the anchors."""
        rates = kept = _RATES * self._side
        for most in (_WEIGHT / self._side, _STEEPEST * _WEIGHT / self._side):
            kept = -np.expm1(-kept * most) / most
        top = self._total[:k].sum()
        return largest_plausible(lambda mean: self._tables * kept * mean - rates * top, risk)
