"""Tolerant testing (Theorems 1.2 and 1.6): from an estimated correlation to a verdict."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.core import checks
from explorer.core.display import Summarised
from explorer.questions.result import Result
from explorer.questions.sentences import CLOSE, between
from explorer.tester.options import DEFAULT_T

_SEARCH_SLACK = 0.05  # of the ceiling: how far under its optimum a class's search may land
_FINE_T = 0.002  # what a surface area of about 6 asks for
_FAINT = 0.1  # a ceiling under which scaling f up helps more than anything else
_MEASURABLE = 0.8  # a ceiling under this share of its interval's high end is about zero


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Summarised):
    """The outcome of `tolerant_test`.

    Attributes:
        verdict, reason: The word, and the evidence for it.
        hidden: Lemma 3.2's bound on the correlation with P_t f that discarded directions can hide.
        estimate: The result that it was read off.
        certified: True for an acceptance, and for a rejection that the upper bound proves.
    """

    verdict: Literal["accept", "reject", "undecided"]
    reason: str
    hidden: float
    estimate: Result
    certified: bool = False

    @property
    def sentence(self) -> str:
        """The word, whether it is certified, and the class that it is about."""
        options = self.estimate.options
        members = options.witnesses.describe(options.k, None)
        if f"k = {options.k}" not in members:
            members += f" (k = {options.k})"
        if self.verdict == "undecided":
            return f"Undecided. The class is {members}."
        word = f"{self.verdict.capitalize()}, {'certified' if self.certified else 'not certified'}"
        return f"{word}. The class is {members}."

    def summary(self) -> str:
        return (
            f"{self.sentence} {self.reason}\nDiscarded directions can hide at most "
            f"{self.hidden:.2f} of the smoothed function's correlation (Lemma 3.2).\n"
            f"{self.estimate}"
        )


def thresholds(near: float, far: float) -> tuple[float, float]:
    near, far = checks.number("near", near, 0, 0.5), checks.number("far", far, 0, 0.5)
    if not near < far < 0.5:
        raise ValueError(
            f"near = {near} and far = {far} are distances, and need near < far < 0.5. "
            "Lower near, or choose a far between the two."
        )
    return near, far


def judge(result: Result, near: float, far: float) -> Verdict:
    """Accept on a witness, and reject on an upper bound. A failed search alone decides nothing."""
    near, far = thresholds(near, far)
    close, distant, midpoint = 1 - 2 * near, 1 - 2 * far, 1 - near - far
    hidden, bound, ceiling = _hidden(result), result.bound, result.ceiling
    if ceiling < _MEASURABLE * result.ceiling_interval[1]:
        reason = (
            f"E|f| is about {ceiling:.2g} on the sampled points, too near zero to measure a "
            "distance against. Scale f up if its values are small, or raise the budget."
        )
        return Verdict("undecided", reason, hidden, result)

    # Real-valued f cannot reach 1, so its correlation counts as a share of the ceiling E|f|.
    share = f" of the ceiling, {ceiling:.2g}" if ceiling < 1 else ""
    score, low = result.correlation / ceiling, result.interval[0] / result.ceiling_interval[1]
    if score >= midpoint and low > distant:
        reason = (
            f"On fresh points a witness reaches a correlation of at least {low:.3f}{share}, so "
            f"the distance is below {far:g}."
        )
        return Verdict("accept", reason, hidden, result, certified=True)
    if bound is not None and bound.value < close * bound.least_ceiling:
        most = bound.value / bound.least_ceiling if share else bound.value
        reason = (
            f"By the {bound.name} bound, no member scores more than {most:.3f}{share}, so the "
            f"distance is above {near:g}. Assumed: {bound.assumes}."
        )
        return Verdict("reject", reason, hidden, result, certified=True)
    suggested = np.inf if bound is None or bound.suggested is None else bound.suggested / ceiling
    if suggested < min(midpoint, close - _SEARCH_SLACK):
        reason = (
            "A fit on a few directions explains all of f but its noise, and a search of the class "
            f"on those directions reaches at most {suggested:.2f}{share}, short of the {close:.2f} "
            "of a near function. This trusts that search, and is no proof."
        )
        return Verdict("reject", reason, hidden, result)
    least = (result.lower or 0) / result.ceiling_interval[1]
    upper = 1.0 if bound is None else bound.value / max(bound.least_ceiling, bound.value, 1e-300)
    reason = (
        f"The best possible correlation is {between(least, upper, 2)}{share}. To accept takes "
        f"a score of {midpoint:g}, clear of {distant:g}, and to reject a bound under {close:g}. "
        f"{_advice(result, midpoint, least > distant)}"
    )
    return Verdict("undecided", reason, hidden, result)


def _advice(result: Result, midpoint: float, not_far: bool) -> str:
    """What stands between an undecided run and a verdict."""
    options, ceiling, high = result.options, result.ceiling, result.interval[1]
    if result.bound is None:
        return "Only certify=True can reject."
    if result.bound.name == "ceiling":
        return (
            "f has structure too fine to tell from noise. Give s or surface_area, to test it "
            "against smooth functions."
        )
    if ceiling < _FAINT:
        return "Margins do not shrink with f's values: scale f up towards ±1, or raise the budget."
    if not_far:
        return "f is not far, and may lie between the two: raise far to accept it."
    if high >= min(midpoint * ceiling, result.bound.value - CLOSE * ceiling):
        return "Sampling error is what is left: raise the budget, or move near and far apart."
    if result.resolved and result.kept > options.k:
        tighter = "raise the budget" if options.method == "explicit" else "use the explicit method"
        return (
            f"{result.kept} directions show, and no bound is tight enough to rule out {options.k}. "
            f"Try a larger k, or {tighter} for a tighter one."
        )
    if result.resolved and result.kept == options.k and options.restricted:
        return "Test without the class, to see whether it is the class or the search that fails."
    if options.measures_t and options.t < _FINE_T:
        return "f is so rough that its gradients hardly show: only a far larger budget can help."
    if options.measures_t:
        return "The search may have missed directions: raise the budget."
    other = "a lower t" if options.t >= DEFAULT_T["implicit"] else "a higher t, unless f is rough"
    other = "t='auto'" if options.method == "explicit" else other
    return (
        f"The search may have missed directions or fine detail: raise the budget, or try {other}."
    )


def _hidden(result: Result) -> float:
    """Lemma 3.2's √(kλ), where λ is the largest eigenvalue left out, plus the noise floor."""
    left_out = max([*result.eigenvalues[result.kept :][:1], 0]) + result.noise_floor
    if result.kept == len(result.eigenvalues):
        left_out = result.eigenvalues[-1] if result.kept < result.options.n else 0
    return float(np.sqrt(result.options.k * left_out))
