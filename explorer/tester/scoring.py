"""Turn fits into findings, by their correlation with f on points that they have not seen."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from explorer import checks
from explorer.checks import Array, Link
from explorer.tester.finding import Checkpoint, Finding, Stage
from explorer.tester.frames import padded
from explorer.tester.options import Options
from explorer.tester.search import Fit
from explorer.tester.spectrum import Spectrum

_SHOWN_POINTS = 1500


@dataclass(frozen=True, eq=False)
class PaddedLink:
    """A link on R^k that reads only its first coordinates, times `signs`."""

    link: Link
    signs: Array
    k: int

    def __call__(self, points: Array) -> Array:
        return self.link(checks.points(points, self.k)[:, : len(self.signs)] * self.signs)


class Score:
    """Running means of f·g for several fits g, over independent groups of points."""

    def __init__(self, fits: list[Fit]) -> None:
        self.fits = fits
        self._groups = 0
        self._sums = np.zeros(len(fits) + 2)  # then f and |f|
        self._squares = np.zeros(len(fits) + 2)
        self._points = 0
        self._shown: list[tuple[Array, Array]] = []

    def add(self, coordinates: Array, values: Array, groups: int) -> None:
        """Add points that come as `groups` independent runs of equal length."""
        columns = np.array([*(fit(coordinates) * values for fit in self.fits), values, abs(values)])
        means = columns.reshape(len(columns), groups, -1).mean(axis=2)
        self._sums += means.sum(axis=1)
        self._squares += (means**2).sum(axis=1)
        self._groups += groups
        if self._points < _SHOWN_POINTS:
            shown = slice(None, None, max(len(values) // _SHOWN_POINTS, 1))
            self._shown.append((coordinates[shown].copy(), values[shown].copy()))
        self._points += len(values)

    def interval(self, index: int) -> tuple[float, float]:
        """Student's 95% interval, widened as Wilson's is so that it holds near ±1."""
        mean = self._sums[index] / self._groups
        variance = max(self._squares[index] / self._groups - mean**2, 0) / (self._groups - 1)
        z = stdtrit(self._groups - 1, 0.975)
        prior = 1.96**2 / self._points
        half = np.sqrt(z**2 * variance + prior**2)
        low, high = (mean - half) / (1 + prior), (mean + half) / (1 + prior)
        return max(float(min(low, mean)), -1.0), min(float(max(high, mean)), 1.0)

    def findings(
        self,
        asked: Options,
        spectrum: Spectrum,
        stage: Stage,
        queries: int,
        earlier: list[Finding],
        span: Array | None = None,
    ) -> list[Finding]:
        """One finding for each fit. `span` holds the directions of the coordinates, if known."""
        *correlations, mean, ceiling = map(float, self._sums / self._groups)
        coordinates, labels = (np.concatenate(part) for part in zip(*self._shown, strict=True))
        findings = []
        for index, (fit, correlation) in enumerate(zip(self.fits, correlations, strict=True)):
            options = replace(asked, k=fit.k or asked.k)
            # Point each direction towards the +1 side, unless the class fixes the link's axes.
            against = (labels - mean) @ coordinates @ fit.frame < 0
            signs = np.where(against & (options.among is None), -1, 1)
            frame = padded(fit.frame * signs, options.k)
            interval = self.interval(index)
            history = earlier[min(index, len(earlier) - 1)].history if earlier else ()
            findings.append(
                Finding(
                    options=options,
                    stage=stage,
                    queries=queries,
                    history=(*history, Checkpoint(queries, correlation, *interval, stage)),
                    correlation=correlation,
                    interval=interval,
                    baseline=abs(mean),
                    ceiling=ceiling,
                    eigenvalues=spectrum.values,
                    eigenvalue_errors=spectrum.errors,
                    noise_floor=spectrum.floor,
                    kept=spectrum.kept,
                    resolved=bool(spectrum.resolves(options.k, options.t)),
                    blur=spectrum.blur,
                    link=PaddedLink(fit.link, signs, options.k),
                    regression=PaddedLink(fit.mean or fit.link, signs, options.k),
                    used=fit.frame.shape[1],
                    averaged=fit.averaged,
                    member=fit.member,
                    parameters=fit.parameters,
                    points=coordinates[:_SHOWN_POINTS] @ frame,
                    labels=labels[:_SHOWN_POINTS],
                    gradient_coordinates=spectrum.gradient_coordinates,
                    subspace=None if span is None else span @ frame,
                    eigenvectors=None if span is None else spectrum.vectors,
                    gradients=spectrum.gradients,
                    gram=spectrum.gram,
                    link_axes=frame if span is None else None,
                )
            )
        return findings
