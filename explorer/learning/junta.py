"""Some directions, and a link on them. The tester and `explain` both fit one."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Link

L = TypeVar("L", bound=Link, covariant=True)


@dataclass(frozen=True, eq=False)
class Junta(Generic[L]):
    """The function x ↦ link(x @ directions). A junta can itself be the link of another.

    >>> Junta(np.array([[1.0], [-1.0]]), lambda u: abs(u[:, 0]))([[2, 5]])
    array([3.])
    """

    directions: Array  # a column for each
    link: L
    merit: float = -np.inf  # ranks the candidates of one search, and is never reported

    @property
    def k(self) -> int:
        return self.directions.shape[1]

    def coordinates(self, points: Any) -> Array:
        """`points` along the directions. Single-precision points, which may be sparse, stay so."""
        if getattr(points, "dtype", None) != np.float32:
            points = checks.points(points, len(self.directions))
        return np.asarray(points @ self.directions.astype(points.dtype, copy=False), float)

    def __call__(self, points: Any) -> Array:
        """A point that is not finite gives NaN."""
        coordinates = self.coordinates(points)
        known = np.isfinite(coordinates).all(axis=1, keepdims=True)
        if known.all():
            return self.link(coordinates)
        return np.where(np.ravel(known), self.link(np.where(known, coordinates, 0)).T, np.nan).T
