"""A run in progress: it pauses, resumes, and carries its partial answer through a failure."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic

from explorer.core.display import progress_bar
from explorer.core.oracle import Algorithm, Failure, Oracle, T

_WHERE = "The answer so far is in this exception's .answer: sys.last_value.answer"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. Any other exception from a run gets the same attribute.

    Attributes:
        answer: What the call would return, had the run ended at its last checkpoint, or None.
    """

    answer: Any = None


class Run(Generic[T]):
    """An algorithm and its oracle, advanced in short steps. Scripts and the app use the same one.

    The algorithm yields each checkpoint's answer, and returns the last. It may also yield a
    float, the share of its work that is done. Otherwise that is the share of the `budget` spent.
    After a failure, `salvage` may make a better answer than the latest from the queries so far.
    """

    def __init__(
        self,
        oracle: Oracle,
        algorithm: Algorithm[T],
        budget: int = 0,
        salvage: Callable[[T | None], T | None] = lambda latest: latest,
    ) -> None:
        self.latest: T | None = None
        self.done = False
        self.oracle, self._budget, self._salvage = oracle, budget, salvage
        self._steps = oracle.serve(algorithm)
        self._share: float | None = None
        self.fatal: BaseException | None = None  # what ended the algorithm itself

    @property
    def queries(self) -> int:
        """The queries that have been answered so far."""
        return self.oracle.queries

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        if self.done:
            return 1.0
        return self.queries / max(self._budget, 1) if self._share is None else self._share

    def step(self) -> bool:
        """Do a short piece of work, and return whether `latest` changed.

        If the user's function fails, this raises, and the next step repeats that call.
        """
        if self.fatal is not None:
            raise self.fatal
        try:
            report = next(self._steps)
        except StopIteration as stop:
            self.latest, self.done = stop.value, True
            return True
        except BaseException as error:
            self.fatal, report = error, Failure(error)
        if isinstance(report, Failure):
            self.latest = self._salvage(self.latest)
            raise report.error
        if isinstance(report, float):
            self._share = report
        elif report is not None:
            self.latest = report
            return True
        return False

    def checkpoints(
        self, progress: bool, attach: Callable[[BaseException, T | None], None]
    ) -> Iterator[T]:
        """Run to the end, and yield `latest` whenever it changes.

        `attach` puts the answer so far on an exception that ends the run.
        """
        with (
            carrying(lambda error: attach(error, self.latest)),
            progress_bar(self._budget, "queries", progress) as bar,
        ):
            while not self.done:
                changed = self.step()
                bar.update(self.queries - bar.n)
                if changed and self.latest is not None:
                    yield self.latest

    def answers(self, read: Callable[[T], Any], progress: bool) -> Iterator[Any]:
        """What is `read` off each checkpoint. An exception that ends the run carries the last."""
        answer = None
        for latest in self.checkpoints(progress, lambda error, _: attach_answer(error, answer)):
            yield (answer := read(latest))


@contextmanager
def carrying(attach: Callable[[BaseException], None]) -> Iterator[None]:
    """Let `attach` give an exception the work so far. Ctrl-C becomes `Interrupted`."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        attach(stop := Interrupted())
        raise stop from interrupt
    except Exception as error:
        attach(error)
        raise


def attach_answer(error: BaseException, answer: Any) -> None:
    """Give `error` an `.answer`, and say where it is."""
    vars(error)["answer"] = answer
    if isinstance(error, Interrupted):
        error.args = ("There was no answer yet." if answer is None else _WHERE,)
    elif answer is not None:
        error.add_note(_WHERE)
