"""A result's numbers in words, which claim no more than the evidence shows."""

from __future__ import annotations

from math import ceil, floor, log10
from typing import TYPE_CHECKING

from explorer.core.metadata import metadata

if TYPE_CHECKING:
    from explorer.questions.result import Result

EXPLAINS = 0.7  # of the most that a function could score
CLOSE = 0.15  # of the ceiling: a bound this near to the score leaves little to find
_SLIGHT = 0.25  # of the room between the baseline and the ceiling
_MOST_DIGITS = 6


def digits(result: Result) -> int:
    """Two decimals, and more for a function of small amplitude."""
    return min(1 - floor(log10(min(result.ceiling, 0.5) or 0.5)), _MOST_DIGITS)


def between(low: float, high: float, places: int) -> str:
    """A range, rounded outwards."""
    unit = 10**places
    ends = floor(round(low * unit, 6)) / unit, ceil(round(high * unit, 6)) / unit
    return " and ".join(f"{end:z.{places}f}" for end in ends)


def at_least(result: Result) -> float:
    """The optimum's lower side. Every class but a user's own holds the constants."""
    low = result.interval[0]
    return low if result.options.witnesses.fixed_k else max(low, 0)


def of_ceiling(result: Result) -> str:
    """What follows the score of a real-valued function."""
    return f" of a ceiling of {result.ceiling:.{digits(result)}f}" if result.ceiling < 1 else ""


def finding(result: Result) -> str:
    (low, high), places, upper = result.interval, digits(result), result.upper
    score = f"correlation {result.correlation:z.{places}f}"
    if upper is None:
        margin = max(result.correlation - low, high - result.correlation, 10**-places / 2)
        score += f" ± {margin + 1e-9:.{places}f}{of_ceiling(result)}"
    else:
        bracket = between(at_least(result), upper, places)
        score += f"{of_ceiling(result)}, and the optimum is between {bracket}"
    parts = [f"{_claim(result)}: {score}, after {result.queries:,} queries."]
    if upper is not None and min(upper, result.ceiling) - high > CLOSE * result.ceiling:
        parts.append("More may be there.")
    if result.converged is not None and result.stage == "score":
        ended = "The" if result.converged else "The budget ended before the"
        verb = "are" if result.converged else "came"
        parts.append(f"{ended} two sides {verb} within {result.options.tolerance:g}.")
    if result.borderline:
        parts.append("Borderline: the interval includes the list's level.")
    return " ".join(parts)


def _claim(result: Result) -> str:
    options, score, ceiling = result.options, result.correlation, result.ceiling
    gain, room = score - result.baseline, ceiling - result.baseline
    subject = metadata(result.function).subject
    beats = result.interval[0] > result.baseline_interval[1]
    high = score >= EXPLAINS * ceiling > 0
    if not beats and not (high and gain > room / 2):
        within = " in this class" if options.restricted else ""
        plural = "s" if options.k > 1 else ""
        return f"No function of {options.k} direction{plural}{within} was found to beat a constant"
    if not beats:
        what = f"{subject}, though a constant may do as well"
    elif high:
        bound = result.bound
        short = bound is not None and bound.measured and score < (1 - CLOSE) * bound.signal
        what = f"most of {subject}" if short else subject
        what += ", slightly better than a constant" if gain < _SLIGHT * room else ""
    elif result.bound is not None and score >= (1 - CLOSE) * result.bound.signal:
        what = f"{subject}, but for its noise"
    else:
        part = "little" if gain < _SLIGHT * room else "only part"
        several = f"{result.used} directions found explain"
        found = several if result.used > 1 else "direction found explains"
        return f"The {found} {part} of {subject}"
    verb = "explains" if result.used == 1 else "explain"
    return f"{result.used} of {options.n:,} directions {verb} {what}"


def scores(result: Result) -> dict[str, str]:
    """The summary's rows on the two sides, and on what they are to be compared with."""
    places = digits(result) + 1

    def span(interval: tuple[float, float]) -> str:
        return " to ".join(f"{end:z.{places}f}" for end in interval)

    rows = {"95% interval": span(result.interval)}
    if (bound := result.bound) is not None:
        source = f"by the {bound.name} bound" if bound.value < 1 else "since no bound is lower"
        rows["upper bound"] = f"{bound.value:.{places}f} with 95% confidence, {source}"
        rows["assumes"] = bound.assumes
    rows["baseline"] = (
        f"{result.baseline:.{places}f} ({span(result.baseline_interval)}), "
        "the best constant's correlation"
    )
    if result.ceiling < 1:
        rows["ceiling"] = (
            f"{result.ceiling:.{places}f} ({span(result.ceiling_interval)}), "
            "an estimate of E|f|, which no function can pass"
        )
    return rows
