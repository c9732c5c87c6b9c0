"""Find points on the boundary between f > 0 and f ≤ 0, though labels may be flipped at random.

Close neighbours share their true label but not their flips, so they can vote on it.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks
from explorer.learning.cells import cell_between
from explorer.learning.frames import orthonormal

RADIUS = 1e-3  # a boundary is flat within this distance, and float32 can still resolve it

_CENTRES = 12  # of the neighbourhoods that measure the noise
_MEASURED = (40, 300)  # queries × signal² for that, by budget: more steady every later step
_VOTE = 0.6  # queries × signal² in one vote: fewer waste less, but take more calls of f
_SURE, _SOFT = 8, 4.5  # the log odds that end each test: more are slower, and err less
_TRUSTED = 0.9  # the most signal that a vote counts on, so that no one label settles a test
_MOST_VOTES = 80  # in one bisection
_GRADUAL = 0.02  # the most that smooth values vary in a neighbourhood, as a share of their range


class Segment(NamedTuple):
    positive: Array
    negative: Array


Pairs: TypeAlias = Callable[[int], Array]  # draws a (2, count, n) array


def labels(values: Array) -> Array:
    return np.where(values > 0, 1.0, -1.0)


def pairs_off(span: Array, rng: np.random.Generator) -> Pairs:
    """Pairs of Gaussian points that agree along `span`, and are independent outside it."""

    def draw(count: int) -> Array:
        points = rng.standard_normal((2, count, len(span)))
        points[1] += (points[0] - points[1]) @ span @ span.T
        return points

    return draw


def pairs_in_a_cell(
    normals: Array, thresholds: Array, margin: float, rng: np.random.Generator
) -> Pairs:
    """Pairs of Gaussian points on the same side of each plane, by at least `margin`."""
    span = orthonormal(normals)

    def draw(count: int) -> Array:
        pool = rng.standard_normal((2 * count + 4 * 2 ** len(thresholds), len(thresholds)))
        heights = pool @ (span.T @ normals) - thresholds
        heights += np.sign(heights) * np.maximum(margin - abs(heights), 0)
        cells = cell_between(heights)
        order = cells.argsort(kind="stable")
        firsts = rng.choice(np.flatnonzero(np.diff(cells[order]) == 0), count)
        points = rng.standard_normal((2, count, len(span)))
        wanted = heights[order[[firsts, firsts + 1]]] + thresholds
        return points + (wanted - points @ normals) @ np.linalg.pinv(normals)

    return draw


def pair_across(
    point: Array, normals: Array, thresholds: Array, index: int, clearance: float
) -> Pairs:
    """One pair across the plane at `index`: in the cells beside `point`, but clear of the rest."""
    heights = point @ normals - thresholds
    wanted = np.tile(np.copysign(np.maximum(abs(heights), clearance), heights), (2, 1))
    wanted[:, index] = 2 * clearance, -2 * clearance
    ends = point + (wanted - heights) @ np.linalg.pinv(normals)
    return lambda count: np.repeat(ends[:, None], count, axis=1)


class Voter:
    """Votes on the labels of f. Call `measure` first."""

    signal = 1.0  # the mean of a label times the true one: 1 − 2p, for a share p of flips
    smooth = False  # whether f's values change gradually, with no noise

    def __init__(self, n: int, rng: np.random.Generator) -> None:
        self._n, self._rng = n, rng

    @property
    def size(self) -> int:
        """The queries in one vote."""
        return int(np.ceil(_VOTE / self.signal**2 - 0.25))

    def measure(self, most: int) -> Algorithm[None]:
        """Two neighbours' labels have a mean product of signal². Ask until that is clear."""
        centres = self._rng.standard_normal((_CENTRES, self._n))
        values, wanted = np.empty((_CENTRES, 0)), np.clip(most / 2, *_MEASURED)
        while values.size * self.signal**2 < wanted and values.size <= max(most, _MEASURED[0]):
            more = yield from self._neighbours(centres, max(values.shape[1] // 3, 2))
            values = np.c_[values, more]
            count, means = values.shape[1], labels(values).mean(axis=1)
            product = (count * (means**2).mean() - 1) / (count - 1)
            self.signal = np.sqrt(max(product, 1 / count)) * (1 - 2 / values.size)
            graded = len(np.unique(values)) > _CENTRES / 2  # rounding may hide every local change
            self.smooth = graded and np.ptp(values, axis=1).max() < _GRADUAL * np.ptp(values)

    def log_odds(self, points: Array) -> Algorithm[Array]:
        """One vote at each point: the log odds that its true label is positive."""
        values = yield from self._neighbours(points, self.size)
        return 2 * np.arctanh(min(self.signal, _TRUSTED)) * labels(values).sum(axis=1)

    def differing(self, pairs: Pairs, moves: Array | None = None) -> Algorithm[Segment]:
        """Draw pairs of points until one has different labels. This may never return.

        Before each vote, both points move by a Gaussian mixture of the rows of `moves`. So a pair
        fails if it only straddles a boundary that is known to within those distances.
        """
        tried, moves = 0, np.empty((0, self._n)) if moves is None else moves
        while True:
            count = next(blocks(max(tried // 2, 3), 2 * self._n, least=1)).stop
            ends, evidence, tried = pairs(count), np.zeros(count), tried + count
            while len(evidence):
                moved = ends + self._rng.standard_normal((len(evidence), len(moves))) @ moves
                odds = (yield from self.log_odds(moved.reshape(-1, self._n))).reshape(2, -1)
                evidence += np.logaddexp(*odds) - np.logaddexp(odds.sum(axis=0), 0)
                if evidence[best := evidence.argmax()] > _SURE + np.log(tried):
                    return Segment(*moved[np.argsort(-odds[:, best]), best])
                ends, evidence = ends[:, evidence > 0], evidence[evidence > 0]

    def bisect(self, segment: Segment, precision: float) -> Algorithm[Array]:
        """A point on the segment, within about `precision` of the boundary.

        This is probabilistic bisection: each vote is at the median of a belief about the place.
        """
        belief = np.ones(int(2 / precision) + 4)
        step = (segment.negative - segment.positive) / len(belief)
        for _ in range(_MOST_VOTES):
            low, middle, high = belief.cumsum().searchsorted(belief.sum() * np.r_[0.05, 0.5, 0.95])
            if high - low <= 2:
                break
            cut = middle + (belief[:middle].sum() < belief[middle + 1 :].sum())
            belief[cut:] *= np.exp((yield from self.log_odds(segment.positive[None] + cut * step)))
            belief /= belief.max()
        return segment.positive + (middle + 0.5) * step

    def is_sharp(self, point: Array, segment: Segment) -> Algorithm[bool]:
        """Whether the labels just beside `point` match the segment's ends, or are coin flips."""
        sides = np.array([1, -1])
        beside = point + np.outer(3 * RADIUS * sides, segment.positive - segment.negative)
        evidence = 0.0
        while -_SOFT < evidence < _SURE:
            odds = yield from self.log_odds(beside)
            evidence += np.log1p(_TRUSTED * sides * np.tanh(odds / 2)).sum()
        return evidence > 0

    def _neighbours(self, centres: Array, size: int) -> Algorithm[Array]:
        """The values at `size` points close to each centre, with a row for each centre."""
        values = np.empty(len(centres) * size)
        for rows in blocks(len(values), self._n):
            near = centres[np.arange(rows.start, rows.stop) // size]
            values[rows] = yield near + self._rng.uniform(-RADIUS / 6, RADIUS / 6, near.shape)
        return values.reshape(-1, size)
