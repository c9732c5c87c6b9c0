"""The computation behind one set of settings, cut into short steps. It has no widgets."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias, cast

from explorer.core.checks import Function
from explorer.core.oracle import Algorithm, Oracle, T
from explorer.core.run import Run
from explorer.models.explain.explanation import Explanation
from explorer.questions.result import Result

MainRun: TypeAlias = Run[list[Result]] | Run[Explanation]


class Checkpoint(NamedTuple):
    latest: list[Result] | Explanation | None = None
    queries: int = 0
    progress: float = 0.0


class Session:
    """One run, and the extra runs that its panels ask for.

    A failure is kept in `error`, and the next `advance` repeats the call that failed. A
    `users_function` may be slow. The checkpoints are kept, so that a replay asks it nothing.
    """

    def __init__(self, start: Callable[[], MainRun], users_function: bool) -> None:
        self._start, self._users_function = start, users_function
        self.run: MainRun | None = None  # until the first `advance`, or if the settings are bad
        self.error: Exception | None = None
        self._extras: dict[str, tuple[Hashable, Run[object]]] = {}
        self._checkpoints: list[Checkpoint] = []
        self.replay: list[Checkpoint] = []  # the one on show, and those still to come

    @property
    def now(self) -> Checkpoint | MainRun:
        """Where the run is, or its replay."""
        return next(iter(self.replay), self.run or Checkpoint())

    @property
    def latest(self) -> list[Result] | Explanation | None:
        return self.now.latest

    @property
    def done(self) -> bool:
        return self.run is not None and not self.replay and not self._unfinished()

    @property
    def progress(self) -> float:
        return min(run.progress for run in [self.now, *self._unfinished()])

    def rewind(self) -> None:
        self.replay = [Checkpoint(), *self._checkpoints[:-1]]

    def advance(self) -> bool:
        """Work a little. Returns whether there is something new to show."""
        self.error = None
        if self.replay:
            self.replay = self.replay[1:]
            return True
        try:
            self.run = main = self.run or self._start()
            for run in self._unfinished()[:1]:
                if (news := run.step()) and run is main:
                    self._checkpoints.append(Checkpoint(main.latest, main.queries, main.progress))
                return news
        except Exception as error:  # a user's function can raise anything
            self.error = error
        return self.error is not None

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
