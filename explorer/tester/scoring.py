"""Score fits by their correlation with f on points that they have not seen."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri, stdtrit

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.tester.bounds.bound import Bound
from explorer.tester.search import Fit
from explorer.tester.spectrum import Spectrum

SHOWN_POINTS = 1500


Stage: TypeAlias = Literal["gradients", "search", "polish", "certify", "score"]


class RunningScore:
    """Running means of f·g for several fits g, over independent groups of points."""

    def __init__(self, fits: list[Fit]) -> None:
        self.fits = fits
        self._groups = 0
        self._sums = np.zeros(len(fits) + 2)  # then f and |f|
        self._squares = np.zeros(len(fits) + 2)
        self._points = 0
        self._agreeing = np.zeros(len(fits) + 2)  # with each fit, then with +1 and with −1
        self._shown: list[tuple[Array, Array]] = []

    def add(self, coordinates: Array, values: Array, groups: int) -> None:
        """Add points that come as `groups` independent runs of equal length."""
        columns = np.array([*(fit(coordinates) * values for fit in self.fits), values, abs(values)])
        means = columns.reshape(len(columns), groups, -1).mean(axis=2)  # (column, group, point)
        self._sums += means.sum(axis=1)
        self._squares += (means**2).sum(axis=1)
        self._groups += groups
        self._agreeing += [*(columns[:-1] > 0).sum(axis=1), (values < 0).sum()]
        if self._points < SHOWN_POINTS:
            shown = slice(None, None, max(len(values) // SHOWN_POINTS, 1))
            self._shown.append((coordinates[shown].copy(), values[shown].copy()))
        self._points += len(values)

    def interval(self, index: int, risk: float = 0.05) -> tuple[float, float]:
        """Student's interval for one of `means`, widened as Wilson's is to hold near ±1."""
        mean = self._sums[index] / self._groups
        variance = max(self._squares[index] / self._groups - mean**2, 0) / (self._groups - 1)
        z = stdtrit(self._groups - 1, 1 - risk / 2)
        prior = ndtri(risk / 2) ** 2 / self._points
        half = np.sqrt(z**2 * variance + prior**2)
        low, high = (mean - half) / (1 + prior), (mean + half) / (1 + prior)
        return max(float(min(low, mean)), -1.0), min(float(max(high, mean)), 1.0)

    @property
    def means(self) -> list[float]:
        """Of f·g for each fit, then of f and of |f|."""
        return (self._sums / self._groups).tolist()

    @property
    def agreements(self) -> list[float]:
        """The share of points where f has the sign of each fit, and then of the best constant."""
        *shares, positive, negative = (self._agreeing / self._points).tolist()
        return [*shares, positive if self._sums[-2] >= 0 else negative]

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
    span: Array | None = None  # the directions of the fits' coordinates, if they are known
    bounds: Mapping[int, Bound] | None = None  # by k, in a run that certifies
    t: float | None = None  # the smoothing time, if the run chose it
    local_gradients: tuple[Array, Array] | None = None  # where they were taken, and unit vectors


def next_report(run: Algorithm[None]) -> Algorithm[Report]:
    """Pass on the requests of a method inside another, as far as its next checkpoint."""
    answer = None
    while not isinstance(request := run.send(answer), Report):
        answer = yield request
    return request
