"""A function of k directions that stands in for a model, and the sample that it is fitted to."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.learning.network import Network
from explorer.learning.polynomial import Polynomial
from explorer.models.explain.targets import Target

_STEP = 0.25  # of a coordinate's deviation: the scale at which the link's slope is measured
_FAR = 5  # times the median length; a row further out counts as that far in a covariance
_RIDGE = 1e-6  # of the top variance: more keeps a repeated direction from being magnified


class Sample(NamedTuple):
    """Rows that the model has answered. `bases` names the real row that each began at."""

    points: Any
    values: Array
    bases: Array

    def take(self, rows: Array) -> "Sample":
        return Sample(*(part[rows] for part in self))

    def at_most(self, count: int) -> "Sample":
        """Evenly spaced rows."""
        size = len(self.values)
        return self if size <= count else self.take(np.linspace(0, size - 1, count).astype(int))


@dataclass(frozen=True, eq=False)
class Junta:
    """points ↦ `target`.predict(`link`(points @ `directions`))."""

    directions: Array
    link: Network | Polynomial
    target: Target

    @property
    def k(self) -> int:
        return self.directions.shape[1]

    def coordinates(self, points: Any) -> Array:
        return np.asarray(points @ self.directions.astype(points.dtype), float)

    def predict(self, points: Any) -> Array:
        return self.target.predict(self.link(self.coordinates(points)))

    def response(self, coordinates: Array) -> Array:
        return self.target.response(self.link(coordinates))

    def turned(self, matrix: Array) -> "Junta":
        """The same function, with the directions `directions @ matrix`."""
        link = self.link.after(np.linalg.pinv(matrix))
        return replace(self, directions=self.directions @ matrix, link=link)

    def first(self, k: int) -> "Junta":
        """On its first k directions. The others stay at zero, and new ones are zero."""
        return self.turned(np.eye(self.k, k))

    def slopes(self, coordinates: Array, axes: Array) -> Array:
        """The change in the response along each row of `axes`, as (axis, point, side)."""
        steps = _STEP * axes
        changes = [self.response(coordinates + s) - self.response(coordinates - s) for s in steps]
        return np.array(changes) / (2 * _STEP)

    def principal(self, points: Any) -> tuple["Junta", Array]:
        """PCA of its gradients: the same function on the eigenvectors, and their eigenvalues.

        On `points` the new coordinates are uncorrelated and of unit variance, but for outliers.
        Each rises with the last of the target's sides.
        """
        coordinates = self.coordinates(points)
        variances, axes = np.linalg.eigh(covariance(coordinates))
        whitening = axes / np.sqrt(np.maximum(variances, _RIDGE * (variances[-1] or 1)))
        slopes = self.slopes(coordinates, np.linalg.inv(whitening))
        gradients = slopes.reshape(self.k, -1)
        eigenvalues, rotation = np.linalg.eigh(gradients @ gradients.T / (2 * len(coordinates)))
        eigenvalues, rotation = eigenvalues[::-1].clip(0), rotation[:, ::-1]
        rotation = rotation * np.where(slopes[:, :, -1].sum(axis=1) @ rotation < 0, -1, 1)
        return self.turned(whitening @ rotation), eigenvalues


def covariance(coordinates: Array) -> Array:
    """Their covariance, with far rows drawn in."""
    centred = coordinates - np.median(coordinates, axis=0)
    lengths = np.linalg.norm(centred, axis=1)
    far = _FAR * np.median(lengths[lengths > 0]) if lengths.any() else 1.0
    return np.atleast_2d(np.cov(centred.T * far / np.maximum(lengths, far)))
