"""Rows as terms: the numbers that a direction is linear in.

A column of numbers or dates is one term, a category has a 0/1 term for each level, and a column
with gaps has one more that marks them. So has each infinity, and a code for a gap such as −999.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.tables import Matrix, Table

MISSING = "(missing)"
_LEVELS = 600  # in a whole table; this bounds a fit's time and a saved file's size
FEW_LEVELS = 24  # a column with no more is a category, even if it looks like numbers or ids
_LONGEST_LEVEL = 48  # characters
_READABLE = 0.9  # of a text column's values, for it to count as numbers
_BULK = 0.9  # the quantile past which a column's deviations do not add to its scale
_APART = 10  # a repeated value is a code if it is this many times the others' range from them
_DAY = timedelta(days=1)


class Term(NamedTuple):
    column: int
    level: str | None  # None for the column's own value
    scale: float  # in the user's units


@dataclass(frozen=True)
class Column:
    """How one column becomes terms. Without a `scale` it is a category."""

    index: int
    centre: float = 0.0
    scale: float | None = None
    levels: list[str] = field(default_factory=list)
    spelled: bool = False  # whether its numbers came as text, among which other text is missing
    covered: float = 1.0  # the share of its cells that the terms tell apart

    @property
    def terms(self) -> list[Term]:
        own = [] if self.scale is None else [Term(self.index, None, self.scale)]
        return own + [Term(self.index, level, 1.0) for level in self.levels]

    def encode(self, cells: Array) -> Array:
        """(rows, terms). An unknown level has no term, and a marked number sits at the centre."""
        if self.scale is None:
            places = {level: place for place, level in enumerate(self.levels)}
            codes = np.array([places.get(level, -1) for level in _levels(cells)], int)
            return codes[:, None] == np.arange(len(places))
        values = numbers(cells, self.spelled)
        marks = [np.isnan(values) if at == MISSING else values == float(at) for at in self.levels]
        plain = np.isfinite(values) & ~np.any(marks, axis=0)
        return np.column_stack([np.where(plain, (values - self.centre) / self.scale, 0), *marks])


@dataclass(frozen=True)
class Columns:
    """Encodes a table column by column. `by_name` says that a frame is matched by its names."""

    names: list[str]
    by_name: bool
    columns: list[Column]

    @classmethod
    def of(cls, table: Table, kept: Sequence[int], categories: Sequence[int] = ()) -> "Columns":
        """Fitted to the `kept` columns of `table`. Numbers in `categories` are codes."""
        columns, counts = {}, {}
        for index in kept:
            cells = table.column(index)
            coded = index in categories or tables.categorical(table, index)
            values = None if coded else _quantities(cells)
            if values is None:
                counts[index] = _level_counts(cells)
            else:
                columns[index] = replace(_standardised(index, values), spelled=_is_text(cells))
        everywhere = Counter({(i, level): n for i in counts for level, n in counts[i].items()})
        commonest = sorted(pair for pair, _ in everywhere.most_common(_LEVELS))
        for index in counts:
            levels = [level for i, level in commonest if i == index]
            covered = sum(counts[index][level] for level in levels) / table.shape[0]
            columns[index] = Column(index, levels=levels, covered=covered)
        return cls(tables.headings(table), table.names is not None, [columns[i] for i in kept])

    @property
    def width(self) -> int:
        return len(self.names)

    def name(self, column: int) -> str:
        return self.names[column]

    @property
    def terms(self) -> list[Term]:
        return [term for column in self.columns for term in column.terms]

    def encode(self, table: Table) -> Array:
        columns = [column for column in self.columns if column.terms]
        places = tables.locate(table, self.names, [c.index for c in columns], self.by_name)
        blocks = [np.empty((table.shape[0], 0))]
        for column, place in zip(columns, places, strict=True):
            try:
                blocks.append(column.encode(table.column(place)))
            except (TypeError, ValueError) as error:
                name = self.names[column.index]
                raise TypeError(f"Column {name!r} held numbers or dates, but {error}.") from None
        return np.hstack(blocks)


@dataclass(frozen=True)
class Block:
    """Encodes pixels, or a wide sparse matrix: the `kept` cells of a row, over their `scales`."""

    shape: tuple[int, ...]
    kept: Array
    scales: Array
    names: list[str] | None = None

    @property
    def width(self) -> int:
        return prod(self.shape)

    def name(self, column: int) -> str:
        return self.names[column] if self.names else f"x{column}"

    @property
    def terms(self) -> list[Term]:
        pairs = zip(self.kept.tolist(), self.scales.tolist(), strict=True)
        return [Term(index, None, scale) for index, scale in pairs]

    def encode(self, table: Table) -> Any:
        if tables.width(table) != self.width:
            raise ValueError(f"A row has the shape {table.shape[1:]}, but needs {self.shape}.")
        if not isinstance(table, Matrix):
            names = [self.name(column) for column in range(self.width)]
            places = tables.locate(table, names, self.kept.tolist(), bool(self.names))
            cells = np.column_stack([table.column(place) for place in places])
        elif table.layout:
            return sparse.csr_array(table.array[:, self.kept] @ sparse.diags(1 / self.scales))
        else:
            cells = table.dense[:, self.kept]
        if not np.isfinite(cells).all():
            raise ValueError("The rows have missing or infinite values. Fill them.")
        return cells / self.scales


def numbers(cells: Array, lenient: bool = False) -> Array:
    """Cells as floats, with NaN where missing, or if `lenient` unreadable. Dates count days."""
    if cells.dtype.kind in "Mm":
        since = cells - np.datetime64(0, "s") if cells.dtype.kind == "M" else cells
        return since / np.timedelta64(1, "D")
    if cells.dtype.kind in "biuf":
        return np.asarray(cells, float)
    return np.array(list(map(_number_or_nan if lenient else _number, cells.tolist())), float)


def spread(deviations: Array) -> float:
    """A typical size of the deviations that are not zero, which outliers do not inflate."""
    sizes = abs(deviations[deviations != 0])
    if not sizes.size:
        return 0.0
    cap = np.quantile(sizes, _BULK, method="lower")
    return float(cap * np.sqrt(np.mean(np.minimum(sizes / cap, 1) ** 2)))


def _number(cell: Any) -> float:
    if isinstance(cell, str):
        try:
            return float(cell.strip() or "nan")
        except ValueError:
            with suppress(ValueError):
                cell = datetime.fromisoformat(cell.strip())
    if cell is None or cell != cell:
        return np.nan
    cell = getattr(cell, "start_time", cell)  # of a pandas period
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=cell.tzinfo or UTC).timestamp() / _DAY.total_seconds()
    if isinstance(cell, date):
        return (cell - date(1970, 1, 1)).days
    if isinstance(cell, time):
        return _number(datetime.combine(date(1970, 1, 1), cell))
    return cell / _DAY if isinstance(cell, timedelta) else float(cell)


def _quantities(cells: Array) -> Array | None:
    """The cells as numbers, or None for a category. Text counts if it spells many numbers."""
    if not _is_text(cells):
        with suppress(TypeError, ValueError):
            return numbers(cells)
        return None
    spelled = numbers(np.array([*{*tables.levels(cells)} - {None}], object), lenient=True)
    readable = np.isfinite(spelled).sum()
    return numbers(cells, True) if readable > max(FEW_LEVELS, _READABLE * len(spelled)) else None


def _is_text(cells: Array) -> bool:
    return cells.dtype.kind in "OUST" and any(isinstance(cell, str | bytes) for cell in cells)


def _number_or_nan(cell: Any) -> float:
    with suppress(TypeError, ValueError):
        return _number(cell)
    return np.nan


def _standardised(index: int, values: Array) -> Column:
    marked = ~np.isfinite(values) | np.isin(values, _gap_codes(values))
    present = values[~marked]
    centre = float(np.quantile(present, 0.5, method="lower")) if present.size else 0.0
    marks = [level or MISSING for level in tables.levels(np.unique(values[marked]))]
    marks = marks if present.size or len(marks) > 1 else []
    scale = spread(present - centre)
    if not (scale or marks):
        return Column(index)
    return Column(index, centre, scale or 1.0, marks)


def _gap_codes(values: Array) -> list[float]:
    """The lowest or highest value, if it repeats and lies far from all the others."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) <= FEW_LEVELS:
        return []
    far = _APART * (distinct[-2] - distinct[1])
    ends = (0, 1), (-1, -2)
    return [distinct[i] for i, j in ends if counts[i] > 1 and abs(distinct[i] - distinct[j]) > far]


def _level_counts(cells: Array) -> dict[str, int]:
    """The levels that deserve a term. Ids and free text, which do not repeat, have none."""
    counts = Counter(_levels(cells))
    if len(counts) == 1:
        return {}
    return {level: n for level, n in counts.items() if n > 1 or len(counts) <= FEW_LEVELS}


def _levels(cells: Array) -> list[str]:
    def short(level: str | None) -> str:
        if level is None:
            return MISSING
        if len(level) <= _LONGEST_LEVEL:
            return level
        digest = sha256(level.encode(errors="replace")).hexdigest()[:6]
        return f"{level[: _LONGEST_LEVEL - 7]}…{digest}"

    return [short(level) for level in tables.levels(cells)]
