"""A direction as a formula in the user's own names and units."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import number
from explorer.inputs.encoding import Term

_READABLE = 12  # parts in a formula; a direction with more is called dense
_SHOWN = 5  # parts of a dense direction
_SPELLED = 6  # levels of one column; more are written as one looked-up effect
DIGITS = 7  # that a formula prints at most, which is all that single precision holds


class Formula:
    """The sum of `constant` and each term times its coefficient. `weights` set their order."""

    def __init__(
        self, terms: Sequence[Term], coefficients: Array, weights: Array, constant: float
    ) -> None:
        self._terms, self._coefficients = terms, coefficients
        self._weights, self._constant = weights, constant
        self._used = np.flatnonzero(coefficients).tolist()

    @cached_property
    def lookups(self) -> dict[str, list[int]]:
        """The places of the levels that are written as one term, by their column's name."""
        levels = defaultdict(list)
        for place in self._used:
            if self._terms[place].level is not None:
                levels[self._terms[place].name].append(place)
        return {name: places for name, places in levels.items() if len(places) > _SPELLED}

    @cached_property
    def spelled(self) -> list[int]:
        """The places of the other terms."""
        return sorted(set(self._used).difference(*self.lookups.values()))

    @property
    def dense(self) -> bool:
        return len(self) > _READABLE

    @property
    def zone(self) -> str | None:
        """As in `Notation`, if this is just a column of dates."""
        alone = len(self._used) == 1 and np.isclose(self._coefficients[self._used[0]], 1)
        return self._terms[self._used[0]].zone if alone else None

    def __len__(self) -> int:
        return len(self.spelled) + len(self.lookups)

    def __str__(self) -> str:
        sized = [
            (abs(self._weights[at]), self._coefficients[at], self._terms[at].text)
            for at in self.spelled
        ]
        for name, places in self.lookups.items():
            sized.append((np.linalg.norm(self._weights[places]), 1.0, f"lookup({name})"))
        parts = [part[1:] for part in sorted(sized, key=lambda part: -part[0])]
        if self.dense:
            shown = [(float(f"{size:.2g}"), text) for size, text in parts[:_SHOWN]]
            return f"{_sum(shown)} + … ({len(self) - _SHOWN:,} smaller terms)"
        parts.sort(key=lambda part: not np.isclose(part[0], 1))  # the leading term comes first
        return _sum(parts + [(self._constant, "")] * bool(self._constant)) if parts else "0"


def leading(terms: Sequence[Term], weights: Array) -> int:
    """The term that gets the coefficient 1: the strongest, or a positive one half as strong."""
    places = Formula(terms, weights, weights, 0).spelled or list(range(len(terms)))
    return places[np.argmax(np.where(weights > 0, 2, -1)[places] * weights[places])]


def rounded(coefficients: Array, digits: int) -> Array:
    """To that many significant digits."""
    result, used = np.zeros_like(coefficients), coefficients != 0
    result[used] = [float(f"{value:.{digits}g}") for value in coefficients[used]]
    return result


def _sum(parts: Sequence[tuple[float, str]]) -> str:
    text = ""
    for coefficient, name in parts:
        size = number(abs(coefficient), DIGITS)
        term = name if size == "1" and name else f"{size} {name}".strip()
        sign = "-" if coefficient < 0 else "+"
        text += f" {sign} {term}" if text else f"{sign}{term}".removeprefix("+")
    return text
