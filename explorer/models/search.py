"""The search for the junta that follows a model best. It makes no queries.

The learner first fits more directions than are wanted, since a fit with spare ones is seldom
stuck. Its best few, the gradients' top few and a linear model's then race as starts. A linear
model stays a candidate, and so do polynomials for amounts.
"""

from collections.abc import Callable, Generator
from functools import cache, partial
from math import comb
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.learning import losses, polynomial
from explorer.learning.learner import Learner
from explorer.models.juntas import Junta, Sample
from explorer.models.targets import Amounts, Labels

Fitting: TypeAlias = Generator[None, None, Junta]

# Fitted, on generated models and on some of the benchmark's.
SPARE = 4  # directions
_WIDE_STEPS, _HEAT_STEPS, _FINAL_STEPS, _REFIT_STEPS = 2500, 900, 3500, 500
_AMPLE = 30_000  # answers; fewer get fewer steps, by the square root
_LEAST_EFFORT = 0.1
_HASTE = 0.35  # the share of the steps that each k gets, when many are tried
_BATCH = 256
_GAIN = 2  # points are enlarged by this for the learner, whose links then begin sharper
_SURPRISES = 0.05, 0.4  # see `Forgiving`: at first, so that no class is given up, and at the end
_CHECK = 10  # one row in this many is kept back, to choose among candidates
_FEW = 400  # with fewer amounts, none is kept back, and only polynomials are candidates
_MOST_DEGREE, _MOST_PARAMETERS, _POLYNOMIAL_ROWS = 7, 120, 1000
_LINEAR_CELLS = 2**20  # rows × terms in a linear fit
_PENALTIES = 1.0, 1e-3  # of logistic regression: scikit-learn's, and next to none
_ORDERING_ROWS = 2000
_EXACT = 1e-10  # no smaller loss is better: the points are in single precision
REFITS = 5


class Candidate(NamedTuple):
    junta: Junta
    refit: Callable[[Sample, Array], Fitting]  # the same kind of fit, from a sample and a start


class Forgiving(losses.CrossEntropy):
    """Cross-entropy that gives up on hopeless rows, as a count of agreements does.

    A row whose class gets less probability than `surprise` pulls less.
    """

    surprise = _SURPRISES[0]

    def gradient(self, scores: Array, targets: Array) -> Array:
        pull = super().gradient(scores, targets)
        right = pull[np.arange(len(targets)), targets] + 1
        return pull * (right / (right + self.surprise))[:, None]


def linear(sample: Sample, target: Labels | Amounts, penalty: float = _PENALTIES[0]) -> Junta:
    """Logistic regression, or least squares on the amounts as they are."""
    rows = sample.points.shape[0]
    sample = sample.at_most(max(_LINEAR_CELLS * rows // max(sample.points.size, 1), 4000))
    if isinstance(target, Labels):
        places = target.encode(sample.answers)
        return Junta(
            *polynomial.logistic(sample.points, places, len(target.classes), penalty), target
        )
    plain = Amounts(target.centre, target.scale)
    return Junta(*polynomial.line(sample.points, plain.encode(sample.answers)), plain)


class Search:
    """`gradients` are the top eigenvectors of the gradient PCA, if the budget allowed one."""

    def __init__(
        self,
        sample: Sample,
        target: Labels | Amounts,
        gradients: Array | None,
        rng: np.random.Generator,
    ) -> None:
        self._target, self._gradients, self._rng = target, gradients, rng
        self._classes, size = isinstance(target, Labels), len(sample.answers)
        self._few = not self._classes and size < _FEW
        kept = rng.permutation(size) < (0 if self._few else size // _CHECK)
        self._all, self._check = sample, sample.take(np.flatnonzero(kept))
        self._sample = sample.take(np.flatnonzero(~kept)) if kept.any() else sample
        self.width = sample.points.shape[1]
        self._effort = np.sqrt(size / _AMPLE).clip(_LEAST_EFFORT, 1)
        self._candidates: list[Candidate] = []
        self._judged = cache(self._judge)
        self._starts: list[Array] = []
        self._spare = np.empty((self.width, 0))

    def begin(self, most: int) -> Fitting:
        """Fit a wide junta of `most` directions, and linear models. Gives the best of those."""
        for penalty in _PENALTIES[: 2 if self._classes else 1]:
            fit = partial(self._linear, penalty)
            self._candidates.append(Candidate((yield from fit(self._sample, self._spare)), fit))
        baseline = self._best(self._candidates).junta
        straight = self._candidates[0].junta.directions
        others = [straight, self._rng.standard_normal((self.width, most))]
        self._starts = [] if self._gradients is None else [self._gradients]
        start = np.linalg.qr(np.hstack([*self._starts, *others])).Q[:, :most]
        wide = yield from self._network(self._sample, start, _WIDE_STEPS)
        self._spare = wide.ordered(self._sample.at_most(_ORDERING_ROWS).points)[0].directions
        self._starts += [self._spare, np.hstack([straight, self._spare[:, straight.shape[1] :]])]
        if not self._few:
            self._candidates.append(Candidate(wide, self._network))
        return baseline

    def fit(self, k: int, hasty: bool = False) -> Generator[None, None, None]:
        """Add candidates of k directions. A `hasty` fit has fewer steps, and fewer starts."""
        effort = _HASTE if hasty else 1
        starts = [start[:, :k] for start in ([self._spare] if hasty and k > 2 else self._starts)]
        if smaller := [c for c in self._candidates if c.junta.k < k]:
            own = np.linalg.qr(self._best(smaller).junta.directions).Q
            new = np.linalg.svd(self._spare - own @ (own.T @ self._spare), full_matrices=False).U
            starts.append(np.hstack([own, new])[:, :k])
        starts = [start for start in starts if start.shape[1] == k]
        heats = []
        for start in starts:
            learner = self._learner(start)
            heats.append(
                (learner, (yield from self._train(learner, self._sample, _HEAT_STEPS * effort)))
            )
        learner, _ = min(heats, key=lambda heat: self._loss(heat[1], self._sample.at_most(10_000)))
        if isinstance(learner.loss, Forgiving):
            learner.loss.surprise = _SURPRISES[1]
        junta = yield from self._train(learner, self._sample, _FINAL_STEPS * effort)
        if not self._few:
            self._candidates.append(Candidate(junta, self._network))
        if not self._classes:
            yield from self._polynomials([junta.directions, *(starts if self._few else [])])

    def best(self, k: int) -> Candidate | None:
        """The best so far with at most k directions."""
        fitting = [candidate for candidate in self._candidates if candidate.junta.k <= k]
        return self._best(fitting) if fitting else None

    def refits(self, candidate: Candidate) -> Generator[None, None, list[Array]]:
        """The directions again, each time from resampled real rows and a disturbed start."""
        rng, sample, found = self._rng, self._all, []
        names, bases = np.unique(sample.bases, return_inverse=True)
        own = np.linalg.qr(candidate.junta.directions).Q
        for _ in range(REFITS):
            counts = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
            again = sample.take(np.repeat(np.arange(len(bases)), counts[bases]))
            start = own + rng.standard_normal(own.shape) / 2 / np.sqrt(self.width)
            found.append((yield from candidate.refit(again, start)).directions)
        return found

    def _best(self, candidates: list[Candidate]) -> Candidate:
        """On a tie the earliest, which is the simplest."""
        return min(candidates, key=lambda candidate: self._judged(candidate.junta))

    def _judge(self, junta: Junta) -> float:
        if not self._few:
            return self._loss(junta, self._check if len(self._check.answers) else self._all)
        # The error of leaving each run out, raised for the freedom that the search had.
        sample = self._all
        assert isinstance(junta.link, polynomial.Polynomial)
        pulls = polynomial.leverages(_dense(sample.points), junta.directions, junta.link)
        errors = self._errors(junta, sample) / np.maximum(1 - pulls, 1e-3)
        return max(float(np.mean(errors**2)) / max(1 - pulls.mean(), 1e-3) ** 2, _EXACT)

    def _loss(self, junta: Junta, sample: Sample) -> float:
        return max(float(np.mean(self._errors(junta, sample) ** 2)), _EXACT)

    def _errors(self, junta: Junta, sample: Sample) -> Array:
        truth = self._target.encode(sample.answers)
        if self._classes:
            return junta.scores(sample.points).argmax(axis=1) != truth
        return self._target.encode(junta.predict(sample.points)) - truth

    def _linear(self, penalty: float, sample: Sample, start: Array) -> Fitting:
        yield
        return linear(sample, self._target, penalty)

    def _network(self, sample: Sample, start: Array, steps: int = _REFIT_STEPS) -> Fitting:
        return self._train(self._learner(start), sample, steps)

    def _learner(self, start: Array) -> Learner:
        frame, target = np.linalg.qr(start).Q, self._target
        if isinstance(target, Labels):
            return Learner(frame, Forgiving(len(target.classes)), self._rng)
        # Amounts are exact, so the prior can be weak.
        return Learner(frame, losses.SquaredError(), self._rng, prior_weight=0.01, decay=0.003)

    def _train(self, learner: Learner, sample: Sample, steps: float) -> Fitting:
        points, targets = _GAIN * sample.points, self._target.encode(sample.answers)
        yield from learner.fit(
            points, targets, int(steps * self._effort), min(_BATCH, len(targets))
        )
        link = learner.network.after(np.eye(learner.directions.shape[1]))  # a copy
        return Junta(_GAIN * learner.directions.astype(float), link, self._target)

    def _polynomials(self, starts: list[Array]) -> Generator[None, None, None]:
        """Raise the degree from each start, for as long as the runs can pay for it."""
        sample, k = self._sample.at_most(_POLYNOMIAL_ROWS), starts[0].shape[1]
        for start in starts:
            for degree in range(2, _MOST_DEGREE + 1):
                parameters = comb(degree + k, k) + k * (self.width - k)
                if parameters > min(_MOST_PARAMETERS, len(sample.answers) * 2 / 3):
                    break
                fit = partial(self._polynomial, degree)
                junta = yield from fit(sample, start)
                self._candidates.append(Candidate(junta, fit))
                start = junta.directions

    def _polynomial(self, degree: int, sample: Sample, start: Array) -> Fitting:
        yield
        sample = sample.at_most(_POLYNOMIAL_ROWS)
        values = self._target.encode(sample.answers)
        return Junta(*polynomial.ridge(_dense(sample.points), values, start, degree), self._target)


def _dense(points: Any) -> Array:
    return points.toarray() if sparse.issparse(points) else points
