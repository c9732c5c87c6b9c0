"""A whole run: choose t, then run the method alone, or in rounds that also bound from above."""

from dataclasses import replace

import numpy as np

from explorer.core.oracle import Algorithm, Budget
from explorer.tester.bounds.bound import Name
from explorer.tester.certifying import CertifyingRound, may_stop
from explorer.tester.explicit import Explicit
from explorer.tester.goals import Goal
from explorer.tester.implicit import Implicit
from explorer.tester.options import DEFAULT_T, Options
from explorer.tester.smoothing_time import measured_time

_STREAM = 1  # keeps these draws apart from those of a method with the same seed


def steps(options: Options, goal: Goal) -> Algorithm[None]:
    """Yields a `Report` at each checkpoint, with the t that was chosen."""
    rng = np.random.default_rng([options.rng, _STREAM])
    budget = yield from Budget.of(options.queries)
    if options.measures_t:
        t = yield from measured_time(options.n, DEFAULT_T["explicit"], options.queries, rng)
        # A class's own t is the finest that it can need. A smoother f is better off with more.
        least = 0 if options.witnesses.smoothness is None else options.t
        options = replace(options, t=options.t if t is None else max(t, least))
    if options.certify:
        yield from _rounds(options, goal, options.queries - budget.left, rng)
    else:
        method = Explicit if options.method == "explicit" else Implicit
        yield from method(replace(options, queries=budget.left), goal).steps()


def _rounds(options: Options, goal: Goal, used: int, rng: np.random.Generator) -> Algorithm[None]:
    """Ever larger rounds, until the two bounds are within the tolerance. Each has its own risk."""
    *earlier, last = options.rounds
    least: dict[int, tuple[float, Name]] = {}
    for budget in earlier:
        report = yield from CertifyingRound(options, goal, budget, least, rng).steps()
        if may_stop(report, options, goal):
            break
        yield report
    else:
        report = yield from CertifyingRound(options, goal, last - used, least, rng).steps()
    yield report._replace(stage="score")
