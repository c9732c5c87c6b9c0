"""Recognising a row, and noticing rows that repeat one another."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from explorer.core.checks import Array
from explorer.inputs import cells
from explorer.inputs.tables import ArrayTable, Table

_ROWS, _PROBES, _TERMS = 3000, 300, 200  # compared at most: more find more, and take longer
_NEIGHBOURS = 20  # a row's nearest, which may all belong with it
_NEAR = 0.1  # of the distance at which a row's further neighbours would put its nearest


def fingerprints(table: Table, places: Sequence[int]) -> Array:
    """A 64-bit hash of each row's cells at `places`, whichever type of table holds them."""
    keys = _mixed(np.arange(1.0, len(places) + 1)) | np.uint64(1)
    if isinstance(table, ArrayTable) and table.sparse_format:
        matrix = sparse.csr_array(table.array[:, places], dtype=float)
        return (
            sparse.csr_array((_mixed(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
            @ keys
        )
    if isinstance(table, ArrayTable) and table.dense.dtype.kind in "biuf":
        return _mixed(np.ma.filled(table.dense[:, places].astype(float), np.nan)) @ keys
    total = np.zeros(table.shape[0], np.uint64)
    for place, key in zip(places, keys, strict=True):
        total += _mixed(_as_numbers(table.column(place))) * key
    return total


def _as_numbers(column: Array) -> Array:
    """A number for each cell: its own, or a checksum of its text."""
    if column.dtype.kind in "biufMm":
        return cells.numbers(column)
    texts = cells.levels(column)
    rows = dict(zip(texts, range(len(texts)), strict=True))
    numbers = dict(zip(rows, cells.numbers(column[[*rows.values()]], lenient=True), strict=True))
    for text in rows:
        if np.isnan(numbers[text]) and text != cells.MISSING:
            numbers[text] = crc32(text.encode(errors="replace")) + 0.5
    return np.array([numbers[text] for text in texts], float)


def _mixed(values: Array) -> Array:
    """The bits of each float, scrambled. Zero stays zero, so a sparse row hashes as a dense one."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return bits


def repeating_share(points: Any, groups: Array, rng: np.random.Generator) -> float:
    """The share of rows that lie very near another, beyond what chance would give.

    Correlated columns bring all rows closer, so near is judged by a row's further neighbours:
    their distances grow as a power of their rank, and a repeat lies far under that curve.
    Chance is a table whose `groups` of terms, such as a category's levels, are shuffled apart.
    """
    points = points[:_ROWS, :_TERMS]
    points = np.arcsinh(points.toarray() if sparse.issparse(points) else points)
    if (rank := min(_NEIGHBOURS, len(points) // 8)) < 2:
        return 0.0

    def share(rows: Array) -> float:
        distances = np.sort(cdist(rows[:_PROBES], rows, "cityblock"))
        nearest, inner, outer = distances[:, [1, rank, 4 * rank]].T
        expected = inner * (inner / (outer + 1e-30)) ** (np.log(rank) / np.log(4))
        return float(np.mean(nearest <= _NEAR * expected))

    names, groups = np.unique(groups[:_TERMS], return_inverse=True)
    orders = rng.random((len(points), len(names))).argsort(axis=0)
    return share(points) - share(np.take_along_axis(points, orders[:, groups], axis=0))
