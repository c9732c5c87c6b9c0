"""Tolerant testing (Theorems 1.2 and 1.6): from the bounds on f's distance to a verdict."""

from dataclasses import dataclass
from math import floor, log10
from typing import Literal

from explorer.core import checks
from explorer.core.display import Summarised
from explorer.questions.result import Result, hidden_by_cut
from explorer.questions.sentences import (
    CLOSE,
    between,
    confidence,
    directions,
    limits,
    why_no_bound,
)
from explorer.tester.bounds.bound import Bound

_NO_PROOF = "This is no proof, since no sample can rule out a rare, huge value."
_SEARCH_SLACK = 0.025  # how much distance a class's search may lose against its best member


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Summarised):
    """The outcome of `tolerant_test`.

    Attributes:
        verdict, reason: The word, and the evidence for it.
        hidden: Lemma 3.2's bound on the correlation with P_t f that discarded directions can hide.
        estimate: The result that it was read off.
        certified: Whether the word rests on a bound that holds at any sample size.
    """

    verdict: Literal["accept", "reject", "undecided"]
    reason: str
    hidden: float
    estimate: Result
    certified: bool = False

    @property
    def sentence(self) -> str:
        """The word, whether it is certified, and what it says of f and the class."""
        options, bound = self.estimate.options, self.estimate.bound
        members = options.witnesses.describe(options.k)
        if f"k = {options.k}" not in members:
            members += f" (k = {options.k})"
        if self.verdict == "undecided":
            return f"Undecided: f may be near the class or far from it. The class is {members}."
        claim = "not far from" if self.verdict == "accept" else "not near"
        word = "certified: f is" if self.certified else "not certified: f seems"
        if self.verdict == "reject" and bound and bound.covers:
            members += f", if it is {bound.covers}"
        return f"{self.verdict.capitalize()}, {word} {claim} the class, which is {members}."

    def summary(self) -> str:
        lines = [f"{self.sentence} {self.reason}"]
        if (
            not self.estimate.amounts and self.hidden < limits(self.estimate)[1]
        ):  # or it limits nothing
            lines.append(
                f"Discarded directions can hide at most about {self.hidden:.2f} of the smoothed "
                "function's correlation (Lemma 3.2)."
            )
        return "\n".join([*lines, str(self.estimate)])


def thresholds(near: float, far: float) -> tuple[float, float]:
    near, far = checks.number("near", near, 0, 1), checks.number("far", far, 0, 1)
    if not near < far < 1:
        raise ValueError(
            f"near = {near} and far = {far} are distances, and need near < far < 1. "
            "Lower near, or choose a far between the two."
        )
    return near, far


def judge(result: Result, near: float, far: float) -> Verdict:
    """Accept if f is shown not to be far, and reject if it is shown not to be near."""
    near, far = thresholds(near, far)
    hidden, bound, options = hidden_by_cut(result, result.kept), result.bound, result.options
    if far >= 0.5 and not result.amounts:
        raise ValueError(
            f"near = {near} and far = {far}, but labels are never more than 0.5 from a constant. "
            "Choose a far below 0.5."
        )
    if bound is None:
        reason = why_no_bound(result) or "A verdict needs certify=True."
        return Verdict("undecided", reason, hidden, result)
    (low, high), midpoint = bound.distance, (near + far) / 2
    distance = "distance from f to the class"
    distance += ", which is the unexplained share of variance," * result.amounts
    reason = (
        f"The {distance} is {between(low, high, max(1 - floor(log10(far)), 3))} "
        f"{confidence(result)}, {_placed(low, high, near, far)}."
    )
    if high < far and (low <= near or _distance(result.score.value, result) <= midpoint):
        if result.amounts:
            reason += f" {_NO_PROOF}"
        elif not bound.proved:
            witness = "an average of members" if result.averaged else "only nearly in the class"
            reason += f" This is no proof, since the witness is {witness}."
        return Verdict("accept", reason, hidden, result, certified=bound.proved)
    if low > near:
        evidence = f"By the {bound.name} bound, no member is nearer. Assumed: {bound.assumes}."
        evidence += f" {_NO_PROOF}" * result.amounts
    elif (searched := _distance(bound.suggested, result)) > max(midpoint, near + _SEARCH_SLACK):
        evidence = (
            "A function of a few directions explains all of f but its noise, and a search of the "
            f"class on those directions comes no nearer than {searched:.2f}. The rejection trusts "
            "that search, and is no proof."
        )
    else:
        return Verdict("undecided", f"{reason} {_advice(result, bound, far)}", hidden, result)
    if limits(result)[1] < 1:
        evidence += " Distance is (1 - correlation/E|f|)/2, so only f's signs, as ±1, are at 0."
    if options.restricted:
        name = options.witnesses.describe(options.k)
        evidence += f" This rejects the class ({name}), and not the number of directions."
    certified = low > near and not result.amounts
    return Verdict("reject", f"{reason} {evidence}", hidden, result, certified)


def _distance(score: float | None, result: Result) -> float:
    if score is None or not (ceiling := limits(result)[1]):
        return 0
    return 1 - score if result.amounts else (1 - score / ceiling) / 2


def _placed(low: float, high: float, near: float, far: float) -> str:
    """Where a distance between `low` and `high` lies, beside near and far."""
    is_near, is_far, either = f"near = {near:g}", f"far = {far:g}", "where either answer is right"
    if high <= near or low >= far:
        return f"which is {'below' if high <= near else 'above'} both {is_near} and {is_far}"
    if near < low and high < far:
        return f"which lies between {is_near} and {is_far}, {either}"
    if high < far:
        return f"which is below {is_far}. So f is within {is_near}, or between the two, {either}"
    if low > near:
        return f"which is above {is_near}. So f is beyond {is_far}, or between the two, {either}"
    return f"which allows both {is_near} and {is_far}"


def _advice(result: Result, bound: Bound, far: float) -> str:
    """What stands between an undecided run and a verdict."""
    options, ceiling, high = result.options, limits(result)[1], result.score.interval[1]
    if bound.withheld:
        return bound.withheld
    if bound.name == "ceiling":
        return (
            "f has detail too fine to tell from noise. Give s or surface_area, to test it "
            "against smooth functions."
        )
    if _distance(result.score.value, result) < far or high >= bound.value - CLOSE * ceiling:
        return "The bounds are not close enough: raise the budget, or move near and far apart."
    if result.resolved and result.kept > options.k:
        tighter = (
            "raise the budget" if options.method.finds_directions else "use the explicit method"
        )
        return (
            f"The spectrum shows {directions(result.kept)}, and no bound is tight enough to rule "
            f"out {options.k}. Try a larger k, or {tighter} for a tighter bound."
        )
    if options.restricted:
        return (
            "The search may have missed the best member. Test without the class, to see whether "
            "it finds f's directions, or raise the budget."
        )
    remedy = "raise the budget" + ("" if options.measures_t else ", or leave t out")
    return f"The search may have missed directions or fine detail: {remedy}."
