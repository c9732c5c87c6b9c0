"""Recovered directions, in terms of a user's named features."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import figure, show
from explorer.core.words import listed, percent

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_LISTED, _BARS = 5, 15  # features in a sentence, and in a figure
_STABLE = 0.9  # the correlation of a direction with its matches under other seeds


class Terms(NamedTuple):
    """The numbers and levels that the features enter as. Arrays have a row for each."""

    names: list[tuple[str, str | None]]  # with the level, or None for a number
    features: Array  # the row of each one's feature
    coefficients: Array  # what one of its own units adds to each coordinate
    errors: Array | None
    weights: Array  # what one of its standard deviations adds
    unstable: Array  # whether a direction has it, and a fit from another seed did not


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
        terms: The directions on each number and each level.
    """

    features: list[str]
    correlations: Array
    weights: Array
    image_shape: tuple[int, ...] | None
    influence: Array
    read: Array
    errors: Array | None = None
    stability: Array | None = None
    terms: Terms | None = None

    @property
    def stable(self) -> Array | None:
        """Whether each direction came back under other seeds."""
        return None if self.stability is None else self.stability >= _STABLE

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

    def summary(self) -> str:
        """The features with the most influence."""
        rows = self.strongest(_LISTED)
        named = ", ".join(f"{self.features[row]} {percent(self.influence[row])}" for row in rows)
        return f"{named}. {self.hidden(_LISTED)}".strip()

    def to_pandas(self, levels: bool = False) -> Any:
        """A DataFrame with a row per feature. With `levels`, the coefficient of each term."""
        import pandas

        if not levels:
            parts = _numbered(correlation=self.correlations, weight=self.weights, error=self.errors)
            table = pandas.DataFrame({"influence": self.influence} | parts, index=self.features)
            return table.sort_values("influence", ascending=False, kind="stable")
        if self.terms is None:
            raise ValueError("Only the loadings of explorer.explain have levels.")
        index = pandas.MultiIndex.from_tuples(
            [(name, level or "") for name, level in self.terms.names], names=["feature", "level"]
        )
        parts = _numbered(coefficient=self.terms.coefficients, error=self.terms.errors)
        return pandas.DataFrame(parts, index=index)

    def figure(self) -> "Figure":
        """Bars for the strongest features."""
        return figure("loadings", loadings=self, bars=_BARS)

    def image(self) -> "Figure":
        """Each direction's `correlations`, as a picture."""
        if self.image_shape is None:
            raise ValueError("The features are not pixels. Pass image_shape=.")
        return figure("image", loadings=self)

    def __repr__(self) -> str:
        return f"Influence: {self.summary()} .to_pandas() has the whole table."

    def _ipython_display_(self) -> None:
        show(repr(self), ["loadings"], {"loadings": self, "bars": _BARS})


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
