"""Why one row got its answer."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import Summarised
from explorer.core.notation import Notation, number
from explorer.inputs.tables import Table
from explorer.models.explain.fitters import dense
from explorer.models.explain.formulas import Formula
from explorer.models.explain.surrogate import Surrogate
from explorer.models.explain.targets import Target
from explorer.models.layouts import each_row

_CLOSE = 0.1  # of the spread of amounts: two that are no further apart agree
_LISTED = 5  # terms for each direction
_NAME_WIDTH = 40  # characters of a formula, unless its first term is longer


class Contribution(NamedTuple):
    term: str
    value: float  # the row's own; 1 for a level that it has
    adds: float  # to the coordinate, beyond what a typical value would


@dataclass(frozen=True, eq=False, repr=False)
class Reason(Summarised):
    """What `Explanation.why` returns.

    Attributes:
        coordinates, typical: The row's value of each formula, and that of a typical row. That
            one has each number's median, and only the levels that most rows have.
        terms: For each direction, the terms that make up the difference, largest first.
        predicted, answer: Our answer, and the model's. The model's is None if it is not known.
        agrees: Whether they are the same class, or amounts within a tenth of the amounts' spread.
        sentence, lines: Both answers in words, and then each direction's part in them.
    """

    coordinates: Array
    typical: Array
    terms: list[list[Contribution]]
    predicted: Any
    answer: Any
    agrees: bool | None
    sentence: str
    lines: list[str]

    def summary(self) -> str:
        return "\n  ".join([self.sentence, *self.lines])


def reason(surrogate: Surrogate, target: Target, row: Table, answer: Array | None) -> Reason:
    """`answer` holds the model's encoded answer to the one `row`, if that is known."""
    junta, terms = surrogate.junta, surrogate.encoder.terms
    encoded = dense(surrogate.encoder.encode(row))[0]
    usual = np.array([term.usual for term in terms], float)  # a number's median is encoded as 0
    standard, centre = np.array([encoded, usual]) @ junta.directions - surrogate.offset
    coordinates, typical = surrogate.shown(standard), surrogate.shown(centre)
    predicted = junta.link(standard[None])
    agrees = None if answer is None else bool(target.distance(answer, predicted)[0] <= _CLOSE)
    ours, theirs = target.quote(predicted[0]), None if answer is None else target.quote(answer[0])
    adds = ((encoded - usual)[:, None] * junta.directions * surrogate.scales).T[: surrogate.used]
    orders = [np.argsort(-abs(each), kind="stable")[: np.count_nonzero(each)] for each in adds]
    values = [term.centre + term.scale * value for term, value in zip(terms, encoded, strict=True)]

    def cause(j: int, i: int) -> str:
        """What term i adds to direction j."""
        term = terms[i]
        name = term.label if term.zone is None else term.name
        if term.level is None or term.usual:
            name += f" = {Notation(term.scale, term.zone).text(values[i])}"
        return f"{name} {'adds' if adds[j, i] > 0 else 'takes off'} {number(abs(adds[j, i]), 3)}"

    def remark(j: int) -> str:
        """Our answer with direction j at its typical value."""
        moved = np.where(np.arange(junta.k) == j, centre, standard)
        other = target.quote(junta.link(moved[None])[0])
        gives = "still give" if other == ours else "give"
        return f"At the typical value, the explanation would {gives} {other}."

    def line(j: int, formula: Formula, notation: Notation) -> str:
        short = f" ({_shortened(str(formula))})" if surrogate.kind.readable else ""
        start = f"Direction {j + 1}{short} is {notation.text(coordinates[j])}"
        causes = [cause(j, i) for i in orders[j][:_LISTED]]
        if not causes:
            return f"{start}, as is typical."
        if unlisted := len(orders[j]) - len(causes):
            causes.append(f"{unlisted:,} more")
        against = f"against a typical {notation.text(typical[j])}"
        return f"{start}, {against}: {'; '.join(causes)}. {remark(j)}"

    return Reason(
        coordinates=coordinates,
        typical=typical,
        terms=[
            [Contribution(terms[i].label, values[i], each[i]) for i in order]
            for each, order in zip(adds, orders, strict=True)
        ],
        predicted=each_row(target.decode(predicted))[0],
        answer=None if answer is None else each_row(target.decode(answer))[0],
        agrees=agrees,
        sentence=f"{_compared(ours, theirs, agrees)} {surrogate.new_values(row)}".strip(),
        lines=list(map(line, range(surrogate.used), surrogate.formulas, surrogate.notations)),
    )


def _compared(ours: str, theirs: str | None, agrees: bool | None) -> str:
    said = f"The explanation gives {ours} for this row"
    if theirs is None:
        return f"{said}. The model's own answer is not known."
    return f"{said}, and the model {theirs}. They {'agree' if agrees else 'differ'}."


def _shortened(formula: str) -> str:
    """Its first terms, each whole."""
    ends = [sign.start() for sign in re.finditer(" [+-] ", formula)] + [len(formula)]
    end = max(end for end in ends if end <= max(_NAME_WIDTH, ends[0]))
    return formula[:end] + " …" * (end < len(formula))
