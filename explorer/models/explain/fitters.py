"""Three ways to fit a junta to a sample: a linear model, a small network and a polynomial."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning import polynomial
from explorer.learning.learner import Learner
from explorer.learning.network import Network
from explorer.models.explain.junta import Junta, Sample
from explorer.models.explain.targets import Target

POLYNOMIAL_ROWS = 1000  # many more than a polynomial has parameters
_LINEAR_CELLS = 2**22  # rows × terms in a linear fit, which bounds its time
_SPARE = 4  # directions: a network with more than it needs is seldom stuck
_BATCH = 256  # rows in a step: more are steadier, and take longer
_ROWS = 2000  # for a PCA: more are steadier, and take longer
_POWERS = 2  # iterations towards the points' principal components: more leave less to the seed
AMPLE = 30_000  # answers; a network takes fewer steps on fewer, by the square root
# A model's answers have no noise. A weaker prior overfits few, and a stronger one loses directions.
_PRIOR: dict[str, Any] = {"prior_weight": 0.1, "decay": 0.03}
_FIRST_UNCERTAINTY = 0.05  # of a direction that an earlier fit found; it soon adapts


class Fitter(Protocol):
    def fit(self, sample: Sample, k: int, steps: int) -> Algorithm[Junta]:
        """From scratch. Only a network counts `steps`."""

    def refit(self, sample: Sample, start: Junta, steps: int) -> Algorithm[Junta]:
        """From `start`. The zeros in its directions stay zero."""

    def finishing(self, rng: np.random.Generator) -> "Fitter":
        """The same for the last stretch of a fit, with draws of its own."""


@dataclass(frozen=True)
class LinearFitter:
    """Logistic regression or least squares. It has as many directions as that takes."""

    target: Target

    def fit(self, sample: Sample, k: int = 0, steps: int = 0) -> Algorithm[Junta]:
        yield
        return self.solve(sample)

    def refit(self, sample: Sample, start: Junta, steps: int) -> Algorithm[Junta]:
        yield
        scores = start.link(np.eye(start.k + 1, start.k, -1))  # at zero, and along each axis
        link = np.vstack([scores[0], scores[1:] - scores[0]])
        return self.solve(sample, (start.directions, link), start.directions != 0)

    def finishing(self, rng: np.random.Generator) -> Fitter:
        return self

    def solve(
        self, sample: Sample, start: tuple[Array, Array] | None = None, free: Array | None = None
    ) -> Junta:
        sample = sample.at_most(_LINEAR_CELLS * len(sample.values) // max(sample.points.size, 1))
        return Junta(*self.target.linear(sample.points, sample.values, start, free))


@dataclass(frozen=True)
class NetworkFitter:
    """A `late` one uses the target's loss for the last stretch of a fit."""

    target: Target
    rng: np.random.Generator
    late: bool = False

    def fit(self, sample: Sample, k: int, steps: int) -> Algorithm[Junta]:
        wide = yield from replace(self, late=False).wide(sample, k + _SPARE, 2 * steps // 3)
        return (yield from self.refit(sample, narrowed(wide, sample, k), steps // 3))

    def wide(self, sample: Sample, k: int, steps: int) -> Algorithm[Junta]:
        """A new network on at most k directions, which start where the points vary most."""
        points = sample.at_most(_ROWS).points
        frame = self.rng.standard_normal((points.shape[1], k))
        for _ in range(_POWERS):
            frame = np.linalg.qr(points.T @ (points @ frame)).Q
        return self._trained(sample, steps, frame)

    def refit(self, sample: Sample, start: Junta, steps: int) -> Algorithm[Junta]:
        start = start.turned(np.diag(1 / np.linalg.norm(start.directions, axis=0)))
        assert isinstance(start.link, Network)
        uncertainty, free = np.full(start.k, _FIRST_UNCERTAINTY), start.directions != 0
        return self._trained(
            sample, steps, start.directions, link=start.link, uncertainty=uncertainty, free=free
        )

    def finishing(self, rng: np.random.Generator) -> Fitter:
        return replace(self, rng=rng, late=True)

    def _trained(
        self, sample: Sample, steps: int, directions: Array, **start: Any
    ) -> Algorithm[Junta]:
        learner = Learner(directions, self.target.loss(self.late), self.rng, **_PRIOR, **start)
        size = len(sample.values)
        steps = int(steps * np.sqrt(size / AMPLE).clip(0.1, 1))
        yield from learner.fit(
            sample.points, self.target.scaled(sample.values), steps, min(_BATCH, size)
        )
        link = learner.network.after(np.eye(directions.shape[1]))  # a copy
        return Junta(learner.directions.astype(float), link, self.target)


@dataclass(frozen=True)
class PolynomialFitter:
    """For exact answers. A network supplies its start."""

    network: NetworkFitter
    degree: int

    def fit(self, sample: Sample, k: int, steps: int) -> Algorithm[Junta]:
        junta = yield from self.network.fit(sample, k, steps)
        for degree in range(2, self.degree + 1):
            junta = yield from replace(self, degree=degree).refit(sample, junta, steps)
        return junta

    def refit(self, sample: Sample, start: Junta, steps: int) -> Algorithm[Junta]:
        yield
        sample, target = sample.at_most(POLYNOMIAL_ROWS), self.network.target
        points, values = dense(sample.points), target.scaled(sample.values)
        free = start.directions != 0
        return Junta(*polynomial.ridge(points, values, start.directions, self.degree, free), target)

    def finishing(self, rng: np.random.Generator) -> Fitter:
        return replace(self, network=replace(self.network, rng=rng))


def narrowed(junta: Junta, sample: Sample, k: int) -> Junta:
    """`junta` on the top k eigenvectors of its gradients."""
    return junta.principal(sample.at_most(_ROWS).points)[0].first(min(k, junta.k))


def dense(points: Any) -> Array:
    return points.toarray() if sparse.issparse(points) else points
