"""Start the tester on a function, as a run whose checkpoints are results."""

from concurrent.futures import Executor

from explorer.core.checks import Function
from explorer.core.metadata import gradient_of
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.run import Run
from explorer.questions.result import Result, results_of
from explorer.tester.goals import BEST, Goal
from explorer.tester.options import Options
from explorer.tester.pipeline import steps
from explorer.tester.scoring import next_report


def start(
    f: Function,
    options: Options,
    goal: Goal = BEST,
    executor: Executor | None = None,
    paced: bool = False,
    gradient: Function | None = None,
) -> Run[list[Result]]:
    """Each checkpoint has a result for each witness that the `goal` asks for."""
    if goal.each_k and options.witnesses.fixed_k:
        raise TypeError("Your own links have a fixed k. Use estimate with among=, for that k.")
    oracle = Oracle(f, executor, paced, gradient=gradient or gradient_of(f))

    def checkpoints() -> Algorithm[list[Result]]:
        tester = steps(options, goal)
        results: list[Result] = []
        while True:
            report = yield from next_report(tester)
            results = results_of(report, f, options, oracle.queries, results)
            if report.stage == "score":
                return results
            yield results

    return Run(oracle, checkpoints(), options.queries)
