"""The implicit method: the paper's non-adaptive tester, whose queries do not grow with n.

No gradient is ever formed. With o_x(y) = (f(cx + σy) − f(cx − σy))/2, whose linear part in y is
(σ/c)·⟨∇P_t f(x), y⟩, correlated offsets pick that part out up to an error of order η².
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from explorer.checks import Array
from explorer.tester.finding import Finding, Stage
from explorer.tester.goals import Goal
from explorer.tester.options import Options
from explorer.tester.oracle import Algorithm, Pairs, blocks
from explorer.tester.scoring import Score
from explorer.tester.search import Evidence
from explorer.tester.spectrum import Spectrum, mixing, spectrum_size

GRAM_ETA = 0.4
PROJECTION_ETA = 0.3
_GROUP = 8  # base points that are mixed with each other
_ROUNDS = (1, 2, 4, 8, 16, 24, 32)  # how many of the 32 parts are done at each checkpoint


def _odd_parts(anchors: Array, offsets: Array, t: float) -> Algorithm[Array]:
    """(c/σ)·o_x(y), with a row for each anchor x and a column for each offset y."""
    c, sigma = mixing(t)
    values = yield Pairs(c * anchors, np.concatenate([sigma * offsets, -sigma * offsets]))
    return (values[:, : len(offsets)] - values[:, len(offsets) :]) * (c / (2 * sigma))


def inner_products(
    anchors: Array, t: float, pairs: int, eta: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Compute-inner-product (Lemma 2.17) for all anchors at once, at 4 queries each per pair."""
    count, n = anchors.shape
    total = np.zeros((count, count))
    for rows in blocks(pairs, 4 * max(n // 4, count)):
        offsets = rng.standard_normal((2, rows.stop - rows.start, n))
        offsets[1] = eta * offsets[0] + np.sqrt(1 - eta**2) * offsets[1]
        first, second = np.hsplit((yield from _odd_parts(anchors, offsets.reshape(-1, n), t)), 2)
        total += first @ second.T
    return (total + total.T) / (2 * eta * pairs)


def projections(
    anchors: Array, points: Array, t: float, offsets: int, eta: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Project-on-gradient (Lemma 2.18): ⟨∇P_t f(x), z⟩ for each point z and anchor x.

    Each offset costs 4 queries for each point and anchor.
    """
    count, n = anchors.shape
    total = np.zeros((len(points), count))
    for rows in blocks(len(points) * offsets, 4 * max(n // 4, count)):
        owners = np.arange(rows.start, rows.stop) // offsets
        centres = eta * points[owners]
        spread = np.sqrt(1 - eta**2) * rng.standard_normal(centres.shape)
        odd = yield from _odd_parts(
            anchors, np.concatenate([centres + spread, centres - spread]), t
        )
        np.add.at(total, owners, (odd[:, : len(owners)] + odd[:, len(owners) :]).T)
    return total / (2 * eta * offsets)


def gram_pca(batches: Array, size: int, eta: float) -> Spectrum:
    """Implicit projection (Figure 1), from independent estimates of the Gram matrix.

    `vectors` is Ŵᵀ: it turns a point's projections on the gradients into unit-variance
    coordinates. Signed sums of the batches hold noise alone, which sets the floor.
    """
    gram = batches.mean(axis=0)
    count = len(gram)
    values, vectors = (part[..., ::-1][..., :size] for part in np.linalg.eigh(gram / count))
    deviations = (batches - gram) / (count * np.sqrt(len(batches) * (len(batches) - 1)))
    errors = np.sqrt((np.einsum("im,bij,jm->bm", vectors, deviations, vectors) ** 2).sum(axis=0))
    # The error of a large eigenvalue is a share of it, and is no threat to the small ones.
    strong = vectors[:, values > 8 * errors][:, : size // 2]
    outside = np.eye(count) - strong @ strong.T
    signs = np.random.default_rng(0).choice([-1, 1], (4, len(batches)))
    noise = np.linalg.eigvalsh(outside @ np.tensordot(signs, deviations, 1) @ outside)
    values = values.clip(0)
    floor = 1.4 * abs(noise).max(axis=1).mean() + eta**2 / 4 * values[0]
    lengths = np.sqrt(count * values)
    return Spectrum(
        values=values,
        errors=errors,
        floor=float(floor),
        blur=0.0,
        vectors=vectors / np.where(lengths > 1e-6 * lengths[0], lengths, np.inf),
        gradient_coordinates=vectors * lengths,
        gram=gram,
    )


@dataclass(frozen=True)
class Group:
    """Random unit-norm mixtures of a few base points. Each mixture is exactly Gaussian."""

    projections: Array  # of the base points on the gradients, twice independently
    weights: Array
    values: Array

    def coordinates(self, whitening: Array) -> Array:
        return self.weights @ (self.projections.mean(axis=0) @ whitening)


def sample_group(
    anchors: Array, t: float, size: int, offsets: int, mixtures: int, rng: np.random.Generator
) -> Algorithm[Group]:
    """Coordinates are linear, so once the base points have them a mixture costs one query."""
    bases = rng.standard_normal((size, anchors.shape[1]))
    halves = []
    for _ in range(2):
        halves.append((yield from projections(anchors, bases, t, offsets, PROJECTION_ETA, rng)))
    weights = rng.standard_normal((mixtures, size))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    values = np.empty(mixtures)
    for rows in blocks(mixtures, anchors.shape[1]):
        values[rows] = yield weights[rows] @ bases
    return Group(np.array(halves), weights, values)


@dataclass(frozen=True)
class Schedule:
    """How the budget is spent, in equal parts. It depends on the budget alone, never on n."""

    anchors: int
    parts: int
    pairs: int  # for each of a part's two estimates of the Gram matrix
    bases: int  # in a group; a part has one group to fit on and two to score on
    offsets: int
    mixtures: int

    @classmethod
    def of(cls, budget: int) -> Self:
        anchors = int(np.clip(np.sqrt(budget) / 32, 12, 128))
        parts = int(np.clip(budget // (1000 * anchors), 1, _ROUNDS[-1]))
        share = budget // parts
        pairs = max(share // (4 * 8 * anchors), 1)
        group = (share - 8 * anchors * pairs) // 3
        bases = int(np.clip(0.9 * group // (8 * anchors), 1, _GROUP))
        offsets = max(int(0.9 * group) // (8 * anchors * bases), 1)
        return cls(
            anchors, parts, pairs, bases, offsets, min(group - 8 * anchors * bases * offsets, 1000)
        )

    @property
    def cost(self) -> int:
        """The queries of one part."""
        group = 8 * self.anchors * self.bases * self.offsets + self.mixtures
        return 8 * self.anchors * self.pairs + 3 * group


class Implicit:
    """One run. `steps` is an algorithm that reports a list of findings at each checkpoint."""

    def __init__(self, options: Options, goal: Goal) -> None:
        self.options, self.goal = options, goal
        self.schedule = Schedule.of(options.queries)
        # The search has its own stream, so that nothing it sees can change a later query.
        self.rng, self.search_rng = np.random.default_rng(options.rng).spawn(2)
        self.grams: list[Array] = []
        self.fitted: list[Group] = []
        self.scored: list[Group] = []
        self.findings: list[Finding] = []

    def steps(self) -> Algorithm[None]:
        plan, t, rng = self.schedule, self.options.t, self.rng
        anchors = rng.standard_normal((plan.anchors, self.options.n))
        for part in range(1, plan.parts + 1):
            for _ in range(2):
                gram = yield from inner_products(anchors, t, plan.pairs, GRAM_ETA, rng)
                self.grams.append(gram)
            for groups in (self.fitted, self.scored, self.scored):
                group = sample_group(anchors, t, plan.bases, plan.offsets, plan.mixtures, rng)
                groups.append((yield from group))
            if part in _ROUNDS and part < plan.parts:
                yield from self._test("gradients", effort=1)
        yield from self._test("score", self.goal.effort)

    def _test(self, stage: Stage, effort: int) -> Algorithm[None]:
        """The hypothesis test (Theorem 4.3): fit on some groups, and score on the others."""
        options = self.options
        spectrum = gram_pca(np.array(self.grams), spectrum_size(options.n, options.k), GRAM_ETA)
        whitening = spectrum.vectors[:, : max(spectrum.kept, options.k)]
        spectrum = replace(spectrum, blur=self._blur(spectrum))
        kept = spectrum.kept
        coordinates, values = stacked(self.fitted, whitening)
        order = self.search_rng.permutation(len(values))
        evidence = Evidence(
            coordinates[order], values[order], kept, options.n - kept, effort, self.search_rng
        )
        score = Score((yield from self.goal.choose(evidence, options)))
        score.add(*stacked(self.scored, whitening), groups=len(self.scored))
        spent = len(self.fitted) * self.schedule.cost
        self.findings = score.findings(options, spectrum, stage, spent, self.findings)
        yield self.findings

    def _blur(self, spectrum: Spectrum) -> float:
        """The noise variance of the base points' coordinates, times their eigenvalue."""
        errors = np.concatenate([np.diff(group.projections, axis=0)[0] for group in self.fitted])
        k = self.options.k
        variances = ((errors @ spectrum.vectors[:, :k] / 2) ** 2).mean(axis=0)
        return float((variances * spectrum.values[:k]).mean())


def stacked(groups: list[Group], whitening: Array) -> tuple[Array, Array]:
    """The coordinates and values of all the groups' mixtures."""
    coordinates = np.concatenate([group.coordinates(whitening) for group in groups])
    return coordinates, np.concatenate([group.values for group in groups])
