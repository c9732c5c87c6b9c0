"""The queries of a run, kept for the learner."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, T
from explorer.tester.samples import relayed

_MOST_FLOATS = 2**23  # 32 MB
_MOST_ROWS = 2**17
_WINDOW = 8  # queries for each unknown that a learner needs to keep, once it forgets; fitted


class Memory:
    """The latest `capacity` points of R^n, with their values."""

    def __init__(self, n: int, budget: int) -> None:
        self.capacity = min(_MOST_FLOATS // n, _MOST_ROWS, budget)
        self.overflows = self.capacity < budget
        self._n = n
        if not self.serves(1):
            self.capacity = 1
        self._points = np.empty((self.capacity, n), np.float32)
        self._values = np.empty(self.capacity)
        self.added = 0

    @property
    def points(self) -> Array:
        return self._points[: self.added]

    @property
    def values(self) -> Array:
        return self._values[: self.added]

    def serves(self, width: int) -> bool:
        """Whether it is large enough for a learner on `width` directions."""
        return not self.overflows or self.capacity >= _WINDOW * self._n * width

    def clear(self) -> None:
        self.added = 0

    def add(self, points: Array, values: Array) -> None:
        count = min(len(points), self.capacity)
        slots = (self.added + np.arange(count)) % self.capacity
        self._points[slots], self._values[slots] = points[:count], values[:count]
        self.added += count

    def ask(self, points: Array) -> Algorithm[Array]:
        """The values of f at `points`, which are kept."""
        kept = points.astype(np.float32)  # before f may write into them
        values = yield points
        self.add(kept, values)
        return values

    def keeping(self, algorithm: Algorithm[T]) -> Algorithm[T]:
        """`algorithm`, which asks only for plain points, with all of them kept."""
        return relayed(algorithm, self.ask)
