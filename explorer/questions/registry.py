"""The questions that one can ask about a function. The library and the app both read this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.questions import sentences
from explorer.questions.answers import DirectionCount, best, reaching
from explorer.questions.result import Result
from explorer.questions.verdict import Verdict, judge
from explorer.tester.goals import BEST, EACH_K, LOCAL_OPTIMA, Goal

PIPELINE = ("function", "gradients", "spectrum", "subspace", "correlation")
MARKS = {"accept": "✔", "reject": "✘", "undecided": "?"}


class Parameter(NamedTuple):
    """A keyword of a question's call, as the app offers it."""

    title: str
    about: str
    default: float
    low: float
    high: float


def _verdict(verdict: Verdict, result: Result) -> str:
    return f"{MARKS[verdict.verdict]} {verdict.sentence}" if result.stage == "score" else "Testing…"


def _evidence(verdict: Verdict, result: Result) -> str:
    return f"{sentences.headline(result)} {verdict.reason if result.stage == 'score' else ''}"


@dataclass(frozen=True)
class Question:
    """What a run looks for, the answer that is read off its results, and how the app shows it."""

    title: str
    call: str = "estimate"  # the function in `explorer` that asks it
    goal: Goal = BEST
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    answer: Callable[..., Any] = best  # of the run's results, and the parameters as keywords
    part: str = "best"  # the name under which panels get the answer
    panels: tuple[str, ...] = PIPELINE
    model_panels: tuple[str, ...] = (
        "loadings",
        "subspace",
        *PIPELINE[1:3],
        "correlation",
        "function",
    )
    # These three take the answer, and then the results or the one in focus.
    focus: Callable[[Any, list[Result]], Result] = lambda answer, results: best(results)
    headline: Callable[[Any, Result], str] = lambda answer, result: sentences.headline(result)
    details: Callable[[Any, Result], str] = lambda answer, result: sentences.details(result)
    certifies: bool = False  # whether its answer needs the upper bound
    is_settled: Callable[..., bool] = lambda bound, **parameters: True  # see `Goal`
    k_keyword: str = "k"  # what `call` names k
    suited: Mapping[str, Any] = field(default_factory=dict)  # the settings that come with it
    swept: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # two settings to compare


QUESTIONS = {
    "estimate": Question("Best correlation"),
    "test": Question(
        "Near or far?",
        "tolerant_test",
        parameters={
            "near": Parameter(
                "Near",
                "An f that differs from the class on this share of points must not be rejected.",
                0.1,
                0,
                0.48,
            ),
            "far": Parameter(
                "Far",
                "One this far must not be accepted. In between, either is right.",
                0.2,
                0.01,
                0.49,
            ),
        },
        answer=lambda results, near, far: judge(results[0], near, far),
        part="verdict",
        headline=_verdict,
        details=_evidence,
        is_settled=lambda bound, near, far: bound.distance[0] > near or bound.distance[1] < far,
        certifies=True,
    ),
    "list": Question(
        "List the witnesses",
        "list_decode",
        LOCAL_OPTIMA,
        parameters={
            "rho": Parameter("Level ρ", "List what reaches ρ − ε.", 0.5, 0, 1),
            "epsilon": Parameter("Slack ε", "How far below ρ still counts.", 0.05, 0, 0.5),
        },
        answer=reaching,
        part="witnesses",
        headline=lambda listed, result: sentences.listing(listed),
        panels=("gallery", "function", "spectrum"),
        model_panels=("gallery", "loadings", "spectrum"),
    ),
    "count": Question(
        "How many directions?",
        "count_directions",
        EACH_K,
        parameters={
            "target": Parameter(
                "Target", "The share of what noise allows that is enough.", 0.9, 0, 1
            )
        },
        answer=DirectionCount,
        part="count",
        panels=("count", "spectrum", "function", "subspace"),
        model_panels=("count", "spectrum", "loadings", "subspace"),
        focus=lambda count, results: count.chosen,
        headline=lambda count, result: count.sentence,
        certifies=True,
        k_keyword="max_k",
        suited={"k": 5},
    ),
    "scaling": Question(
        "Accuracy against n",
        panels=("scaling", "spectrum", "subspace", "correlation"),
        suited={"queries": 50_000, "certify": False},
        swept={"n": (10, 30, 100, 300, 1000, 3000, 10_000), "method": ("explicit", "implicit")},
    ),
}
