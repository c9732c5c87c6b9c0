"""What every door to a user's function shares: its pace, its executor, and surviving a failure."""

from collections.abc import Generator
from concurrent.futures import Executor
from typing import Any, Generic, NamedTuple, Self, TypeVar

T = TypeVar("T")

TASKS = 32  # how many pieces of a request an executor gets
_PACE = 0.1  # seconds that a paced call should take
_GROWTH = 8  # rows in the first paced call, and the most that one call grows on the last


class Failure(NamedTuple):
    """Yielded in place of raising `error`, which would end the generator and lose its work."""

    error: BaseException


class Resumable(Generic[T]):
    """A generator's steps. A `Failure` is raised, and the next step goes on from there."""

    def __init__(self, steps: Generator[Any, None, T]) -> None:
        self._steps = steps
        self._fatal: BaseException | None = None  # what ended the generator itself

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._fatal is not None:
            raise self._fatal
        try:
            step = next(self._steps)
        except BaseException as error:
            self._fatal = error
            raise
        if isinstance(step, Failure):
            raise step.error
        return step


class Pace:
    """`rows` is how many the next call may take. If `paced`, a slow function gets fewer."""

    def __init__(self, most: int, paced: bool) -> None:
        self.rows = min(most, _GROWTH) if paced else most
        self._most, self._paced, self._fastest = most, paced, float("inf")

    def note(self, rows: int, seconds: float) -> None:
        # A fixed cost per call does not shrink with the batch, so allow for it.
        self._fastest = min(self._fastest, seconds)
        fitting = int(rows * max(_PACE, 2 * self._fastest) / max(seconds, 1e-9))
        if self._paced and (rows == self.rows or fitting < rows):
            self.rows = max(min(fitting, _GROWTH * rows, self._most), 1)


def checked_executor(executor: Executor | None) -> Executor | None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor={executor!r} is no concurrent.futures.Executor.")
    return executor
