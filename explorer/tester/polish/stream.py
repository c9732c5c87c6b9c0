"""Polish without a memory, for an n so large that the learner could keep too few queries.

With y orthogonal to the directions V, (f(Vu + y) − f(Vu − y))/2 is about yᵀΔ∇g(u) when V is
off by Δ. So the differences give a Gauss-Newton step on V, and the means sharpen the link g.
A fitted link is less steep than the true one, which would make the step overshoot. So y keeps
a small known tilt along V, and f's response to that tilt calibrates the step.

These points are not Gaussian, and are never scored on.
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks
from explorer.learning.frames import orthonormal
from explorer.learning.regression import nearness, regress
from explorer.tester.search import MeanFit

# All fitted.
_ROUND = 12  # queries for each input
_ROUNDS = (4, 8)
_CANDIDATES = 10  # Gaussian draws for each point that is picked
_EVERYWHERE = 0.2  # the share of points that ignore the link, and so can find what it lacks
_TILT = 0.08  # as a share of the width of the link's edges
_MOST_TILT = 0.2
_RESPONSES = (1, 4)  # how much steeper than its link f is taken to be
_REMEMBERED = 20_000  # points that one round passes on to the link


class Stream:
    """Refines `start`, whose link was fitted on the coordinates `points`."""

    def __init__(
        self, start: MeanFit, points: Array, values: Array, rng: np.random.Generator
    ) -> None:
        self.directions, self.mean = start.frame, start.link
        self._samples, self._rng = [(points, values)], rng
        self._scale = abs(values).max()
        self._rounds = 0

    @property
    def best(self) -> MeanFit:
        return MeanFit(self.directions, self.mean, 0.0)

    def rounds(self, count: int) -> list[int]:
        """How to split `count` queries into calls of `improve`."""
        rounds = int(np.clip(count // (_ROUND * len(self.directions)), *_ROUNDS))
        return [count // rounds] * rounds

    def improve(self, count: int) -> Algorithm[None]:
        """Spend `count` queries on one step."""
        pairs, rng = count // 2, self._rng
        n, dimension = self.directions.shape
        gradient = np.zeros((n, dimension))
        curvature, noise = np.zeros((2, dimension, dimension))
        predicted = 0.0  # the response to the tilt, if f were as steep as the link
        for start in range(0, pairs, _REMEMBERED):
            points, slopes = self._steep_points(min(_REMEMBERED, pairs - start), rng)
            squares = (slopes**2).sum()
            tilt = min(_TILT * self._scale * np.sqrt(len(points) / (squares + 1e-30)), _MOST_TILT)
            means = np.empty(len(points))
            for rows in blocks(len(points), 2 * n):
                offsets = rng.standard_normal((len(points[rows]), n))
                ahead, behind = (yield self._mirrored(points[rows], offsets, tilt)).reshape(2, -1)
                means[rows] = (ahead + behind) / 2
                signal = slopes[rows] * ((ahead - behind) / 2)[:, None]
                gradient += offsets.T @ signal
                noise += signal.T @ signal
            curvature += slopes.T @ slopes
            predicted += tilt * squares
            if start == 0:
                self._samples.append((points, means))
        response = np.trace(self.directions.T @ gradient) / (predicted + 1e-30)
        self._step(gradient, curvature * np.clip(response, *_RESPONSES), noise)
        points, means = map(np.concatenate, zip(*self._samples, strict=True))
        self.mean = (yield from regress(points, means, rng)).mean

    def _steep_points(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        candidates = rng.standard_normal((_CANDIDATES * count, self.directions.shape[1]))
        means, slopes = self.mean.slopes(candidates)
        steepness = np.einsum("ij,ij->i", slopes, slopes) * nearness(means) + 1e-30
        chances = _EVERYWHERE / len(means) + (1 - _EVERYWHERE) * steepness / steepness.sum()
        totals = np.cumsum(chances, dtype=float)
        picked = totals.searchsorted((np.arange(count) + 0.5) * (totals[-1] / count))
        return candidates[picked], slopes[picked].astype(float)

    def _mirrored(self, points: Array, offsets: Array, tilt: float) -> Array:
        """Vu + y and Vu − y, where y is an offset with its part along V scaled by `tilt`."""
        inside = (1 - tilt) * (offsets @ self.directions)
        both = np.dot(np.concatenate([points - inside, points + inside]), self.directions.T)
        both[: len(points)] += offsets
        both[len(points) :] -= offsets
        return both

    def _step(self, gradient: Array, curvature: Array, noise: Array) -> None:
        """Move along each axis of the curvature by the share of its step that is not noise."""
        self._rounds += 1
        n, dimension = gradient.shape
        strengths, axes = np.linalg.eigh(curvature)
        gradient = (gradient - self.directions @ (self.directions.T @ gradient)) @ axes
        expected = (n - dimension) * np.diag(axes.T @ noise @ axes)
        share = 1 - expected / ((gradient**2).sum(axis=0) + 1e-300)
        step = gradient * share.clip(1 / (self._rounds + 1), 1) / (strengths + 1e-30)
        step /= np.maximum(np.linalg.norm(step, axis=0), 1)
        self.directions = orthonormal(self.directions + step @ axes.T)
