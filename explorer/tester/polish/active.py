"""Active learning: ask near the boundary of the best fit so far, fit again, and repeat.

These points are not Gaussian, and are never scored on. Each new fit is compared with the best one,
on fresh points where the two disagree, so a round that goes wrong is dropped.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, relayed
from explorer.learning.frames import orthonormal
from explorer.learning.junta import Junta
from explorer.learning.learner import Belief, Learner
from explorer.learning.regression import Mean, NetworkMean, loss_for
from explorer.tester.polish.memory import Memory
from explorer.tester.polish.sampling import disagreement, near_boundary
from explorer.tester.samples import lifted

# More of each of these fits better, and takes longer.
_ROUNDS, _MOST_ROUNDS = 4, 16  # for each direction of a known span, and for an unknown one
_STEPS, _MOST_STEPS = 20, 420  # of descent in a round, times the square of the directions
_TURNING = 2  # times as many, if the directions have to be learned too
_FIRST_FIT = 3  # rounds' worth of steps, for the fit from scratch
_BATCH = 256  # points in a step: more are steadier, and take longer

_FEWEST_QUERIES = 50  # in an average round: fewer would not be worth a new fit
_COMPARED = 0.2  # of a round's queries, at most: more choose better between fits, but teach less
_UNREAD = 0.005  # of a link's variation: an axis that makes less is dropped, to keep fits simple


class ActiveLearner:
    """Learns from `memory`, starting at `directions`. See `Learner` for the next two arguments.

    If there is a `span`, the learner and its memory work in the coordinates along it.
    """

    amounts = False

    def __init__(
        self,
        memory: Memory,
        directions: Array,
        cosines: Array,
        frequencies: Array | None,
        span: Array | None,
        rng: np.random.Generator,
    ) -> None:
        self._memory, self._span, self._rng = memory, span, rng
        loss = loss_for(memory.values, self.amounts)
        self._learner = Learner(directions, loss, rng, cosines=cosines, frequencies=frequencies)
        steps = _STEPS * max(directions.shape[1] ** 2, 3) * (_TURNING if span is None else 1)
        self._steps = min(steps, _MOST_STEPS)
        self._beliefs: deque[tuple[int, Belief]] = deque()  # each after that many points

    @property
    def best(self) -> Junta[Mean]:
        """The fit to report, with its frame in R^n."""
        fit = self._best
        return fit if self._span is None else replace(fit, directions=self._span @ fit.directions)

    def begin(self, start: Junta[Mean]) -> Algorithm[None]:
        """Fit what is already in memory. `start` is the best fit until another beats it."""
        self._best, self._latest = start, (yield from self._fit(_FIRST_FIT * self._steps))

    def rounds(self, queries: int) -> list[int]:
        """How to split up to `queries` into calls of `improve`. Later calls get more."""
        queries = min(queries, self._memory.most_useful)
        rounds = _MOST_ROUNDS if self._span is None else _ROUNDS * len(self._learner.uncertainty)
        count = min(rounds, _MOST_ROUNDS, queries // _FEWEST_QUERIES + 1)
        ends = np.geomspace(1, 4, count + 1) - 1
        sizes = np.diff((ends / ends[-1] * queries).round().astype(int))
        # The memory has to see several fits before it forgets a point.
        parts = -(-3 * sizes // self._memory.capacity) if self._memory.overflows else sizes > 0
        return np.repeat(sizes // np.maximum(parts, 1), parts).tolist()

    def improve(self, queries: int) -> Algorithm[None]:
        """Spend up to `queries` on one round."""
        compared, latest = int(_COMPARED * queries), self._latest
        uncertainty = self._learner.uncertainty.min()
        coordinates = near_boundary(latest, uncertainty, queries - compared, self._rng)
        yield from self._ask(coordinates, latest.directions)
        self._latest = latest = yield from self._fit(self._steps)

        coordinates, frame = disagreement(latest, self._best, compared, self._rng)
        values = yield from self._ask(coordinates, frame)
        gains = values * np.sign(latest.link(coordinates @ (frame.T @ latest.directions)))
        if gains.sum() >= -np.linalg.norm(gains):  # it has seen more, so a near tie goes to it
            self._best = latest

    def _ask(self, coordinates: Array, frame: Array) -> Algorithm[Array]:
        asking, span = self._memory.keeping(lifted(coordinates, frame, self._rng)), self._span
        return asking if span is None else relayed(asking, lambda u: lifted(u, span, self._rng))

    def _fit(self, steps: int) -> Algorithm[Junta[Mean]]:
        learner, memory = self._learner, self._memory
        while self._beliefs and self._beliefs[0][0] <= memory.added - memory.capacity:
            learner.prior = self._beliefs.popleft()[1]  # it stands for what the memory forgot
        yield from learner.fit(memory.points, memory.values, steps, _BATCH)
        if memory.overflows:
            self._beliefs.append((memory.added, learner.belief))
        frame = orthonormal(learner.directions.astype(float))
        mean = NetworkMean.of(learner, frame)
        axes = _axes_read(mean, self._rng.standard_normal((1000, frame.shape[1])))
        return Junta(frame @ axes, replace(mean, network=mean.network.after(axes.T)), 0)


class AmountLearner(ActiveLearner):
    """Amounts have no boundary, and every point says as much. So it asks at Gaussian points."""

    amounts = True

    def improve(self, queries: int) -> Algorithm[None]:
        compared = int(_COMPARED * queries)
        yield from self._gaussian(queries - compared)
        self._latest = latest = yield from self._fit(self._steps)
        points, values = yield from self._gaussian(compared)
        gains = (self._best(points) - values) ** 2 - (latest(points) - values) ** 2
        if gains.sum() >= 0:
            self._best = latest

    def _gaussian(self, count: int) -> Algorithm[tuple[Array, Array]]:
        points = self._rng.standard_normal((count, len(self._learner.directions)), np.float32)
        asking, span = self._memory.ask(points.astype(float)), self._span
        if count and span is not None:
            asking = relayed(asking, lambda u: lifted(u, span, self._rng))
        return points, (yield from asking) if count else np.empty(0)


def _axes_read(mean: NetworkMean, points: Array) -> Array:
    """A frame without the axes along which `mean` hardly changes."""
    values, slopes = mean.slopes(points)
    axes = np.linalg.svd(slopes, full_matrices=False)[2].T
    for count in range(1, len(axes)):
        flattened = mean(points @ axes[:, :count] @ axes[:, :count].T)
        if abs(flattened - values).mean() < _UNREAD * abs(values - values.mean()).mean():
            return axes[:, :count]
    return np.eye(len(axes))
