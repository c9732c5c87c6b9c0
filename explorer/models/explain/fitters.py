"""Fitting a junta to a sample. Its link is linear, a small network or a polynomial."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning import linear, polynomial
from explorer.learning.junta import Junta
from explorer.learning.learner import Learner
from explorer.models.explain import links
from explorer.models.explain.links import AnswerLink, Sample
from explorer.models.explain.targets import Target

POLYNOMIAL_ROWS = 1000  # many more than a polynomial has parameters
_LINEAR_CELLS = 2**22  # rows × terms in a linear fit, which bounds its time
_ROWS_PER_TERM = 15  # that it may have in any case
_ROUNDING = 1e-5  # of the largest singular value, since the points are in single precision
_SPARE = 4  # directions: a network with more than it needs is seldom stuck
_BATCH = 256  # rows in a step: more are steadier, and take longer
_ROWS = 2000  # for a PCA: more are steadier, and take longer
_POWERS = 2  # iterations towards the points' principal components: more leave less to the seed
AMPLE = 30_000  # answers; a network takes fewer steps on fewer, by the square root
# A model's answers have no noise. A weaker prior overfits few, and a stronger one loses directions.
_PRIOR: dict[str, Any] = {"prior_weight": 0.1, "decay": 0.03}
_FIRST_UNCERTAINTY = 0.05  # of a direction that an earlier fit found; it soon adapts


def linear_fit(target: Target, sample: Sample, start: Junta | None = None) -> Junta:
    """Logistic regression or least squares. It has as many directions as that takes."""
    most = _LINEAR_CELLS * len(sample.values) // max(sample.points.size, 1)
    dense_terms = sample.points.size // len(sample.values)
    points, values, _ = sample.at_most(max(most, _ROWS_PER_TERM * min(dense_terms, 1000)))
    first = None
    if start is not None:
        scores = start.link.scores(np.eye(start.k + 1, start.k, -1))  # at zero, and along each axis
        first = start.directions, np.vstack([scores[0], scores[1:] - scores[0]])
    if target.polynomial:
        fit = linear.least_squares(points, target.scaled(values).reshape(len(values), -1), first)
    else:
        fit = linear.logistic(points, target.observed(values), first)
    junta = Junta(fit[0], AnswerLink(fit[1], target))
    # With more classes or amounts than the points have dimensions, directions repeat one another.
    _, sizes, axes = np.linalg.svd(junta.coordinates(points), full_matrices=False)
    rank = max((sizes > _ROUNDING * sizes[0]).sum(), 1)
    return links.turned(junta, axes[:rank].T) if start is None and rank < junta.k else junta


def polynomial_fit(target: Target, sample: Sample, start: Junta, degree: int) -> Junta:
    """For answers that are precise numbers. It takes only the directions of `start`."""
    sample = sample.at_most(POLYNOMIAL_ROWS)
    points, values = dense(sample.points), target.scaled(sample.values)
    directions, scores = polynomial.fit_ridge_function(
        points, values.reshape(len(values), -1), start.directions, degree
    )
    return Junta(directions, AnswerLink(scores, target))


@dataclass(frozen=True)
class Fitter:
    """Only a network counts `steps`. In the `final_stage`, it uses the target's loss for that.

    `gradients` are the model's own, at some real rows, if it gives any.
    """

    target: Target
    rng: np.random.Generator
    gradients: Array | None = None
    final_stage: bool = False

    def network(self, sample: Sample, k: int, steps: int) -> Algorithm[Junta]:
        """A new network on at most k directions, which start where the gradients vary most.

        Without gradients, they start where the points do.
        """
        points = sample.at_most(_ROWS).points if self.gradients is None else self.gradients
        frame = self.rng.standard_normal((points.shape[1], k))
        for _ in range(_POWERS):
            frame = np.linalg.qr(points.T @ (points @ frame)).Q
        return replace(self, final_stage=False)._trained(sample, steps, frame)

    def refit(self, sample: Sample, start: Junta, steps: int) -> Algorithm[Junta]:
        """From `start`, with its kind of link. The zeros in its directions stay zero."""
        if start.link.degree:
            yield
            if start.link.degree == 1:
                return linear_fit(start.link.target, sample, start)
            return polynomial_fit(self.target, sample, start, start.link.degree)
        start = links.turned(start, np.diag(1 / np.linalg.norm(start.directions, axis=0)))
        uncertainty, free = np.full(start.k, _FIRST_UNCERTAINTY), start.directions != 0
        known = {"link": start.link.scores, "uncertainty": uncertainty, "free": free}
        return (yield from self._trained(sample, steps, start.directions, **known))

    def from_scratch(self, sample: Sample, like: Junta, steps: int) -> Algorithm[Junta]:
        """A junta with the k and the kind of link of `like`. A network starts a polynomial."""
        if like.link.degree == 1:
            yield
            return linear_fit(like.link.target, sample)
        wide = yield from self.network(sample, like.k + _SPARE, 2 * steps // 3)
        junta = yield from self.refit(sample, narrowed(wide, sample, like.k), steps // 3)
        for each in range(2, like.link.degree + 1):
            yield
            junta = polynomial_fit(self.target, sample, junta, each)
        return junta

    def _trained(
        self, sample: Sample, steps: int, directions: Array, **start: Any
    ) -> Algorithm[Junta]:
        loss = self.target.loss(self.final_stage)
        learner = Learner(directions, loss, self.rng, **_PRIOR, **start)
        size = len(sample.values)
        steps = int(steps * np.sqrt(size / AMPLE).clip(0.1, 1))
        yield from learner.fit(
            sample.points, self.target.scaled(sample.values), steps, min(_BATCH, size)
        )
        link = learner.network.after(np.eye(directions.shape[1]))  # a copy
        return Junta(learner.directions.astype(float), AnswerLink(link, self.target))


def narrowed(junta: Junta, sample: Sample, k: int) -> Junta:
    """`junta` on the top k eigenvectors of its gradients."""
    return links.first(links.principal(junta, sample.at_most(_ROWS).points)[0], min(k, junta.k))


def dense(points: Any) -> Array:
    return points.toarray() if sparse.issparse(points) else points
