"""The computation behind one set of settings, cut into short steps. It has no widgets."""

from collections.abc import Callable, Hashable
from typing import TypeAlias, cast

from explorer.core.checks import Function
from explorer.core.oracle import Algorithm, Oracle, T
from explorer.core.run import Run
from explorer.models.explain.explanation import Explanation
from explorer.questions.result import Result

MainRun: TypeAlias = Run[list[Result]] | Run[Explanation]


class Session:
    """One run, and the extra runs that its panels ask for.

    A failure is kept in `error`, and the next `advance` repeats the call that failed. A
    `users_function` may be slow.
    """

    def __init__(self, start: Callable[[], MainRun], users_function: bool) -> None:
        self._start, self._users_function = start, users_function
        self.run: MainRun | None = None  # until the first `advance`, or if the settings are bad
        self.error: Exception | None = None
        self._extras: dict[str, tuple[Hashable, Run[object]]] = {}

    @property
    def latest(self) -> list[Result] | Explanation | None:
        return None if self.run is None else self.run.latest

    @property
    def done(self) -> bool:
        return self.run is not None and not self._unfinished()

    @property
    def progress(self) -> float:
        return min((run.progress for run in self._unfinished()), default=float(self.done))

    def advance(self) -> bool:
        """Work a little. Returns whether there is something new to show."""
        self.error = None
        try:
            self.run = self.run or self._start()
            return any(run.step() for run in self._unfinished()[:1])
        except Exception as error:  # a user's function can raise anything
            self.error = error
            return True

    def extra(
        self, name: str, key: Hashable, f: Function, algorithm: Algorithm[T], long: bool = False
    ) -> T | None:
        """What `algorithm` gives, from queries outside the budget. It is kept for this `key`.

        If it is `long`, or the function is a user's, this is None until `advance` gets there.
        """
        if name not in self._extras or self._extras[name][0] != key:
            run: Run[object] = Run(Oracle(f, paced=self._users_function), algorithm)
            while not (long or self._users_function or run.done):
                run.step()
            self._extras = self._extras | {name: (key, run)}  # a thread may be reading the old one
        return cast(T | None, self._extras[name][1].latest)

    def _unfinished(self) -> list[Run[object] | MainRun]:
        """The newest goes first, since the user is waiting for it."""
        runs = [self.run, *(run for _, run in self._extras.values())]
        return [run for run in reversed(runs) if run is not None and not run.done]
