"""Start the tester on a function, as a run whose checkpoints are results."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from explorer.core.checks import Function
from explorer.core.metadata import metadata
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.run import Run, attach_answer
from explorer.questions.reports import results_of
from explorer.questions.result import Result
from explorer.tester.goals import BEST, Goal
from explorer.tester.options import Options
from explorer.tester.pipeline import steps
from explorer.tester.scoring import next_report

_ZERO_ONE = (
    "f returned only values in [0, 1], and they were taken literally. If they are 0/1 "
    "labels or probabilities, return 2 * f(X) - 1, or booleans."
)
_ZERO_ONE_LINK = (
    "The best of your links returned only 0 and 1, and they were taken literally. If they are "
    "labels, return −1 and 1, or booleans."
)


def start(
    f: Function,
    options: Options,
    goal: Goal = BEST,
    executor: Executor | None = None,
    paced: bool = False,
) -> Run[list[Result]]:
    """Each checkpoint has a result for each witness that the `goal` asks for."""
    if goal.each_k and options.witnesses.fixed_k:
        raise TypeError("Your own links have a fixed k. Use estimate with among=, for that k.")
    oracle = Oracle(f, executor, paced)

    def checkpoints() -> Algorithm[list[Result]]:
        tester = steps(options, goal)
        results: list[Result] = []
        while True:
            report = yield from next_report(tester)
            results = results_of(report, f, options, oracle.queries, results)
            if report.stage == "score":
                break
            yield results
        return [replace(result, warning=_warning(result, oracle)) for result in results]

    return Run(oracle, checkpoints(), options.queries)


def _warning(result: Result, oracle: Oracle) -> str:
    """On values that may have been meant as 0/1 labels."""
    if oracle.may_be_zero_one and not metadata(result.function).is_model:
        return _ZERO_ONE
    own_links = result.options.witnesses.fixed_k
    return _ZERO_ONE_LINK if own_links and set(result.link(result.points)) == {0, 1} else ""


def followed(
    run: Run[list[Result]], progress: bool, answer: Callable[[list[Result]], Any]
) -> Iterator[list[Result]]:
    """The run's checkpoints. An exception carries the `answer` that is read off the last one."""

    def attach(error: BaseException, results: list[Result] | None) -> None:
        attach_answer(error, *((results[0], answer(results)) if results else (None, None)))

    yield from run.checkpoints(progress, attach)
    if run.latest and run.latest[0].warning:
        warnings.warn(run.latest[0].warning, stacklevel=4)
