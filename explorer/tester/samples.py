"""Gaussian points, and the values of f at them."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, T, blocks, relayed

_REUSES = 4  # of a Gaussian number, in `lifted`: more save time, but make the points more alike


def sample(frame: Array, count: int, rng: np.random.Generator) -> Algorithm[tuple[Array, Array]]:
    """The coordinates along `frame`, and the values, of fresh Gaussian points."""
    n, dimension = frame.shape
    coordinates, values = np.empty((count, dimension)), np.empty(count)
    for rows in blocks(count, n):
        points = rng.standard_normal((rows.stop - rows.start, n))
        coordinates[rows] = points @ frame
        values[rows] = yield points
    return coordinates, values


def sample_in_calls(
    frame: Array, sizes: Iterable[int], rng: np.random.Generator
) -> Algorithm[tuple[Array, Array]]:
    """As `sample`, with a call to f for each of the `sizes`."""
    calls = []
    for size in sizes:
        calls.append((yield from sample(frame, size, rng)))
    coordinates, values = map(np.concatenate, zip(*calls, strict=True))
    return coordinates, values


def lifted(coordinates: Array, frame: Array, rng: np.random.Generator) -> Algorithm[Array]:
    """The values at points with these coordinates along `frame`, which are Gaussian outside it.

    Drawing is most of their cost, so each point reuses draws of the last in other inputs.
    """
    n, values = len(frame), np.empty(len(coordinates))
    shift = -(-n // _REUSES)
    for rows in blocks(len(values), n):
        draws = rng.standard_normal(n + (rows.stop - rows.start - 1) * shift)
        points = sliding_window_view(draws, n)[::shift].copy()
        points += np.dot(coordinates[rows] - points @ frame, frame.T)
        values[rows] = yield points
    return values


class _OverBudget(Exception):
    """Ends the algorithm inside `at_most`."""


def at_most(queries: float, algorithm: Algorithm[T]) -> Algorithm[T | None]:
    """What `algorithm` returns, or None as soon as it asks for more than `queries` in all."""

    def ask(points: Array) -> Algorithm[Array]:
        nonlocal queries
        queries -= len(points)
        if queries < 0:
            raise _OverBudget
        return (yield points)

    try:
        return (yield from relayed(algorithm, ask))
    except _OverBudget:
        return None


class HeldOut:
    """Points that every checkpoint scores on, and that no fit ever sees.

    So the score holds still while the fit does. Only their seed and their values are kept.
    No call to f reaches across a multiple of `call` points.
    """

    def __init__(self, call: int, rng: np.random.Generator) -> None:
        self.call, self._seed = call, rng.integers(2**63)
        self.values = np.empty(0)

    def along(self, frame: Array, count: int) -> Algorithm[tuple[Array, Array]]:
        """As `sample`, for the first `count` points. Only those that are new are queries."""
        rng, known = np.random.default_rng(self._seed), len(self.values)
        old = np.empty((known, frame.shape[1]))
        for rows in blocks(known, len(frame)):
            old[rows] = rng.standard_normal((rows.stop - rows.start, len(frame))) @ frame
            yield
        ends = np.r_[: count : self.call, count].clip(known)
        coordinates, values = yield from sample_in_calls(frame, np.diff(ends), rng)
        self.values = np.r_[self.values, values]
        return np.r_[old, coordinates], self.values
