"""A run that certifies: the method raises the lower bound, and the rest lowers the upper bound.

Under `polish`, what the first stages show decides where the rest goes. Otherwise the shares are
fixed, and no query of the implicit method depends on an answer.
"""

from dataclasses import replace

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, Budget
from explorer.learning.frames import orthonormal
from explorer.learning.junta import Junta
from explorer.tester import budget
from explorer.tester.bounds.bound import Name
from explorer.tester.bounds.certificate import Certificate
from explorer.tester.bounds.net import MOST_DIRECTIONS, StepFunction, best_correlation
from explorer.tester.bounds.noise import USUAL_DEVIATION, Noise
from explorer.tester.bounds.spread import FromGradients, FromGram, FromVectors, Spread
from explorer.tester.bounds.standin import clear_directions, distance, quadric, searched, spread_of
from explorer.tester.classes.juntas import regression_of
from explorer.tester.explicit import Explicit
from explorer.tester.goals import Goal
from explorer.tester.implicit import Implicit
from explorer.tester.options import Options
from explorer.tester.scoring import CEILING, Report, Stage, next_report

_LITTLE_NOISE = (0.8, 1)  # signals, as shares of the ceiling, that count as noisy and as clean
_FEWEST_SCORED = 1000  # points: with fewer, even a perfect witness proves little
# With a signal under the first share of the ceiling, the noise bound gets all that is then left.
# Over the second, the spread bound does.
_MOSTLY_NOISE = (0.4, 0.8)

_SPREAD_COST = 8000  # its bound is never much under √(this / its queries)
_STAND_IN_COST = 1200  # with fewer queries, its bound is hardly under the ceiling
_SLICES = 4  # checkpoints for each bound
_FEWEST_FOR_SPREAD = 60  # queries in a slice
_CLOSE = 0.04  # of the ceiling: a score this near to the signal leaves nothing to explain
_NEARLY_ALL = 0.85  # of the signal: a stand-in that explains less says too little about f


class CertifyingRound:
    """One round, of this many `queries`. `steps` yields a `Report` at each checkpoint."""

    def __init__(
        self,
        options: Options,
        goal: Goal,
        queries: int,
        shares: budget.Certifying,
        least: dict[int, tuple[float, Name]],
        rng: np.random.Generator,
    ) -> None:
        self.options, self.goal, self.queries, self.shares = options, goal, queries, shares
        # Work that costs no query has its own stream, so that it cannot change a later query.
        self.rng, self.offline_rng = rng.spawn(2)
        self._adapts_to_amounts = options.reading.amounts and options.method.finds_directions
        self._for_noise = max(shares.noise.of(queries), shares.noise_if_ample.of(queries))
        variance_only = self._adapts_to_amounts and not options.reading.bounded
        noise = Noise(options.n, self._for_noise, options.reading, variance_only, self.rng)
        self.certificate = Certificate(options, noise, least)
        self.report: Report  # the method's latest
        self._planes = 0  # how many make up f's boundary, if the method found that some do

    def steps(self) -> Algorithm[Report]:
        """Returns the first report that `may_stop`, or else the last, for the caller to yield."""
        run = self._checkpoints()
        while (report := (yield from next_report(run))).stage != "score":
            if report.stage == "certify" and may_stop(report, self.options, self.goal):
                break
            yield report
        return report

    def _checkpoints(self) -> Algorithm[None]:
        self._budget = yield from Budget.of(self.queries)
        method = self._method()
        yield from self._run_method(method)
        self._planes = method.planes
        if not may_stop(self._bounded(), self.options, self.goal):
            bound = self._bound_amounts if self._adapts_to_amounts else self._bound_correlation
            yield from bound(method)
        yield self._bounded("score")

    def _bound_correlation(self, method: Explicit | Implicit) -> Algorithm[None]:
        if self.options.polish:
            left = self._budget.left
            affords_spread = left * self.certificate.noise.signal**2 > _SPREAD_COST
            if not (self._misses_signal() and (affords_spread or self._affords_stand_in())):
                return (yield from self._narrow_margins())
            yield from self._rescore(min(budget.TOPPING_UP.of(left), self._points_lacking()))
        yield self._bounded()
        yield from self._lower_by_stand_in(method)
        yield from self._lower_by_noise(self.certificate.noise.signal_share)
        yield from self._lower_by_spread(self._budget.left)

    def _bound_amounts(self, method: Explicit | Implicit) -> Algorithm[None]:
        """The spread bound serves every k. The rest is for values that have a correlation."""
        variance, allowed = self.report.score.variance, self.certificate.noise.share.explained(0)
        if self.options.reading.bounded and allowed - variance.interval(0)[1] < _CLOSE:
            return (yield from self._narrow_margins())
        yield from self._rescore(budget.TOPPING_UP.of(self._budget.left))
        yield self._bounded()
        if self.options.reading.bounded:
            yield from self._lower_by_noise(allowed**0.5)
        left = self._budget.left
        stand_in = (
            self.options.reading.bounded and self._misses_signal() and self._affords_stand_in()
        )
        yield from self._lower_by_spread(budget.SPREAD_FIRST.of(left) if stand_in else left)
        if stand_in:
            yield from self._lower_by_stand_in(method)

    def _method(self) -> Explicit | Implicit:
        options, shares = self.options, self.shares
        ample = budget.AMPLE_FOR_AMOUNTS if self._adapts_to_amounts else budget.AMPLE_ROUND
        surplus = max(self.queries - ample, 0)
        queries = shares.method.of(self.queries - surplus) + shares.method_if_ample.of(surplus)
        return options.method.run(self._inner(options, queries), self.goal)

    def _inner(self, options: Options, queries: int) -> Options:
        return replace(options, queries=queries, rng=int(self.rng.integers(2**63)))

    def _run_method(self, method: Explicit | Implicit) -> Algorithm[None]:
        """Run the method, with a slice for the noise bound after each of its first checkpoints."""
        run, slices = method.steps(), _SLICES
        queries = self._for_noise // _SLICES
        while True:
            self.report = yield from next_report(run)
            if self.report.stage == "score":
                break
            yield self._bounded(self.report.stage)
            if slices:
                yield from self.certificate.noise.sample(queries)
                slices -= 1
        yield from self.certificate.noise.sample(slices * queries)

    def _misses_signal(self) -> bool:
        """Whether the witness does. Only then could a bound show that any other would too."""
        score, signal = self.report.score, self.certificate.noise.signal
        highs = [score.interval(index)[1] for index in range(len(self._ks()))]
        gap = signal - (highs[0] if self.goal.each_k else max(highs))
        return gap > _CLOSE * score.means[CEILING]

    def _affords_stand_in(self) -> bool:
        return self._stand_in_dimension() > 0 and self._budget.left > _STAND_IN_COST

    def _narrow_margins(self) -> Algorithm[None]:
        """Add points to the score and to the noise bound."""
        noise, left = self.certificate.noise, self._budget.left
        signal = noise.signal_share
        shares = budget.RESCORING_IF_NOISY.share, budget.RESCORING_IF_CLEAN.share
        share = np.interp(signal, _LITTLE_NOISE, shares)
        yield from self._rescore(max(share * left, signal * min(left, self._points_lacking())))
        yield self._bounded()
        yield from self.certificate.noise.sample(self._budget.left)

    def _points_lacking(self) -> float:
        """For a score that proves much. A point counts in proportion to |f|."""
        ceiling = self.report.score.ceiling
        return max(_FEWEST_SCORED / max(ceiling.mean, 1e-9) - ceiling.count, 0)

    def _rescore(self, points: float) -> Algorithm[None]:
        span, score = self.report.span, self.report.score
        assert span is not None
        yield from score.add_fresh(span, int(points), self.rng)

    def _lower_by_noise(self, signal: float) -> Algorithm[None]:
        """The smaller f's share of `signal`, the more of what is left goes to that bound."""
        share = np.interp(signal, _MOSTLY_NOISE, (1, 0))
        if self.options.polish and share:
            yield from self.certificate.noise.sample(int(share * self._budget.left))
            yield self._bounded()

    def _lower_by_stand_in(self, method: Explicit | Implicit) -> Algorithm[None]:
        options, noise = self.options, self.certificate.noise
        if fitted := (yield from self._fit_stand_in(method)):
            report, index = fitted
            fit = report.score.fits[index]
            regression = regression_of(fit.link)
            yield from self._suggest(regression, fit.k, report.score.interval(index)[0])
            if report.span is not None:  # implicit coordinates are only nearly linear
                directions = orthonormal(report.span @ fit.directions)  # so that they are Gaussian
                yield from self._lower_by(regression, directions)
        elif options.polish and options.n > MOST_DIRECTIONS:
            queries = budget.STAND_IN.of(self._budget.left)
            if link := (yield from quadric(options.n, queries, noise.signal, self.rng)):
                yield from self._lower_by(link, np.eye(options.n))

    def _lower_by(self, regression: Link, directions: Array) -> Algorithm[None]:
        """Bound f by the stand-in that is this estimate of E[f | directions]."""
        options, certificate, noise = self.options, self.certificate, self.certificate.noise
        dimension, halfspaces = directions.shape[1], options.witnesses.halfspaces
        ks = sorted({k for k in self._ks() if halfspaces or k < dimension})
        if options.polish and not ks:
            return
        # Labels jump at a boundary, but a fit blurs it.
        gain, height = (2, noise.signal) if noise.ceiling.mean == 1 else (1, 1)

        def link(points: Array) -> Array:
            return (gain * options.reading.restored(regression(points))).clip(-height, height)

        h, risk = link, certificate.risks(self.report)["net"]
        if dimension > MOST_DIRECTIONS:
            certificate.stand_in = yield from spread_of(
                link, dimension, self.queries, self.offline_rng
            )
        else:
            h = table = yield from StepFunction.of(link, dimension)
            for k in ks:
                certificate.nets[k] = yield from best_correlation(
                    table, k, halfspaces, risk, self.offline_rng
                )
        queries = budget.STAND_IN_DISTANCE.of(self._budget.left)
        deviation = noise.deviation if options.polish else USUAL_DEVIATION
        certificate.distance = yield from distance(
            Junta(directions, h), options.n, queries, deviation, options.reading, self.rng
        )
        yield self._bounded()

    def _stand_in_dimension(self) -> int:
        """All the clear directions, or 0 if a stand-in on them would bound nothing."""
        options, fewest = self.options, min(self._ks())
        dimension = max(clear_directions(self.report.spectrum, options.n), self._planes)
        if options.method.finds_directions and not options.polish:
            dimension = min(MOST_DIRECTIONS, options.n)
        if dimension > MOST_DIRECTIONS:
            return dimension if options.polish and dimension > fewest else 0
        return dimension if dimension > fewest or options.restricted else 0

    def _fit_stand_in(self, method: Explicit | Implicit) -> Algorithm[tuple[Report, int] | None]:
        """An unrestricted fit on all the clear directions: its report, and its index there."""
        options, report = self.options, self.report
        if not (dimension := self._stand_in_dimension()):
            return None
        if self.goal.each_k and not options.restricted and dimension <= options.k:
            return report, dimension - 1
        free = replace(options, k=dimension, s=None, surface_area=None, among=None)
        free = self._inner(free, budget.STAND_IN.of(self._budget.left))
        fitted = yield from method.best_fit(free, report.spectrum)
        return fitted and (fitted, 0)

    def _suggest(self, regression: Link, dimension: int, explained: float) -> Algorithm[None]:
        """If the stand-in explains all but the noise, a search of it is nearly one of f."""
        signal = max(self.certificate.bounds(self.report)[0].signal, self.certificate.noise.signal)
        trusted = self.options.witnesses.search_is_evidence and not self.goal.several_fits
        trusted &= dimension <= MOST_DIRECTIONS and not self.options.reading.amounts
        if trusted and explained >= _NEARLY_ALL * signal:
            found = yield from searched(regression, dimension, self.options, self.offline_rng)
            found = max(found * signal, self.report.score.means[0])
            self.certificate.suggested = found + max(signal - explained, 0)

    def _lower_by_spread(self, queries: int) -> Algorithm[None]:
        options, queries = self.options, queries // _SLICES
        form = FromVectors if options.method.finds_directions else FromGram
        spread = Spread(
            options.n,
            queries,
            FromGradients if options.has_gradient else form,
            options.reading,
            self.rng,
        )
        for done in range(_SLICES if queries >= _FEWEST_FOR_SPREAD else 0):
            if done:
                yield self._bounded()
            yield from spread.sample()
            self.certificate.spread = spread

    def _ks(self) -> list[int]:
        return self.report.ks

    def _bounded(self, stage: Stage = "certify") -> Report:
        bounds = None if self.options.reading.shared else self.certificate.bounds(self.report)
        return self.report._replace(stage=stage, bounds=bounds)


def may_stop(report: Report, options: Options, goal: Goal) -> bool:
    """Whether each k has a witness whose bounds are within the tolerance, and settle the goal."""
    if report.bounds is None:  # no more queries would bring any
        return True
    gaps: dict[int, float] = {}
    for k, bound in zip(report.ks, report.bounds, strict=True):
        gap = bound.value - bound.lower if goal.is_settled(bound) else np.inf
        gaps[k] = min(gaps.get(k, np.inf), gap)
    return options.tolerance is not None and max(gaps.values()) <= options.tolerance
