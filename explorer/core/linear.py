"""Functions that begin with a linear map."""

from __future__ import annotations

from typing import Any

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Function
from explorer.core.metadata import HasMetadata


class LinearFirst(HasMetadata):
    """The function x ↦ head(x @ matrix), such as a network with a dense first layer.

    The implicit method asks for f(a + b) over all pairs from two lists of points, and for
    mixtures of a few points. Here the matrix meets each of those points only once. Every sum
    and mixture still counts as a query.

    >>> f = explorer.LinearFirst(np.ones((20, 1)), lambda mapped: mapped[:, 0] > 0)
    >>> explorer.estimate(f, k=1, method="implicit", queries=200_000).kept
    1
    """

    def __init__(self, matrix: Any, head: Function) -> None:
        self._matrix = np.asarray(matrix, dtype=float)
        if self._matrix.ndim != 2:
            raise ValueError(f"matrix has shape {self._matrix.shape}. Pass an (n, d) array.")
        self._head = head
        self.n = len(self._matrix)

    def __call__(self, points: Any) -> Any:
        return self._head(checks.points(points, self.n) @ self._matrix)

    def all_sums(self, *lists: Array) -> Any:
        """f(a + b + …) for each choice of one row from each list. The last changes fastest."""
        return self._head(self._mapped_sums(lists))

    def mixtures(self, weights: Array, bases: Array) -> Any:
        """f at each row of `weights @ bases`."""
        mapped = weights @ (bases @ self._matrix)
        return self._head(mapped.reshape(-1, mapped.shape[-1]))

    def _mapped_sums(self, lists: tuple[Array, ...]) -> Array:
        sums = lists[0] @ self._matrix
        for points in lists[1:]:
            sums = (sums[:, None] + points @ self._matrix).reshape(-1, sums.shape[1])
        return sums
