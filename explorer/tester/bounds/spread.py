"""The spread bound: k directions cannot hold a signal that lies in many.

With a(x, σ) = E[y·d(y)] and d(y) = (f(cx + σy) − f(cx − σy))/2, let M = 2∫ E[a·aᵀ] dσ/σ from
`_FINEST` to 1. Its trace is the variance of f, but for finer detail. Then

    ρ² ≤ (E f)² + (the sum of M's top k eigenvalues) + (the variance in that finer detail).

Anchors draw log σ uniformly, so M is `_WEIGHT` times the mean of a·aᵀ. A sample's top k
eigenvalues sum to at least its trace on the best subspace, so only that one trace needs a margin.

The last two terms bound the variance that k directions explain, for amounts too. Their values have
no limit, so their margin is approximate.
"""

from collections import deque

import numpy as np
from scipy.special import chdtri

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Gradients, Mixtures, blocks
from explorer.core.reading import Reading
from explorer.tester.bounds.confidence import BoundedMean, largest_plausible, largest_ratio
from explorer.tester.bounds.noise import DETAIL
from explorer.tester.options import MAX_K
from explorer.tester.spectrum import gradient_pca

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
_KEPT_BLOCKS, _GRADIENT_FLOATS = 512, 2**20  # caps on memory; the second is for each `sample`
_FEWEST_ANCHORS = 30  # for a normal approximation
_SHORTFALL = 0.001  # the risk at which M's trace is taken to miss some of the variance


class Spread:
    """Evidence on the three terms. Its queries do not depend on f."""

    def __init__(
        self, n: int, queries: int, form: "type[Form]", reading: Reading, rng: np.random.Generator
    ) -> None:
        """Each `sample` takes at most `queries`."""
        self._n, self._reading, self._rng = n, reading, rng
        form = FromGram if form is FromVectors and n > _MOST_VECTOR_N else form
        triples = int(_DETAIL_SHARE * queries) // 3
        self._planes = min(triples, _MOST_PLANES) if form is FromGram else triples
        self._turns = min(triples // max(self._planes, 1), _MOST_TURNS)
        queries -= 3 * self._planes * self._turns
        self._eigenvalues = form(n, queries, reading, rng)
        self._triples: deque[Array] = deque(maxlen=_KEPT_BLOCKS * reading.amounts)
        self._mean = BoundedMean(-1, 1)
        self._detail = BoundedMean(-2, 2)

    def sample(self, detail: float = DETAIL) -> Algorithm[None]:
        """The detail's variance is ‖P_ε f‖² − ‖P_t f‖² = E[f(x)·(f(x_2ε) − f(x_2t))].

        Each Gaussian plane gives a few such triples of points, at even turns around its origin.
        """
        apart = np.arccos(1 - np.array([0, detail, _FINEST]) ** 2)
        angles = np.add.outer(apart, np.linspace(0, np.pi, self._turns, endpoint=False)).ravel()
        weights = np.column_stack([np.cos(angles), np.sin(angles)])
        for rows in blocks(self._planes, 2 * self._n + len(angles), least=1):
            planes = self._rng.standard_normal((rows.stop - rows.start, 2, self._n))
            values = yield Mixtures(np.tile(weights, (len(planes), 1, 1)), planes)
            self._triples.append(values)
            here, near, far = np.hsplit(self._reading.restored(values).clip(-1, 1), 3)
            self._mean.add(here.mean(axis=1))
            self._detail.add((here * (near - far)).mean(axis=1))
        yield from self._eigenvalues.sample()

    def upper(self, k: int, risk: float) -> float:
        """On ‖A_E φ‖, if f's values lie in [-1, 1]."""
        mean = max(self._mean.upper(risk / 10), -self._mean.lower(risk / 10))
        detail = max(self._detail.upper(risk * 3 / 10), 0)
        top = self._eigenvalues.upper(k, risk / 2)
        return (mean**2 + top + detail) ** 0.5

    def shares(self, risk: float) -> Array | float:
        """For amounts: on the share of variance that 1, 2, … directions explain.

        Where M's own trace is known, it stands for the variance, so that chance errors cancel.
        """
        if sum(map(len, self._triples)) < _FEWEST_ANCHORS:
            return 1.0
        parts, trace = self._eigenvalues.by_anchor()
        tops = parts.cumsum(axis=0)
        here, near, far = np.hsplit(np.concatenate(self._triples), 3)
        noise, fine = (((here - other) ** 2).mean(axis=1) / 2 for other in (near, far))
        variance = ((here - here.mean()) ** 2).mean(axis=1)
        rest, nothing = (fine - noise, fine), np.zeros(tops.shape[1])
        if len(nothing) < _FEWEST_ANCHORS:
            return 1.0
        if trace is None:
            trace, rest = nothing, (fine - noise, variance)
        elif largest_ratio([(trace, nothing), (fine, variance)], _SHORTFALL) < 1:
            # It misses a part, such as a jump that gradients do not show. That may lie anywhere.
            tops, trace, rest = tops - trace, nothing, (variance - noise, variance)
        return np.array([largest_ratio([(top, trace), rest], risk) for top in tops])


def _scales(draws: Array, amounts: bool) -> tuple[Array, Array]:
    """σ and its weight, from uniform `draws`. Amounts vary at coarser scales, so √σ is uniform."""
    if not amounts:
        return _FINEST**draws, np.full(len(draws), _WEIGHT)
    roots = 1 - draws * (1 - _FINEST**0.5)
    return roots**2, 4 * (1 - _FINEST**0.5) / roots


class FromGradients:
    """M is also the mean of ∇f(x)·∇f(x′)ᵀ, where x and x′ have a uniform correlation c²."""

    def __init__(self, n: int, queries: int, reading: Reading, rng: np.random.Generator) -> None:
        self._n, self._rng = n, rng
        self._anchors = min(queries // 2, max(_GRADIENT_FLOATS // n, _FEWEST_ANCHORS))
        self._pairs: list[Array] = []

    def sample(self) -> Algorithm[None]:
        most = 1 - _FINEST**2
        for rows in blocks(self._anchors, 2 * self._n):
            points, others = self._rng.standard_normal((2, rows.stop - rows.start, self._n))
            r = most * self._rng.random((len(points), 1))
            gradients = yield Gradients(np.r_[points, r * points + np.sqrt(1 - r**2) * others])
            self._pairs.append(np.sqrt(most) * gradients.reshape(2, *points.shape))

    def by_anchor(self) -> tuple[Array, Array | None]:
        """Each anchor's part in each of the top eigenvalues, and in the trace."""
        first, second = np.concatenate(self._pairs, axis=1)
        vectors = gradient_pca(first, second, min(self._n, MAX_K)).vectors
        parts = ((first @ vectors) * (second @ vectors)).T
        return parts[np.argsort(-parts.mean(axis=1))], np.vecdot(first, second)

    def upper(self, k: int, risk: float) -> float:
        """Gradients have no limit, even where values do, and so they prove nothing."""
        return 1.0


class FromVectors:
    """M itself, from pairs of distinct offsets at each anchor. It needs more queries as n grows."""

    def __init__(self, n: int, queries: int, reading: Reading, rng: np.random.Generator) -> None:
        self._queries, self._reading, self._rng = queries, reading, rng
        self._offsets = int(np.clip((4 if reading.amounts else 2) * n**0.5, *_OFFSETS))
        self._anchors = 0
        self._total = np.zeros((n, n))
        self._latest: deque[Array] = deque(maxlen=_KEPT_BLOCKS)  # each anchor's sum, and its bias

    def sample(self) -> Algorithm[None]:
        m, n = self._offsets, len(self._total)
        for rows in blocks(self._queries // (2 * m), 2 * m * n, least=1):
            count = rows.stop - rows.start
            sigma, weights = _scales(self._rng.random(count), self._reading.amounts)
            centres = np.sqrt(1 - sigma**2)[:, None, None] * self._rng.standard_normal(
                (count, 1, n)
            )
            y = self._rng.standard_normal((count, m, n))
            steps = sigma[:, None, None] * y
            points = np.concatenate([centres + steps, centres - steps]).reshape(-1, n)
            ahead, behind = (yield points).reshape(2, count, m)
            terms = (
                y * ((ahead - behind) * np.sqrt(weights[:, None] / (4 * m * (m - 1))))[..., None]
            )
            sums, singles = terms.sum(axis=1), terms[ahead != behind]
            self._total += sums.T @ sums - singles.T @ singles
            self._anchors += count
            self._latest.append(np.c_[sums, np.vecdot(terms, terms).sum(axis=1) / n])

    def by_anchor(self) -> tuple[Array, Array | None]:
        """As for `FromGradients`. The latest anchors show how the parts vary about their means."""
        values, vectors = np.linalg.eigh(self._total / self._anchors)
        sums, biases = np.hsplit(np.concatenate(self._latest), [-1])
        parts = (sums @ vectors) ** 2 - biases
        parts += values - parts.mean(axis=0)
        return parts.T[::-1][:MAX_K], parts.sum(axis=1)

    def upper(self, k: int, risk: float) -> float:
        """Bennett's inequality for an anchor's trace X on the best subspace, whose mean is μ.

        Whatever f is, E X² ≤ slope·μ + rest, and X ≥ −depth.
        """
        m, top = self._offsets, self._reading.scale**2 * np.linalg.eigvalsh(self._total)[-k:].sum()
        weight = _scales(np.ones(1), self._reading.amounts)[1][0]  # the largest
        slope, rest = weight * (_STEEPEST + 4 / m), 2 * k * weight**2 / (m * (m - 1))
        depth = weight * chdtri(k * m, _NEGLECTED) / (m * (m - 1))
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

    def __init__(self, n: int, queries: int, reading: Reading, rng: np.random.Generator) -> None:
        self._n, self._reading, self._rng = n, reading, rng
        self._parts: deque[Array] = deque(maxlen=_KEPT_BLOCKS)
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
            rows, sizes, columns = np.linalg.svd(table)
            self._total += (values := _WEIGHT * (sizes / self._side) ** 2)
            self._tables += 1
            # Anchors and offsets both vary by chance, so each anchor answers for one offset too.
            parts = values[:, None] * (self._side * (rows.T**2 + columns**2) - 1)
            self._parts.append(parts[:MAX_K].copy())

    def by_anchor(self) -> tuple[Array, Array | None]:
        """As for `FromGradients`. The higher terms hide the trace."""
        return np.concatenate(self._parts, axis=1)[: self._n], None

    def _table(self) -> Algorithm[Array]:
        """It asks for one square tile of the table at a time."""
        size, n = self._tile, self._n
        offsets = self._rng.standard_normal((self._tiles, size, n))
        anchor, offset = np.eye(2 * size).reshape(2, size, -1)
        bases, tiles = np.empty((2 * size, n)), np.empty((self._tiles, self._tiles, size, size))
        for row in tiles:
            self._rng.standard_normal(out=bases[:size])
            sigma = _scales(self._rng.random(size), False)[0]
            c = np.sqrt(1 - sigma**2)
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
        top = self._reading.scale**2 * self._total[:k].sum()
        return largest_plausible(lambda mean: self._tables * kept * mean - rates * top, risk)


Form = FromGradients | FromVectors | FromGram
