"""1,000 tolerant tests of generated functions that are near their class."""

import warnings
from typing import NamedTuple

from generated import CLASSES, Case, case

import explorer
from explorer.tester.methods import METHODS

RUNS = 1000


class Outcome(NamedTuple):
    method: str
    queries: int
    kind: str
    at_near: bool
    verdict: str
    too_low: bool


def outcome(near: Case):
    options = near.options
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a class too rare to see
        verdict = explorer.tolerant_test(near.f, **options)
    if verdict.verdict == "reject":
        print(near.name, options, verdict, sep="\n")
    return Outcome(
        options["method"],
        options["queries"],
        near.kind,
        near.distance == options["near"],
        verdict.verdict,
        verdict.estimate.upper < near.score,
    )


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
    for kind in CLASSES:
        yield row(f"Class: {kind}", [o for o in outcomes if o.kind == kind])
