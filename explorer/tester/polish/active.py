"""The learner chooses its own queries, which the paper does not do: it asks near its edge.

These points are not Gaussian, and are never scored on. Before the learner sees a batch, the batch
referees between its latest fit and the best one so far, so that polish loses nothing.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning.frames import orthonormal
from explorer.learning.learner import WIDE, WIDTH, Belief, Learner
from explorer.learning.losses import SignLoss
from explorer.learning.regression import GRID_DIMENSIONS, NetworkMean, kernel_regression
from explorer.tester.polish.memory import Memory
from explorer.tester.polish.sites import Sites, near_edge
from explorer.tester.samples import lifted, relayed
from explorer.tester.search import MeanFit

# All fitted.
PLENTY = 100  # queries for each unknown; with fewer, computing is the cheaper resource
_BATCH = 256
_FIRST_EFFORT = 3  # of the fit from scratch
_POINTS_A_STEP, _FEWEST_STEPS = 10, 20  # a small memory needs fewer steps
_SURELY = 3  # standard errors
_TO_KEEP, _TO_WIN = -2, 0.5  # standard errors that a leading learner needs, and that others do
_STEPS = 20  # in a round, times the square of the number of directions
_MOST_STEPS = 420
_SHARP = 0.04  # a fit that leaves this much of the correlation in doubt gets those steps
_LEAST_EFFORT, _MOST_EFFORT = 0.5, 2.0  # and a sharper or a softer one gets this share of them
_FAINT_PACE = 0.1
_ROUNDS = 4  # for each direction, from two up
_MOST_ROUNDS = 24
_HEAD_START = 5  # rounds grow as if this many queries for each unknown had come before
_JUDGED = 4000  # of a round's points
_CHECK = 50  # one query in this many checks a round's own fit
_TURNOVER = 3  # fits, at least, before the memory has forgotten all that it holds
_KERNEL_EVERY = 4  # rounds
_UNREAD = 0.005  # an axis that makes a smaller share of a link's variation is dropped
_PROBES = 1000  # points that measure that share


class Active:
    """Learns from `memory`, starting at `directions`. See `Learner` for the other arguments.

    If there is a `span`, the learner and its memory work in the coordinates along it. `k` sets
    how much computing a round gets.
    """

    def __init__(
        self,
        memory: Memory,
        directions: Array,
        cosines: Array,
        frequencies: Array | None,
        span: Array | None,
        k: int,
        rng: np.random.Generator,
    ) -> None:
        self._memory, self._span, self._rng = memory, span, rng
        self._loss = SignLoss(memory.values)
        width = WIDTH if directions.shape[1] <= GRID_DIMENSIONS else WIDE
        self._learner = Learner(
            directions, self._loss, rng, cosines=cosines, width=width, frequencies=frequencies
        )
        self._learner.network.layers[-1][-1] = self._loss.bias
        self._steps = min(_STEPS * max(min(directions.shape[1], k), 2) ** 2, _MOST_STEPS)
        self._leading = True  # whether the learner won the last round
        self._rivals: list[MeanFit] = []
        self._beliefs: deque[tuple[int, Belief]] = deque()  # each after that many points

    @property
    def best(self) -> MeanFit:
        """The fit to report, with its frame in R^n."""
        fit = self._best
        return fit if self._span is None else replace(fit, frame=self._span @ fit.frame)

    @property
    def _best(self) -> MeanFit:
        return self._latest if self._leading else self._proven

    def begin(self, rival: MeanFit) -> Algorithm[None]:
        """Fit what is already in memory. The `rival` enters the first round."""
        yield from self._fit(_FIRST_EFFORT)
        self._proven, self._rivals = self._latest, [rival]

    def rounds(self, count: int) -> list[int]:
        """How to split `count` queries into calls of `improve`. Later calls get more."""
        n, dimension = self._learner.directions.shape
        rounds = _ROUNDS * max(dimension, 2) * (1 if count > PLENTY * n * dimension else 2)
        rounds = min(rounds, 2 * count // (max(n, 60) * dimension) + 2, _MOST_ROUNDS)
        before = max(_HEAD_START * n * dimension, min(len(self._memory.values), count // 3))
        sizes = np.diff(np.geomspace(before, before + count, rounds + 1).round()).astype(int)
        return sizes[sizes > 0].tolist()

    def improve(self, count: int, most_effort: float = _MOST_EFFORT) -> Algorithm[None]:
        """Spend `count` queries, in parts that the memory can hold several of.

        If there are enough, the last few referee the fit that the others made.
        """
        checks = min(count // _CHECK, _JUDGED) if count >= _CHECK**2 else 0
        parts = -(-_TURNOVER * count // self._memory.capacity) if self._memory.overflows else 1
        for size in np.diff(np.linspace(0, count - checks, parts + 1).round()).astype(int):
            sites = yield from self._ask(size)
            effort = float(np.clip(sites.softness / _SHARP, _LEAST_EFFORT, most_effort))
            # Full steps can knock a sharp edge away for good, or shake a faint link that is done.
            yield from self._fit(effort, _FAINT_PACE if sites.faint else min(effort, 1))
            self._try_kernels()
        if checks:
            yield from self._ask(checks)

    def _ask(self, count: int) -> Algorithm[Sites]:
        """Ask near the best fit's edge, and referee on the answers."""
        fits = [self._proven, self._latest, *self._rivals]
        sites = near_edge(self._best, self._learner.uncertainty.min(), count, self._rng)
        means: list[Array] = []
        span = self._span

        def ask(points: Array) -> Algorithm[Array]:
            judged = points[: max(_JUDGED - sum(part.shape[1] for part in means), 0)]
            means.append(np.array([fit(judged) for fit in fits]))
            asking = self._memory.ask(points)
            return asking if span is None else relayed(asking, lambda u: lifted(u, span, self._rng))

        values = yield from relayed(lifted(sites.coordinates, sites.frame, self._rng), ask)
        predictions, values = np.hstack(means), values[:_JUDGED]
        self._referee(fits, np.sign(predictions) * sites.weights[:_JUDGED] * values)
        return sites

    def _try_kernels(self) -> None:
        """Kernels follow fine detail that the network may lack, so they challenge a soft fit."""
        frame, memory = self._latest.frame, self._memory
        if frame.shape[1] <= GRID_DIMENSIONS:
            coordinates = memory.points @ frame.astype(np.float32)
            self._rivals.append(MeanFit(frame, *kernel_regression(coordinates, memory.values)))

    def _referee(self, fits: list[MeanFit], products: Array) -> None:
        """A leading learner keeps its place unless it is clearly worse. Others must be better."""
        holder = 0
        for index in range(1, len(fits)):
            gains = products[index] - products[holder]
            needed = _TO_KEEP if index == 1 and self._leading else _TO_WIN
            if index > 1 and len(gains) >= _JUDGED:  # so many points would show a real gain
                needed = _SURELY
            if gains.sum() >= needed * np.linalg.norm(gains):
                holder = index
        self._proven, self._leading, self._rivals = fits[holder], holder == 1, []

    def _fit(self, effort: float, pace: float = 1.0) -> Algorithm[None]:
        learner, memory = self._learner, self._memory
        steps = int(effort * min(self._steps, len(memory.values) // _POINTS_A_STEP + _FEWEST_STEPS))
        while self._beliefs and self._beliefs[0][0] <= memory.added - memory.capacity:
            learner.prior = self._beliefs.popleft()[1]  # it stands for what the memory forgot
        yield from learner.fit(memory.points, memory.values, steps, _BATCH, pace)
        if memory.overflows:
            self._beliefs.append((memory.added, learner.belief))
        frame = orthonormal(learner.directions.astype(float))
        network = learner.network.after(frame.T @ learner.directions)
        mean = NetworkMean(network, self._loss.scale * self._loss.height)
        axes = _axes_read(mean, self._rng.standard_normal((_PROBES, frame.shape[1])))
        self._latest = MeanFit(frame @ axes, replace(mean, network=network.after(axes.T)), 0)


def _axes_read(mean: NetworkMean, points: Array) -> Array:
    """A frame without the axes along which `mean` hardly changes."""
    values, slopes = mean.slopes(points)
    axes = np.linalg.svd(slopes, full_matrices=False)[2].T
    for count in range(1, len(axes)):
        flattened = mean(points @ axes[:, :count] @ axes[:, :count].T)
        if abs(flattened - values).mean() < _UNREAD * abs(values - values.mean()).mean():
            return axes[:, :count]
    return np.eye(len(axes))
