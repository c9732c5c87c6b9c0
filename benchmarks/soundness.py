"""1,000 tolerant tests of generated functions that are near their class."""

from typing import NamedTuple

from generated import Case, case

import explorer
from explorer.core.reading import Contradiction
from explorer.tester.methods import METHODS

RUNS = 1000


class Outcome(NamedTuple):
    method: str
    queries: int
    at_near: bool
    verdict: str
    too_low: bool


def outcome(near: Case):
    options = near.options
    about = options["method"], options["queries"], near.distance == options["near"]
    try:
        verdict = explorer.tolerant_test(near.f, **options)
    except Contradiction:  # its labels turned out to be amounts, as the budget ended
        return Outcome(*about, "undecided", False)
    if verdict.verdict == "reject":
        print(near.name, options, verdict, sep="\n")
    return Outcome(*about, verdict.verdict, verdict.estimate.upper < near.score)


def row(name, outcomes):
    def share(verdict):
        return f"{sum(o.verdict == verdict for o in outcomes) / len(outcomes):.0%}"

    rejected = [o.at_near for o in outcomes if o.verdict == "reject"]
    return {
        "cases": name,
        "runs": len(outcomes),
        "accepted": share("accept"),
        "undecided": share("undecided"),
        "rejected, nearer than near": rejected.count(False),
        "rejected, exactly at near": rejected.count(True),
        "upper below the planted score": sum(o.too_low for o in outcomes),
    }


def rows():
    outcomes = [outcome(case(seed)) for seed in range(RUNS)]
    yield row("All", outcomes)
    for method, default in ((name, each.queries) for name, each in METHODS.items()):
        runs, name = [o for o in outcomes if o.method == method], method.capitalize()
        yield row(name, runs)
        yield row(f"{name}, default budget", [o for o in runs if o.queries == default])
    runs = [o for o in outcomes if o.method == "explicit"]
    yield row("Explicit, under 3,000 queries", [o for o in runs if o.queries < 3000])
