"""The direction in which f rises at one point, from batches of queries at orthogonal offsets.

Each estimate has a few more coordinates than f has inputs. f never sees those, so whatever the
estimate holds there is error, and tells how large its error is.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, blocks

STALLED = 3  # times its expected error, at which an estimate is given up: less gives up good ones
_SPARE = 4  # coordinates: more measure the error better, but each costs as much as an input
_FEWEST = 32  # coordinates, so that averages over them are steady


def batch_size(n: int) -> int:
    """The queries in one batch, and the coordinates of an estimate."""
    return max(n + 1 + _SPARE, _FEWEST)


def unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-300)


class Offsets:
    """A random square matrix with orthogonal rows, which look like Gaussian points.

    The rows are the cyclic shifts of a sequence whose spectrum is flat, times a random sign for
    each column. So the matrix is never stored, and a product with it is a Fourier transform.
    """

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        spectrum = np.fft.rfft(rng.standard_normal(size))
        self._spectrum = spectrum / abs(spectrum) * np.sqrt(size)
        self._signs = np.sign(rng.standard_normal(size))

    def blocks(self) -> Iterator[Array]:
        size = len(self._signs)
        sequence = np.fft.irfft(self._spectrum, size)
        shifts = sliding_window_view(np.r_[sequence, sequence[:-1]], size)
        return (shifts[rows] * self._signs for rows in blocks(size, size))

    def times(self, vector: Array) -> Array:
        return self._shifted(self._signs * vector)

    def mean(self, weights: Array) -> Array:
        """The mean of the rows, each times its weight."""
        return self._signs * self._shifted(weights) / len(weights)

    def _shifted(self, vector: Array) -> Array:
        return np.fft.irfft(self._spectrum * np.fft.rfft(vector).conj(), len(vector))


class Gradient:
    """Finite differences at `point`, over offsets that are `radius` long in each direction."""

    def __init__(self, point: Array, radius: float, rng: np.random.Generator) -> None:
        self.point, self._radius, self._rng = point, radius, rng
        self._vector = np.zeros(batch_size(len(point)))

    @property
    def direction(self) -> Array:
        return unit(self._vector[: len(self.point)])

    @property
    def error(self) -> float:
        """About the tangent of its angle with the truth."""
        length = np.linalg.norm(self._vector[: len(self.point)])
        spare = self._vector[len(self.point) : -1]  # `TangentPlane` has a use for the last
        return (
            max(np.sqrt(len(self.point) * (spare**2).mean()) / length, 1e-6) if length else np.inf
        )

    @property
    def expected_error(self) -> float:
        """The error that theory predicts, where it predicts one."""
        return self.error

    @property
    def stalled(self) -> bool:
        """Whether it lags far behind theory, as it does at a corner of the boundary."""
        return np.inf > self.error > STALLED * self.expected_error

    def refine(self) -> Algorithm[None]:
        """Spend one batch of queries."""
        self._vector += yield from self._differences()

    def _differences(self) -> Algorithm[Array]:
        offsets, parts = Offsets(len(self._vector), self._rng), []
        for block in offsets.blocks():
            parts.append((yield self.point + self._radius * block[:, : len(self.point)]))
        values = np.concatenate(parts)
        return offsets.mean(values - (yield from self._level(values)))

    def _level(self, values: Array) -> Algorithm[float]:
        return (yield self.point[None].copy())[0]


class SmoothedGradient(Gradient):
    """Over a wide radius, one batch is mostly noise. How well batches agree measures that noise."""

    _batches = 0

    @property
    def error(self) -> float:
        count = self._batches
        agreement = (self._vector @ self._vector - count) / (count * (count - 1))
        return float(np.sqrt((1 / np.clip(agreement, 1e-6, 1 - 1e-6) - 1) / count))

    def refine(self) -> Algorithm[None]:
        self._vector += unit((yield from self._differences()))
        self._batches += 1

    def _level(self, values: Array) -> Algorithm[float]:
        yield
        return values.mean()


def principal_axes(directions: Array, errors: Array) -> tuple[Array, Array]:
    """The axes of some estimated directions that stand out from noise, and their own errors.

    Directions and axes are columns. Each direction is scaled so that its error has length 1, and
    then errors alone give singular values up to about 1 + √(count/n).
    """
    n, count = directions.shape
    axes, singular, _ = np.linalg.svd(directions * np.hypot(1, 1 / errors), full_matrices=False)
    clear = singular > 1 + min((np.sqrt(count) + 1) / np.sqrt(n), 0.5)
    return axes[:, clear], (singular[clear] ** 2 - 1) ** -0.5
