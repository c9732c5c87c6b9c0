"""Find the directions that gradient PCA left unclear, by asking where f is steep.

Gradient PCA spreads its queries over Gaussian anchors, most of which are far from any edge. A look
races a few anchors against each other, and spends most of its queries around the steepest.
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, blocks
from explorer.tester.spectrum import Spectrum

# All fitted.
_NARROWING = 0.7  # of a look's cloud, beside P_t's
_DRAWN, _RACED = 96, 24  # anchors; those with the rarest values race, as they lie near an edge
_HEAT = 0.26  # queries for each input, in each of the race's heats
_POUR = 2.0  # queries for each input, around the winner
_FEWEST_INPUTS = 40  # a look is never smaller than it is for this n
_HEATS = int(np.ceil(np.log2(_RACED)))
FIXED_COST = _DRAWN + 4 * _RACED  # of the smallest look
_MARGIN = 1.0  # by which a singular value must pass the edge of the noise


class Scout:
    """Holds sightings: estimates of gradients, each scaled so that its noise is N(0, I)."""

    def __init__(self, spectrum: Spectrum, t: float, rng: np.random.Generator) -> None:
        self._n, self._rng = len(spectrum.vectors), rng
        self._sigma = _NARROWING * mixing(t)[1]
        self._spare = spectrum.vectors
        self._sightings = np.empty((0, self._n))
        assert spectrum.lifts is not None
        kept = slice(spectrum.kept)
        self.learn(spectrum.vectors[:, kept], spectrum.lifts[kept] / spectrum.values[kept])

    @property
    def cost(self) -> int:
        """The most queries that a full look takes."""
        return int(FIXED_COST + (_HEATS * _HEAT + _POUR) * max(self._n, _FEWEST_INPUTS))

    def learn(self, directions: Array, squared_tangents: Array) -> None:
        """Take in directions that are known from elsewhere, to within these angles."""
        lengths = np.sqrt(self._n * (1 + 1 / np.maximum(squared_tangents, 1e-6)))
        self._add((directions * lengths).T)

    def frame(self, width: int) -> Array:
        """The best `width` directions. Those past the ones found come from the spectrum."""
        return np.linalg.qr(np.c_[self.directions, self._spare])[0][:, :width]

    def clarity(self, width: int) -> Array:
        """The squared cosine of each of those with the truth, or 0 if it is not found."""
        return np.r_[self._clarity, np.zeros(width)][:width]

    @property
    def found(self) -> int:
        return len(self._clarity)

    def look(self, k: int, share: float = 1.0) -> Algorithm[None]:
        """Add one sighting, for `share` of the cost. The race ignores k − 1 found directions."""
        size = share * max(self._n, _FEWEST_INPUTS)
        anchors = yield from self._anchors()
        known = self.directions[:, : min(self.found, k - 1)]
        sums, squares = np.zeros_like(anchors), np.zeros(len(anchors))
        racing = np.arange(len(anchors))
        for _ in range(_HEATS):
            pairs = max(int(_HEAT * size / (2 * len(racing))), 1)
            for part in blocks(pairs, 2 * len(racing) * self._n, least=1):
                steps = self._rng.standard_normal((len(racing), part.stop - part.start, self._n))
                steps -= steps @ known @ known.T
                points = anchors[racing, None] + self._sigma * np.array([steps, -steps])
                ahead, behind = (yield points.reshape(-1, self._n)).reshape(points.shape[:3])
                sums[racing] += ((ahead - behind)[:, None] @ steps)[:, 0] / 2
                squares[racing] += ((ahead - behind) ** 2).sum(axis=1) / 4
            racing = racing[np.argsort(-squares[racing], kind="stable")[: -(-len(racing) // 2)]]
        total, square = yield from self._pour(anchors[racing[0]], max(int(_POUR * size), 1))
        self._add((total + sums[racing[0]]) / np.sqrt(square + squares[racing[0]] + 1e-300))

    def _anchors(self) -> Algorithm[Array]:
        points = self._rng.standard_normal((_DRAWN, self._n), np.float32)
        values = np.empty(_DRAWN)
        for rows in blocks(_DRAWN, self._n):
            values[rows] = yield points[rows].astype(float)
        rarest = np.argsort(-abs(values - values.mean()), kind="stable")[:_RACED]
        return np.sqrt(1 - self._sigma**2) * points[rarest].astype(float)

    def _pour(self, anchor: Array, count: int) -> Algorithm[tuple[Array, float]]:
        """Σ y·(f − its mean) over a cloud of `count` steps y, and the sum of those squares."""
        weighted, plain, values = np.zeros(self._n), np.zeros(self._n), np.empty(count)
        for rows in blocks(count, self._n):
            steps = self._rng.standard_normal((rows.stop - rows.start, self._n))
            values[rows] = yield anchor + self._sigma * steps
            weighted += (values[rows] - values[0]) @ steps  # exactly 0 where f is flat
            plain += steps.sum(axis=0)
        values -= values[0]
        return weighted - values.mean() * plain, count * float(values.var())

    def _add(self, sightings: Array) -> None:
        """PCA of the sightings, by the formulas for a spike in a Gaussian matrix."""
        self._sightings = np.vstack([self._sightings, sightings])
        count, n = self._sightings.shape
        _, singular, axes = np.linalg.svd(self._sightings, full_matrices=False)
        edge = np.sqrt(n) + np.sqrt(count) + _MARGIN
        singular = singular[singular > edge][: self._spare.shape[1]]
        excess = singular**2 - n - count  # singular² = (θ + n)(θ + count)/θ for a spike of size θ
        spikes = (excess + np.sqrt(excess**2 - 4 * n * count)) / 2
        self._clarity = (spikes**2 - n * count) / (spikes * (spikes + n))
        self.directions = axes[: max(len(singular), 1)].T
