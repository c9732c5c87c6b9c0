"""The noise bound: no function at all can predict the part of f that is noise.

The signal φ(x) is the mean of f over x's neighbours at a distance of `DETAIL`. Then

    ρ ≤ E|φ| ≤ √(E φ²),   and no share of the variance passes Var φ / Var f.
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Mixtures, blocks
from explorer.core.reading import Reading
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.variance import RunningVariance

DETAIL = 1e-4  # in standard deviations. What is finer counts as noise
DETAIL_TIME = -np.log1p(-(DETAIL**2)) / 2  # the ε of φ = P_ε f
# The fewest and the most vectors behind a centre's offsets, and the numbers that they may hold.
# With fewer, more neighbours nearly coincide, which loosens the bound.
_RANKS, _RANK_FLOATS = (3, 12), 30_000
_MOST_NEIGHBOURS = 32  # more lower the bias of |their mean|, but leave fewer centres
_FOR_VARIANCE = 3  # neighbours are enough, since their variance has no such bias
_SIGNIFICANT = 3.5  # standard errors; chosen so that noise alone hardly ever passes
_FURTHER = 10 * DETAIL  # true noise is no larger at this distance, but fine detail is
_ROUGH = 0.08  # of E φ²: how much larger it is for a ±1 function that is about 65-smooth
USUAL_DEVIATION = 0.5  # of f about φ, as with 7% flips: what a plan expects before it has looked


def _rank(n: int) -> int:
    return int(np.clip(_RANK_FLOATS // n, *_RANKS))


def neighbourhoods(centres: Array, scales: Array, rng: np.random.Generator) -> Algorithm[Array]:
    """f at a Gaussian neighbour of each centre for each of the `scales`, with a row per centre.

    Drawing n numbers costs more than most queries, so a centre's offsets are random mixtures of
    a few vectors. Each is still exactly Gaussian, and Jensen's inequality covers their dependence.
    """
    count, n = centres.shape
    rank = min(len(scales), _rank(n))
    weights = rng.standard_normal((count, len(scales), 1 + rank))
    weights *= scales[:, None] / np.linalg.norm(weights[..., 1:], axis=2, keepdims=True)
    weights[..., 0] = np.sqrt(1 - scales**2)
    bases = np.concatenate([centres[:, None], rng.standard_normal((count, rank, n))], axis=1)
    return (yield Mixtures(weights, bases))


class Noise:
    """Evidence on how much of f is signal. No query depends on f."""

    def __init__(
        self, n: int, planned: int, reading: Reading, for_variance: bool, rng: np.random.Generator
    ) -> None:
        self._n, self._reading, self._rng = n, reading, rng
        most = _FOR_VARIANCE if for_variance else _MOST_NEIGHBOURS
        self._neighbours = int(np.clip(planned ** (1 / 3), 2, most))
        self.share = RunningVariance(1)  # of the variance, that φ explains
        self.ceiling = BoundedMean(0, 1)  # E|f|
        self._size = BoundedMean(0, 1)  # at least E|φ|, by Jensen's inequality
        self._energy = BoundedMean(-1, 1)  # at least E φ²
        self._variance = BoundedMean(0, 2)  # E f² − E φ²
        # Sums: of the rises in squared differences out to `_FURTHER`, of their squares, and of φ².
        self._rises = np.zeros(3)

    def sample(self, queries: int) -> Algorithm[None]:
        size = self._neighbours
        scales = np.append(np.full(size, DETAIL), _FURTHER)
        for rows in blocks(queries // (size + 1), (1 + _rank(self._n)) * (self._n + size), least=1):
            centres = self._rng.standard_normal((rows.stop - rows.start, self._n))
            seen = yield from neighbourhoods(centres, scales, self._rng)
            values, further = seen[:, :-1], seen[:, -1]
            means, variances = values.mean(axis=1), values.var(axis=1, ddof=1)
            rises = (further - means) ** 2 - variances * (1 + 1 / size)
            self._rises += rises.sum(), rises @ rises, (means**2 - variances / size).sum()
            errors = (values - means[:, None]) * np.sqrt(size / (size - 1))
            self.share.add((values - errors).reshape(1, -1), values.ravel(), size)

            values = self._reading.restored(values).clip(-1, 1)
            means, variances = values.mean(axis=1), values.var(axis=1, ddof=1)
            self.ceiling.add(abs(values).mean(axis=1))
            self._size.add(abs(means))
            self._energy.add(means**2 - variances / size)
            self._variance.add(variances)

    @property
    def signal(self) -> float:
        """An estimate of E|φ| that errs upwards."""
        return min(self._size.mean, max(self._energy.mean, 0) ** 0.5)

    @property
    def signal_share(self) -> float:
        """That estimate, as a share of the ceiling."""
        return min(self.signal / self.ceiling.mean, 1) if self.ceiling.mean else 1.0

    @property
    def deviation(self) -> float:
        """The standard deviation of f about φ."""
        return self._variance.mean**0.5

    @property
    def too_fine(self) -> bool:
        """Whether f is seen to have detail so near to `DETAIL` that it would pass for noise.

        This only ever withdraws a bound, and so needs no share of the risk.
        """
        total, squares, energy = self._rises
        return bool(total > max(_ROUGH * energy, _SIGNIFICANT * squares**0.5))

    def upper(self, risk: float) -> float:
        return min(self._size.upper(risk / 2), max(self._energy.upper(risk / 2), 0) ** 0.5)
