"""The terms that a column offers beside its own. A fit takes those that pay for themselves.

A date offers the parts of its calendar, and a positive number that spans a wide range offers its
logarithm. Whole numbers, the calendar's too, also offer a level for each of their values.
"""

from dataclasses import replace

import numpy as np

from explorer.core.checks import Array
from explorer.inputs import cells, guesses
from explorer.inputs.encoding import Column
from explorer.inputs.tables import Table

_WIDE = 2.5  # the least ratio of high to low values; over less, a logarithm is nearly a line
_REPEATING = 0.5  # of the cells: with fewer in a level, whole numbers are ids or fine amounts


def of(column: Column, table: Table, declared: bool) -> list[Column]:
    """A column that was `declared` a number offers no levels."""
    if column.scale is None:
        return []
    values = cells.numbers(table.column(column.index), lenient=True)
    parts: tuple[str, ...] = cells.CALENDAR if column.zone is not None else ()
    low, high = np.quantile(known := values[np.isfinite(values)], [0.01, 0.99])
    if not column.dated and known.min() > 0 and high > _WIDE * low:
        parts = ("log",)
    offers = [] if declared or column.dated else _levels(column, values)
    for part in parts:
        derived = replace(column, part=part).read(table, column.index)
        number = replace(guesses.as_number(column.index, derived, derived, []), part=part)
        offers += [number, *_levels(number, derived)] if number.scale else []
    return offers


def _levels(number: Column, values: Array) -> list[Column]:
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) <= 2 or (distinct != distinct.round()).any():
        return []
    levels = replace(guesses.as_category(number.index, values), part=number.part)
    return [levels] if levels.covered > _REPEATING else []
