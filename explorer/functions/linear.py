"""Functions that begin with a linear map."""

from typing import Any

import numpy as np

from explorer import checks
from explorer.checks import Array, Function


class LinearFirst:
    """The function x ↦ head(x @ matrix), such as a network with a dense first layer.

    The implicit method asks for f(a + b) over all pairs from two lists of points. Here the
    matrix meets each point once, not once per pair. Every pair still counts as a query.
    """

    def __init__(self, matrix: Any, head: Function) -> None:
        self._matrix = np.asarray(matrix, dtype=float)
        if self._matrix.ndim != 2:
            raise ValueError(f"matrix has shape {self._matrix.shape}. Pass an (n, d) array.")
        self._head = head
        self.n = len(self._matrix)

    def __call__(self, points: Any) -> Any:
        return self._head(checks.points(points, self.n) @ self._matrix)

    def all_pairs(self, first: Array, second: Array) -> Any:
        """f(a + b) for each row a of `first` and b of `second`, with b changing fastest."""
        sums = (first @ self._matrix)[:, None] + second @ self._matrix
        return self._head(sums.reshape(-1, sums.shape[-1]))
