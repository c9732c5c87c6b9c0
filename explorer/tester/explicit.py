"""The explicit method: gradient PCA, then local gradients, search, polish and score."""

from dataclasses import replace
from itertools import pairwise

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
from explorer.tester.goals import BEST, Goal
from explorer.tester.local.finder import DirectionFinder
from explorer.tester.local.votes import pairs_off
from explorer.tester.options import Options
from explorer.tester.polish.active import ActiveLearner, AmountLearner
from explorer.tester.polish.memory import MOST_ROWS, Memory
from explorer.tester.polish.planes import HyperplanePolisher
from explorer.tester.polish.tails import has_long_tails, with_tails
from explorer.tester.samples import HeldOut, sample
from explorer.tester.schedule import ExplicitSchedule
from explorer.tester.scoring import Report, RunningScore, Stage, next_report
from explorer.tester.search import SubspaceSearch
from explorer.tester.sharing import CALLS
from explorer.tester.smoothing_time import measured_time
from explorer.tester.spectrum import Spectrum, gradient_pca, sample_gradients, spectrum_size
from explorer.tester.supplied import span_of, supplied_gradients

_POLISHED_IN_SPAN = 12_000  # queries for each squared direction, in a span that is known
_LEFTOVER = 0.003  # of an amount's variance: a span that misses less is not turned any further
_LEAST_SIGNAL = 0.3  # of an amount's signs: with less, Gaussian points say more than votes do
_HIGHEST_FREQUENCY = (40, 14, 7)  # in 1, 2 and 3 directions, unless f is finer: more thins a search
_FEWEST_FOR_FREQUENCIES = 500  # points: with fewer, no frequency stands out from noise

# These are multiples of the width of f's detail.
_RADIUS = 0.7  # for gradients on a soft boundary: less sees more detail, and more noise
_SOFT_ERROR = 2  # of each of those, for an amount: with more, a learner cannot see the link
_FIRST_ERROR = 0.2  # the least that a learner assumes of an amount's directions, so that they turn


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
        self.held_out = HeldOut(max(self.schedule.held_out[-1] // CALLS, 1), self.rng)
        self.finder: DirectionFinder | None = None
        self.flat = False  # whether the boundary seems to be made of the finder's planes
        self._detail = mixing(options.t)[1]  # the width of the finest detail that is sought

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

    @property
    def planes(self) -> int:
        """How many make up f's boundary, or 0 if it does not seem to be made of planes."""
        return len(self.finder.planes) if self.finder and self.flat else 0

    def best_fit(self, options: Options, spectrum: Spectrum) -> Algorithm[Report | None]:
        """The best witness under other `options`, from a new run, if their budget allows one."""
        if options.queries < options.method.fewest_queries:
            return None
        run = Explicit(options, BEST).steps()
        while (report := (yield from next_report(run))).stage != "score":
            pass
        return report

    def _gradients(self) -> Algorithm[None]:
        options, plan = self.options, self.schedule
        anchors = self.rng.standard_normal((plan.anchors[-1], options.n))
        estimates = np.empty((2, *anchors.shape))
        estimator = supplied_gradients if options.has_gradient else sample_gradients
        for done, count in pairwise((0, *plan.anchors)):
            for half in estimates:  # two independent estimates of the same gradients
                gradients = estimator(anchors[done:count], plan.offsets, options.t, self.rng)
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
        """Find the directions, search among them, polish, and follow long tails."""
        options, plan = self.options, self.schedule
        queries = self._left(max(plan.reserved, plan.previewed))
        self.finder = DirectionFinder(options.n, options.k, queries, self.rng)
        find = self._find_for_amounts if options.reading.amounts else self._find_directions
        errors = yield from find(self.finder)
        left = self._left()
        count = plan.fitted
        if self.flat:
            count = max(count, self.finder.cells_cost)
        elif errors is None or self.kept > options.k or options.reading.amounts:
            count = max(count, budget.SEARCH_IN_SPAN.of(left))
        count = min(count, budget.SEARCH_AT_MOST.of(left))
        search = yield from self._search(count, self.goal.effort)
        fits = yield from self.goal.choose(search, options)
        yield from self._score(fits, "search")

        long_tails = options.reading.amounts and has_long_tails(search.values)
        for_tails = budget.TAILS.of(self._left()) if long_tails else 0
        polish = yield from self._start_polish(self.finder, search, errors)
        fits = yield from self._polish(polish, fits, self._left(for_tails))
        distinct = {fit: fit for fit in fits}
        for fit in distinct:
            queries = for_tails // len(distinct)
            distinct[fit] = yield from with_tails(fit, self.span, queries, self.rng)
        return [distinct[fit] for fit in fits]

    def _polish(
        self, polish: ActiveLearner | HyperplanePolisher, fits: list[Junta], queries: int
    ) -> Algorithm[list[Junta]]:
        options, best = self.options, None
        for count in polish.rounds(queries):
            yield from polish.improve(count)
            best = self._follow(polish.best)
            fits = fits if self.refit else [witness_of(best, options.reading.amounts)]
            yield from self._score(fits, "polish")
        if not self.refit:
            return fits
        search = yield from self._search(self.schedule.refitted, self.goal.effort)
        search.polished = best
        return (yield from self.goal.choose(search, options))

    def _find_directions(self, finder: DirectionFinder) -> Algorithm[Array | None]:
        """Set the span. If the learner should go on turning it, give each axis's squared sine."""
        yield from finder.find_sharp()
        self.flat = yield from finder.is_flat()
        if not (final := self.flat or (finder.reliable and self.spectrum.lies_in(*finder.axes))):
            yield from self.memory.keeping(finder.find_soft(self.spectrum, _RADIUS * self._detail))
            if final := not self.memory.serves(self.options.k):
                yield from finder.refine(self._left() // 2, 0, finder.gradients)
        axes, errors = finder.axes
        self.kept = len(errors)
        self.span = extended(axes, self.spectrum.vectors, self.options.k)
        return None if final else self._squared_sines(errors)

    def _find_for_amounts(self, finder: DirectionFinder) -> Algorithm[Array | None]:
        """The same for amounts, of which the finder sees only the slopes and one level set."""
        spectrum, k = self.spectrum, self.options.k
        if self.options.has_gradient:
            axes = span_of(spectrum, k)
            errors = np.zeros(axes.shape[1])
        else:
            yield from finder.find_sharp(_LEAST_SIGNAL)
            axes, errors = finder.axes
        if final := axes.size > 0 and (yield from self._reads_only(axes)):
            self.flat = yield from finder.is_flat()
        elif not self.options.has_gradient:
            yield from self._find_near_level_set(finder)
            axes, errors = finder.axes
        self.kept, self.span = axes.shape[1], extended(axes, spectrum.vectors, k)
        if final or not self.memory.serves(k):
            return None
        if self.options.queries > budget.AMPLE * self.options.n * k:
            self.memory.clear()  # its points lie in clusters, which a learner would memorise
        return self._squared_sines(errors.clip(_FIRST_ERROR * self._detail))

    def _find_near_level_set(self, finder: DirectionFinder) -> Algorithm[None]:
        """Noise makes that level set a soft boundary, where smoothed gradients are clearest."""
        options, known = self.options, self.spectrum.vectors[:, : self.kept]
        if options.measures_t and 0 < self.kept < options.k:  # the other directions may be finer
            t = yield from measured_time(known, options.t, self._left(), self.rng)
            self._detail = mixing(t)[1]
        yield from self.memory.keeping(finder.find_soft(self.spectrum, _RADIUS * self._detail))
        yield from finder.refine(self._left() // 2, _SOFT_ERROR * self._detail, finder.gradients)

    def _squared_sines(self, errors: Array) -> Array:
        """For each axis of the span. Those that were kept have these `errors`."""
        return np.r_[errors**2 / (1 + errors**2), np.ones(self.span.shape[1] - self.kept)]

    def _reads_only(self, span: Array) -> Algorithm[bool]:
        """Whether f barely changes between points that agree along `span`."""
        left = self._left(self.schedule.previewed)
        count = min(budget.LEFTOVER.of(left), left) // 2
        points = pairs_off(span, self.rng)(count).reshape(-1, len(span))
        first, second = np.split((yield points), 2) if count else (np.ones(1), np.zeros(1))
        return bool(((first - second) ** 2).mean() / 2 <= _LEFTOVER * first.var())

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
            finest = max(_HIGHEST_FREQUENCY[count - 1], 2 / self._detail)
            # Directions that come from P_t f are too rough for detail that P_t wipes out.
            highest = finest if errors is None else 3 / self._detail
            waves = frequencies(memory.points @ frame, memory.values, highest, self.rng)
        learner = AmountLearner if self.options.reading.amounts else ActiveLearner
        active = learner(memory, frame, cosines, waves, span, self.rng)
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
        count = self.schedule.held_out[stage != "gradients"]
        score.add(*(yield from self.held_out.along(self.span, count)), call=self.held_out.call)
        left = self._budget.left
        if stage == "score":
            yield from score.add_fresh(self.span, left, self.rng)
        ks, shown = (
            self.goal.ks(fits, options.k),
            self.finder.shown if self.finder else (None, None),
        )
        yield Report(stage, score, self.spectrum, options, ks, self.span, local_gradients=shown)
        self._budget = yield from Budget.of(left)  # what others spent meanwhile is theirs
