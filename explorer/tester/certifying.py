"""A run that certifies: the method raises the lower bound, and the rest lowers the upper bound.

Under `polish`, what the first stages show decides where the rest goes. Otherwise the shares are
fixed, and no query depends on an answer.
"""

from dataclasses import replace

import numpy as np

from explorer.core.checks import Link
from explorer.core.oracle import Algorithm, Budget, blocks
from explorer.learning.frames import orthonormal
from explorer.tester.bounds.bound import Name
from explorer.tester.bounds.certificate import Certificate
from explorer.tester.bounds.net import MOST_DIRECTIONS, StepFunction, best_correlation
from explorer.tester.bounds.noise import USUAL_DEVIATION, Noise
from explorer.tester.bounds.spread import Spread
from explorer.tester.bounds.standin import clear_directions, distance, searched
from explorer.tester.explicit import Explicit
from explorer.tester.goals import BEST, Goal
from explorer.tester.implicit import Implicit
from explorer.tester.options import MIN_QUERIES, Options
from explorer.tester.samples import sample
from explorer.tester.scoring import CEILING, Report, Stage, next_report

# Shares of the budget. Each trades one bound's margin against the others', and against the fit.
_METHOD_SHARE = {"explicit": 0.6, "implicit": 0.8}
_AMPLE, _SHARE_PAST_AMPLE = 400_000, 0.35  # the explicit method gains little from more queries
_NOISE_SHARE = {"explicit": 0.06, "implicit": 0.13}
# The noise bound's queries take longer to draw than the implicit method's own. So with that
# method it gets at most this many, or this share of the budget if that is more.
_IMPLICIT_NOISE_CAP = (52_000, 0.006)
# Of the rest, if only the margins can narrow. The first share is for a signal of 0.8 of the
# ceiling or less, and the second for no noise, where the noise bound has nothing to show.
_RESCORING_SHARE, _LITTLE_NOISE = (0.25, 0.9), (0.8, 1)
_FEWEST_SCORED = 1000  # points: with fewer, even a perfect witness proves little
_TOPPING_UP = 0.15  # of the rest otherwise, at most, to reach that many
_FITTING_SHARE = 0.7  # of what that leaves, to fit a stand-in
_DISTANCE_SHARE = 0.8  # of what that leaves, to measure its distance from f
# With a signal under the first share of the ceiling, the noise bound gets all that is then left.
# Over the second, the spread bound does.
_MOSTLY_NOISE = (0.4, 0.8)

_SPREAD_COST = 8000  # its bound is never much under √(this / its queries)
_SLICES = 4  # checkpoints for each bound
_FEWEST_FOR_SPREAD = 50  # queries in a slice
_CLOSE = 0.04  # of the ceiling: a score this near to the signal leaves nothing to explain
_NEARLY_ALL = 0.85  # of the signal: a stand-in that explains less says too little about f


class CertifyingRound:
    """One round, of this many `queries`. `steps` yields a `Report` at each checkpoint."""

    def __init__(
        self,
        options: Options,
        goal: Goal,
        queries: int,
        least: dict[int, tuple[float, Name]],
        rng: np.random.Generator,
    ) -> None:
        self.options, self.goal, self.queries = options, goal, queries
        # Work that costs no query has its own stream, so that it cannot change a later query.
        self.rng, self.offline_rng = rng.spawn(2)
        most = np.inf
        if options.method == "implicit":
            most = max(_IMPLICIT_NOISE_CAP[0], _IMPLICIT_NOISE_CAP[1] * queries)
        self._for_noise = int(min(_NOISE_SHARE[options.method] * queries, most))
        self.certificate = Certificate(options, Noise(options.n, self._for_noise, self.rng), least)
        self.report: Report  # the method's latest

    def steps(self) -> Algorithm[Report]:
        """Returns the last report, which it leaves to the caller to yield."""
        self._budget = yield from Budget.of(self.queries)
        method = self._method()
        yield from self._run_method(method)
        if may_stop(self._bounded(), self.options, self.goal):
            return self._bounded()
        if self.options.polish:
            left = self._budget.left
            if not self._can_close_gap(left):
                yield from self._narrow_margins()
                return self._bounded()
            yield from self._rescore(min(_TOPPING_UP * left, self._points_lacking()))
        yield self._bounded()
        yield from self._lower_by_stand_in(method)
        yield from self._lower_by_noise()
        yield from self._lower_by_spread()
        return self._bounded()

    def _method(self) -> Explicit | Implicit:
        options, budget = self.options, self.queries
        queries = int(_METHOD_SHARE[options.method] * budget)
        if options.method == "implicit":
            return Implicit(self._inner(options, queries), self.goal)
        surplus = (_METHOD_SHARE["explicit"] - _SHARE_PAST_AMPLE) * max(budget - _AMPLE, 0)
        return Explicit(self._inner(options, queries - int(surplus)), self.goal)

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

    def _can_close_gap(self, queries: int) -> bool:
        """Whether the witness misses some signal, and `queries` might show that any other would."""
        score, signal = self.report.score, self.certificate.noise.signal
        highs = [score.interval(index)[1] for index in range(len(self._ks()))]
        gap = signal - (highs[0] if self.goal.each_k else max(highs))
        in_reach = self._stand_in_dimension() > 0 or queries * signal**2 > _SPREAD_COST
        return in_reach and gap > _CLOSE * score.means[CEILING]

    def _narrow_margins(self) -> Algorithm[None]:
        """Add points to the score and to the noise bound."""
        noise, left = self.certificate.noise, self._budget.left
        signal = min(noise.signal / (noise.ceiling.mean or 1), 1)
        share = np.interp(signal, _LITTLE_NOISE, _RESCORING_SHARE)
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
        for rows in blocks(int(points), 1):
            coordinates, values = yield from sample(span, rows.stop - rows.start, self.rng)
            score.add(coordinates, values, groups=len(values))

    def _lower_by_noise(self) -> Algorithm[None]:
        """The more of f is noise, the more of what is left goes to that bound."""
        noise = self.certificate.noise
        share = np.interp(noise.signal, np.multiply(_MOSTLY_NOISE, noise.ceiling.mean), (1, 0))
        if self.options.polish and share:
            yield from noise.sample(int(share * self._budget.left))
            yield self._bounded()

    def _lower_by_stand_in(self, method: Explicit | Implicit) -> Algorithm[None]:
        options, certificate = self.options, self.certificate
        fitted = yield from self._fit_stand_in(method)
        if fitted is None:
            return
        report, index = fitted
        fit = report.score.fits[index]
        regression, dimension = fit.mean or fit.link, fit.frame.shape[1]
        yield from self._suggest(regression, dimension, report.score.interval(index)[0])
        if report.span is None:  # implicit coordinates are only nearly linear, and prove nothing
            return
        halfspaces = options.witnesses.halfspaces
        ks = sorted({k for k in self._ks() if halfspaces or k < dimension})
        if options.polish and not ks:
            return
        queries = int(_DISTANCE_SHARE * self._budget.left)
        deviation = certificate.noise.deviation if options.polish else USUAL_DEVIATION
        table = yield from StepFunction.of(regression, dimension)
        if certificate.noise.ceiling.mean == 1:  # labels jump at a boundary, but a fit blurs it
            signal = certificate.noise.signal
            table = StepFunction((2 * table.values).clip(-signal, signal))
        directions = orthonormal(report.span @ fit.frame)  # the net needs Gaussian coordinates
        certificate.distance = yield from distance(table, directions, queries, deviation, self.rng)
        risk = certificate.risks(self.report.score)["net"]
        for k in ks:
            certificate.nets[k] = yield from best_correlation(
                table, k, halfspaces, risk, self.offline_rng
            )
        yield self._bounded()

    def _stand_in_dimension(self) -> int:
        """All the clear directions, or 0 if a stand-in on them would bound nothing."""
        options = self.options
        dimension = clear_directions(self.report.spectrum, options.n)
        if options.method == "explicit" and not options.polish:
            dimension = min(MOST_DIRECTIONS, options.n)
        outside_class = dimension > min(self._ks()) or options.restricted
        return dimension if dimension <= MOST_DIRECTIONS and outside_class else 0

    def _fit_stand_in(self, method: Explicit | Implicit) -> Algorithm[tuple[Report, int] | None]:
        """An unrestricted fit on all the clear directions: its report, and its index there."""
        options, report = self.options, self.report
        if not (dimension := self._stand_in_dimension()):
            return None
        if self.goal.each_k and not options.restricted and dimension <= options.k:
            return report, dimension - 1
        free = replace(options, k=dimension, s=None, surface_area=None, among=None)
        if isinstance(method, Implicit):
            return (yield from method.refit(free, BEST, report.spectrum)), 0
        queries = int(_FITTING_SHARE * self._budget.left)
        if queries < MIN_QUERIES["explicit"]:
            return None
        run = Explicit(self._inner(free, queries), BEST).steps()
        while (report := (yield from next_report(run))).stage != "score":
            pass
        return report, 0

    def _suggest(self, regression: Link, dimension: int, explained: float) -> Algorithm[None]:
        """If the stand-in explains all but the noise, a search of it is nearly one of f."""
        signal = self.certificate.bounds(self.report.score)[0].signal
        trusted = self.options.witnesses.search_is_evidence and not self.goal.several_fits
        if trusted and explained >= _NEARLY_ALL * signal:
            found = yield from searched(regression, dimension, self.options, self.offline_rng)
            found = max(found * signal, self.report.score.means[0])
            self.certificate.suggested = found + max(signal - explained, 0)

    def _lower_by_spread(self) -> Algorithm[None]:
        options, queries = self.options, self._budget.left // _SLICES
        vectors = options.method == "explicit"
        self.certificate.spread = spread = Spread(options.n, queries, vectors, self.rng)
        for done in range(_SLICES if queries >= _FEWEST_FOR_SPREAD else 0):
            if done:
                yield self._bounded()
            yield from spread.sample()

    def _ks(self) -> list[int]:
        return self.certificate.ks(self.report.score)

    def _bounded(self, stage: Stage = "certify") -> Report:
        return self.report._replace(stage=stage, bounds=self.certificate.bounds(self.report.score))


def may_stop(report: Report, options: Options, goal: Goal) -> bool:
    """Whether each k has a witness whose bounds are within the tolerance, and settle the goal."""
    gaps: dict[int | None, float] = {}
    for fit, bound in zip(report.score.fits, report.bounds or (), strict=True):
        gap = bound.value - bound.lower if goal.is_settled(bound) else np.inf
        gaps[fit.k] = min(gaps.get(fit.k, np.inf), gap)
    return options.tolerance is not None and max(gaps.values()) <= options.tolerance
