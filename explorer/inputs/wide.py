"""A sparse matrix of many columns, such as word counts. It is never made dense."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.base import Input, Space
from explorer.inputs.encoding import BlockEncoder, Column
from explorer.inputs.options import InputOptions

_NARROW = 256  # a sparse matrix with no more columns is read as a plain table
_MOST_TERMS = 8192  # the commonest columns, which a direction may use


class WideSparse(Input):
    max_width = 2**24  # a model of it may well have a weight for each
    too_wide = "a sparse matrix. Drop the empty columns, and put them back inside the model"
    traceable = False
    table: Any

    @staticmethod
    def accepts(X: Any, options: InputOptions) -> bool:
        return sparse.issparse(X) and X.shape[-1] > _NARROW and not options.image_shape

    def description(self, whole: Space) -> str:
        return f"a sparse matrix of {tables.width(self.table):,} columns"

    def rows(self, blends: Array) -> Any:
        return self.table.like(self._swap(self.table.array, self.blender.groups, blends))

    def space(self, read: Array | None = None, offered: Sequence[Column] = ()) -> Space:
        free = sparse.csr_array(self.table.array[self.free], dtype=float)
        if not np.isfinite(free.data).all():
            raise ValueError("The sparse matrix has missing or infinite values. Fill them.")
        counts = (free != 0).sum(axis=0)
        # A column of one entry tells nothing of other rows, and a saved file would give it away.
        common = np.flatnonzero(counts > 1)
        kept = np.sort(common[np.argsort(-counts[common], kind="stable")[:_MOST_TERMS]])
        scales = 2 ** np.log2(abs(free).sum(axis=0)[kept] / counts[kept]).round()
        names = self.table.names and tables.headings(self.table)
        return Space(BlockEncoder(self.table.shape[1:], kept, scales, names))

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        return self._swap(points, space.columns, blends)

    def _swap(self, matrix: Any, columns: Array, blends: Array) -> Any:
        parts = []
        for end, wanted in (("base", False), ("donor", True)):
            part = matrix[blends[end]]
            owners = np.repeat(blends, np.diff(part.indptr))  # the blend of each stored cell
            moved = self.blender.turns(owners["seed"], columns[part.indices]) < owners["share"]
            part.data[moved != wanted] = 0
            parts.append(part)
        return parts[0] + parts[1]

    def cells_in_a_row(self, table: Any) -> int:
        return max(2 * table.array.nnz // table.shape[0], 1)
