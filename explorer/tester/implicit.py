"""The implicit method: the paper's non-adaptive tester, whose queries do not grow with n."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Mixtures
from explorer.tester import budget
from explorer.tester.goals import BEST, Goal
from explorer.tester.options import Options
from explorer.tester.projection import ImplicitProjection, projections
from explorer.tester.scoring import Report, RunningScore, Stage
from explorer.tester.search import SubspaceSearch
from explorer.tester.spectrum import Spectrum, near_eigenvalue, spectrum_size

_GROUPS = 3  # in a batch: one to fit on, and the others to score on
_MOST_BATCHES, _FEWEST_OFFSETS = 4, 32  # in a part, and for a base point once it has several

_ANCHORS = (12, 128)  # the fewest and the most: more steady the spectrum, but blur coordinates
_ANCHOR_SCALE = 32  # between those, a run has √budget over this many
_PART, _MOST_PARTS = 360, 8  # queries for each anchor; every doubling of that adds a checkpoint
_SPARE_BASES, _FEWEST_BASES = 3, 5  # past k, and in all: more vary the points, but share offsets
_ETA_SCALE = 1.35  # a larger η has less noise, and more bias
_FIT_ALLOWANCE = 0.25  # the squared error of a fit on one base point


@dataclass(frozen=True)
class ImplicitSchedule:
    """How the budget is spent, in equal parts. It depends on the budget and k, never on n."""

    anchors: int
    parts: int
    pairs: int  # for each of a part's two estimates of the Gram matrix
    groups: int  # in a part
    bases: int  # in a group
    offsets: int  # for each of a base point's two estimates of its projections
    mixtures: int  # in a group

    @classmethod
    def of(cls, queries: int, k: int, narrow: bool, given_anchors: int | None = None) -> Self:
        """A `narrow` interval takes more base points, at the price of rougher coordinates."""
        anchors = given_anchors or int(np.clip(np.sqrt(queries) / _ANCHOR_SCALE, *_ANCHORS))
        parts = int(np.clip(np.log2(queries / (_PART * anchors)), 1, _MOST_PARTS))
        share = queries // parts
        pairs = 0 if given_anchors else max(budget.INNER_PRODUCTS.of(share) // (8 * anchors), 1)
        group = (share - 8 * anchors * pairs) // _GROUPS
        mixtures = budget.MIXTURES.of(group)
        bases = min((group - mixtures) // (4 * anchors), max(k + _SPARE_BASES, _FEWEST_BASES))
        if bases < 1:
            raise ValueError(f"queries = {queries} is too few for {anchors} anchors. Raise it.")
        offsets = (group - mixtures) // (4 * anchors * bases)
        batches = int(np.clip(offsets // _FEWEST_OFFSETS, 1, _MOST_BATCHES)) if narrow else 1
        groups = _GROUPS * batches
        return cls(anchors, parts, pairs, groups, bases, offsets // batches, mixtures // batches)

    @property
    def eta(self) -> float:
        """Balances Project-on-gradient's noise against its bias, which is of order η²."""
        return min(_ETA_SCALE * (self.anchors * self.offsets) ** (-1 / 6), 0.5)


class Group(NamedTuple):
    """Mixtures of a few base points. Coordinates are linear, so a mixture costs one query."""

    projections: Array  # of the base points on the gradients, estimated twice
    weights: Array
    values: Array


class Implicit:
    """One run. `steps` is an algorithm that yields a `Report` at each checkpoint."""

    planes = 0  # it never looks at f's boundary

    def __init__(self, options: Options, goal: Goal, given_anchors: int | None = None) -> None:
        self.options, self.goal = options, goal
        # A witness in a list explains only part of f, so its score varies between groups.
        listing = goal.several_fits and not goal.each_k
        self.schedule = ImplicitSchedule.of(options.queries, options.k, listing, given_anchors)
        # The search has its own stream, so that nothing it sees can change a later query.
        self.rng, self.search_rng = np.random.default_rng(options.rng).spawn(2)
        # All groups share their offsets. The chance error of those is then one linear
        # distortion of every coordinate, which the link absorbs.
        self.offsets_seed = int(self.rng.integers(2**63))
        self.fitted: list[Group] = []
        self.scored: list[Group] = []

    def steps(self) -> Algorithm[None]:
        plan, n, t = self.schedule, self.options.n, self.options.t
        size = spectrum_size(n, self.options.k)
        projection = ImplicitProjection(n, plan.anchors, t, size, self.rng)
        for part in range(1, plan.parts + 1):
            spectrum = yield from projection.refine(batches=2, pairs=plan.pairs)
            yield from self._sample(projection.anchors)
            yield (yield from self._test(spectrum, "gradients" if part < plan.parts else "score"))

    def hypothesis_test(self, anchors: Array, spectrum: Spectrum) -> Algorithm[Report]:
        """Only the last stage (Theorem 4.3), given the output of Implicit projection."""
        for _ in range(self.schedule.parts):
            yield from self._sample(anchors)
        return (yield from self._test(spectrum, "score"))

    def best_fit(self, options: Options, spectrum: Spectrum) -> Algorithm[Report | None]:
        """The best witness under other `options`, from the queries that were made."""
        self.options, self.goal = options, BEST
        return (yield from self._test(spectrum, "score"))

    def _sample(self, anchors: Array) -> Algorithm[None]:
        plan, n, t = self.schedule, self.options.n, self.options.t
        bases = self.rng.standard_normal((plan.groups * plan.bases, n))
        offsets = np.random.default_rng(self.offsets_seed)
        estimates = yield from projections(anchors, bases, t, plan.offsets, plan.eta, offsets)
        for index, members in enumerate(np.split(np.arange(len(bases)), plan.groups)):
            # With weights of unit norm, each mixture is exactly Gaussian.
            weights = self.rng.standard_normal((plan.mixtures, plan.bases))
            weights /= np.linalg.norm(weights, axis=1, keepdims=True)
            values = yield Mixtures(weights, bases[members])
            groups = self.scored if index % _GROUPS else self.fitted
            groups.append(Group(estimates[:, members], weights, values))

    def _test(self, spectrum: Spectrum, stage: Stage) -> Algorithm[Report]:
        """Fit on some groups, and score on the others. Only groups are independent."""
        options = self.options
        whitening = spectrum.vectors[:, : max(spectrum.kept, options.k)]
        coordinates, values = _stacked(self.fitted, whitening)
        order = self.search_rng.permutation(len(values))
        effort = self.goal.effort if stage == "score" else 1
        search = SubspaceSearch(
            coordinates[order],
            values[order],
            spectrum.kept,
            effort,
            self.search_rng,
            options.reading.amounts,
        )
        score = RunningScore((yield from self.goal.choose(search, options)), options.reading)
        score.add(*_stacked(self.scored, whitening), group=self.schedule.mixtures)
        spectrum = replace(spectrum, blur=self._blur(spectrum))
        return Report(stage, score, spectrum, options, self.goal.ks(score.fits, options.k))

    def _blur(self, spectrum: Spectrum) -> float:
        """The variance of the coordinates' errors, times their eigenvalue.

        The two estimates measure the noise. The bias of order η², and the error of fitting on
        few base points, get rough allowances.
        """
        errors = np.concatenate([np.diff(group.projections, axis=0)[0] for group in self.fitted])
        k = self.options.k
        variances = ((errors @ spectrum.vectors[:, :k] / 2) ** 2).mean(axis=0)
        allowance = self.schedule.eta**4 / 2 + _FIT_ALLOWANCE / len(errors)
        noise = float((variances * spectrum.values[:k]).mean())
        return noise + allowance * near_eigenvalue(k, self.options.t)


def _stacked(groups: list[Group], whitening: Array) -> tuple[Array, Array]:
    """The coordinates and values of all the groups' mixtures."""
    coordinates = [group.weights @ (group.projections.mean(0) @ whitening) for group in groups]
    return np.concatenate(coordinates), np.concatenate([group.values for group in groups])
