"""The function that stands in for a model: from the user's rows, to coordinates, to answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.core.words import listed
from explorer.inputs.base import Input
from explorer.inputs.encoding import Encoder
from explorer.inputs.tables import Table
from explorer.learning.junta import Junta
from explorer.models.explain.formulas import Formula
from explorer.models.explain.links import AnswerLink

_BLOCK_CELLS = 2**21  # encoded at once


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A junta on the `encoder`'s terms, whose coordinates less `offset` have about unit variance.

    The user's coordinates are those times `scales`, plus `shifts`.
    """

    kind: type[Input]
    encoder: Encoder
    junta: Junta[AnswerLink]
    offset: Array
    scales: Array
    shifts: Array
    deviations: Array | None  # of each term

    @property
    def used(self) -> int:
        """How many directions are not left at zero."""
        return max(int(self.junta.directions.any(axis=0).sum()), 1)

    @property
    def units(self) -> Array:
        """What turns the directions into coefficients in the user's own units."""
        return self.scales / np.array([[term.scale] for term in self.encoder.terms])

    @property
    def weights(self) -> Array:
        """What one standard deviation of each term adds to each coordinate."""
        directions = self.junta.directions
        return directions if self.deviations is None else directions * self.deviations[:, None]

    @cached_property
    def formulas(self) -> list[Formula]:
        terms, coefficients = self.encoder.terms, self.junta.directions * self.units
        centres = [term.centre for term in terms] @ coefficients
        constants = self.shifts - self.offset * self.scales - centres
        constants[abs(constants) <= 1e-9 * (abs(centres) + abs(self.shifts))] = 0
        each = zip(coefficients.T, self.weights.T, constants, strict=True)
        return [Formula(terms, *parts) for parts in each]

    @property
    def notations(self) -> list[Notation]:
        """How each coordinate is written. It is a date if its formula is just a column of dates."""
        pairs = zip(abs(self.scales).tolist(), self.formulas, strict=True)
        return [Notation(scale, formula.zone) for scale, formula in pairs]

    def coordinates(self, table: Table) -> Array:
        """As the link takes them."""
        blocks = map(self.encoder.encode, self._blocks(table))
        return np.concatenate([block @ self.junta.directions - self.offset for block in blocks])

    def shown(self, coordinates: Array) -> Array:
        """The first few coordinates, as the user sees them."""
        count = coordinates.shape[-1]
        return coordinates * self.scales[:count] + self.shifts[:count]

    def new_values(self, table: Table) -> str:
        """A sentence on the columns of the formulas in which `table` has values without a term."""
        used = [self.encoder.terms[at] for at in np.flatnonzero(self.junta.directions.any(axis=1))]
        wanted = {(term.column, term.part) for term in used}
        each = (self.encoder.with_new_values(block, wanted) for block in self._blocks(table))
        if not (names := [repr(self.encoder.name(c)) for c in sorted(set().union(*each))]):
            return ""
        return (
            f"A value of {listed(names, 5)} is missing, infinite or a new level. "
            "The fit met none like it, so it counts as the median, or as none of the levels."
        )

    def _blocks(self, table: Table) -> Iterator[Table]:
        """Few enough rows at a time that their terms take little memory."""
        size = max(_BLOCK_CELLS // len(self.junta.directions), 1)
        starts = range(0, table.shape[0] or 1, size)
        return (table.take(slice(start, start + size)) for start in starts)
