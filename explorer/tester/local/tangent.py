"""The tangent plane of a sharp boundary, from noisy labels close to a point on it.

Close to the point, f is a halfspace: the label at an offset u is the sign of w·u, where the last
coordinate of w is the plane's distance from the point. We keep a Gaussian belief about w, and ask
at offsets on the believed plane, where only its error decides the label. So each batch shrinks
the error by the same factor, whatever n is.

The belief is updated by expectation propagation (Minka, 2001). It is a product of one Gaussian
factor for each batch, and the latest factors are fitted again as the others improve.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.tester.local.gradients import Gradient, Offsets, batch_size, unit
from explorer.tester.local.votes import RADIUS, labels

_REVISITED = 7  # batches: more learn a little more from the same queries, but take longer
_CAUTION = 0.95  # of its expected progress, that a batch is credited with: more is overconfident
_MOST_PROGRESS = 0.7  # the share of the variance that one batch may remove, lest it collapse
_STEEPEST = 0.01  # the least last coordinate: a smaller one would put its query far away
_FEEDBACK = 1.2  # see `_widen`: more recovers sooner from a wrong belief, but shakes a right one


def normal_cost(n: int, signal: float, error: float) -> int:
    """About the queries that a normal with this error takes."""
    return int(batch_size(n) * np.log(error) / np.log1p(-0.43 * signal**2))


@dataclass
class _Batch:
    offsets: Offsets
    normal: Array  # which was removed from the offsets
    labels: Array
    shift: Array  # its factor's mean times its precision
    precision: float = 0.0


class TangentPlane(Gradient):
    """The plane x·direction = threshold, where labels have this `signal` (see `Voter`)."""

    def __init__(
        self, point: Array, signal: float, rng: np.random.Generator, radius: float = 3 * RADIUS
    ) -> None:
        super().__init__(point, radius, rng)
        self.threshold = 0.0
        self._signal = signal
        self._precision: float = 1.0  # of the belief, whose mean is `_vector` over this
        self._batches: deque[_Batch] = deque(maxlen=_REVISITED)
        self._path = np.zeros_like(self._vector)

    @property
    def expected_error(self) -> float:
        return np.sqrt(self._precision) / (np.linalg.norm(self._vector[:-1]) + 1e-300)

    @property
    def error(self) -> float:
        return max(super().error, self.expected_error)

    def refine(self) -> Algorithm[None]:
        n, normal = len(self.point), unit(self._vector)
        offsets, parts = Offsets(len(normal), self._rng), []
        for block in offsets.blocks():
            block -= np.outer(block @ normal, normal)
            # Dividing by the last coordinate makes it 1, and turns the label if it was negative.
            last = np.copysign(np.maximum(abs(block[:, -1]), _STEEPEST), block[:, -1])
            values = yield self.point + block[:, :n] * (self._radius / last)[:, None]
            parts.append(labels(values) * np.sign(last))
        batch = _Batch(offsets, normal, np.concatenate(parts), np.zeros_like(normal))
        self._widen(offsets.mean(batch.labels))
        self._batches.appendleft(batch)
        for batch in self._batches:
            self._refit(batch)
        distance = self._radius * self._vector[-1] / (np.linalg.norm(self._vector[:n]) + 1e-300)
        self.threshold = self.point @ self.direction - distance

    def _widen(self, step: Array) -> None:
        """Steps that keep their heading show that the belief is too narrow, and the reverse."""
        factor = float(np.exp(-_FEEDBACK * self._signal * step @ self._path))
        self._path = (1 - 2 / np.pi * self._signal**2) ** 2 * self._path + step
        self._vector, self._precision = factor * self._vector, factor * self._precision
        for batch in self._batches:
            batch.shift, batch.precision = factor * batch.shift, factor * batch.precision

    def _refit(self, batch: _Batch) -> None:
        """Take the batch's factor out, apply Bayes' rule to its labels, and keep the change."""
        shift, precision = self._vector - batch.shift, self._precision - batch.precision
        mean, normal = shift / np.sqrt(precision), batch.normal  # in standard deviations
        margins = batch.labels * batch.offsets.times(mean - (mean @ normal) * normal)
        likelihoods = (1 + self._signal * erf(margins / np.sqrt(2))) / 2
        slopes = self._signal * np.exp(-(margins**2) / 2) / np.sqrt(2 * np.pi) / likelihoods
        step = batch.offsets.mean(slopes * batch.labels)
        progress = min(max(_CAUTION * slopes @ (slopes + margins) / len(slopes), 0), _MOST_PROGRESS)
        mean += step - (step @ normal) * normal
        self._precision = precision / (1 - float(progress))
        self._vector = mean * np.sqrt(precision) / (1 - progress)
        batch.shift, batch.precision = self._vector - shift, self._precision - precision


def normals_and_thresholds(planes: list[TangentPlane]) -> tuple[Array, Array]:
    """The normals are columns."""
    normals = np.transpose([plane.direction for plane in planes])
    return normals, np.array([plane.threshold for plane in planes])
