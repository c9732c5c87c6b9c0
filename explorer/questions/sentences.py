"""A result's numbers in words, which claim no more than the evidence shows."""

from __future__ import annotations

from math import ceil, floor, isclose, log10
from typing import TYPE_CHECKING

from explorer.core.words import counted, percent
from explorer.questions.scores import Correlations, Score

if TYPE_CHECKING:
    from explorer.questions.result import Result

CLOSE = 0.15  # of the most that is possible: a score this near to its bound leaves little to find
_MOSTLY = 0.75  # of the points: f is called mostly constant if one label has this share
_MOST_DIGITS = 6  # after the point, however small f's values are
_SHARED = (
    "There are no bounds, since they need independent answers, and the rows of one call to f share "
    "some randomness. Draw it afresh for each row, or hold it fixed."
)
_UNRESOLVED = "the run may have missed some directions, so a low score proves nothing"


def correlations(result: Result) -> Correlations | None:
    """The result's correlations, if those are what drove the run."""
    return None if result.amounts else result.scores.correlations


def limits(result: Result) -> tuple[float, float]:
    """The best constant's score, and the ceiling that no score passes."""
    signs = correlations(result)
    return (signs.baseline.value, signs.ceiling.value) if signs else (0.0, 1.0)


def beats_the_constant(result: Result) -> bool:
    """Clearly, or else by fixing most of the constant's errors, which a rare class makes few."""
    signs, score = correlations(result), result.score
    constant = signs.baseline.interval[1] if signs else 0
    return score.interval[0] > constant or score.value > sum(limits(result)) / 2


def digits(result: Result) -> int:
    """Two decimals, and more for a correlation with a function of small amplitude."""
    return min(1 - floor(log10(min(limits(result)[1], 0.5) or 0.5)), _MOST_DIGITS)


def between(low: float, high: float, places: int) -> str:
    """A range, rounded outwards."""
    unit = 10**places
    ends = floor(round(low * unit, 6)) / unit, ceil(round(high * unit, 6)) / unit
    return "between " + " and ".join(f"{end:z.{places}f}" for end in ends)


def directions(count: int) -> str:
    return counted(count, "direction")


def of_ceiling(result: Result) -> str:
    """What follows the correlation with a real-valued function."""
    ceiling = limits(result)[1]
    return f" of a ceiling of {ceiling:.{digits(result)}f}" if ceiling < 1 else ""


def confidence(result: Result) -> str:
    """What follows a pair of bounds."""
    proved = result.bound and result.bound.proved
    return "(95% confidence)" if proved else "(approximate, at about 95% confidence)"


def why_no_bound(result: Result) -> str:
    """Why a run that was asked to certify has no upper bound. Empty if it has one."""
    if result.bound:
        return result.bound.withheld
    return _SHARED if result.options.certify else ""


def headline(result: Result) -> str:
    """How many directions the witness reads, and how well it explains f.

    It describes the witness. How many directions f itself has is more than a score can show.
    """
    options, signs = result.options, correlations(result)
    if not result.scores.varies:
        same = "label" if options.reading.labels else "value"
        return f"f has the same {same} at every point that was scored, as a constant would."
    if not beats_the_constant(result):
        return _nothing_found(result)
    found = f"A function of {directions(result.used)} (out of {options.n:,})"
    if signs is None:
        return f"{found} explains {percent(result.score.value)} of f's variance on random points."
    constant = percent(signs.baseline_agreement)
    if options.among is not None:  # its directions are the class's, and may repeat each other
        found = f"The best member found in the class ({options.witnesses.describe(options.k)})"
    return (
        f"{found} {_agrees(signs)} on {percent(signs.agreement)} of random points"
        f"{_unless_zero(result)}, against {constant} for the best constant."
    )


def details(result: Result) -> str:
    """The witness's score, and what is known of the best possible one."""
    score, places, options, bound = result.score, digits(result), result.options, result.bound
    (low, high), ceiling = score.interval, limits(result)[1]
    if result.amounts and not result.scores.varies:
        return f"So there was no variance to explain, after {result.queries:,} queries."
    said = f"The best function found, the witness, has correlation {score.value:z.{places}f}"
    if result.amounts:
        said = f"The best function found explains a share of {score.value:z.{places}f}"
    spent = f"{of_ceiling(result)}, after {result.queries:,} queries."
    if bound is None or bound.withheld:
        margin = max(score.value - low, high - score.value, 10**-places / 2)
        parts = [f"{said} ± {margin + 1e-9:.{places}f}{spent}", why_no_bound(result)]
    else:
        members = "in this class" if options.restricted else f"with {directions(options.k)}"
        bounds = f"{between(bound.lower, bound.value, places)} {confidence(result)}"
        covers = f", among functions {bound.covers}" if bound.covers and bound.value < 1 else ""
        parts = [said + spent, f"The best possible {members} is {bounds}{covers}."]
        if min(bound.value, ceiling) - high > CLOSE * ceiling:
            parts.append("The gap leaves open whether a better function exists.")
        if options.tolerance is not None and result.stage == "score":
            ended = "are" if result.converged else "are not"
            parts.append(f"The bounds {ended} within {options.tolerance:g}.")
    if result.borderline:
        parts.append("Borderline: its interval includes the list's level.")
    return " ".join(filter(None, parts))


def remarks(result: Result) -> str:
    """What the run chose for itself, and whether it may have missed something."""
    said, options = [], result.options
    if options.measures_t and options.t < options.method.longest_t:
        said.append(f"The run chose the smoothing time t = {options.t:.2g}, for f's fine detail.")
    if not result.resolved and result.stage == "score":
        said.append(f"{_UNRESOLVED.capitalize()}.")
    return " ".join(said)


def listing(listed: list[Result]) -> str:
    """The outcome of `list_decode`."""
    if not listed:
        return "No witness was found to reach the level."
    scores = ", ".join(
        f"{result.score.value:.{digits(result)}f}{' (borderline)' * result.borderline}"
        for result in listed
    )
    found = "witnesses were" if len(listed) > 1 else "witness was"
    return (
        f"{len(listed)} {found} found, with {listed[0].score.name} {scores}{of_ceiling(listed[0])}."
    )


def estimated(score: Score, places: int) -> str:
    """A score with its interval."""
    return "{0:z.{3}f} ({1:z.{3}f} to {2:z.{3}f})".format(score.value, *score.interval, places)


def rows(result: Result) -> dict[str, str]:
    """The table of a summary."""
    options, places = result.options, digits(result) + 1
    rows = {}
    if signs := correlations(result):
        rows["correlation"] = f"{estimated(signs.witness, places)}, with its 95% interval"
        rows["best constant"] = estimated(signs.baseline, places)
        if signs.ceiling.value < 1:
            ceiling = estimated(signs.ceiling, places)
            rows["ceiling"] = f"{ceiling}, which is E|f|: no function can score more"
    else:
        rows["explained"] = f"{estimated(result.variance, places)}, with its rough 95% interval"
    if (bound := result.bound) and not bound.withheld:
        source = f"by the {bound.name} bound" if bound.value < 1 else "since no bound is lower"
        rows["upper bound"], rows["assumes"] = f"{bound.value:.{places}f}, {source}", bound.assumes
    eigenvalues = ", ".join(f"{value:.3g}" for value in result.eigenvalues[: options.k + 2])
    floor = f"{result.kept} above the noise floor of {result.noise_floor:.2g}"
    rows["eigenvalues"], rows["witness"] = f"{eigenvalues}; {floor}", _witness(result)
    if options.measures_t:
        rows["t"] = f"{options.t:.2g}, chosen for this function"
    if not result.resolved:
        rows["unresolved"] = _UNRESOLVED
    return rows


def _witness(result: Result) -> str:
    name = result.options.witnesses.describe(result.options.k, result.fit.link)
    if result.parameters is not None and result.parameters.size:
        name += f" with parameters {result.parameters.round(3).tolist()}"
    return name + (", averaged over directions outside the subspace" if result.averaged else "")


def _nothing_found(result: Result) -> str:
    options, signs = result.options, correlations(result)
    members = f"function of {directions(options.k)}{' in this class' * options.restricted}"
    if signs is None:
        return f"No {members} was found that clearly explains some of f's variance."
    share = f"{percent(signs.baseline_agreement)} of random points{_unless_zero(result)}"
    if signs.baseline_agreement < _MOSTLY:
        return f"No {members} was found to beat a constant, which agrees with f on {share}."
    return (
        f"f has the same {'label' if options.reading.labels else 'sign'} on {share}, and no "
        f"{members} was found to do clearly better than that constant."
    )


def _unless_zero(result: Result) -> str:
    """What follows a share of points. A point at which f is 0 has no sign, and is not counted."""
    return "" if result.labels.all() else " where f is not 0"


def _agrees(signs: Correlations) -> str:
    """Where f or the witness takes values inside (−1, 1), only their signs were compared."""
    labels = isclose(2 * signs.agreement, 1 + signs.witness.value)
    return "agrees with f" if labels else "agrees in sign with f"
