"""Maps between Gaussian coordinates and rows in a user's own units."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.distributions import distributions
from explorer.inputs.tables import Table

# A direction with a smaller share of the top deviation is a repeated column: as a file would round
# it, or exactly.
_ROUNDED, _EXACT = 1e-6, 1e-12
_BLOCK_CELLS = 2**20  # of a table, in memory at once
_REMEDY = "explorer.explain takes such a table as it is. The Gaussian view needs finite numbers."


def numbers(table: Table, places: Sequence[int]) -> Array:
    """Some columns of a table, as finite floats."""
    return np.column_stack([column(table, place) for place in places])


def column(table: Table, place: int) -> Array:
    def refusal(what: str) -> str:
        return f"Column {tables.headings(table)[place]!r} {what}. {_REMEDY}"

    cells = table.column(place)
    if cells.dtype.kind in "Mm":
        raise TypeError(refusal("holds dates or times"))
    if tables.is_categorical(table, place):
        raise TypeError(refusal("holds categories"))
    try:
        values = np.asarray(cells, float)
    except (TypeError, ValueError):
        example = next(str(cell) for cell in cells if cell is not None)
        raise TypeError(refusal(f"holds text or other non-numbers, such as {example!r}")) from None
    if bad := (~np.isfinite(values)).sum():
        raise ValueError(refusal(f"has {bad} missing or infinite values"))
    return values


class Whitened:
    """The Gaussian with the mean and covariance of a table's columns at `places`.

    `n` is that covariance's rank. If `exact`, it counts differences that could be rounding.
    A long table is read a block at a time.
    """

    def __init__(self, table: Table, places: Sequence[int], exact: bool = False) -> None:
        size = table.shape[0]
        moments = [_moments(column(table, place)) for place in places] if size else [(0, 0)]
        self.mean, deviations = np.array(moments).T
        varies = deviations > 0
        if not varies.any():
            raise ValueError(f"No column of X varies over its {size} rows. Pass more data.")
        self.deviations, self._scale = deviations, np.where(varies, deviations, 1)
        root: Any = None
        step = max(_BLOCK_CELLS // len(places), len(places))
        for start in range(0, size, step):
            rows = numbers(table.take(slice(start, start + step)), places)
            standard = (rows - self.mean) / self._scale / np.sqrt(size - 1)
            root = np.linalg.qr(np.vstack([root, standard]), "r") if start else standard
        _, sizes, axes = np.linalg.svd(root, full_matrices=False)
        self.n = int((sizes > (_EXACT if exact else _ROUNDED) * sizes[0]).sum())
        self.drops_detail = bool((sizes[self.n :] > _EXACT * sizes[0]).any())
        sizes, axes = sizes[: self.n, None], axes[: self.n] * varies
        self.correlations = (sizes * axes).T  # of each column with each coordinate
        self.weights = (axes / sizes).T  # of each standardised column in each coordinate

    def to_rows(self, points: Array) -> Array:
        return self.mean + points @ (self.correlations.T * self._scale)

    def to_gaussian(self, rows: Array) -> Array:
        return (rows - self.mean) / self._scale @ self.weights


def _moments(values: Array) -> tuple[float, float]:
    return (values.mean(), values.std(ddof=1)) if np.ptp(values) else (values[0], 0.0)


class Independent:
    """Independent inputs, each tied to one Gaussian coordinate by its quantiles."""

    def __init__(self, inputs: Mapping[str, Any]) -> None:
        self.inputs = distributions(inputs)
        self.n = len(self.inputs)
        self.correlations = self.weights = np.eye(self.n)

    def to_rows(self, points: Array) -> Array:
        pairs = zip(self.inputs.values(), ndtr(points.T), strict=True)
        return np.column_stack([one.values(shares) for one, shares in pairs]).astype(float)

    def to_gaussian(self, rows: Array) -> Array:
        pairs = zip(self.inputs.values(), rows.T, strict=True)
        return ndtri(np.column_stack([one.shares(values) for one, values in pairs]))

    def keywords(self, rows: Array) -> dict[str, Array]:
        """Rows as a simulator takes them."""
        pairs = zip(self.inputs.items(), rows.T, strict=True)
        return {name: one.cast(values) for (name, one), values in pairs}
