"""Which rows are copies? Oversampling and joins make them, and a score on one is no test.

In a table of a few yes-or-no columns, rows repeat by chance. Those are fair draws, and stay.
"""

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.tables import Matrix, Table

_BY_CHANCE = 0.2  # a repeat is a copy if independent columns would give that row fewer times


def originals(table: Table) -> Array:
    """For each row, the first row that it copies, or else itself."""
    size = table.shape[0]
    if isinstance(table, Matrix) and table.layout:
        keys, chances = _sparse_rows(sparse.csr_array(table.array))
    else:
        keys, chances = _dense_rows(table)
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return np.where(size * chances < _BY_CHANCE, first[kinds], np.arange(size))


def _dense_rows(table: Table) -> tuple[Array, Array]:
    """A key that equal rows share, and each row's chance if the columns were independent."""
    size = table.shape[0]
    keys, chances = np.zeros(size, int), np.ones(size)
    for index in range(tables.width(table)):
        cells = table.column(index)
        cells = np.array([hash(str(cell)) for cell in cells]) if cells.dtype == object else cells
        _, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
        keys = np.unique(keys * size + codes, return_inverse=True)[1]
        chances *= counts[codes] / size
        if keys.max() == size - 1:  # all differ already
            break
    return keys, chances


def _sparse_rows(matrix: sparse.csr_array) -> tuple[Array, Array]:
    """The same, from the cells that are not zero."""
    filled = (matrix != 0).astype(float)
    shares = filled.mean(axis=0).clip(1 / matrix.shape[0])
    return matrix @ np.random.default_rng(0).random(len(shares)), np.exp(filled @ np.log(shares))
