"""The oracle: it batches, spreads, checks and counts every call to a user's function.

An algorithm is a generator that never holds the function. It yields an array of queries and is
sent their values: `values = yield points`. It gives those points away, so the function may write
into them. A bare `yield` lets the caller pause, `Budget.of` asks for the count, and anything else
that it yields is a report for the caller.
"""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from math import inf, prod
from time import perf_counter
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from explorer.core import calls, checks
from explorer.core.checks import Array, Function
from explorer.core.linear import LinearFirst
from explorer.core.metadata import callable_of

T = TypeVar("T")
Algorithm: TypeAlias = Generator[Any, Any, T]

BLOCK_FLOATS = 2**19  # the size of one request; memory depends on this, not on the budget
TASKS = 32  # how many pieces of a batch an executor gets
_OUTAGE = 10  # after this many skipped rows on end, check that the function still works at all
_COUNTER = object()


class Sums:
    """A request for f(a + b + …), with one point from each list. Each list gets an axis."""

    def __init__(self, *lists: Array) -> None:
        self.lists = lists


class Mixtures(NamedTuple):
    """A request for f at each row of `weights @ bases`, which may be stacks of matrices."""

    weights: Array
    bases: Array


class Gradients(NamedTuple):
    """A request for the gradient at each of the `points`. Each counts as one query."""

    points: Array


Queries: TypeAlias = np.ndarray | Sums | Mixtures | Gradients


class Failure(NamedTuple):
    """Yielded in place of raising `error`, which would end the generator and lose its work."""

    error: BaseException


class Budget:
    """Some queries, from now on. Only the oracle counts them."""

    def __init__(self, queries: int, count: Callable[[], int]) -> None:
        self._end, self._count = count() + queries, count

    @classmethod
    def of(cls, queries: int) -> Algorithm[Self]:
        return cls(queries, (yield _COUNTER))

    @property
    def left(self) -> int:
        return self._end - self._count()


def blocks(count: int, width: int, least: int = 8) -> Iterator[slice]:
    """Split `count` rows of `width` floats each into requests."""
    rows = min(max(BLOCK_FLOATS // width, least), 2**14)
    return (slice(start, min(start + rows, count)) for start in range(0, count, rows))


def relayed(
    algorithm: Algorithm[T], ask: Callable[[Any], Algorithm[Array]], kinds: Any = np.ndarray
) -> Algorithm[T]:
    """`algorithm`, with `ask` answering its requests of these `kinds`."""
    answer = None
    while True:
        try:
            request = algorithm.send(answer)
        except StopIteration as stop:
            return stop.value
        answer = (yield from ask(request)) if isinstance(request, kinds) else (yield request)


class BlackBox:
    """How to call a function from points to numbers. A model overrides each part."""

    batch_rows = BLOCK_FLOATS  # the most queries in one batch
    task_rows = 8  # for each task of an executor, at least: fewer cost more to send than they save
    vectorized = True  # if not, each query gets a call of its own
    seeks_failing_row = False  # whether to spend queries on finding the one that made a call fail

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def argument(self, queries: Array) -> Any:
        """What the function is given for these queries."""
        return queries

    def values(self, output: Any, queries: Array) -> Array:
        """A float or a row for each query, from what the function returned, if that is valid."""
        return checks.values(output, len(queries))

    def error(self, error: Exception, queries: Array, failing: Array | None) -> Exception:
        """What to raise when a call on `queries` failed. Only `failing` is to blame, if given."""
        return error


class _GradientBox(BlackBox):
    def values(self, output: Any, queries: Array) -> Array:
        return checks.gradients(output, queries.shape)


class Oracle:
    """Answers an algorithm's requests. If `paced`, a slow function gets fewer rows per call.

    Attributes:
        queries, failed: The rows that were answered, and the rows of calls that ran and failed.
        skip: Classes of exceptions. A row that raises one counts as a query, with the value NaN.
        skipped: How many did.
    """

    def __init__(
        self,
        f: Function | BlackBox,
        executor: Executor | None = None,
        paced: bool = False,
        budget: float = inf,
        gradient: Function | BlackBox | None = None,
        skip: Any = (),
    ) -> None:
        self.queries = self.failed = self.skipped = self._skipped_on_end = 0
        self.skip = calls.checked_exceptions(skip)
        self._answered: Array | None = None  # a query that has worked
        self._gradient = _GradientBox(gradient) if callable(gradient) else gradient
        self._box = box = f if isinstance(f, BlackBox) else BlackBox(callable_of(f))
        self._executor, self._paced, self._budget = calls.checked_executor(executor), paced, budget
        self._linear = f if executor is None and isinstance(f, LinearFirst) else None
        self._pace = calls.Pace(box.batch_rows if box.vectorized or executor else 1, paced)

    @property
    def left(self) -> float:
        """Past the budget, a query's value is NaN. Failed calls take none of it."""
        return self._budget - self.queries

    def serve(self, algorithm: Algorithm[T]) -> Generator[Any, None, T]:
        """Run `algorithm`. This yields its reports, and None after each batch of queries.

        After a `Failure`, it goes on with the queries that are still unanswered.
        """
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
            elif isinstance(request, Gradients):
                answer = yield from self._ask(request.points, self._gradient)
            elif request is _COUNTER:
                answer = partial(getattr, self, "queries")
            else:
                answer = None
                yield request

    def finish(self, algorithm: Algorithm[T]) -> T:
        """Run `algorithm` to its end, and give what it returns."""
        steps = self.serve(algorithm)
        try:
            while not isinstance(step := next(steps), Failure):
                pass
        except StopIteration as stop:
            return stop.value
        raise step.error

    def _ask(self, queries: Array, box: BlackBox | None = None) -> Algorithm[Array]:
        request = _Request(queries, box or self._box)
        while request.waiting.any() and self.left > 0:
            rows = np.flatnonzero(request.waiting)[
                : int(min(self._pace.rows, request.most, self.left))
            ]
            start = perf_counter()
            try:
                self._ask_batch(request, rows)
            except (Exception, KeyboardInterrupt) as error:
                yield Failure(error)
            else:
                self._pace.note(len(rows), perf_counter() - start)
                yield
        return request.values

    def _ask_batch(self, request: "_Request", rows: Array) -> None:
        box = request.box
        count = min(TASKS, -(-len(rows) // box.task_rows)) if box.vectorized else len(rows)
        failures = self._call(request, np.array_split(rows, count) if self._executor else [rows])
        request.most = min(2 * request.most, len(request.queries))
        for rows, error in failures:
            if self._skips(request, rows, error):
                continue
            sought = box.seeks_failing_row and calls.raised_by_f(error)
            failing = self._failing_row(request, rows, error) if sought else None
            explained = box.error(error, request.queries[rows], failing)
            raise explained from (error.__cause__ if explained is error else error)

    def _call(self, request: "_Request", pieces: list[Array]) -> list[tuple[Array, Exception]]:
        """One call for each piece. It keeps their answers, and gives the pieces that failed."""
        function, failures = request.box.function, []

        def argument(rows: Array) -> Any:
            # A paced call may be repeated, so the function must not write into its queries.
            whole = len(rows) == len(request.queries) and not self._paced
            return request.box.argument(request.queries if whole else request.queries[rows])

        def settle(rows: Array, outcome: Callable[[], Any]) -> None:
            self.failed += len(rows)  # until they are answered
            try:
                output = outcome()
            except Exception as error:
                failures.append((rows, error))
                if not calls.raised_by_f(error):  # the executor failed, so it may not have run
                    self.failed -= len(rows)
                return
            asked = request.queries if len(rows) == len(request.queries) else request.queries[rows]
            request.answer(rows, self._counted(request.box.values(output, asked)))
            self.failed -= len(rows)
            if request.box is self._box:
                self._answered, self._skipped_on_end = asked[:1], 0

        if self._executor is None:
            for rows in pieces:
                settle(rows, partial(calls.call, function, argument(rows)))
            return failures
        tasks = []
        try:
            for rows in pieces:
                tasks.append((rows, calls.submit(self._executor, function, argument(rows))))
            while tasks and not failures:
                rows, task = tasks.pop(0)
                settle(rows, task.result)
        finally:  # stop what has not begun, and keep what has. Only Ctrl-C does not wait for it
            for rows, task in [(rows, task) for rows, task in tasks if not task.cancel()]:
                if failures or task.done():
                    with suppress(TypeError, ValueError):  # a bad output, after the first failure
                        settle(rows, task.result)
        return failures

    def _skips(self, request: "_Request", rows: Array, error: Exception) -> bool:
        """Whether to go on after this failure: with fewer rows, or without the one that failed."""
        if not (calls.raised_by_f(error) and isinstance(error, self.skip)):
            return False
        if len(rows) > 1:
            request.most = len(rows) // 2
        elif self._skipped_on_end < _OUTAGE or self._another_row_works(request):
            request.waiting[rows] = False
            self.queries, self.failed = self.queries + 1, self.failed - 1
            self.skipped, self._skipped_on_end = self.skipped + 1, self._skipped_on_end + 1
        else:
            return False
        return True

    def _another_row_works(self, request: "_Request") -> bool:
        """Its answer is not kept, since the order of the answers shapes the result."""
        self.failed += 1
        query = request.queries[-1:] if self._answered is None else self._answered
        call = self._box.function, self._box.argument(query)
        with suppress(Exception):
            calls.submit(self._executor, *call).result() if self._executor else calls.call(*call)
            self._skipped_on_end = 0
            return True
        return False

    def _failing_row(self, request: "_Request", rows: Array, error: Exception) -> Array | None:
        """By bisection, a query that raises such an error while another works, within budget."""
        known = True  # whether `rows` have been seen to fail
        while len(rows) > 1 or (len(rows) and not known):
            half = rows[: max(len(rows) // 2, 1)]
            if self.left - self.failed < len(half):
                return None
            try:
                failures = self._call(request, [half])
            except Exception:  # a bad output or a broken executor says nothing about the row
                return None
            known = any(type(again) is type(error) for _, again in failures)
            rows = half if known else rows[len(half) :]
        to_blame = len(rows) and self.left > self.failed and self._another_row_works(request)
        return request.queries[rows] if to_blame else None

    def _counted(self, values: Array) -> Array:
        self.queries += len(values)
        return values

    def _ask_sums(self, *lists: Array) -> Algorithm[Array]:
        shape = [len(points) for points in lists]
        if self._linear is not None:
            flat = yield from self._shortcut(prod(shape), self._linear.all_sums, *lists)
            return flat.reshape(shape)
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

    def _ask_mixtures(self, weights: Array, bases: Array) -> Algorithm[Array]:
        shape = weights.shape[:-1]
        if self._linear is not None:
            flat = yield from self._shortcut(prod(shape), self._linear.mixtures, weights, bases)
            return flat.reshape(shape)
        values = np.empty(shape)
        for rows in blocks(shape[-1], bases[..., 0, :].size, least=1):
            points = weights[..., rows, :] @ bases
            answer = yield from self._ask(points.reshape(-1, points.shape[-1]))
            values[..., rows] = answer.reshape(points.shape[:-1])
        return values

    def _shortcut(self, count: int, method: Callable[..., Any], *lists: Array) -> Algorithm[Array]:
        """`count` queries, which a `LinearFirst` answers without forming their points."""
        while True:
            try:
                values = self._counted(checks.values(calls.call(method, *lists), count))
            except Exception as error:
                yield Failure(error)
            else:
                yield
                return values


class _Request:
    """Some queries, and the values that they have so far."""

    def __init__(self, queries: Array, box: BlackBox) -> None:
        self.queries, self.box = queries, box
        self.values = np.full(len(queries), np.nan)
        self.waiting = np.ones(len(queries), bool)
        self.most = len(queries)  # rows in the next call, which are few near a skipped row

    def answer(self, rows: Array, values: Array) -> None:
        if self.waiting.all():  # the first answers show whether each is a float or a row
            self.values = np.full((len(self.queries), *values.shape[1:]), np.nan)
        self.values[rows], self.waiting[rows] = values, False
