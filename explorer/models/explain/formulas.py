"""Directions as formulas in the user's own names and units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation, number
from explorer.inputs.encoding import Term
from explorer.models.explain.junta import Junta

READABLE = 12  # terms in a formula; a direction with more is called dense
_SHOWN = 5  # terms of a dense direction
DIGITS = 7  # that a formula prints at most, which is all that single precision holds


class Directions(NamedTuple):
    """A junta whose coordinates have about unit variance, and the user's version of those.

    `transform` gives its coordinates times `scales`, plus `shifts`.
    """

    junta: Junta
    scales: Array
    shifts: Array


def formula(terms: Sequence[Term], coefficients: Array, weights: Array, constant: float) -> str:
    """The terms in the order of their `weights`. A dense direction gets only its largest."""
    order = np.argsort(-abs(weights), kind="stable")
    order = order[coefficients[order] != 0]
    if not len(order):
        return "0"
    if len(order) > READABLE:
        shown = [(float(f"{coefficients[i]:.2g}"), terms[i].text) for i in order[:_SHOWN]]
        return f"{_sum(shown)} + … ({len(order) - _SHOWN:,} smaller terms)"
    parts = [(coefficients[i], terms[i].text) for i in order]
    parts.sort(key=lambda part: not np.isclose(part[0], 1))  # the leading term comes first
    return _sum(parts + ([(constant, "")] if constant else []))


def leading(weights: Array) -> int:
    """The term that gets the coefficient 1: the strongest, or a positive one half as strong."""
    return int(np.argmax(np.where(weights > 0, 2, -1) * weights))


def rounded(coefficients: Array, digits: int) -> Array:
    """To that many significant digits."""
    result, used = np.zeros_like(coefficients), coefficients != 0
    result[used] = [float(f"{value:.{digits}g}") for value in coefficients[used]]
    return result


def notations(terms: Sequence[Term], directions: Array, scales: Array) -> list[Notation]:
    """How each coordinate is written. It is a date if its formula is just a column of dates."""

    def notation(direction: Array, scale: float) -> Notation:
        used = np.flatnonzero(direction)
        if len(used) == 1 and np.isclose(direction[used[0]] * scale / terms[used[0]].scale, 1):
            return Notation(abs(scale), terms[used[0]].zone)
        return Notation(abs(scale))

    return list(map(notation, directions.T, scales.tolist()))


def _sum(parts: Sequence[tuple[float, str]]) -> str:
    text = ""
    for coefficient, name in parts:
        size = number(abs(coefficient), DIGITS)
        term = name if size == "1" and name else f"{size} {name}".strip()
        sign = "−" if coefficient < 0 else "+"
        text += f" {sign} {term}" if text else f"{sign}{term}".removeprefix("+")
    return text
