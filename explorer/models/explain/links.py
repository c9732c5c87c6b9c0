"""The link of an explanation's junta, changes of its basis, and the sample that it is fitted to."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.learning.junta import Junta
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
class AnswerLink:
    """From coordinates to encoded answers, through the `scores` that `target` was fitted on."""

    scores: Network | Polynomial
    target: Target

    def __call__(self, coordinates: Array) -> Array:
        return self.target.predict(self.scores(coordinates))

    @property
    def degree(self) -> int:
        """Of a polynomial, and 0 for a network."""
        return self.scores.degree if isinstance(self.scores, Polynomial) else 0

    def response(self, coordinates: Array) -> Array:
        return self.target.response(self.scores(coordinates))

    def expected(self, coordinates: Array, target: Target) -> Array:
        """What it expects `target.observed` to give for the model's answers there."""
        if target.continuous:
            return target.observed(self(coordinates))
        return self.response(coordinates)

    def slopes(self, coordinates: Array, axes: Array) -> Array:
        """The change in the response along each row of `axes`, as (axis, point, side)."""
        steps = _STEP * axes
        changes = [self.response(coordinates + s) - self.response(coordinates - s) for s in steps]
        return np.array(changes) / (2 * _STEP)


def turned(junta: Junta, matrix: Array) -> Junta:
    """The same function, with the directions `junta.directions @ matrix`."""
    scores = junta.link.scores.after(np.linalg.pinv(matrix))
    return Junta(junta.directions @ matrix, replace(junta.link, scores=scores))


def first(junta: Junta, k: int) -> Junta:
    """On its first k directions. The others stay at zero, and new ones are zero."""
    return turned(junta, np.eye(junta.k, k))


def principal(junta: Junta, points: Any) -> tuple[Junta, Array]:
    """PCA of its gradients: the same function on the eigenvectors, and their eigenvalues.

    On `points` the new coordinates are uncorrelated and of unit variance, but for outliers.
    Each rises with the last of the target's sides.
    """
    coordinates = junta.coordinates(points)
    variances, axes = np.linalg.eigh(covariance(coordinates))
    whitening = axes / np.sqrt(np.maximum(variances, _RIDGE * (variances[-1] or 1)))
    slopes = junta.link.slopes(coordinates, np.linalg.inv(whitening))
    gradients = slopes.reshape(junta.k, -1)
    eigenvalues, rotation = np.linalg.eigh(gradients @ gradients.T / (2 * len(coordinates)))
    eigenvalues, rotation = eigenvalues[::-1].clip(0), rotation[:, ::-1]
    rotation = rotation * np.where(slopes[:, :, -1].sum(axis=1) @ rotation < 0, -1, 1)
    return turned(junta, whitening @ rotation), eigenvalues


def covariance(coordinates: Array) -> Array:
    """Their covariance, with far rows drawn in."""
    centred = coordinates - np.median(coordinates, axis=0)
    lengths = np.linalg.norm(centred, axis=1)
    far = _FAR * np.median(lengths[lengths > 0]) if lengths.any() else 1.0
    return np.atleast_2d(np.cov(centred.T * far / np.maximum(lengths, far)))
