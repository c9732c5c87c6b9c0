"""The only door to the function: it asks, checks and counts every query.

An algorithm is a generator that never holds `f`. It yields points and is sent their values:
`values = yield points`. It gives those points away, so `f` may write into them. A bare `yield`
lets the caller breathe, `spent()` asks for the count, and anything else that it yields is a report.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from copy import copy
from functools import partial
from math import prod
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from explorer import checks
from explorer.checks import Array, Function
from explorer.offers import offers
from explorer.tester.calling import TASKS, Failure, Pace, Resumable, checked_executor

T = TypeVar("T")
Algorithm: TypeAlias = Generator[Any, Any, T]

BLOCK_FLOATS = 2**19  # the size of one request; memory depends on this, not on the budget
SPENT = object()
RAISED_BY_F = "The function under test raised this."  # a note on the exception


class Sums:
    """A request for f(a + b + …), with one point from each list. Each list gets an axis."""

    def __init__(self, *lists: Array) -> None:
        self.lists = lists


class Mixtures(NamedTuple):
    """A request for f at each row of `weights @ bases`."""

    weights: Array
    bases: Array


def spent() -> Algorithm[int]:
    """The queries that have been answered so far. Only the oracle counts them."""
    return (yield SPENT)


def blocks(count: int, width: int, least: int = 8) -> Iterator[slice]:
    """Split `count` rows of `width` floats each into requests."""
    rows = min(max(BLOCK_FLOATS // width, least), 2**14)
    return (slice(start, min(start + rows, count)) for start in range(0, count, rows))


class Oracle:
    """Answers an algorithm's requests. If `paced`, a slow `f` gets fewer rows per call."""

    def __init__(self, f: Function, executor: Executor | None = None, paced: bool = False) -> None:
        self.queries = 0
        self._f, self._executor, self._paced = f, checked_executor(executor), paced
        self._shortcuts: Any = f if executor is None and offers(f).shortcuts else None
        self._pace = Pace(BLOCK_FLOATS, paced)
        self._negative = False
        self._below_one = False

    @property
    def looks_like_zero_one(self) -> bool:
        """Whether every value so far lay in [0, 1], and not all were 1."""
        return self._below_one and not self._negative

    def serve(self, algorithm: Algorithm[T]) -> Any:
        """An iterator that runs `algorithm`: it yields its reports, and None after a call to `f`.

        A call that fails is raised and not counted. The next step repeats it.
        """
        return Resumable(self._served(algorithm))

    def _served(self, algorithm: Algorithm[T]) -> Generator[Any, None, T]:
        answer: Any = None
        while True:
            try:
                request = algorithm.send(answer)
            except StopIteration as stop:
                return stop.value
            if isinstance(request, Sums):
                answer = yield from self._ask_sums(*request.lists)
            elif isinstance(request, Mixtures):
                answer = yield from self._ask_mixtures(*request)
            elif isinstance(request, np.ndarray):
                answer = yield from self._ask(request)
            elif request is SPENT:
                answer = self.queries
            else:
                answer = None
                yield request

    def finish(self, algorithm: Algorithm[T]) -> T:
        """Run `algorithm` to its end, and give what it returns."""
        steps = self.serve(algorithm)
        try:
            while True:
                next(steps)
        except StopIteration as stop:
            return stop.value

    def _ask(self, points: Array) -> Generator[Any, None, Array]:
        values = np.empty(len(points))
        done = 0
        while done < len(points):
            batch = points[done : done + self._pace.rows]
            values[done : done + len(batch)] = yield from self._insist(partial(self._call, batch))
            done += len(batch)
        return values

    def _ask_sums(self, *lists: Array) -> Generator[Any, None, Array]:
        shape = [len(points) for points in lists]
        if self._shortcuts is not None:
            values = yield from self._insist(
                lambda: _values(prod(shape), self._shortcuts.all_sums, *lists)
            )
            return values.reshape(shape)
        *leading, last = lists
        values = np.empty((prod(shape[:-1]), len(last)))
        for rows in blocks(len(values), last.size, least=1):
            picks = np.unravel_index(np.arange(rows.start, rows.stop), shape[:-1])
            starts = np.sum([points[pick] for points, pick in zip(leading, picks, strict=True)], 0)
            for columns in blocks(len(last), last.shape[1]):
                sums = starts[:, None] + last[columns]
                answer = yield from self._ask(sums.reshape(-1, sums.shape[2]))
                values[rows, columns] = answer.reshape(sums.shape[:2])
        return values.reshape(shape)

    def _ask_mixtures(self, weights: Array, bases: Array) -> Generator[Any, None, Array]:
        if self._shortcuts is not None:
            values = yield from self._insist(
                lambda: _values(len(weights), self._shortcuts.mixtures, weights, bases)
            )
            return values
        values = np.empty(len(weights))
        for rows in blocks(len(weights), bases.shape[1]):
            values[rows] = yield from self._ask(weights[rows] @ bases)
        return values

    def _insist(self, call: Callable[[], Array]) -> Generator[Any, None, Array]:
        """Repeat `call` until it gives values, and count them."""
        while True:
            try:
                values = call()
                break
            except Exception as error:
                yield Failure(error)
        self.queries += len(values)
        if not self._negative:
            self._negative = bool(values.min() < 0)
            self._below_one |= bool(values.min() < 1)
        yield
        return values

    def _call(self, points: Array) -> Array:
        start = perf_counter()
        if self._executor is not None:
            values = self._spread(points, self._executor)
        else:  # a paced call may be repeated, so f must not write into its points
            values = _values(len(points), self._f, points.copy() if self._paced else points)
        self._pace.note(len(points), perf_counter() - start)
        return values

    def _spread(self, points: Array, executor: Executor) -> Array:
        f = offers(self._f).for_workers() or self._f
        if isinstance(executor, ThreadPoolExecutor):  # its next task may reuse f's output buffer
            f = partial(_copied, f)
        pieces = np.array_split(points, min(TASKS, len(points)))
        tasks = [executor.submit(f, piece) for piece in pieces]
        try:
            return np.concatenate(
                [_values(len(p), task.result) for task, p in zip(tasks, pieces, strict=True)]
            )
        except BaseException:
            for task in tasks:
                task.cancel()
            raise


def _values(count: int, call: Callable[..., Any], *arguments: Array) -> Array:
    """The checked values of the `count` queries that `call` answers."""
    try:
        output = call(*arguments)
    except Exception as error:
        if RAISED_BY_F not in getattr(error, "__notes__", ()):
            error.add_note(RAISED_BY_F)
        raise
    return checks.values(output, count)


def _copied(f: Function, points: Array) -> Any:
    return copy(f(points))
