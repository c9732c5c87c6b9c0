"""A whole run: read f's values, choose t, and run the method alone or in rounds that certify."""

from dataclasses import replace

import numpy as np

from explorer.core.oracle import Algorithm, Budget
from explorer.core.reading import Contradiction, Reading
from explorer.tester.bounds.bound import Name
from explorer.tester.certifying import CertifyingRound, may_stop
from explorer.tester.goals import Goal
from explorer.tester.options import Options
from explorer.tester.pilot import pilot
from explorer.tester.smoothing_time import measured_time
from explorer.tester.supplied import gradient_is_usable

_STREAM = 1  # keeps these draws apart from those of a method with the same seed


def steps(options: Options, goal: Goal) -> Algorithm[None]:
    """Yields a `Report` at each checkpoint.

    A value may show that the earlier ones were misread, as 0.3 does after zeros and ones. The run
    then starts again, with the queries that are left.
    """
    rng = np.random.default_rng([options.rng, _STREAM])
    budget = yield from Budget.of(options.queries)
    adaptive = options.polish or options.measures_t
    values, shared = yield from pilot(options.n, options.queries, adaptive, rng)
    while True:
        reading = Reading(values, literally=options.restricted)
        if options.restricted and not reading.bounded:
            raise ValueError(
                f"f gave {values[abs(values).argmax()]:.7g}, but the members of a class have "
                "values in [-1, 1]. Leave out s, surface_area and among, or make f give labels, "
                "as from_model does with threshold=."
            )
        reading.shared = shared
        rest = replace(options, queries=budget.left, reading=reading)
        try:
            return (yield from reading.applied(_once_read(rest, goal, rng)))
        except Contradiction as later:
            if later.reading is not reading:
                raise
            if budget.left < options.method.fewest_queries:
                later.add_note("Too few queries were left to start again. Raise queries.")
                raise
            values = np.r_[values, later.values.ravel()]


def _once_read(options: Options, goal: Goal, rng: np.random.Generator) -> Algorithm[None]:
    budget = yield from Budget.of(options.queries)
    if options.has_gradient:
        usable = yield from gradient_is_usable(options, rng)
        options = replace(options, has_gradient=usable, queries=budget.left)
    if options.certify and not options.reading.shared:  # the bounds need independent rows
        yield from _rounds(options, goal, rng)
    else:
        t = yield from _smoothing_time(options, options.queries, rng)
        yield from options.method.run(replace(options, t=t, queries=budget.left), goal).steps()


def _smoothing_time(options: Options, queries: int, rng: np.random.Generator) -> Algorithm[float]:
    if not options.measures_t:
        return options.t
    none = np.empty((options.n, 0))
    return max(options.t, (yield from measured_time(none, options.method.longest_t, queries, rng)))


def _rounds(options: Options, goal: Goal, rng: np.random.Generator) -> Algorithm[None]:
    """Ever larger rounds, until the two bounds are within the tolerance. Each has its own risk.

    Each also measures t from its own queries, so an early stop pays little for that.
    """
    least: dict[int, tuple[float, Name]] = {}
    for number, queries in enumerate(options.rounds, 1):
        budget = yield from Budget.of(queries)
        t = yield from _smoothing_time(options, queries, rng)
        last = number == len(options.rounds)
        shares = options.method.last_round if last else options.method.early_round
        run = CertifyingRound(replace(options, t=t), goal, budget.left, shares, least, rng)
        report = yield from run.steps()
        if last or may_stop(report, options, goal):
            break
        yield report._replace(stage="certify")
    yield report._replace(stage="score")
