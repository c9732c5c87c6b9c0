"""Recovered directions, in terms of a user's named features."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import figure
from explorer.core.words import listed, percent

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_LISTED, _LEVELS, _PRINTED = 12, 4, 4  # features, levels of each, and directions in a printed table
_STABLE = 0.9  # the correlation of a direction with its matches under other seeds


@dataclass(frozen=True, eq=False, repr=False)
class Loadings:
    """Each direction on the named features. Arrays have a row per feature, in the table's order.

    Attributes:
        weights: What one standard deviation of a feature adds to each coordinate, in standard
            deviations of that coordinate. A category's weight has no sign, but its levels' have.
        correlations: Which features move with a coordinate, whether or not the model reads them.
        influence: Each feature's total Sobol index, as a share of their sum. It sets the ranking.
        read: False for a feature to which no change in the answer was traced.
        errors: The standard errors of `weights`. Only `explain` gives these, and what follows.
        stability: For each direction, its lowest correlation with a match from another seed.
        terms, coefficients, coefficient_errors: A (feature, level) for each number and each level,
            and what one of its own units adds to each coordinate. A number's level is None.
        term_weights, deviations: As `weights`, for each term; and each term's standard deviation.
        stable_terms: Whether each term came back, with its sign, in every fit from another seed.
    """

    features: list[str]
    correlations: Array
    weights: Array
    image_shape: tuple[int, ...] | None
    influence: Array
    read: Array
    errors: Array | None = None
    stability: Array | None = None
    terms: Sequence[tuple[str, str | None]] = ()
    coefficients: Array | None = None
    coefficient_errors: Array | None = None
    term_weights: Array | None = None
    deviations: Array | None = None
    stable_terms: Array | None = None

    @property
    def stable(self) -> Array | None:
        """Whether each direction came back under other seeds."""
        return None if self.stability is None else self.stability >= _STABLE

    def unstable_terms(self, direction: int) -> list[int]:
        """The places in `terms` of those that this direction has, and another seed did not find."""
        if self.stable_terms is None or self.coefficients is None:
            return []
        used = self.coefficients[:, direction] != 0
        return np.flatnonzero(used & ~self.stable_terms[:, direction]).tolist()

    def strongest(self, count: int) -> Array:
        """The rows of at most `count` features that the model reads, the most read first."""
        order = np.argsort(-self.influence, kind="stable")
        return order[self.read[order]][:count]

    def hidden(self, shown: int) -> str:
        """What a view of the `shown` strongest features leaves out."""
        weaker, unread = max(self.read.sum() - shown, 0), (~self.read).sum()
        parts = [f"{weaker:,} weaker"] if weaker else []
        parts += [f"{unread:,} to which no answer was traced"] if unread else []
        return f"Features not shown: {', and '.join(parts)}." if parts else ""

    def caveat(self) -> str:
        """Which directions should not be read."""
        if self.stable is None:
            return ""
        unused = abs(self.weights).sum(axis=0) == 0
        notes = [
            _about(unused, "not needed, and left at zero"),
            _about(~self.stable & ~unused, "not stable: another seed found others"),
        ]
        return " ".join(filter(None, notes))

    def to_pandas(self, levels: bool = False) -> Any:
        """A DataFrame with a row per feature. With `levels`, the coefficient of each term."""
        import pandas

        if not levels:
            columns = _numbered(
                correlation=self.correlations, weight=self.weights, error=self.errors
            )
            if self.terms:  # from `explain`
                columns = {"influence": self.influence} | columns
            table = pandas.DataFrame(columns, index=self.features)
            return (
                table.sort_values("influence", ascending=False, kind="stable")
                if self.terms
                else table
            )
        if not self.terms:
            raise ValueError("Only the loadings of explorer.explain have levels.")
        index = pandas.MultiIndex.from_tuples(
            [(feature, level or "") for feature, level in self.terms], names=["feature", "level"]
        )
        return pandas.DataFrame(
            _numbered(coefficient=self.coefficients, error=self.coefficient_errors), index=index
        )

    def figure(self) -> "Figure":
        """Bars for the strongest features."""
        return figure("loadings", loadings=self, bars=15)

    def image(self) -> "Figure":
        """Each direction as a picture: its `correlations` from `explain`, or else its `weights`."""
        if self.image_shape is None:
            raise ValueError("The features are not pixels. Pass image_shape=.")
        return figure("image", loadings=self)

    def levels(self, row: int) -> list[tuple[str, int]]:
        """A feature's levels that move the coordinates most, and their places in `terms`."""
        name, sizes = self.features[row], np.asarray(self.term_weights)
        terms = enumerate(self.terms)
        own = [(level, at) for at, (of, level) in terms if of == name and level is not None]
        own = [(level, at) for level, at in own if sizes[at].any()]
        return sorted(own, key=lambda level: -float(np.linalg.norm(sizes[level[1]])))[:_LEVELS]

    def _cells(self) -> list[list[str]]:
        directions = range(min(self.weights.shape[1], _PRINTED))
        if self.coefficients is None:
            kinds = {"correlation": self.correlations, "weight": self.weights}
        else:
            kinds = {"weight": self.weights}
        cells = [["feature", "influence", *(f"{n} {j + 1}" for j in directions for n in kinds)]]

        def numbers(arrays: Any, errors: Array | None, row: int) -> list[str]:
            return [
                f"{array[row, j]:+z.2f}" + ("" if errors is None else f" ± {errors[row, j]:.2f}")
                for j in directions
                for array in arrays
            ]

        for row in self.strongest(_LISTED):
            head = [self.features[row], percent(self.influence[row])]
            cells.append(head + numbers(kinds.values(), self.errors, row))
            for level, at in self.levels(row):
                own = numbers([self.term_weights], None, at)
                cells.append([f"  = {level}", "", *own])
        return cells

    def _notes(self) -> list[str]:
        k = self.weights.shape[1]
        more = f"These are {_PRINTED} of {k} directions: see .to_pandas()." if k > _PRINTED else ""
        grouped = any(self.levels(row) for row in self.strongest(_LISTED))
        levels = f"Up to {_LEVELS} levels each; .to_pandas(levels=True) has all." if grouped else ""
        return [note for note in (self.hidden(_LISTED), levels, more, self.caveat()) if note]

    def __repr__(self) -> str:
        rows = self._cells()
        width = max(len(row[0]) for row in rows)
        lines = [row[0].ljust(width) + "".join(c.rjust(15) for c in row[1:]) for row in rows]
        return "\n".join(lines + self._notes())

    def _repr_html_(self) -> str:
        # A span around each dollar sign keeps the notebook from reading a pair as LaTeX.
        rows = [
            "".join(f"<td>{escape(cell).replace('$', '<span>$</span>')}</td>" for cell in row)
            for row in self._cells()
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = "".join(f"<p>{note}</p>" for note in self._notes())
        return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>{notes}'


def shares(sizes: Array) -> Array:
    """Sizes, scaled to add up to 1."""
    return sizes / (sizes.sum() or 1)


def _numbered(**arrays: Array | None) -> dict[str, Array]:
    given = {name: array for name, array in arrays.items() if array is not None}
    directions = range(next(iter(given.values())).shape[1])
    return {f"{name} {j + 1}": array[:, j] for j in directions for name, array in given.items()}


def _about(directions: Array, words: str) -> str:
    numbers = [str(index + 1) for index in np.flatnonzero(directions)]
    if len(numbers) > 1:
        return f"Directions {listed(numbers)} are {words}."
    return f"Direction {numbers[0]} is {words}." if numbers else ""
