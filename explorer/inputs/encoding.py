"""Rows as terms: the numbers that a direction is linear in.

A column of numbers or dates is one term, and a category has a 0/1 term for each level. A column
of numbers also has a 0/1 term for each of its special values: missing, infinite, or a code such
as −999. A column can also offer more terms, for a fit to choose among: see `offers.py`.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import cells, tables
from explorer.inputs.cells import MISSING
from explorer.inputs.tables import ArrayTable, Table

_LIKE_ARITHMETIC = re.compile(r"^[\d.\-]|[+−*/]| - ")
_NEARLY_ALL = 0.95  # of a category's cells: if fewer have a term, one without is no news


class Term(NamedTuple):
    """(value − `centre`)/`scale` for a number, or 0/1 for a level.

    `name` is that of the column, or of the `part` of it that the term reads, as in hour(when).
    """

    column: int
    level: str | None
    name: str
    centre: float = 0.0
    scale: float = 1.0
    filled: str = ""  # the special values at which a column's own value counts as its centre
    zone: str | None = None  # of a date, as in `Notation`
    usual: bool = False  # whether it is a level that most rows have
    part: str = ""
    dated: bool = False  # whether its number counts days

    @property
    def label(self) -> str:
        if self.level is None:
            return f"days({self.name})" if self.dated else self.name
        return f"[{self.name} {'is missing' if self.level == MISSING else f'= {self.level}'}]"

    @property
    def text(self) -> str:
        """How a formula writes it. A name that could be read as arithmetic is quoted."""
        unclear = self.level is None and not self.part and _LIKE_ARITHMETIC.search(self.name)
        text = self._replace(name=f"`{self.name}`").label if unclear else self.label
        return f"{text} ({self.centre:.15g} if {self.filled})" if self.filled else text


@dataclass(frozen=True)
class Column:
    """How one column, or one `part` of it, becomes terms. Without a `scale` it is a category."""

    index: int
    centre: float = 0.0
    scale: float | None = None
    levels: list[str] = field(default_factory=list)
    spelled: bool = False  # whether its numbers came as text, among which other text is missing
    covered: float = 1.0  # the share of its cells that the terms tell apart
    dated: bool = False  # whether its numbers count days
    numbers: list[float] = field(default_factory=list)  # of each level, to match it in any dtype
    zone: str | None = None  # of dates, as in `Notation`. Durations and times of day have none
    majority: str | None = None  # the level that most rows have, if there is one
    part: str = ""  # "log", or one of `cells.CALENDAR`

    @property
    def kind(self) -> str:
        """For the summary. It is empty if the column has no term."""
        if self.scale is None:
            return "category column" if self.levels else ""
        return "date column" if self.dated else "number column"

    def terms(self, name: str) -> list[Term]:
        term = Term(self.index, None, f"{self.part}({name})" if self.part else name, part=self.part)
        marks = [term._replace(level=at, usual=at == self.majority) for at in self.levels]
        if self.scale is None:
            return marks
        filled = " or ".join("missing" if at == MISSING else at for at in self.levels)
        own = term._replace(centre=self.centre, scale=self.scale, filled=filled)
        return [own._replace(zone=self.zone, dated=self.dated), *marks]

    def read(self, table: Table, place: int) -> Array:
        """The cells that the terms are made from, if `table` keeps the column at `place`."""
        if self.part in cells.CALENDAR:
            return cells.calendar(tables.local_times(table, place), self.part)
        if self.part == "log":
            with np.errstate(divide="ignore"):
                return np.log(cells.numbers(table.column(place), lenient=True).clip(0))
        return table.column(place)

    def encode(self, column: Array) -> Array:
        """(rows, terms). An unknown level has no term, and a special value sits at the centre."""
        if self.scale is None:
            places = {level: place for place, level in enumerate(self.levels)}
            codes = np.array([places.get(level, -1) for level in cells.levels(column)], int)
            marks = codes[:, None] == np.arange(len(places))
            if self.numbers:
                unknown = cells.numbers(column[codes < 0], lenient=True)
                marks[codes < 0] = unknown[:, None] == self.numbers
            return marks
        values = cells.numbers(column, self.spelled)
        special = [np.isnan(values) if at == MISSING else values == float(at) for at in self.levels]
        plain = np.isfinite(values) & ~np.any(special, axis=0)
        return np.column_stack([np.where(plain, (values - self.centre) / self.scale, 0), *special])

    def has_new_values(self, column: Array) -> bool:
        """Whether some cell has no term: a new level, or a new kind of special value."""
        marks = self.encode(column)[:, self.scale is not None :].any(axis=1)
        if self.scale is None:
            return self.covered > _NEARLY_ALL and not marks.all()
        return not (marks | np.isfinite(cells.numbers(column, self.spelled))).all()


@dataclass(frozen=True)
class ColumnEncoder:
    """Encodes a table column by column. `by_name` says that a frame is matched by its names."""

    names: list[str]
    by_name: bool
    columns: list[Column]
    image_shape: tuple[int, ...] | None = None  # the grid on which a direction can be drawn

    @property
    def width(self) -> int:
        return len(self.names)

    def name(self, column: int) -> str:
        return self.names[column]

    @property
    def listed(self) -> Array:
        """The columns that have loadings."""
        return np.arange(self.width)

    @cached_property
    def terms(self) -> list[Term]:
        return [term for column in self.columns for term in column.terms(self.names[column.index])]

    def ordered(self, table: Table) -> list[int]:
        """Where `table` keeps each column."""
        return tables.locate(table, self.names, range(self.width), self.by_name)

    def encode(self, table: Table) -> Array:
        used = [column for column in self.columns if column.levels or column.scale]
        places = tables.locate(table, self.names, [c.index for c in used], self.by_name)
        blocks = [np.empty((table.shape[0], 0))]
        for column, place in zip(used, places, strict=True):
            try:
                blocks.append(column.encode(column.read(table, place)))
            except (TypeError, ValueError) as error:
                name = self.names[column.index]
                raise TypeError(f"Column {name!r} held numbers or dates, but {error}.") from None
        return np.hstack(blocks)

    def with_new_values(self, table: Table, wanted: set[tuple[int, str]]) -> set[int]:
        """The columns whose `wanted` parts hold a value without a term."""
        used = [column for column in self.columns if (column.index, column.part) in wanted]
        places = tables.locate(table, self.names, [c.index for c in used], self.by_name)
        pairs = zip(used, places, strict=True)
        return {c.index for c, place in pairs if c.has_new_values(c.read(table, place))}


@dataclass(frozen=True)
class BlockEncoder:
    """Encodes pixels, or a wide sparse matrix: the `kept` cells of a row, over their `scales`."""

    shape: tuple[int, ...]
    kept: Array
    scales: Array
    names: list[str] | None = None
    image_shape: tuple[int, ...] | None = None

    @property
    def width(self) -> int:
        return prod(self.shape)

    def name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    @property
    def listed(self) -> Array:
        """Every pixel, but only the fitted columns of a sparse matrix, which may have millions."""
        return np.arange(self.width) if self.image_shape else self.kept

    @cached_property
    def terms(self) -> list[Term]:
        pairs = zip(self.kept.tolist(), self.scales.tolist(), strict=True)
        return [Term(index, None, self.name(index), 0.0, scale) for index, scale in pairs]

    def ordered(self, table: Table) -> Any:
        """Where `table` keeps each column."""
        if tables.width(table) != self.width:
            raise ValueError(f"A row has the shape {table.shape[1:]}, but needs {self.shape}.")
        places: Any = np.arange(self.width)
        return tables.locate(table, self.names, places, True) if self.names else places

    def encode(self, table: Table) -> Any:
        places = np.asarray(self.ordered(table))[self.kept]
        if not isinstance(table, ArrayTable):
            values = np.column_stack([table.column(place) for place in places.tolist()])
        elif table.sparse_format:
            return sparse.csr_array(table.array[:, places] @ sparse.diags(1 / self.scales))
        else:
            values = table.dense[:, places]
        if not np.isfinite(values).all():
            raise ValueError("The rows have missing or infinite values. Fill them.")
        return values / self.scales

    def with_new_values(self, table: Table, wanted: set[tuple[int, str]]) -> set[int]:
        return set()  # `encode` refuses them


Encoder = ColumnEncoder | BlockEncoder
