"""Why one row got its answer."""

from __future__ import annotations

from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import Summarised
from explorer.inputs.base import KINDS
from explorer.inputs.tables import Table
from explorer.models.explain.fitters import dense
from explorer.models.explain.formulas import number

if TYPE_CHECKING:
    from explorer.models.explain.explanation import Explanation

_LISTED = 5  # terms for each direction
_NAME_WIDTH = 40  # characters of a formula


class Contribution(NamedTuple):
    term: str
    value: float  # the row's own; 1 for a level that it has
    adds: float  # to the coordinate, beyond what a typical value would


@dataclass(frozen=True, eq=False, repr=False)
class Reason(Summarised):
    """What `Explanation.why` returns.

    Attributes:
        coordinates, typical: The row's value of each formula, and that of a typical row.
        terms: For each direction, the terms that make up the difference, largest first.
        predicted, answer: Our answer, and the model's. The model's is None if it is not known.
        agrees: Whether they are the same class, or amounts within a tenth of the amounts' spread.
    """

    coordinates: Array
    typical: Array
    terms: list[list[Contribution]]
    predicted: Any
    answer: Any
    agrees: bool | None
    names: list[str]  # of the directions
    remarks: list[str]  # on what each direction does here
    caveat: str  # on values that the fit never met

    @property
    def sentence(self) -> str:
        ours = f"The explanation gives {_shown(self.predicted)} for this row"
        if self.agrees is None:
            return f"{ours}. The model's own answer is not known. {self.caveat}".strip()
        verdict = "They agree" if self.agrees else "They differ"
        return f"{ours}, and the model {_shown(self.answer)}. {verdict}. {self.caveat}".strip()

    def lines(self) -> list[str]:
        """One for each direction."""
        lines = []
        for place, terms in enumerate(self.terms):
            digits = _digits(self.coordinates[place], self.typical[place])
            parts = [_described(term, digits) for term in terms[:_LISTED]]
            parts += [f"{len(terms) - _LISTED:,} more"] if terms[_LISTED:] else []
            here, typical = (number(v[place], digits) for v in (self.coordinates, self.typical))
            causes = f"against a typical {typical}: {'; '.join(parts)}. {self.remarks[place]}"
            lines.append(f"{self.names[place]} is {here}, {causes if parts else 'as is typical.'}")
        return [line.strip() for line in lines]

    def summary(self) -> str:
        return "\n  ".join([self.sentence, *self.lines()])


def reason(found: Explanation, row: Table, answer: Array | None) -> Reason:
    """`answer` holds the model's encoded answer to the one `row`, if that is known."""
    terms, values = found.encoder.terms, dense(found.encoder.encode(row))[0]
    standard = values @ found.junta.directions - found.offset
    predicted = found.junta.target.predict(found.junta.link(standard[None]))
    adds = values[:, None] * found.junta.directions * found.scales

    def contributions(adds: Array) -> list[Contribution]:
        order = np.argsort(-abs(adds), kind="stable")[: np.count_nonzero(adds)].tolist()
        return [
            Contribution(terms[i].label, terms[i].centre + terms[i].scale * values[i], adds[i])
            for i in order
        ]

    def name(j: int, formula: str) -> str:
        short = f" ({shorten(formula, _NAME_WIDTH, placeholder=' …')})"
        return f"Direction {j + 1}{short if KINDS[found.kind].readable else ''}"

    def remark(j: int) -> str:
        """Our answer with direction j at its typical value, if that differs, or else its effect."""
        moved = np.where(np.arange(found.k) == j, -found.offset, standard)
        other = found.junta.target.predict(found.junta.link(moved[None]))
        if found.target.agrees(other, predicted)[0]:
            return "".join(effect.sentence for effect in found.effects[j : j + 1])
        shown = _shown(found.target.decode(other).tolist()[0])
        return f"At the typical value, the explanation would give {shown}."

    return Reason(
        coordinates=standard * found.scales + found.shifts,
        typical=found.typical,
        terms=[contributions(column) for column in adds.T[: found.used]],
        predicted=found.target.decode(predicted).tolist()[0],
        answer=None if answer is None else found.target.decode(answer).tolist()[0],
        agrees=None if answer is None else bool(found.target.agrees(answer, predicted)[0]),
        names=[name(j, formula) for j, formula in enumerate(found.formulas)],
        remarks=[remark(j) for j in range(found.used)],
        caveat=found.new_values(row),
    )


def _digits(value: float, typical: float) -> int:
    """Four, or more where the value is large beside its difference from the typical one."""
    ratio = abs(value) / (abs(value - typical) or np.inf)
    return int(np.clip(np.log10(max(ratio, 1)) + 3, 4, 12))


def _described(part: Contribution, digits: int) -> str:
    term = part.term if part.term.startswith("[") else f"{part.term} = {number(part.value, digits)}"
    return f"{term} {'adds' if part.adds > 0 else 'takes off'} {number(abs(part.adds), 3)}"


def _shown(answer: Any) -> str:
    return number(answer, 4) if isinstance(answer, float) else repr(answer)
