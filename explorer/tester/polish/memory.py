"""The queries of a run, kept for the learner."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, T, relayed

_MOST_FLOATS = 2**23  # 32 MB
MOST_ROWS = 2**17  # more would seldom be drawn for a batch
_WINDOW = 8  # points for each unknown, in a memory that forgets: with fewer the learner drifts
_REFILLS = 20  # of the memory: past these, queries are better spent on the score


class Memory:
    """The latest `capacity` points of R^n, with their values."""

    def __init__(self, n: int, budget: int) -> None:
        self.capacity = min(_MOST_FLOATS // n, MOST_ROWS, budget)
        self.overflows = self.capacity < budget
        self._n = n
        if not self.serves(1):
            self.capacity = 1
        self._points = np.empty((self.capacity, n), np.float32)
        self._values = np.empty(self.capacity)
        self.most_useful = _REFILLS * self.capacity if self.overflows else budget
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
        slots = self._stored(points)
        self._values[slots] = values[: len(slots)]

    def ask(self, points: Array) -> Algorithm[Array]:
        """The values of f at `points`, which are kept."""
        slots = self._stored(points)  # before f may write into them
        values = yield points
        self._values[slots] = values[: len(slots)]
        return values

    def keeping(self, algorithm: Algorithm[T]) -> Algorithm[T]:
        """`algorithm`, which asks only for plain points, with all of them kept."""
        return relayed(algorithm, self.ask)

    def _stored(self, points: Array) -> Array:
        """Keep as many of `points` as fit, and give their slots."""
        slots = (self.added + np.arange(min(len(points), self.capacity))) % self.capacity
        self._points[slots] = points[: len(slots)]
        self.added += len(slots)
        return slots
