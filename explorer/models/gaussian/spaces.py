"""Maps between Gaussian coordinates and the rows that a model takes. Each is a `RowSource`."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from scipy.special import ndtr, ndtri

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.distributions import distributions
from explorer.inputs.simulators import scalars_hint
from explorer.inputs.tables import FrameTable, Table

# A direction with a smaller share of the top deviation is a repeated column: as a file would round
# it, or exactly.
ROUNDED, EXACT = 1e-6, 1e-12
_BLOCK_CELLS = 2**20  # of a table, in memory at once


def fault(table: Table, place: int) -> str:
    """Why a column cannot follow a Gaussian. Empty if it can."""
    cells = table.column(place)
    if cells.dtype.kind in "Mm":
        return "holds dates or times"
    if tables.is_categorical(table, place):
        return "holds categories"
    try:
        bad = (~np.isfinite(np.asarray(cells, float))).sum()
    except (TypeError, ValueError):
        example = next(str(cell) for cell in cells if cell is not None)
        return f"holds text or other non-numbers, such as {example!r}"
    return f"has {bad} missing or infinite values" if bad else ""


def refuse_faults(table: Table, places: Sequence[int]) -> None:
    for place in places:
        if found := fault(table, place):
            raise ValueError(
                f"Column {tables.headings(table)[place]!r} {found}. explorer.explain takes such a "
                "table as it is. The Gaussian view needs finite numbers."
            )


def numbers(table: Table, places: Sequence[int]) -> Array:
    """Some columns of a table, as finite floats."""
    refuse_faults(table, places)
    return np.column_stack([np.asarray(table.column(place), float) for place in places])


class Whitened:
    """The Gaussian with the mean and covariance of a table's columns at `places`.

    The model gets the first row's cells in any other column.

    Attributes:
        n: The rank of the covariance, without the directions that `keep` drops.
        correlations: Of each column with each coordinate.
        weights: Of each standardised column in each coordinate.
        levels: For some columns, the only values that the model is given.
    """

    def __init__(self, table: Table, places: Sequence[int], names: list[str]) -> None:
        self._first, self.places = table.take(np.zeros(1, int)), list(places)
        self.names = names  # of all the columns
        self.levels: dict[int, Array] = {}
        columns = (numbers(table, [place]) for place in places)
        moments = [(c.mean(), c.std(ddof=1)) if np.ptp(c) else (c[0, 0], 0) for c in columns]
        self.mean, self.deviations = np.reshape(moments, (-1, 2)).T
        size, varies = table.shape[0], self.deviations > 0
        if not varies.any():
            raise ValueError(f"No column of X varies over its {size} rows. Pass more data.")
        self._scale = np.where(varies, self.deviations, 1)
        root: Any = np.empty((0, len(places)))
        step = max(_BLOCK_CELLS // len(places), len(places))
        for start in range(0, size, step):
            rows = numbers(table.take(slice(start, start + step)), places)
            root = np.linalg.qr(np.vstack([root, (rows - self.mean) / self._scale]), "r")
        _, self._sizes, axes = np.linalg.svd(root / np.sqrt(size - 1), full_matrices=False)
        self._axes = (axes * varies).T
        self.keep(ROUNDED)

    def keep(self, share: float) -> None:
        """Keep the directions whose deviation is more than this share of the largest."""
        self.n = int((self._sizes > share * self._sizes[0]).sum())
        sizes, axes = self._sizes[: self.n], self._axes[:, : self.n]
        self.correlations, self.weights = axes * sizes, axes / sizes

    @property
    def slopes(self) -> Array:
        """What each coordinate adds to each column."""
        return self.correlations.T * self._scale

    def to_rows(self, points: Array) -> Array:
        rows = self.mean + points @ self.slopes
        for column, values in self.levels.items():
            rows[:, column] = values[
                np.searchsorted((values[1:] + values[:-1]) / 2, rows[:, column])
            ]
        return rows

    def to_gaussian(self, rows: Array) -> Array:
        return (rows - self.mean) / self._scale @ self.weights

    def rows(self, numbers: Array) -> Any:
        """Rows of the table's kind. Its numbers become floats, of single precision if they were."""
        first: Any = self._first
        dtype, repeats = first.dense.dtype, np.zeros(len(numbers), int)
        numbers = numbers.astype(dtype if dtype == np.float32 else float)
        if not isinstance(first, FrameTable):
            cells = first.dense[repeats].astype(object if dtype.kind in "OU" else numbers.dtype)
            cells[:, self.places] = numbers
            return cells.reshape(-1, *first.shape[1:])
        names, backend = first.frame.columns, first.frame.implementation
        frame = nw.from_numpy(numbers, [names[place] for place in self.places], backend=backend)
        if len(self.places) < len(names):
            others = nw.maybe_reset_index(first.frame.drop(frame.columns)[repeats, :])
            frame = nw.concat([frame, others], how="horizontal").select(names)
        if backend.is_pandas_like():
            return first.restore(frame.to_native())
        return frame.rename(dict(zip(names, first.names, strict=True))).to_native()

    def describe(self, numbers: Array) -> str:
        row = tables.describe(tables.read(self.rows(numbers)), self.names)
        return (
            f"{row}.\nGaussian rows lie between and beyond your data. explorer.explain asks only "
            "about values that occur in it."
        )

    def hint(self, error: Exception | None) -> str:
        return ""


class Independent:
    """Independent inputs, each tied to one Gaussian coordinate by its quantiles."""

    def __init__(self, inputs: Mapping[str, Any]) -> None:
        self.inputs = distributions(inputs)
        self.n = len(self.inputs)
        self.names, self.places = tables.distinct(list(inputs)), list(range(self.n))
        self.correlations = self.weights = np.eye(self.n)

    def to_rows(self, points: Array) -> Array:
        pairs = zip(self.inputs.values(), ndtr(points.T), strict=True)
        return np.column_stack([one.values(shares) for one, shares in pairs]).astype(float)

    def to_gaussian(self, rows: Array) -> Array:
        pairs = zip(self.inputs.values(), rows.T, strict=True)
        return ndtri(np.column_stack([one.shares(values) for one, values in pairs]))

    def rows(self, numbers: Array) -> dict[str, Array]:
        pairs = zip(self.inputs.items(), numbers.T.copy(), strict=True)
        return {name: one.cast(values) for (name, one), values in pairs}

    def describe(self, numbers: Array) -> str:
        return (
            f"{tables.describe(tables.read(numbers), self.names)}.\nNarrow the inputs, or "
            "use explorer.explain, which leaves out runs that give NaN."
        )

    def hint(self, error: Exception | None) -> str:
        return scalars_hint(error)
