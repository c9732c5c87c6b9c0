"""Gaussian points, and the values of f at them."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks


def sample(frame: Array, count: int, rng: np.random.Generator) -> Algorithm[tuple[Array, Array]]:
    """The coordinates along `frame`, and the values, of fresh Gaussian points."""
    n, dimension = frame.shape
    coordinates, values = np.empty((count, dimension)), np.empty(count)
    for rows in blocks(count, n):
        points = rng.standard_normal((rows.stop - rows.start, n))
        coordinates[rows] = points @ frame
        values[rows] = yield points
    return coordinates, values


class HeldOut:
    """Points that every checkpoint scores on, and that no fit ever sees.

    So the score holds still while the fit does. Only their seed and their values are kept.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self._seed = rng.integers(2**63)
        self.values = np.empty(0)

    def along(self, frame: Array, count: int) -> Algorithm[tuple[Array, Array]]:
        """As `sample`, for the first `count` points. Only those that are new are queries."""
        rng, known = np.random.default_rng(self._seed), len(self.values)
        old = np.empty((known, frame.shape[1]))
        for rows in blocks(known, len(frame)):
            old[rows] = rng.standard_normal((rows.stop - rows.start, len(frame))) @ frame
            yield
        coordinates, values = yield from sample(frame, count - known, rng)
        self.values = np.r_[self.values, values]
        return np.r_[old, coordinates], self.values
