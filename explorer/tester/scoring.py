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
from explorer.tester.options import Options
from explorer.tester.samples import sample
from explorer.tester.spectrum import Spectrum
from explorer.tester.variance import RunningVariance

SHOWN_POINTS = 1500  # scored points that a result keeps, for the plots
MEAN, CEILING = -2, -1  # the places of f and of |f| among a score's columns, after the fits
# What a group on a few base points is worth, at most, as evidence against a rare class. This is
# empirical: more narrows an interval near ±1, and misses the truth more often.
_POINTS_IN_A_GROUP = 40
_CALLS = 32  # at least, for a last score, so that what a call's rows share averages out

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
        self._groups = self._points = 0
        self._sums = np.zeros(len(fits) + 2)  # then f and |f|
        self._products = np.zeros((len(fits) + 2,) * 2)
        self._agreeing = np.zeros(len(fits) + 2)  # with each fit, then with +1 and with −1
        self._trials, self._errors = 0, np.zeros(len(fits))  # see `distance`
        self._shown: list[tuple[Array, Array]] = []

    def add(self, coordinates: Array, values: Array, groups: int) -> None:
        """Add points that come as `groups` independent runs of equal length."""
        estimates = [regression_of(fit.link)(fit.coordinates(coordinates)) for fit in self.fits]
        self.variance.add(np.array(estimates), values, groups)
        values = self.reading.restored(values)
        if self._points < SHOWN_POINTS:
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
        means = columns.reshape(len(columns), groups, -1).mean(axis=2)  # (column, group, point)
        self._sums += means.sum(axis=1)
        self._products += means @ means.T
        self.ceiling.add(means[CEILING])
        self.mean.add(means[MEAN])
        self._agreeing += [*(columns[:CEILING] > 0).sum(axis=1), (values < 0).sum()]
        # The first point's digits seed these draws, so that they differ from run to run.
        seed = coordinates[0].astype(np.float32).view(np.uint32)
        draws = np.random.default_rng(seed).random(len(values))
        self._trials += int((draws < columns[CEILING]).sum())
        self._errors += (draws < (columns[CEILING] - columns[:MEAN]) / 2).sum(axis=1)
        self._groups += groups
        self._points += len(values)

    def add_fresh(
        self, span: Array, count: int, shared: bool, rng: np.random.Generator
    ) -> Algorithm[None]:
        """Ask for up to `count` points. A call whose rows have `shared` randomness is one group."""
        size = int(np.clip(count // _CALLS, 1, next(blocks(count or 1, len(span))).stop))
        for rows in blocks(count // size, size * len(span), least=1):
            calls = []
            for _ in range(rows.start, rows.stop):
                calls.append((yield from sample(span, size, rng)))
            coordinates, values = map(np.concatenate, zip(*calls, strict=True))
            self.add(coordinates, values, groups=len(calls) if shared else len(values))

    @property
    def independent(self) -> bool:
        """Whether each point is a group of its own."""
        return self._groups == self._points

    def interval(self, index: int, risk: float = 0.05) -> tuple[float, float]:
        """An approximate interval for the fit at `index`, or for `MEAN` or `CEILING`."""
        mean = self.means[index]
        variance = self._products[index, index] / self._groups - mean**2
        low, high = self._student(mean, variance, self._points, risk / 2)
        points = min(self._points, _POINTS_IN_A_GROUP * self._groups)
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
        products = self._products[np.ix_([index, CEILING], [index, CEILING])]
        variance = weights @ products @ weights / self._groups
        return (1 - self._student(share, variance, ceiling * self._points, risk)[0]) / 2

    def _student(
        self, mean: float, variance: float, points: float, tail: float
    ) -> tuple[float, float]:
        """Student's interval, widened as Wilson's is to hold near ±1."""
        t, prior = stdtrit(self._groups - 1, 1 - tail), ndtri(tail) ** 2 / points
        half = np.sqrt(t**2 * max(variance, 0) / (self._groups - 1) + prior**2)
        low, high = (mean - half) / (1 + prior), (mean + half) / (1 + prior)
        return max(float(min(low, mean)), -1.0), min(float(max(high, mean)), 1.0)

    @property
    def means(self) -> list[float]:
        """Of f·g for each fit, then of f and of |f|."""
        return (self._sums / self._groups).tolist()

    @property
    def agreements(self) -> list[float]:
        """Where f is not 0, how often it has the sign of each fit, and of the best constant."""
        *shares, positive, negative = (self._agreeing / (self._agreeing[MEAN:].sum() or 1)).tolist()
        return [*shares, positive if self._sums[MEAN] >= 0 else negative]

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
