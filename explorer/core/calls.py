"""One call to a user's function, here or on a worker, and how many rows it should get."""

import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import nullcontext
from copy import copy
from typing import Any
from uuid import uuid4

RAISED_BY_F = "The function under test raised this."  # a note on the exception
_PACE = 0.1  # seconds that a paced call should take
_GROWTH = 8  # rows in the first paced call, and the most that one call grows on the last


def without_exit(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, in which `sys.exit` becomes an error."""
    try:
        return function(*arguments)
    except SystemExit as stop:
        raise RuntimeError(f"It called sys.exit({stop.code!r}).") from stop


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """The same for the function under test, whose errors get a note."""
    try:
        return without_exit(function, *arguments)
    except Exception as error:
        if not raised_by_f(error):
            error.add_note(RAISED_BY_F)
        raise


def raised_by_f(error: BaseException | None) -> bool:
    """False for an error from elsewhere, such as a pool whose worker has died."""
    return RAISED_BY_F in getattr(error, "__notes__", ())


def submit(executor: Executor, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """The same as `call`, on a worker."""
    # scikit-learn keeps its settings by thread, and a pipeline may depend on them.
    settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else None
    # Dask runs equal tasks only once, so each task gets an argument that no other has.
    return executor.submit(_on_worker, uuid4().hex, settings, function, *arguments)


def _on_worker(
    token: str, settings: dict[str, Any] | None, function: Callable[..., Any], *arguments: Any
) -> Any:
    sklearn = sys.modules.get("sklearn")
    with sklearn.config_context(**settings) if sklearn and settings else nullcontext():
        return copy(call(function, *arguments))  # the thread's next task may reuse its buffer


def checked_executor(executor: Executor | None) -> Executor | None:
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor={executor!r} is no concurrent.futures.Executor.")
    return executor


def checked_exceptions(skip: Any) -> Any:
    if isinstance(skip, tuple):
        return tuple(map(checked_exceptions, skip))
    if not (isinstance(skip, type) and issubclass(skip, Exception)):
        raise TypeError(f"skip holds {skip!r}. Pass an exception's class, or a tuple of them.")
    return skip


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
