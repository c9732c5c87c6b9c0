"""The explicit method: gradient PCA, then local gradients, search, polish and score."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, Budget
from explorer.learning.cells import Cells
from explorer.learning.frames import carried, extended, orthonormal
from explorer.learning.frequencies import frequencies
from explorer.learning.junta import Junta
from explorer.learning.regression import KNOWN, Mean
from explorer.tester import budget
from explorer.tester.classes.juntas import witness_of
from explorer.tester.goals import Goal
from explorer.tester.local.finder import DirectionFinder
from explorer.tester.options import Options
from explorer.tester.polish.active import ActiveLearner
from explorer.tester.polish.memory import MOST_ROWS, Memory
from explorer.tester.polish.planes import HyperplanePolisher
from explorer.tester.samples import HeldOut, sample
from explorer.tester.scoring import Report, RunningScore, Stage
from explorer.tester.search import SubspaceSearch
from explorer.tester.spectrum import Spectrum, gradient_pca, sample_gradients, spectrum_size

LEAST_POLISHED = 300  # the smallest budget that gets adaptive queries

_LINK_HALVES_AT = (
    12  # inputs, for `budget.LINK`: a gradient's cost grows with n, and the link's does not
)

# Counts. More anchors steady the spectrum, and more offsets for each lower its noise floor.
_ANCHORS = (12, 48, 2048)  # the fewest; the fewest that an average budget gets; the most
_ANCHOR_FLOATS, _ANCHORS_THAT_FIT = 500_000, 64  # a cap on memory, which spares this many
_OFFSETS = 20  # times √n, for each anchor
_FEWEST_PAIRS = 16  # that an anchor keeps, where that takes fewer than the usual anchors
# More of each of these is more accurate, and takes longer.
_EARLY = (12, 6, 3)  # a checkpoint after one in each of these many anchors
_POLISHED_IN_SPAN = 12_000  # queries for each squared direction, in a span that is known
_HELD_OUT = (500, 1500)  # see `ExplicitSchedule.held_out`
_HELD_OUT_FLOATS = 2**21

_RADIUS = 0.7  # of P_t's, for gradients on a soft boundary: less sees more detail, and more noise
_HIGHEST_FREQUENCY = (40, 14, 7)  # sought in 1, 2 and 3 directions: more thins out the search
_FEWEST_FOR_FREQUENCIES = 500  # points: with fewer, no frequency stands out from noise


@dataclass(frozen=True)
class ExplicitSchedule:
    """How the budget is spent. It depends on the options alone."""

    polish: bool  # spends what the other stages leave
    anchors: tuple[int, ...]  # how many there are at each checkpoint
    offsets: int  # for each of an anchor's two estimates
    previewed: int  # points for an early fit
    reserved: int  # points that local gradients must leave for the search
    fitted: int  # points for the search
    refitted: int  # points for a second search, after the polish
    scored: int  # the fewest points for the last score
    held_out: tuple[int, int]  # of those, the ones that early and later checkpoints score on

    @classmethod
    def of(cls, options: Options, refit: bool) -> Self:
        queries, n = options.queries, options.n
        polish = options.polish and queries >= LEAST_POLISHED
        shares = budget.GRADIENTS.share, budget.GRADIENTS_IF_AMPLE.share
        share = np.clip(shares[1] * queries / (budget.AMPLE * n * max(options.k, 2)), *shares)
        pairs = int(queries * (share if polish else budget.GRADIENTS_UNPOLISHED.share) / 2)
        fewest, usual, most = _ANCHORS
        count = min(
            pairs // (_OFFSETS * np.sqrt(n)), max(_ANCHOR_FLOATS // n, _ANCHORS_THAT_FIT), most
        )
        count = int(max(count, min(pairs // _FEWEST_PAIRS, usual), min(fewest, queries // 8)))
        early = [count // part for part in _EARLY if count // part >= fewest]
        scored = budget.SCORE.of(queries)
        held = min(scored, max(_HELD_OUT_FLOATS // n, _HELD_OUT[0]))
        return cls(
            polish=polish,
            anchors=(*early, count),
            offsets=max(pairs // (2 * count), 1),
            previewed=budget.PREVIEW.of(queries),
            reserved=budget.LINK.of(queries / (1 + n / _LINK_HALVES_AT)),
            fitted=(budget.SEARCH_BEFORE_POLISH if polish else budget.SEARCH).of(queries),
            refitted=budget.SEARCH.of(queries) if polish and refit else 0,
            scored=scored,
            held_out=(min(held, _HELD_OUT[0]), min(held, _HELD_OUT[1])),
        )


class Explicit:
    """One run. `steps` is an algorithm that yields a `Report` at each checkpoint."""

    spectrum: Spectrum
    span: Array  # the directions that fits take their coordinates along
    kept: int  # how many of them stand out from noise

    def __init__(self, options: Options, goal: Goal) -> None:
        self.options, self.goal = options, goal
        # Polish refines one free fit. Any other goal searches again in the polished span.
        self.refit = options.restricted or goal.several_fits
        self.schedule = ExplicitSchedule.of(options, self.refit)
        self.rng = np.random.default_rng(options.rng)
        self.memory = Memory(options.n, options.queries if self.schedule.polish else 1)
        self.held_out = HeldOut(self.rng)
        self.finder: DirectionFinder | None = None
        self.flat = False  # whether the boundary seems to be made of the finder's planes

    def steps(self) -> Algorithm[None]:
        self._budget = yield from Budget.of(self.options.queries)
        yield from self._gradients()
        if self.schedule.polish:
            fits = yield from self._adapt()
        else:
            search = yield from self._search(self.schedule.fitted, self.goal.effort)
            fits = yield from self.goal.choose(search, self.options)
            yield from self._score(fits, "search")
        yield from self._score(fits, "score")

    def _gradients(self) -> Algorithm[None]:
        options, plan = self.options, self.schedule
        anchors = self.rng.standard_normal((plan.anchors[-1], options.n))
        estimates = np.empty((2, *anchors.shape))
        for done, count in pairwise((0, *plan.anchors)):
            for half in estimates:  # two independent estimates of the same gradients
                gradients = sample_gradients(anchors[done:count], plan.offsets, options.t, self.rng)
                half[done:count] = yield from self.memory.keeping(gradients)
            first, second = estimates[:, :count]
            spectrum = gradient_pca(first, second, spectrum_size(options.n, options.k))
            shown = anchors[: len(spectrum.gradient_coordinates)].copy()
            self.spectrum = replace(spectrum, anchors=shown)
            self.kept = self.spectrum.kept
            self.span = self.spectrum.vectors[:, : max(self.kept, options.k)]
            search = yield from self._search(plan.previewed, effort=1)
            yield from self._score((yield from self.goal.choose(search, options)), "gradients")

    def _adapt(self) -> Algorithm[list[Junta]]:
        """Find the directions, search among them, and polish."""
        options, plan = self.options, self.schedule
        queries = self._left(max(plan.reserved, plan.previewed))
        self.finder = DirectionFinder(options.n, options.k, queries, self.rng)
        errors = yield from self._find_directions(self.finder)
        left = self._left()
        count = plan.fitted
        if self.flat:
            count = max(count, self.finder.cells_cost)
        elif errors is None or self.kept > options.k:
            count = max(count, budget.SEARCH_IN_SPAN.of(left))
        count = min(count, budget.SEARCH_AT_MOST.of(left))
        search = yield from self._search(count, self.goal.effort)
        fits = yield from self.goal.choose(search, options)
        yield from self._score(fits, "search")

        polish = yield from self._start_polish(self.finder, search, errors)
        best = None
        for count in polish.rounds(self._left()):
            yield from polish.improve(count)
            best = self._follow(polish.best)
            fits = fits if self.refit else [witness_of(best, options.reading.amounts)]
            yield from self._score(fits, "polish")
        if not self.refit:
            return fits
        search = yield from self._search(plan.refitted, self.goal.effort)
        search.polished = best
        return (yield from self.goal.choose(search, options))

    def _find_directions(self, finder: DirectionFinder) -> Algorithm[Array | None]:
        """Set the span. If the learner should go on turning it, give each axis's squared sine."""
        yield from finder.find_sharp()
        self.flat = yield from finder.is_flat()
        if not (final := self.flat or finder.reliable):
            radius = _RADIUS * mixing(self.options.t)[1]
            yield from self.memory.keeping(finder.find_soft(self.spectrum, radius))
            if final := not self.memory.serves(self.options.k):
                yield from finder.refine(self._left() // 2, 0, finder.gradients)
        axes, errors = finder.axes
        self.kept = len(errors)
        self.span = extended(axes, self.spectrum.vectors, self.options.k)
        unknown = np.ones(self.span.shape[1] - self.kept)
        return None if final else np.r_[errors**2 / (1 + errors**2), unknown]

    def _start_polish(
        self, finder: DirectionFinder, search: SubspaceSearch, errors: Array | None
    ) -> Algorithm[ActiveLearner | HyperplanePolisher]:
        k, width = self.options.k, self.span.shape[1]
        best = (yield from search.means(k))[0]
        if self.flat and isinstance(best.link, Cells):
            return HyperplanePolisher(finder, best.link)
        frame = extended(best.directions, np.eye(width), k) if self.kept > k else np.eye(width)
        if errors is None:
            frame, span = frame[:, : max(self.kept, 1)], self.span
            cosines = np.full(frame.shape[1], KNOWN)
            memory = Memory(width, min(_POLISHED_IN_SPAN * (width**2 + 1), MOST_ROWS))
            memory.add(search.coordinates, search.values)
        else:
            cosines = np.sqrt(np.clip(1 - errors @ frame**2, 0, 0.999))
            memory, frame, span = self.memory, self.span @ frame, None
            best = replace(best, directions=self.span @ best.directions)
        waves, count = None, frame.shape[1]
        if count <= len(_HIGHEST_FREQUENCY) and len(search.values) > _FEWEST_FOR_FREQUENCIES:
            # Directions that come from P_t f are too rough for detail that P_t wipes out.
            smoothed = 3 / mixing(self.options.t)[1]
            highest = _HIGHEST_FREQUENCY[count - 1] if errors is None else smoothed
            waves = frequencies(memory.points @ frame, memory.values, highest, self.rng)
        active = ActiveLearner(memory, frame, cosines, waves, span, self.rng)
        yield from active.begin(best)
        return active

    def _follow(self, fit: Junta[Mean]) -> Junta[Mean]:
        """Turn the span to hold a fit's frame in R^n, and give that fit in its coordinates."""
        frame = orthonormal(self.span.T @ fit.directions)
        self.span = carried(self.span, frame, fit.directions)
        return replace(fit, directions=frame)

    def _left(self, reserved: int = 0) -> int:
        """The queries that adaptive stages may still spend."""
        reserved += self.schedule.refitted + self.schedule.scored - len(self.held_out.values)
        return max(self._budget.left - reserved, 0)

    def _search(self, count: int, effort: int) -> Algorithm[SubspaceSearch]:
        coordinates, values = yield from self.memory.keeping(sample(self.span, count, self.rng))
        search = SubspaceSearch(
            coordinates, values, self.kept, effort, self.rng, self.options.reading.amounts
        )
        if self.finder and self.finder.planes:
            normals, thresholds = self.finder.cuts
            search.planes, search.flat = (self.span.T @ normals, thresholds), self.flat
        return search

    def _score(self, fits: list[Junta], stage: Stage) -> Algorithm[None]:
        options = self.options
        score = RunningScore(fits, options.reading)
        if stage != "score" or not options.rows_share_randomness:
            count = self.schedule.held_out[stage != "gradients"]
            score.add(*(yield from self.held_out.along(self.span, count)), groups=count)
        left = self._budget.left
        if stage == "score":
            yield from score.add_fresh(self.span, left, options.rows_share_randomness, self.rng)
        ks, shown = (
            self.goal.ks(fits, options.k),
            self.finder.shown if self.finder else (None, None),
        )
        yield Report(stage, score, self.spectrum, options, ks, self.span, local_gradients=shown)
        self._budget = yield from Budget.of(left)  # what others spent meanwhile is theirs
