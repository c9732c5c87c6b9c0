"""Reading users' rows, and making new rows of the same type, columns and dtypes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, Protocol, Self

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_like_dataframe
from scipy import sparse

from explorer.core.checks import Array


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
        """One column as an array. Categories come as text, and missing objects as None."""

    def gather(self, sources: Array) -> Any:
        """New rows in the user's type: cell (i, j) is column j of row `sources[i, j]`."""


@dataclass(frozen=True)
class Frame:
    """A pandas, polars or pyarrow table."""

    frame: nw.DataFrame[Any]
    labels: Any = None  # a pandas frame's own column index, which need not hold strings

    @property
    def names(self) -> list[Any]:
        return list(self.frame.columns if self.labels is None else self.labels)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.frame.shape

    def take(self, rows: Array | slice) -> Self:
        return replace(self, frame=self.frame[rows, :])

    def column(self, index: int) -> Array:
        series = self.frame[:, index]
        if series.dtype.is_numeric():
            return series.cast(nw.Float64).to_numpy()
        if series.dtype in (nw.Datetime, nw.Date, nw.Duration):
            return series.to_numpy()
        cells = np.fromiter(series.to_list(), object, len(series))
        cells[series.is_null().to_numpy()] = None
        return levels(cells) if categorical(self, index) else cells

    @property
    def native(self) -> Any:
        """The rows as the user gave them, index included."""
        return self._native(self.frame)

    def gather(self, sources: Array) -> Any:
        if self._uniform:
            return self.like(np.take_along_axis(self.dense, sources, axis=0))
        columns = [
            nw.maybe_reset_index(series[rows].to_frame())
            for series, rows in zip(self.frame.iter_columns(), sources.T, strict=True)
        ]
        return self._native(nw.concat(columns, how="horizontal"))

    def select(self, places: list[int]) -> Any:
        """Some columns, in the user's type."""
        labels = None if self.labels is None else self.labels[places]
        return replace(self, labels=labels)._native(self.frame[:, places])

    @cached_property
    def dense(self) -> Array:
        """The cells, if all are numbers."""
        return np.ascontiguousarray(self.frame.to_numpy())

    def like(self, cells: Array) -> Any:
        """Rows of numbers, in the user's type and dtypes."""
        if self._uniform:
            return type(self.frame.to_native())(cells.astype(self.dense.dtype), columns=self.labels)
        backend = self.frame.implementation
        return self._native(nw.from_numpy(cells, self.frame.schema, backend=backend))

    @cached_property
    def _uniform(self) -> bool:
        """Whether this is one block of numbers in pandas, which is slow a column at a time."""
        dtypes = set() if self.labels is None else set(self.frame.to_native().dtypes)
        return len(dtypes) == 1 and all(
            isinstance(d, np.dtype) and d.kind in "biuf" for d in dtypes
        )

    def _native(self, frame: nw.DataFrame[Any]) -> Any:
        native = frame.to_native()
        return native if self.labels is None else native.set_axis(self.labels, axis=1).copy()


@dataclass(frozen=True)
class Matrix:
    """An array with a row in each place of its first axis, or a sparse matrix."""

    array: Any
    names: list[Any] | None = None
    layout: str | None = None  # the user's sparse format; `array` is then CSR

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def take(self, rows: Array | slice) -> Self:
        return replace(self, array=self.array[rows])

    @cached_property
    def dense(self) -> Array:
        """The cells, as (rows, columns)."""
        array = self.array.toarray() if self.layout else self.array
        return array.reshape(self.shape[0], prod(self.shape[1:]))

    def column(self, index: int) -> Array:
        cells = self.dense[:, index]
        return np.array(cells.tolist(), object) if np.ma.is_masked(cells) else np.asarray(cells)

    def gather(self, sources: Array) -> Any:
        return self.like(np.take_along_axis(self.dense, sources, axis=0))

    def like(self, cells: Any) -> Any:
        """Flat rows, in the user's type, shape and dtype."""
        if self.layout:
            return type(self.array)(cells, dtype=self.array.dtype).asformat(self.layout)
        return cells.astype(self.array.dtype, copy=False).reshape(-1, *self.shape[1:])


@dataclass(frozen=True)
class Keywords:
    """An array for each name, as a simulator takes them."""

    arrays: dict[str, Array]

    @property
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
        arrays = {name: np.atleast_1d(cells) for name, cells in rows.items()}
        if len({cells.shape for cells in arrays.values()}) != 1:
            raise ValueError("The rows are a mapping, so give each name as many values.")
        return Keywords(arrays)
    if sparse.issparse(rows) and rows.ndim == 2:
        return Matrix(rows.tocsr(), layout=rows.format)
    if is_pandas_like_dataframe(rows):
        plain = rows.copy(deep=False)
        plain.columns = [str(index) for index in range(rows.shape[1])]
        return Frame(nw.from_native(plain, eager_only=True), rows.columns)
    frame = nw.from_native(rows, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"The rows are a lazy {type(rows).__name__}. Collect them first.")
    if isinstance(frame, nw.DataFrame):
        return Frame(frame)
    array = rows if np.ma.isMaskedArray(rows) else np.asarray(rows)
    if array.dtype.kind == "U" and not isinstance(rows, np.ndarray):
        array = np.asarray(rows, dtype=object)  # or a list's numbers would turn into text
    if array.ndim < 2:
        raise ValueError(
            f"The rows are a {type(rows).__name__} of shape {array.shape}. Pass a table of "
            "(rows, columns): a data frame, an array or a sparse matrix."
        )
    return Matrix(array)


def width(table: Table) -> int:
    """The number of cells in a row."""
    return prod(table.shape[1:])


def categorical(table: Table, index: int) -> bool:
    """Whether the user declared a column to be a category."""
    return isinstance(table, Frame) and table.frame[:, index].dtype in (nw.Categorical, nw.Enum)


def indexed(table: Table) -> bool:
    """Whether the rows have a pandas index that does more than number them."""
    index = nw.maybe_get_index(table.frame) if isinstance(table, Frame) else None
    return index is not None and (index.name is not None or index.dtype.kind not in "iu")


def text(name: Any) -> str:
    """A column's name, for people. A MultiIndex's parts are joined."""
    parts = name if isinstance(name, tuple) else (name,)
    return " / ".join(str(part) for part in parts if part != "")


def headings(table: Table) -> list[str]:
    """A distinct name for each column."""
    return distinct(table.names or [f"x{index}" for index in range(width(table))])


def distinct(names: Sequence[Any]) -> list[str]:
    """Names as text, with repeats numbered."""
    seen: Counter[str] = Counter()
    texts = []
    for name in map(text, names):
        seen[name] += 1
        texts.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return texts


def locate(table: Table, names: Sequence[str], wanted: Sequence[int], by_name: bool) -> list[int]:
    """Where `table` keeps the `wanted` ones of the columns `names`: by name, or else in order."""
    if by_name and table.names is not None:
        places = {name: place for place, name in enumerate(headings(table))}
        if lacking := [names[index] for index in wanted if names[index] not in places]:
            raise ValueError(f"The rows lack the column {lacking[0]!r}. Add it.")
        return [places[names[index]] for index in wanted]
    if width(table) != len(names):
        raise ValueError(f"The rows have {width(table)} columns, but the model takes {len(names)}.")
    return list(wanted)


def levels(cells: Array) -> Array:
    """Cells as text, or None where missing. 1 and 1.0 are the same level."""

    def level(cell: Any) -> str | None:
        if isinstance(cell, float | np.floating):
            return None if cell != cell else str(int(cell) if cell.is_integer() else cell)
        return None if cell is None else str(cell)

    return np.fromiter(map(level, cells), object, len(cells))
