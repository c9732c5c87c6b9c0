"""The explicit method: gradients as vectors, then PCA, search, polish and score."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.checks import Array
from explorer.tester.classes import sign_of
from explorer.tester.finding import Finding, Stage
from explorer.tester.frames import carried
from explorer.tester.goals import Goal
from explorer.tester.options import Options
from explorer.tester.oracle import Algorithm, blocks
from explorer.tester.polish import Polish
from explorer.tester.scoring import Score
from explorer.tester.search import Evidence, Fit, MeanFit
from explorer.tester.spectrum import Spectrum, gradient_pca, sample_gradients, spectrum_size

_LEAST_ANCHORS = 12
_MOST_FITTED = 50_000


@dataclass(frozen=True)
class Schedule:
    """How the budget is spent. It depends on the options alone."""

    anchors: tuple[int, ...]  # how many there are at each checkpoint
    offsets: int  # for each of an anchor's two estimates
    glance: int  # points for an early fit, or for a score before the last
    fitted: int  # points for the search
    refitted: int  # points for a second search, after the polish
    polish: tuple[int, ...]  # pairs in each round

    @classmethod
    def of(cls, options: Options, refit: bool) -> Self:
        budget, polish = options.queries, options.polish and options.queries >= 1000
        pairs = int(budget * (0.15 if polish else 0.35))
        most = np.clip(500_000 // options.n, 64, 2048)
        count = int(max(min(pairs // 100, most), min(pairs // 16, 48), _LEAST_ANCHORS))
        early = [count // share for share in (24, 8, 3) if count // share >= _LEAST_ANCHORS]
        fitted = min(int(budget * (0.06 if polish else 0.15)), _MOST_FITTED)
        refitted = min(int(budget * 0.15), _MOST_FITTED) if polish and refit else 0
        rounds = 8 if budget >= 400 * options.n else 4
        each = (int(budget * 0.495) - refitted) // (2 * rounds)
        return cls(
            anchors=(*early, count),
            offsets=max(pairs // (2 * count), 1),
            glance=min(max(budget // 400, 4), 5000),
            fitted=fitted,
            refitted=refitted,
            polish=(each,) * rounds if polish else (),
        )


class Explicit:
    """One run. `steps` is an algorithm that reports a list of findings at each checkpoint."""

    span: Array  # the directions that fits take their coordinates along
    spectrum: Spectrum

    def __init__(self, options: Options, goal: Goal) -> None:
        self.options, self.goal = options, goal
        # Polish refines one free fit. Any other goal searches again in the polished span.
        self.refit = options.restricted or goal.many
        self.schedule = Schedule.of(options, self.refit)
        self.rng = np.random.default_rng(options.rng)
        self.spent = 0
        self.findings: list[Finding] = []

    def steps(self) -> Algorithm[None]:
        yield from self._gradients()
        evidence = yield from self._evidence(self.schedule.fitted, self.goal.effort)
        fits = yield from self.goal.choose(evidence, self.options)
        yield from self._score(fits, "search", self.schedule.glance)
        if self.schedule.polish:
            fits = yield from self._polish(evidence, fits)
        yield from self._score(fits, "score", self.options.queries - self.spent)

    def _gradients(self) -> Algorithm[None]:
        options, schedule = self.options, self.schedule
        estimates = np.empty((2, schedule.anchors[-1], options.n))
        for done, count in zip((0, *schedule.anchors), schedule.anchors, strict=False):
            anchors = self.rng.standard_normal((count - done, options.n))
            for half in estimates:
                half[done:count] = yield from sample_gradients(
                    anchors, schedule.offsets, options.t, self.rng
                )
            self.spent += 4 * len(anchors) * schedule.offsets
            size = spectrum_size(options.n, options.k)
            self.spectrum = gradient_pca(estimates[0, :count], estimates[1, :count], size)
            self.span = self.spectrum.vectors[:, : max(self.spectrum.kept, options.k)]
            evidence = yield from self._evidence(2 * schedule.glance, effort=1)
            fits = yield from self.goal.choose(evidence, options)
            yield from self._score(fits, "gradients", schedule.glance)

    def _polish(self, evidence: Evidence, fits: list[Fit]) -> Algorithm[list[Fit]]:
        best = (yield from evidence.means(self.options.k))[0]
        points = evidence.coordinates @ best.frame
        polish = Polish(self.span @ best.frame, best.link, points, evidence.values)
        for pairs in self.schedule.polish:
            yield from polish.improve(pairs, self.rng)
            self.spent += 2 * pairs
            self.span = carried(self.span, best.frame, polish.directions)
            best = MeanFit(best.frame, polish.mean, best.merit)
            fits = fits if self.refit else [sign_of(best)]
            yield from self._score(fits, "polish", self.schedule.glance)
        if not self.refit:
            return fits
        evidence = yield from self._evidence(self.schedule.refitted, self.goal.effort)
        evidence.polished = best
        return (yield from self.goal.choose(evidence, self.options))

    def _sample(self, count: int) -> Algorithm[tuple[Array, Array]]:
        """The coordinates and values of fresh Gaussian points."""
        coordinates, values = np.empty((count, self.span.shape[1])), np.empty(count)
        for rows in blocks(count, self.options.n):
            points = self.rng.standard_normal((rows.stop - rows.start, self.options.n))
            coordinates[rows] = points @ self.span
            values[rows] = yield points
        self.spent += count
        return coordinates, values

    def _evidence(self, count: int, effort: int) -> Algorithm[Evidence]:
        coordinates, values = yield from self._sample(count)
        kept = self.spectrum.kept
        return Evidence(coordinates, values, kept, self.options.n - kept, effort, self.rng)

    def _score(self, fits: list[Fit], stage: Stage, count: int) -> Algorithm[None]:
        score = Score(fits)
        for rows in blocks(count, 1):
            coordinates, values = yield from self._sample(rows.stop - rows.start)
            score.add(coordinates, values, groups=len(values))
        self.findings = score.findings(
            self.options, self.spectrum, stage, self.spent, self.findings, self.span
        )
        yield self.findings
