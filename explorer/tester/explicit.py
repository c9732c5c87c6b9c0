"""The explicit method: gradients as vectors, then PCA, search, polish and score."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from explorer.checks import Array
from explorer.tester.classes.juntas import sign_of
from explorer.tester.fitting.polish import Polish
from explorer.tester.fitting.search import Evidence, Fit, MeanFit
from explorer.tester.frames import carried
from explorer.tester.goals import Goal
from explorer.tester.options import Options
from explorer.tester.oracle import Algorithm, blocks, spent
from explorer.tester.scoring import Report, Score, Stage
from explorer.tester.spectrum import Spectrum, gradient_pca, sample_gradients, spectrum_size

_LEAST_ANCHORS = 12
_MOST_FITTED = 50_000
_STRAY = 0.4  # how far a closer look's anchors stray from the steep ones


@dataclass(frozen=True)
class Schedule:
    """How the budget is spent. It depends on the options alone."""

    anchors: tuple[int, ...]  # how many there are at each checkpoint
    offsets: int  # for each of an anchor's two estimates
    glance: int  # points for an early fit, or for a score before the last
    fitted: int  # points for the search
    refitted: int  # points for a second search, after the polish
    rounds: int  # of polish, which spends what the other stages leave
    scored: int  # the fewest points for the last score

    @classmethod
    def of(cls, options: Options, refit: bool) -> Self:
        budget, n = options.queries, options.n
        polish = options.polish and budget >= 2000
        pairs = int(budget * (0.15 if polish else 0.35))
        # Fewer anchors lower the noise floor, and more anchors steady the eigenvalues.
        count = min(pairs // (20 * np.sqrt(n)), np.clip(500_000 // n, 64, 2048))
        count = int(max(count, min(pairs // 16, 48), _LEAST_ANCHORS))
        early = [count // share for share in (12, 6, 3) if count // share >= _LEAST_ANCHORS]
        return cls(
            anchors=(*early, count),
            offsets=max(pairs // (2 * count), 1),
            glance=min(max(budget // 400, 4), 5000),
            fitted=min(int(budget * (0.06 if polish else 0.15)), _MOST_FITTED),
            refitted=min(int(budget * 0.15), _MOST_FITTED) if polish and refit else 0,
            rounds=int(np.clip(budget // (25 * n), 4, 8)) if polish else 0,
            scored=budget // 10,
        )


class Explicit:
    """One run. `steps` is an algorithm that yields a `Report` at each checkpoint."""

    spectrum: Spectrum
    span: Array  # the directions that fits take their coordinates along
    kept: int  # how many of them stand out from noise

    def __init__(self, options: Options, goal: Goal) -> None:
        self.options, self.goal = options, goal
        # Polish refines one free fit. Any other goal searches again in the polished span.
        self.refit = options.restricted or goal.many
        self.schedule = Schedule.of(options, self.refit)
        self.rng = np.random.default_rng(options.rng)

    def steps(self) -> Algorithm[None]:
        yield from self._gradients()
        evidence = yield from self._evidence(self.schedule.fitted, self.goal.effort)
        fits = yield from self.goal.choose(evidence, self.options)
        yield from self._score(fits, "search", self.schedule.glance)
        if self.schedule.rounds:
            fits = yield from self._polish(evidence, fits)
        yield from self._score(fits, "score", self.options.queries - (yield from spent()))

    def _gradients(self) -> Algorithm[None]:
        options, schedule = self.options, self.schedule
        anchors = self.rng.standard_normal((schedule.anchors[-1], options.n))
        estimates = np.empty((2, *anchors.shape))
        for done, count in pairwise((0, *schedule.anchors)):
            yield from self._estimate(anchors[done:count], estimates[:, done:count])
            spectrum = self._keep(estimates[:, :count])
            shown = anchors[: len(spectrum.gradient_coordinates)].copy()
            self.spectrum = replace(spectrum, anchors=shown)
            evidence = yield from self._evidence(2 * schedule.glance, effort=1)
            fits = yield from self.goal.choose(evidence, options)
            yield from self._score(fits, "gradients", schedule.glance)
        if schedule.rounds and self.kept < options.k:
            yield from self._look_closer(anchors, estimates)

    def _look_closer(self, anchors: Array, estimates: Array) -> Algorithm[None]:
        """Find weak directions, such as a rare class's, with more anchors near the steep ones.

        These anchors are not Gaussian, so the reported spectrum leaves them out.
        """
        steepness = ((estimates @ self.span[:, : max(self.kept, 1)]).sum(axis=0) ** 2).sum(axis=1)
        chances = (steepness + 1e-300) / (steepness + 1e-300).sum()
        near = anchors[self.rng.choice(len(anchors), len(anchors) // 2, p=chances)]
        near += _STRAY * self.rng.standard_normal(near.shape)
        near /= np.hypot(1, _STRAY)
        closer = np.empty((2, *near.shape))
        yield from self._estimate(near, closer)
        self._keep(np.concatenate([estimates, closer], axis=1))

    def _estimate(self, anchors: Array, halves: Array) -> Algorithm[None]:
        """Fill `halves` with two independent estimates of the gradients at `anchors`."""
        offsets = self.schedule.offsets
        for half in halves:
            half[:] = yield from sample_gradients(anchors, offsets, self.options.t, self.rng)

    def _keep(self, estimates: Array) -> Spectrum:
        n, k = self.options.n, self.options.k
        spectrum = gradient_pca(estimates[0], estimates[1], spectrum_size(n, k))
        self.kept = spectrum.kept
        self.span = spectrum.vectors[:, : max(self.kept, k)]
        return spectrum

    def _polish(self, evidence: Evidence, fits: list[Fit]) -> Algorithm[list[Fit]]:
        plan = self.schedule
        best = (yield from evidence.means(self.options.k))[0]
        points = evidence.coordinates @ best.frame
        polish = Polish(self.span @ best.frame, best.link, points, evidence.values)
        left = self.options.queries - (yield from spent()) - plan.refitted - plan.scored
        pairs = (left // plan.rounds - plan.glance) // 2
        for _ in range(plan.rounds):
            yield from polish.improve(pairs, self.rng)
            self.span = carried(self.span, best.frame, polish.directions)
            best = MeanFit(best.frame, polish.mean, best.merit)
            fits = fits if self.refit else [sign_of(best)]
            yield from self._score(fits, "polish", plan.glance)
        if not self.refit:
            return fits
        evidence = yield from self._evidence(plan.refitted, self.goal.effort)
        evidence.polished = best
        return (yield from self.goal.choose(evidence, self.options))

    def _evidence(self, count: int, effort: int) -> Algorithm[Evidence]:
        coordinates, values = yield from sample(self.span, count, self.rng)
        return Evidence(coordinates, values, self.kept, effort, self.rng)

    def _score(self, fits: list[Fit], stage: Stage, count: int) -> Algorithm[None]:
        score = Score(fits)
        for rows in blocks(count, 1):
            coordinates, values = yield from sample(self.span, rows.stop - rows.start, self.rng)
            score.add(coordinates, values, groups=len(values))
        yield Report(stage, score, self.spectrum, self.span)


def sample(frame: Array, count: int, rng: np.random.Generator) -> Algorithm[tuple[Array, Array]]:
    """The coordinates along `frame`, and the values, of fresh Gaussian points."""
    n, dimension = frame.shape
    coordinates, values = np.empty((count, dimension)), np.empty(count)
    for rows in blocks(count, n):
        points = rng.standard_normal((rows.stop - rows.start, n))
        coordinates[rows] = points @ frame
        values[rows] = yield points
    return coordinates, values
