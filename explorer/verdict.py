"""Tolerant testing (Theorems 1.2 and 1.6): from an estimated correlation to a verdict."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer import checks
from explorer.result import Result
from explorer.showing import Summarised
from explorer.tester.spectrum import near_eigenvalue


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Summarised):
    """The outcome of `tolerant_test`.

    Attributes:
        verdict, reason: The word, and the evidence for it.
        hidden: Lemma 3.2's bound on the correlation with P_t f that discarded directions can hide.
        estimate: The result that it was read off.
    """

    verdict: Literal["accept", "reject", "undecided"]
    reason: str
    hidden: float
    estimate: Result

    def summary(self) -> str:
        return (
            f"{self.verdict.capitalize()}. {self.reason}\nDiscarded directions can hide at most "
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
    """Accept or reject only when the interval, and for rejection the spectrum, allow it."""
    near, far = thresholds(near, far)
    k, t = result.options.k, result.options.t
    # Real-valued f cannot reach 1, so its correlation counts as a share of the ceiling E|f|.
    ceiling = result.ceiling
    scores = (result.correlation, *result.interval)
    estimate, low, high = (score / ceiling if ceiling else 1.0 for score in scores)
    share = " of the ceiling" * (ceiling < 1)
    close, distant, midpoint = 1 - 2 * near, 1 - 2 * far, 1 - near - far
    # What a near function would lose if each of its directions were as blurred as this run's.
    weakest = max(ceiling**2 * near_eigenvalue(k, t, near), result.eigenvalues[k - 1], 1e-300)
    allowance = close * k * 2 / np.pi * np.arctan(np.sqrt(result.blur / weakest))
    left_out = max([*result.eigenvalues[result.kept :][:1], 0]) + result.noise_floor
    if result.kept == len(result.eigenvalues):
        left_out = result.eigenvalues[-1] if result.kept < result.options.n else 0
    hidden = float(np.sqrt(k * left_out))

    if estimate >= midpoint and low > distant:
        reason = (
            f"A witness reaches a correlation of at least {low:.2f}{share} on fresh points, so the "
            f"distance is below {far:g}. That witness backs the acceptance."
        )
        return Verdict("accept", reason, hidden, result)
    if estimate >= midpoint or high >= close:
        reason = (
            f"The interval, {low:.2f} to {high:.2f}{share}, is too wide to tell near ({close:.2f}) "
            f"from far ({distant:.2f}). Raise the budget."
        )
    elif not result.resolved or high + allowance >= close:
        reason = (
            "The score is low, but the spectrum is too noisy to rule out a near function whose "
            "directions were missed. Raise the budget."
        )
    else:
        reason = (
            f"The best witness found reaches at most {high:.2f}{share}, short of the {close:.2f} "
            "of a near function. Rejection trusts the search, and is blind to structure finer "
            f"than t = {t:g}."
        )
        return Verdict("reject", reason, hidden, result)
    return Verdict("undecided", reason, hidden, result)
