"""Score fits on points that they have not seen: by correlation, and by the share of variance."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks
from explorer.core.reading import Reading
from explorer.learning.junta import Junta
from explorer.tester.bounds.bound import Bound
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.classes.juntas import Sign, regression_of
from explorer.tester.means import RunningMeans
from explorer.tester.options import Options
from explorer.tester.samples import sample_in_calls
from explorer.tester.sharing import CALLS, calls_differ
from explorer.tester.spectrum import Spectrum
from explorer.tester.variance import RunningVariance

SHOWN_POINTS = 1500  # scored points that a result keeps, for the plots
MEAN, CEILING = -2, -1  # the places of f and of |f| among a score's columns, after the fits
# What a group on a few base points is worth, at most, as evidence against a rare class. This is
# empirical: more narrows an interval near ±1, and misses the truth more often.
_POINTS_IN_A_GROUP = 40

Stage: TypeAlias = Literal["gradients", "search", "polish", "certify", "score"]


class RunningScore:
    """Running means of f·g for several fits g, over independent groups of points.

    `variance` holds the fits' shares of variance on the same points. For amounts, g is the sign of
    the fit in f's own units, and the means have a meaning only while `reading.bounded`.
    """

    def __init__(self, fits: list[Junta], reading: Reading) -> None:
        self.fits, self.reading = fits, reading
        self.variance = RunningVariance(len(fits))
        self.ceiling, self.mean = BoundedMean(0, 1), BoundedMean(-1, 1)  # of |f|, and of f
        self._means = RunningMeans(len(fits) + 2)  # then f and |f|
        self._agreeing = np.zeros(len(fits) + 2)  # with each fit, then with +1 and with −1
        self._trials, self._errors = 0, np.zeros(len(fits))  # see `distance`
        self._shown: list[tuple[Array, Array]] = []

    def add(self, coordinates: Array, values: Array, group: int = 1, call: int = 1) -> None:
        """Add points that come in independent runs of `group`, from calls of `call` rows.

        Once rows are seen to share randomness, a call is a group too.
        """
        estimates = np.array(
            [regression_of(fit.link)(fit.coordinates(coordinates)) for fit in self.fits]
        )
        self.reading.shared |= calls_differ(((estimates - values) ** 2).sum(axis=0), call)
        group = max(group, call) if self.reading.shared else group
        self.variance.add(estimates, values, group)
        values = self.reading.restored(values)
        if self._means.points < SHOWN_POINTS:
            shown = slice(None, None, max(len(values) // SHOWN_POINTS, 1))
            self._shown.append((coordinates[shown].copy(), values[shown].copy()))
        witnesses = [
            np.where(self.reading.restored(estimate) < 0, -1, 1)
            if self.reading.amounts or isinstance(fit.link, Sign)
            else estimate
            for fit, estimate in zip(self.fits, estimates, strict=True)
        ]
        values = values.clip(-1, 1)
        columns = np.array([*(witness * values for witness in witnesses), values, abs(values)])
        means = self._means.add(columns, group)
        self.ceiling.add(means[CEILING])
        self.mean.add(means[MEAN])
        self._agreeing += [*(columns[:CEILING] > 0).sum(axis=1), (values < 0).sum()]
        # The first point's digits seed these draws, so that they differ from run to run.
        seed = coordinates[0].astype(np.float32).view(np.uint32)
        draws = np.random.default_rng(seed).random(len(values))
        self._trials += int((draws < columns[CEILING]).sum())
        self._errors += (draws < (columns[CEILING] - columns[:MEAN]) / 2).sum(axis=1)

    def add_fresh(self, span: Array, count: int, rng: np.random.Generator) -> Algorithm[None]:
        """Ask for up to `count` points, in calls of one size."""
        size = int(np.clip(count // CALLS, 1, next(blocks(count or 1, len(span))).stop))
        for calls in blocks(count // size, size * len(span), least=1):
            sizes = [size] * (calls.stop - calls.start)
            self.add(*(yield from sample_in_calls(span, sizes, rng)), call=size)

    @property
    def independent(self) -> bool:
        """Whether each point is a group of its own."""
        return round(self._means.groups) == self._means.points

    def interval(self, index: int, risk: float = 0.05) -> tuple[float, float]:
        """An approximate interval for the fit at `index`, or for `MEAN` or `CEILING`."""
        means = self._means
        error = means.error([index], np.ones(1))
        low, high = self._student(self.means[index], error, means.points, risk / 2)
        points = min(means.points, _POINTS_IN_A_GROUP * means.groups)
        perfect = self._student(1, 0, points, risk / 2)[0]  # what a score without a miss would show
        return min(low, perfect), max(high, -perfect)

    def distance(self, index: int, risk: float) -> float:
        """An upper bound on a fit's distance from f, which is (1 − E[f·g]/E|f|)/2.

        A point is a trial with a chance of |f|, and an error with a chance of (|f| − f·g)/2. The
        distance is then the chance that a trial is an error. If the points are `independent`,
        Clopper and Pearson's bound on that holds at any sample size. If not, it is approximate.
        """
        ceiling, errors = self.means[CEILING], self._errors[index]
        if errors == self._trials:
            return 1.0
        share = self.means[index] / ceiling
        if self.independent:
            exact = float(betaincinv(errors + 1, self._trials - errors, 1 - risk))
            return max(exact, (1 - share) / 2)  # lucky draws never put it under the estimate
        weights = np.array([1, -share]) / ceiling  # the delta method, for a ratio of two means
        error = self._means.error([index, CEILING], weights)
        return (1 - self._student(share, error, ceiling * self._means.points, risk)[0]) / 2

    def _student(
        self, mean: float, error: float, points: float, tail: float
    ) -> tuple[float, float]:
        """Student's interval, widened as Wilson's is to hold near ±1."""
        t, prior = stdtrit(self._means.groups - 1, 1 - tail), ndtri(tail) ** 2 / points
        half = np.hypot(t * error, prior)
        low, high = (mean - half) / (1 + prior), (mean + half) / (1 + prior)
        return max(float(min(low, mean)), -1.0), min(float(max(high, mean)), 1.0)

    @property
    def means(self) -> list[float]:
        """Of f·g for each fit, then of f and of |f|."""
        return self._means.values.tolist()

    @property
    def agreements(self) -> list[float]:
        """Where f is not 0, how often it has the sign of each fit, and of the best constant."""
        *shares, positive, negative = (self._agreeing / (self._agreeing[MEAN:].sum() or 1)).tolist()
        return [*shares, positive if self.means[MEAN] >= 0 else negative]

    @property
    def shown(self) -> tuple[Array, Array]:
        """The coordinates and values of some of the points."""
        coordinates, values = zip(*self._shown, strict=True)
        return np.concatenate(coordinates), np.concatenate(values)


class Report(NamedTuple):
    """What a method yields at a checkpoint. The last of a run, and no other, has stage "score"."""

    stage: Stage
    score: RunningScore
    spectrum: Spectrum
    options: Options  # with what the run has found out for itself, such as t
    ks: list[int]  # the k that each fit answers for
    span: Array | None = None  # the directions of the fits' coordinates, if they are known
    bounds: list[Bound] | None = None  # one for each fit, in a run that certifies
    local_gradients: tuple[Array, Array] | tuple[None, None] = (None, None)  # points, directions


def next_report(run: Algorithm[None]) -> Algorithm[Report]:
    """Pass on the requests of a method inside another, as far as its next checkpoint."""
    answer = None
    while not isinstance(request := run.send(answer), Report):
        answer = yield request
    return request
