"""The only door to a model that is being explained: it asks, counts and keeps every answer."""

from collections.abc import Callable, Generator
from concurrent.futures import Executor
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from explorer.core.calls import Pace, checked_executor
from explorer.core.checks import Array
from explorer.core.oracle import TASKS, Failure
from explorer.inputs import tables
from explorer.models import calls
from explorer.models.pools import BLEND, Cells

_BATCH_CELLS = 2**21
_BATCHES = 16  # at least, so that a failure wastes little of a small budget
_BLENDED = (
    "That row mixes two of your rows. If such a row cannot occur, return NaN for it, "
    "and it will be left out."
)
_UNINDEXED = (
    "The model was given that row without your index. If it reads the index, pass "
    "X.reset_index(), and a model that reads those columns."
)
_DRAWN = "If that run is impossible, narrow the inputs, or return NaN and it will be left out."


class Asker:
    """Answers are floats, or objects if they are not numbers, and NaN where there is none."""

    def __init__(
        self,
        method: Callable[[Any], Any],
        pool: Cells,
        budget: int,
        *,
        vectorized: bool,
        executor: Executor | None,
        paced: bool,
    ) -> None:
        self.pool, self.budget = pool, budget
        self.queries = self.left_out = 0
        self.dtype: np.dtype[Any] | None = None  # of the model's own answers
        self.scores = 0  # in each answer, if the model gives a score per class
        self._method, self._vectorized = partial(calls.copied, method), vectorized
        self._executor = checked_executor(executor)
        self._simulator = isinstance(pool.table, tables.Keywords)
        most = max(_BATCH_CELLS // tables.width(pool.table), 1)
        if executor is None:
            most = min(most, max(budget // _BATCHES, 2)) if vectorized else 1
        self._pace = Pace(most, paced)
        self._blends, self._answers = [np.empty(0, BLEND)], [np.empty(0)]

    @property
    def left(self) -> int:
        return self.budget - self.queries

    @property
    def record(self) -> tuple[Array, Array]:
        """The blends that got an answer, and those answers."""
        blends, answers = np.concatenate(self._blends), np.concatenate(self._answers)
        return blends[answers == answers], answers[answers == answers]

    def ask(self, blends: Array, only: Array | None = None) -> Generator[Any, None, Array]:
        """The answers. After a `Failure`, it goes on with the rows that are still unanswered.

        With `only`, the rows are not what their blends say, so they stay out of the record.
        """
        answers = np.full(len(blends), np.nan, object)
        waiting = np.ones(len(blends), bool)

        def keep(piece: Array, raw: Array) -> None:
            answers[piece] = tidy = self.tidy(calls.shaped(raw, len(piece), self._simulator))
            waiting[piece] = False
            self.left_out += int((tidy != tidy).sum())
            if only is None:
                self._blends.append(blends[piece])
                self._answers.append(tidy)

        while waiting.any() and self.left > 0:
            batch = np.flatnonzero(waiting)[: min(self._pace.rows, self.left)]
            start = perf_counter()
            try:
                self._call(blends, only, batch, keep)
            except (Exception, KeyboardInterrupt) as error:
                yield Failure(error)
            else:
                self._pace.note(len(batch), perf_counter() - start)
                yield None
        return _plain(answers)

    def tidy(self, raw: Array) -> Array:
        """Raw answers in our form. A row of scores becomes the place of the highest."""
        calls.refuse_strange(raw)
        missing = calls.unanswered(raw)
        if raw.ndim == 2:
            self.scores = raw.shape[1]
            calls.refuse_several_labels(raw[~missing])
            raw = raw.argmax(axis=1)
        if not missing.all():
            kinds = [raw.dtype] if self.dtype is None else [raw.dtype, self.dtype]
            self.dtype = np.result_type(*kinds)
        return _plain(np.where(missing, np.nan, raw.astype(object)))

    def _call(
        self, blends: Array, only: Array | None, batch: Array, keep: Callable[[Array, Array], None]
    ) -> None:
        def rows(piece: Array) -> Any:
            return self.pool.rows(blends[piece], only)

        def settle(piece: Array, answer: Callable[[], Array]) -> None:
            try:
                raw = answer()
            except Exception as error:
                advice = self._advice(blends[piece], only)
                raise self._explained(error, rows, piece, advice) from error
            keep(piece, raw)

        if self._executor is None:
            self.queries += len(batch)
            return settle(batch, partial(self._method, rows(batch)))
        pieces = np.array_split(batch, min(TASKS, len(batch)) if self._vectorized else len(batch))
        tasks = [(piece, self._executor.submit(self._method, rows(piece))) for piece in pieces]
        self.queries += len(batch)
        try:
            while tasks:
                piece, task = tasks.pop(0)
                settle(piece, task.result)
        finally:  # after a failure, keep what is finished and stop what has not begun
            for piece, task in tasks:
                if task.done() and task.exception() is None:
                    keep(piece, task.result())
                elif task.cancel():
                    self.queries -= len(piece)

    def _advice(self, blends: Array, only: Array | None) -> str:
        if self._simulator:
            return _DRAWN if self.dtype is not None else ""
        if only is not None and not only.any() and tables.indexed(self.pool.table):
            return _UNINDEXED
        return _BLENDED if blends["share"].all() else calls.OWN_ROW

    def _explained(
        self, error: Exception, rows: Callable[[Array], Any], piece: Array, advice: str
    ) -> ValueError:
        def counted(part: Any) -> Any:
            self.queries += tables.read(part).shape[0]
            return self._method(part)

        names, search = tables.headings(self.pool.table), self.left > len(piece)
        return calls.failure(
            error, counted, lambda part: rows(piece[part]), len(piece), names, advice, search
        )


def _plain(answers: Array) -> Array:
    """An array of objects as floats, if all are numbers. An infinite one is no answer."""
    if not all(
        issubclass(kind, int | float | np.number | np.bool_) for kind in set(map(type, answers))
    ):
        return answers
    numbers = answers.astype(float)
    return np.where(np.isfinite(numbers), numbers, np.nan)
