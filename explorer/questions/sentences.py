"""A result's numbers in words, which claim no more than the evidence shows."""

from __future__ import annotations

from math import ceil, floor, isclose, log10
from typing import TYPE_CHECKING

from explorer.core.metadata import HasMetadata, metadata
from explorer.core.words import counted, percent

if TYPE_CHECKING:
    from explorer.questions.result import Result

CLOSE = 0.15  # of the ceiling: a score this near to the upper bound leaves little to find
_MOSTLY = 0.75  # of the points: f is called mostly constant if one label has this share
_MOST_DIGITS = 6  # after the point, however small f's values are


def digits(result: Result) -> int:
    """Two decimals, and more for a function of small amplitude."""
    return min(1 - floor(log10(min(result.ceiling, 0.5) or 0.5)), _MOST_DIGITS)


def between(low: float, high: float, places: int) -> str:
    """A range, rounded outwards."""
    unit = 10**places
    ends = floor(round(low * unit, 6)) / unit, ceil(round(high * unit, 6)) / unit
    return "between " + " and ".join(f"{end:z.{places}f}" for end in ends)


def directions(count: int) -> str:
    return counted(count, "direction")


def of_ceiling(result: Result) -> str:
    """What follows the score of a real-valued function."""
    return f" of a ceiling of {result.ceiling:.{digits(result)}f}" if result.ceiling < 1 else ""


def confidence(result: Result) -> str:
    """What follows a pair of bounds."""
    return "(95% confidence)" if result.bound and result.bound.proved else "(about 95% confidence)"


def headline(result: Result) -> str:
    """How many directions the witness reads, and how often it agrees with f.

    It describes the witness. How many directions f itself has is more than a score can show.
    """
    options, constant = result.options, percent(result.baseline_agreement)
    where = _unless_zero(result)
    if result.ceiling == 0:
        return "f is 0 at every point that was scored."
    if _beats_the_constant(result):
        found = f"A function of {directions(result.used)} (out of {options.n:,})"
        if options.among is not None:  # its directions are the class's, and may repeat each other
            name = options.witnesses.describe(options.k, None)
            found = f"The best member found in the class ({name})"
        return (
            f"{found} {_agrees(result)} on {percent(result.sign_agreement)} of random "
            f"points{where}, against {constant} for the best constant."
        )
    same = f"f has the same {'label' if result.ceiling == 1 else 'sign'}"
    if result.baseline_agreement == 1:
        return f"{same} at every point that was scored{where}, so a constant agrees with it there."
    members = f"function of {directions(options.k)}{' in this class' * options.restricted}"
    if result.baseline_agreement >= _MOSTLY:
        return (
            f"{same} on {constant} of random points{where}, and no {members} was found to do "
            "clearly better than that constant."
        )
    return (
        f"No {members} was found to beat a constant, which agrees with f on {constant} of "
        f"random points{where}."
    )


def details(result: Result) -> str:
    """The witness's correlation, and what is known of the best possible one."""
    (low, high), places, options = result.interval, digits(result), result.options
    score = (
        f"The best function found, the witness, has correlation {result.correlation:z.{places}f}"
    )
    spent = f"{of_ceiling(result)}, after {result.queries:,} queries."
    if (bound := result.bound) is None:
        margin = max(result.correlation - low, high - result.correlation, 10**-places / 2)
        parts = [f"{score} ± {margin + 1e-9:.{places}f}{spent}"]
    else:
        members = "in this class" if options.restricted else f"with {directions(options.k)}"
        bounds = f"{between(bound.lower, bound.value, places)} {confidence(result)}"
        parts = [score + spent, f"The best possible {members} is {bounds}."]
        if min(bound.value, result.ceiling) - high > CLOSE * result.ceiling:
            parts.append("A gap between the bounds is no sign that a better function exists.")
    if result.converged is not None and result.stage == "score":
        ended = "The bounds are" if result.converged else "The budget ended before the bounds came"
        parts.append(f"{ended} within {options.tolerance:g}.")
    if result.borderline:
        parts.append("Borderline: its interval includes the list's level.")
    return " ".join(parts)


def remarks(result: Result) -> str:
    """What the run chose for itself, and whether it had too few queries."""
    said = []
    if result.options.measures_t:
        said.append(f"The run chose the smoothing time t = {result.options.t:.2g}.")
    if not result.resolved and result.stage != "gradients":
        said.append("There were too few queries to see the directions: a low score proves nothing.")
    return " ".join(said)


def listing(listed: list[Result]) -> str:
    """The outcome of `list_decode`."""
    if not listed:
        return "No witness was found to reach the level ρ − ε."
    scores = ", ".join(
        f"{result.correlation:.{digits(result)}f}{' (borderline)' * result.borderline}"
        for result in listed
    )
    found = "witnesses were found, with correlations"
    found = found if len(listed) > 1 else "witness was found, with correlation"
    return f"{len(listed)} {found} {scores}{of_ceiling(listed[0])}."


def scores(result: Result) -> dict[str, str]:
    """The summary's rows on the score, and on what it is to be compared with."""
    places = digits(result) + 1

    def estimated(value: float, interval: tuple[float, float]) -> str:
        return "{0:z.{3}f} ({1:z.{3}f} to {2:z.{3}f})".format(value, *interval, places)

    rows = {
        "correlation": f"{estimated(result.correlation, result.interval)}, with its 95% interval",
        "best constant": estimated(result.baseline, result.baseline_interval),
    }
    if result.ceiling < 1:
        ceiling = estimated(result.ceiling, result.ceiling_interval)
        rows["ceiling"] = f"{ceiling}, which is E|f|: no function can score more"
    if (bound := result.bound) is not None:
        source = f"by the {bound.name} bound" if bound.value < 1 else "since no bound is lower"
        rows["upper bound"] = f"{bound.value:.{places}f}, {source}"
        rows["assumes"] = bound.assumes
    return rows


def _beats_the_constant(result: Result) -> bool:
    """Clearly, or else by fixing most of the constant's errors, which a rare class makes few."""
    halfway = (result.baseline + result.ceiling) / 2
    return result.interval[0] > result.baseline_interval[1] or result.correlation > halfway


def _unless_zero(result: Result) -> str:
    """What follows a share of points. A point at which f is 0 has no sign, and is not counted."""
    known = metadata(result.function)
    where = f"the answer is {' or '.join(known.sides)}" if known.is_model else "f is not 0"
    return "" if result.labels.all() else f" where {where}"


def _agrees(result: Result) -> str:
    """Where f or the witness takes values inside (−1, 1), only their signs were compared."""
    if (subject := metadata(result.function).subject) != HasMetadata.subject:
        return f"tells {subject}"
    labels = isclose(2 * result.sign_agreement, 1 + result.correlation)
    return "agrees with f" if labels else "agrees in sign with f"
