"""A function of k directions that stands in for a model, and the sample that it is fitted to."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from explorer.core.checks import Array
from explorer.learning.network import Network
from explorer.learning.polynomial import Polynomial
from explorer.models.targets import Amounts, Labels

_NUDGE = 0.25  # of a coordinate's deviation, to measure how much the link leans on it
_FAR = 5  # times the median length; a row further out counts as that far in a covariance
_RIDGE = 1e-6


class Sample(NamedTuple):
    """Rows that the model has answered. `bases` names the real row that each began at."""

    points: Any
    answers: Array
    bases: Array

    def take(self, rows: Array) -> "Sample":
        return Sample(*(part[rows] for part in self))

    def at_most(self, count: int) -> "Sample":
        """Evenly spaced rows."""
        size = len(self.answers)
        return self if size <= count else self.take(np.linspace(0, size - 1, count).astype(int))


@dataclass(frozen=True, eq=False)
class Junta:
    """points ↦ `target`.decode(`link`(points @ `directions`))."""

    directions: Array
    link: Network | Polynomial
    target: Labels | Amounts

    @property
    def k(self) -> int:
        return self.directions.shape[1]

    def scores(self, points: Any) -> Array:
        return self.link(points @ self.directions.astype(points.dtype))

    def predict(self, points: Any) -> Array:
        return self.target.decode(self.scores(points))

    def extended(self, more: Array) -> "Junta":
        """With `more` directions, which the link ignores."""
        link = self.link.after(np.eye(self.k + more.shape[1], self.k))
        return Junta(np.hstack([self.directions, more]), link, self.target)

    def ordered(self, points: Any) -> tuple["Junta", Array]:
        """The same function on other axes, and the share of its change along each.

        On `points` the new coordinates are uncorrelated and of unit variance, but for outliers.
        The one that matters most comes first, and each rises with the amount or the last class.
        """
        coordinates = np.asarray(points @ self.directions, float)
        variances, axes = np.linalg.eigh(covariance(coordinates))
        whitening = axes / np.sqrt(np.maximum(variances, _RIDGE * (variances[-1] or 1)))
        nudges = _NUDGE * np.linalg.inv(whitening)
        slopes = np.array(
            [self._values(coordinates + n) - self._values(coordinates - n) for n in nudges]
        )
        change = slopes.reshape(self.k, -1)
        sizes, rotation = np.linalg.eigh(change @ change.T)
        sizes, rotation = sizes[::-1].clip(0), rotation[:, ::-1]
        rotation = rotation * np.where(slopes[:, :, -1].sum(axis=1) @ rotation < 0, -1, 1)
        axes = whitening @ rotation
        turned = replace(
            self, directions=self.directions @ axes, link=self.link.after(np.linalg.inv(axes))
        )
        return turned, sizes / (sizes.sum() or 1)

    def _values(self, coordinates: Array) -> Array:
        scores = self.link(coordinates)
        return softmax(scores, axis=1) if isinstance(self.target, Labels) else scores


def covariance(coordinates: Array) -> Array:
    """Their covariance, with far rows drawn in."""
    centred = coordinates - np.median(coordinates, axis=0)
    lengths = np.linalg.norm(centred, axis=1)
    far = _FAR * np.median(lengths[lengths > 0]) if lengths.any() else 1.0
    return np.atleast_2d(np.cov(centred.T * far / np.maximum(lengths, far)))
