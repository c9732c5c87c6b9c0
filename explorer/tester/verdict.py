"""Tolerant testing (Theorems 1.2 and 1.6): from an estimated correlation to a verdict."""

from typing import Literal, NamedTuple

import numpy as np

from explorer import checks
from explorer.tester.finding import Finding
from explorer.tester.spectrum import near_eigenvalue


class Judgement(NamedTuple):
    verdict: Literal["accept", "reject", "undecided"]
    reason: str
    hidden: float  # Lemma 3.2's bound on the correlation that discarded directions can hide


def thresholds(near: float, far: float) -> tuple[float, float]:
    near, far = checks.number("near", near, 0, 0.5), checks.number("far", far, 0, 0.5)
    if not near < far < 0.5:
        raise ValueError(
            f"near = {near} and far = {far} are distances, and need near < far < 0.5. "
            "Lower near, or choose a far between the two."
        )
    return near, far


def judge(finding: Finding, near: float, far: float) -> Judgement:
    """Accept or reject only when the interval, and for rejection the spectrum, allow it."""
    near, far = thresholds(near, far)
    k, t = finding.options.k, finding.options.t
    # Real-valued f cannot reach 1, so its correlation counts as a share of the ceiling E|f|.
    ceiling = finding.ceiling
    scores = (finding.correlation, *finding.interval)
    estimate, low, high = (score / ceiling if ceiling else 1.0 for score in scores)
    share = " of the ceiling" * (ceiling < 1)
    close, distant, midpoint = 1 - 2 * near, 1 - 2 * far, 1 - near - far
    # What a near function would lose if each of its directions were as blurred as this run's.
    weakest = max(ceiling**2 * near_eigenvalue(k, t, near), finding.eigenvalues[k - 1], 1e-300)
    allowance = close * k * 2 / np.pi * np.arctan(np.sqrt(finding.blur / weakest))
    left_out = max([*finding.eigenvalues[finding.kept :][:1], 0]) + finding.noise_floor
    if finding.kept == len(finding.eigenvalues):
        left_out = finding.eigenvalues[-1] if finding.kept < finding.options.n else 0
    hidden = float(np.sqrt(k * left_out))

    if estimate >= midpoint and low > distant:
        reason = (
            f"A witness reaches a correlation of at least {low:.2f}{share} on fresh points, so the "
            f"distance is below {far:g}. That witness backs the acceptance."
        )
        return Judgement("accept", reason, hidden)
    if estimate >= midpoint or high >= close:
        reason = (
            f"The interval, {low:.2f} to {high:.2f}{share}, is too wide to tell near ({close:.2f}) "
            f"from far ({distant:.2f}). Raise the budget."
        )
    elif not finding.resolved or high + allowance >= close:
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
        return Judgement("reject", reason, hidden)
    return Judgement("undecided", reason, hidden)
