"""A run in progress. Scripts and the app step through the same one."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from operator import itemgetter
from typing import Any, TypeAlias

from explorer.checks import Function
from explorer.failures import carrying
from explorer.offers import offers
from explorer.reports import results_of
from explorer.result import Result
from explorer.showing import progress_bar
from explorer.tester.goals import BEST, Goal
from explorer.tester.options import Options
from explorer.tester.oracle import Oracle
from explorer.tester.pipeline import steps

Answer: TypeAlias = Callable[[list[Result]], Any]
_first = itemgetter(0)


class Run:
    """Each `step` does a short piece of work. `results` holds the latest checkpoint."""

    def __init__(
        self,
        f: Function,
        goal: Goal = BEST,
        *,
        executor: Executor | None = None,
        paced: bool = False,
        **options: Any,
    ) -> None:
        self.options = Options.checked(f, **options)
        if goal.each_k and self.options.witnesses.fixed_k:
            raise TypeError("Your own links have a fixed k. Use estimate with among=, for that k.")
        self.results: list[Result] = []
        self.done = False
        self._f = f
        self._oracle = Oracle(f, executor, paced)
        self._steps = self._oracle.serve(steps(self.options, goal))

    @property
    def queries(self) -> int:
        """The rows that f has seen so far."""
        return self._oracle.queries

    @property
    def warning(self) -> str | None:
        """What the user should know about the values that f returned."""
        if offers(self._f).features or not self._oracle.looks_like_zero_one:
            return None
        return (
            "f returned only values in [0, 1], and they were taken literally. If they are 0/1 "
            "labels or probabilities, return 2 * f(X) - 1, or booleans."
        )

    def step(self) -> bool:
        """Call f at most once. Returns whether `results` changed.

        If f fails, this raises, and the next step repeats that call.
        """
        report = next(self._steps)
        if report is None:
            return False
        self.results = results_of(report, self._f, self.options, self.queries, self.results)
        self.done = report.stage == "score"
        return True

    def checkpoints(self, progress: bool, answer: Answer = _first) -> Iterator[list[Result]]:
        """Run to the end, yielding `results` whenever it changes.

        An exception carries the `answer` that is read off the results so far.
        """

        def so_far() -> dict[str, Any]:
            results = self.results
            if not results:
                return {"result": None, "answer": None}
            return {"result": results[0], "answer": answer(results)}

        with carrying(so_far), progress_bar(self.options.queries, "queries", progress) as bar:
            while not self.done:
                changed = self.step()
                bar.update(self.queries - bar.n)
                if changed:
                    yield self.results
        if self.warning:
            warnings.warn(self.warning, stacklevel=5)

    def finish(self, progress: bool = True, answer: Answer = _first) -> list[Result]:
        for _ in self.checkpoints(progress, answer):
            pass
        return self.results
