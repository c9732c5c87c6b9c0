"""Reading users' rows, and making new rows of the same type, columns and dtypes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from math import prod
from typing import Any, Protocol, Self

import narwhals as nw
import numpy as np
from narwhals.dependencies import get_pyarrow, is_pandas_like_dataframe
from scipy import sparse

from explorer.core.checks import Array

_SHOWN_CELLS = 40  # of a row in a message


class Table(Protocol):
    """Rows, kept as the user gave them."""

    @property
    def names(self) -> list[Any] | None:
        """The columns' names, if they have any."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows, and then the shape of one."""

    def take(self, rows: Array | slice) -> Self:
        """Some of the rows."""

    def column(self, index: int) -> Array:
        """One column as an array. A missing object is None."""

    def gather(self, sources: Array) -> Any:
        """New rows in the user's type: cell (i, j) is column j of row `sources[i, j]`."""


@dataclass(frozen=True)
class FrameTable:
    """A pandas, polars or pyarrow table. `restore` undoes what `read` changed for narwhals."""

    frame: nw.DataFrame[Any]
    names: list[Any]
    restore: Callable[[Any], Any] = lambda native: native

    @property
    def shape(self) -> tuple[int, ...]:
        return self.frame.shape

    @property
    def native(self) -> Any:
        """The rows as the user gave them, index included."""
        return self.restore(self.frame.to_native())

    def take(self, rows: Array | slice) -> Self:
        return replace(self, frame=self.frame[rows, :])

    def column(self, index: int) -> Array:
        series = self.frame[:, index]
        if series.dtype.is_integer():  # Arrow refuses to cast those past 2⁵³
            return series.to_numpy().astype(float)
        if series.dtype.is_numeric():
            return series.cast(nw.Float64).to_numpy()
        if series.dtype.is_temporal() and (times := series.to_numpy()).dtype.kind in "Mm":
            return times
        cells = np.fromiter(series.to_list(), object, len(series))
        cells[series.is_null().to_numpy()] = None
        return cells

    def gather(self, sources: Array) -> Any:
        if self._is_one_block:
            return self.like(np.take_along_axis(self.dense, sources, axis=0))
        columns = [
            nw.maybe_reset_index(series[rows].to_frame())
            for series, rows in zip(self.frame.iter_columns(), sources.T, strict=True)
        ]
        return self.restore(nw.concat(columns, how="horizontal").to_native())

    @cached_property
    def dense(self) -> Array:
        """The cells, if all are numbers."""
        return np.ascontiguousarray(self.frame.to_numpy())

    def like(self, cells: Array) -> Any:
        """Rows of numbers, in the user's type and dtypes."""
        if self._is_one_block:
            return self.restore(type(self.frame.to_native())(cells.astype(self.dense.dtype)))
        frame = nw.from_numpy(cells, self.frame.schema, backend=self.frame.implementation)
        return self.restore(frame.to_native())

    @cached_property
    def _is_one_block(self) -> bool:
        """Whether this is numbers of one dtype in pandas, which is slow a column at a time."""
        if not self.frame.implementation.is_pandas():
            return False
        dtype, *others = set(self.frame.to_native().dtypes)
        return not others and isinstance(dtype, np.dtype) and dtype.kind in "biuf"


@dataclass(frozen=True)
class ArrayTable:
    """An array with a row in each place of its first axis, or a sparse matrix."""

    array: Any
    names: list[Any] | None = None
    sparse_format: str | None = None  # the user's; `array` is then CSR

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def take(self, rows: Array | slice) -> Self:
        return replace(self, array=self.array[rows])

    @cached_property
    def dense(self) -> Array:
        """The cells, as (rows, columns)."""
        array = self.array.toarray() if self.sparse_format else self.array
        return array.reshape(self.shape[0], prod(self.shape[1:]))

    def column(self, index: int) -> Array:
        cells = self.dense[:, index]
        return np.array(cells.tolist(), object) if np.ma.is_masked(cells) else np.asarray(cells)

    def gather(self, sources: Array) -> Any:
        return self.like(np.take_along_axis(self.dense, sources, axis=0))

    def like(self, cells: Any) -> Any:
        """Flat rows, in the user's type, shape and dtype."""
        if self.sparse_format:
            return type(self.array)(cells, dtype=self.array.dtype).asformat(self.sparse_format)
        return cells.astype(self.array.dtype, copy=False).reshape(-1, *self.shape[1:])


@dataclass(frozen=True)
class MappingTable:
    """An array for each name, as a simulator takes them."""

    arrays: dict[Any, Array]

    @cached_property
    def names(self) -> list[Any]:
        return list(self.arrays)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.column(0)), len(self.arrays)

    def take(self, rows: Array | slice) -> Self:
        return replace(self, arrays={name: cells[rows] for name, cells in self.arrays.items()})

    def column(self, index: int) -> Array:
        return self.arrays[self.names[index]]

    def gather(self, sources: Array) -> Any:
        pairs = zip(self.arrays.items(), sources.T, strict=True)
        return {name: cells[rows] for (name, cells), rows in pairs}


def read(rows: Any) -> Table:
    """Any supported rows as a `Table`, without copying a dense one."""
    if isinstance(rows, Mapping):
        arrays = {name: np.atleast_1d(_array(cells)) for name, cells in rows.items()}
        if len({len(cells) for cells in arrays.values()}) != 1:
            raise ValueError("The rows are a mapping, so give each name as many values.")
        return MappingTable(arrays)
    if sparse.issparse(rows) and rows.ndim == 2:
        return ArrayTable(rows.tocsr(), sparse_format=rows.format)
    if is_pandas_like_dataframe(rows):  # narwhals needs names that are distinct text
        plain = rows.copy(deep=False)
        plain.columns = [str(index) for index in range(rows.shape[1])]
        return FrameTable(
            nw.from_native(plain), [*rows.columns], partial(_relabelled, rows.columns)
        )
    if (arrow := get_pyarrow()) and isinstance(rows, arrow.Table | arrow.RecordBatch):
        return _from_arrow(rows, arrow)
    frame = nw.from_native(rows, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"The rows are a lazy {type(rows).__name__}. Collect them first.")
    if isinstance(frame, nw.DataFrame):
        return FrameTable(frame, frame.columns)
    array = _array(rows)
    if array.ndim < 2:
        raise ValueError(
            f"The rows are a {type(rows).__name__} of shape {array.shape}. Pass a table of "
            "(rows, columns): a data frame, an array or a sparse matrix."
        )
    return ArrayTable(array)


def one_row(row: Any, cells: int) -> Table | None:
    """`row`, if it is a pandas Series, or a table of one row that has names or that many cells."""
    if hasattr(row, "to_dict") and np.ndim(row) == 1:
        row = dict(zip(distinct(row.index), row, strict=True))
    with suppress(ValueError):
        table = read(row)
        if table.shape[0] == 1 and (table.names is not None or width(table) == cells):
            return table
    return None


def _array(cells: Any) -> Array:
    array = cells if np.ma.isMaskedArray(cells) else np.asarray(cells)
    if array.dtype.kind == "U" and not isinstance(cells, np.ndarray):
        return np.asarray(cells, dtype=object)  # or a list's numbers would turn into text
    return array


def _relabelled(labels: Any, frame: Any) -> Any:
    return frame.set_axis(labels, axis=1).copy()


def _from_arrow(rows: Any, arrow: Any) -> FrameTable:
    """narwhals takes no record batch and no repeated name, and Arrow picks no rows from a view."""
    stored = {arrow.string_view(): arrow.large_string(), arrow.binary_view(): arrow.large_binary()}
    columns = [column.cast(stored.get(column.type, column.type)) for column in rows.columns]
    plain = arrow.table(columns, names=[str(index) for index in range(len(columns))])

    def restore(table: Any) -> Any:
        whole = [column.combine_chunks() for column in table.columns]
        return type(rows).from_arrays(whole, schema=rows.schema)

    return FrameTable(nw.from_native(plain), rows.column_names, restore)


def width(table: Table) -> int:
    """The number of cells in a row."""
    return prod(table.shape[1:])


def is_categorical(table: Table, index: int) -> bool:
    """Whether a column's dtype says that it is a category."""
    kinds = (nw.Categorical, nw.Enum)
    return isinstance(table, FrameTable) and table.frame[:, index].dtype in kinds


def has_time_zone(table: Table, index: int) -> bool:
    """Whether a column's dtype has one. `column` then gives its times in UTC."""
    dtype = table.frame[:, index].dtype if isinstance(table, FrameTable) else None
    return isinstance(dtype, nw.Datetime) and dtype.time_zone is not None


def local_times(table: Table, index: int) -> Array:
    """A column of dates. If its dtype has a time zone, they are that zone's."""
    if isinstance(table, FrameTable) and has_time_zone(table, index):
        return table.frame[:, index].dt.replace_time_zone(None).to_numpy()
    return table.column(index)


def row_labels(table: Table) -> Any:
    """The rows' pandas index, or None."""
    return nw.maybe_get_index(table.frame) if isinstance(table, FrameTable) else None


def is_indexed(table: Table) -> bool:
    """Whether the rows have a pandas index that does more than number them."""
    index = row_labels(table)
    return index is not None and (index.name is not None or index.dtype.kind not in "iu")


def text(name: Any, joint: str = ".") -> str:
    """A column's name, for people. A MultiIndex's parts are joined."""
    parts = name if isinstance(name, tuple) else (name,)
    return joint.join(str(part) for part in parts if part != "")


def headings(table: Table) -> list[str]:
    """A distinct name for each column. A cell of an array with more axes is named x[i, j]."""
    if table.names is None and len(table.shape) > 2:
        return [f"x{list(place)}" for place in np.ndindex(table.shape[1:])]
    return distinct(table.names or [f"x{index}" for index in range(width(table))])


def distinct(names: Sequence[Any]) -> list[str]:
    """Names as text. A repeat gets a number that no other name has."""
    given = [text(name) for name in names]
    taken = set(given)
    chosen: dict[str, None] = {}
    for name in given:
        if name in chosen:
            name = next(new for n in count(2) if (new := f"{name} ({n})") not in taken)
            taken.add(name)
        chosen[name] = None
    return list(chosen)


def locate(table: Table, names: Sequence[str], wanted: Sequence[int], by_name: bool) -> list[int]:
    """Where `table` keeps the `wanted` ones of the columns `names`: by name, or else in order."""
    if by_name and table.names is not None:
        # Saved explanations of versions 1 and 2 join a MultiIndex's parts with a slash.
        places = {text(name, " / "): place for place, name in enumerate(table.names)}
        places |= {name: place for place, name in enumerate(headings(table))}
        if lacking := [names[index] for index in wanted if names[index] not in places]:
            raise ValueError(f"The rows lack the column {lacking[0]!r}. Add it.")
        return [places[names[index]] for index in wanted]
    if width(table) != len(names):
        raise ValueError(f"The rows have {width(table)} columns, but the model takes {len(names)}.")
    return list(wanted)


def describe(table: Table, names: Sequence[str]) -> str:
    """The first row, as "name = value" for each column."""
    shown = range(min(len(names), _SHOWN_CELLS))
    row = (
        table.frame.row(0) if isinstance(table, FrameTable) else [table.column(c)[0] for c in shown]
    )
    more = f", and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return ", ".join(f"{names[column]} = {_cell(row[column])}" for column in shown) + more


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.10g}"
    return f"{str(value)!r:.60}" if isinstance(value, str) else f"{value!s:.60}"
