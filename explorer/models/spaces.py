"""Maps between Gaussian coordinates and rows in a user's own units."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import ndtr, ndtri

from explorer import checks
from explorer.checks import Array

_RANK = 1e-6  # a direction with a smaller share of the top deviation is a repeated column
_TAIL = 1e-15


def table(rows: Any, names: Sequence[Any] | None = None) -> Array:
    """An array or a DataFrame as finite floats. A DataFrame's columns are picked by `names`."""
    if isinstance(rows, Mapping):
        raise TypeError("The rows are a mapping. Pass an array or a pandas DataFrame.")
    if hasattr(rows, "columns"):
        if names is not None and list(rows.columns) != list(names):
            if missing := [name for name in names if name not in rows.columns]:
                raise ValueError(f"The rows lack the column {missing[0]!r}. Add it.")
            rows = rows[list(names)]
        labels = list(rows.columns)
        columns = [rows.iloc[:, index] for index in range(len(labels))]
    else:
        array = rows.toarray() if hasattr(rows, "toarray") else np.asarray(rows)
        if array.ndim != 2:
            raise ValueError(f"The rows have shape {array.shape}. Pass a table: (rows, columns).")
        if names is not None and array.shape[1] != len(names):
            raise ValueError(
                f"The rows have {array.shape[1]} columns, but the model takes {len(names)}."
            )
        columns, labels = list(array.T), list(names or range(array.shape[1]))
    if not columns:
        raise ValueError("The table has no columns.")
    return np.column_stack([_numbers(*pair) for pair in zip(columns, labels, strict=True)])


def _numbers(column: Any, name: Any) -> Array:
    remedy = "Encode it as numbers, and pass the part of the model that follows the encoding."
    if column.dtype.kind in "Mm":
        raise TypeError(f"Column {name!r} holds dates or times. {remedy}")
    if column.dtype.name == "category":
        raise TypeError(f"Column {name!r} holds categories. {remedy}")
    if hasattr(column, "isna"):
        missing = column.isna().to_numpy()
        column = np.where(missing, np.nan, column.to_numpy(object)) if missing.any() else column
    try:
        numbers = np.asarray(column, dtype=float)
    except (TypeError, ValueError):
        example = next(iter(column))
        raise TypeError(
            f"Column {name!r} holds text or other non-numbers, such as {str(example)!r}. {remedy}"
        ) from None
    if bad := (~np.isfinite(numbers)).sum():
        raise ValueError(
            f"Column {name!r} has {bad} missing or infinite values. Drop those rows, or fill them."
        )
    return numbers


class Whitened:
    """The Gaussian with a table's mean and covariance. `n` is that covariance's rank."""

    def __init__(self, rows: Array) -> None:
        varies = np.ptp(rows, axis=0) > 0 if len(rows) else np.array([False])
        if not varies.any():
            raise ValueError(f"No column of X varies over its {len(rows)} rows. Pass more data.")
        self._mean = np.where(varies, rows.mean(axis=0), rows[0])
        self._scale = np.where(varies, rows.std(axis=0, ddof=1), 1)
        standard = (rows - self._mean) / self._scale / np.sqrt(len(rows) - 1)
        _, deviations, axes = np.linalg.svd(standard, full_matrices=False)
        self.n = int((deviations > _RANK * deviations[0]).sum())
        deviations, axes = deviations[: self.n, None], axes[: self.n] * varies
        self.correlations = (deviations * axes).T  # of each column with each coordinate
        self.weights = (axes / deviations).T  # of each standardised column in each coordinate

    def to_rows(self, points: Array) -> Array:
        return self._mean + points @ (self.correlations.T * self._scale)

    def to_gaussian(self, rows: Array) -> Array:
        return (rows - self._mean) / self._scale @ self.weights


class Independent:
    """Independent inputs, each tied to one Gaussian coordinate by its quantiles."""

    def __init__(self, inputs: Mapping[str, Any]) -> None:
        if not isinstance(inputs, Mapping) or not inputs:
            raise TypeError(f"inputs is {inputs!r}. Map each name to a range or a distribution.")
        self._laws = [_law(name, law) for name, law in inputs.items()]
        self.n = checks.whole("The number of inputs", len(inputs), 1, 5000)
        self.correlations = self.weights = np.eye(self.n)

    def to_rows(self, points: Array) -> Array:
        shares = ndtr(points.T).clip(_TAIL, 1 - _TAIL)
        quantiles = [getattr(law, "ppf", None) or law.icdf for law in self._laws]
        return np.column_stack([at(share) for at, share in zip(quantiles, shares, strict=True)])

    def to_gaussian(self, rows: Array) -> Array:
        shares = []
        for law, column in zip(self._laws, rows.T, strict=True):
            atom = law.pmf(column) if hasattr(law, "pmf") else 0
            shares.append(law.cdf(column) - atom / 2)
        return ndtri(np.column_stack(shares).clip(_TAIL, 1 - _TAIL))


def _law(name: str, law: Any) -> Any:
    if hasattr(law, "cdf") and (hasattr(law, "ppf") or hasattr(law, "icdf")):
        return law
    if not (isinstance(law, Sequence | np.ndarray) and len(law) == 2):
        raise TypeError(
            f"Input {name!r} is {law!r}. Give a (low, high) range or a scipy.stats distribution."
        )
    low, high = (checks.number(f"The range of {name!r}", end, -1e300, 1e300) for end in law)
    if low >= high:
        raise ValueError(f"Input {name!r} has the range {law!r}. Put the lower end first.")
    return stats.uniform(low, high - low)
