"""A pool of real rows, and the blends of two of them that the model is asked about.

A blend starts at a `base` row and goes a `share` of the way to a `donor` row. In a table, that
share of the cells come from the donor, in an `order` of the blend's own, so every value is a real
one. Images fade into each other instead. A share of 0 is the real row itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.encoding import Block, Columns
from explorer.inputs.tables import Table

BLEND = np.dtype([("base", "i4"), ("donor", "i4"), ("order", "u4"), ("share", "f8")])
_STOPS = 64  # on a path whose cells are too many to stop at each
_COLLISIONS = 10  # 0/1 columns are one category if independent ones would overlap this often
_COMPONENTS = 256  # principal components of images, in which their directions are fitted
_SPARSE_TERMS = 8192  # the most columns of a sparse matrix that a direction uses


def real(rows: Array) -> Array:
    """The blends that are these real rows."""
    blends = np.zeros(len(rows), BLEND)
    blends["base"] = blends["donor"] = rows
    return blends


def blend(bases: Array, donors: Array, shares: Any, rng: np.random.Generator) -> Array:
    blends = real(bases)
    blends["donor"], blends["share"] = donors, shares
    blends["order"] = rng.integers(2**32, size=len(blends))
    return blends


@dataclass(frozen=True)
class Space:
    """Where directions are fitted: a row's point is (its terms − `centre`) @ `basis`."""

    encoder: Columns | Block
    centre: Array | None = None
    basis: Array | None = None

    def points(self, table: Table) -> Any:
        terms = self.encoder.encode(table)
        terms = terms if self.centre is None else terms - self.centre
        return (terms if self.basis is None else terms @ self.basis).astype(np.float32)

    def lift(self, directions: Array) -> tuple[Array, Array]:
        """Directions on the terms, and the offset that the coordinates then lack."""
        lifted = directions if self.basis is None else self.basis @ directions
        return lifted, 0 * lifted.sum(axis=0) if self.centre is None else self.centre @ lifted


class Cells:
    """A table or a simulator's draws. The first `held` rows are for scoring, and never blended."""

    reach = 0.3  # the largest share of a real row's neighbours

    def __init__(self, table: Table, held: int, rng: np.random.Generator) -> None:
        self.table: Any = table
        self.held, self._rng = held, rng
        self.groups = self._groups()  # of each column; a group's cells move together
        self._keys = rng.integers(2**32, size=self.groups.max() + 1, dtype=np.uint32) | 1

    @property
    def free(self) -> Array:
        """The rows that the fit may use."""
        return np.arange(self.held, self.table.shape[0])

    def rows(self, blends: Array, only: Array | None = None) -> Any:
        """The rows, in the user's own type. If `only` marks some groups, the others stay put."""
        if only is None and not blends["share"].any() and tables.indexed(self.table):
            return self.table.take(blends["base"]).native
        moved = self._moved(blends, self.groups) & (True if only is None else only[self.groups])
        return self.table.gather(np.where(moved, blends["donor"][:, None], blends["base"][:, None]))

    def stops(self, blends: Array) -> tuple[Array, Array | None]:
        """The shares along each blend's path, and the group that moves after each."""
        ranks = self._ranks(blends["order"][:, None], np.arange(len(self._keys)))
        return np.column_stack([np.sort(ranks), np.ones(len(blends))]), np.argsort(ranks)

    def space(self, read: Array, categories: Sequence[int] = ()) -> Space:
        """A space for the columns marked `read`."""
        free = self.table.take(self.free)
        encoder = Columns.of(free, np.flatnonzero(read).tolist(), categories)
        return Space(encoder, encoder.encode(free).clip(-3, 3).mean(axis=0))

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        """The blends' points, from the `points` of the real rows."""
        groups = self.groups[[term.column for term in space.encoder.terms]]
        return np.where(
            self._moved(blends, groups), points[blends["donor"]], points[blends["base"]]
        )

    def _ranks(self, orders: Array, groups: Array) -> Array:
        """When each group moves, from 0 to 1: a multiplicative hash of the order."""
        return orders * self._keys[groups] / 2**32

    def _moved(self, blends: Array, groups: Array) -> Array:
        return self._ranks(blends["order"][:, None], groups) < blends["share"][:, None]

    def _groups(self) -> Array:
        """Each column alone, except that the columns of a one-hot code stay together."""
        groups = np.arange(tables.width(self.table))
        start, taken, expected = 0, None, 0.0
        for index in range(len(groups)):
            cells = self.table.column(index)
            hot = cells == 1 if cells.dtype.kind in "biufO" else None
            if hot is None or not (hot | (cells == 0)).all():
                taken = None
            elif taken is None or taken.all() or (hot & taken).any():
                start, taken, expected = index, hot, 0.0
            else:
                expected += hot.sum() * taken.mean()
                taken = taken | hot
                if taken.all() or expected >= _COLLISIONS:
                    groups[start : index + 1] = start
        return np.unique(groups, return_inverse=True)[1]


class _Wide(Cells):
    """Too many cells to follow one at a time."""

    def stops(self, blends: Array) -> tuple[Array, Array | None]:
        return np.tile(np.linspace(0, 1, _STOPS + 1), (len(blends), 1)), None

    def _groups(self) -> Array:
        return np.arange(tables.width(self.table))


class Sparse(_Wide):
    """A wide sparse matrix, which is never made dense."""

    def rows(self, blends: Array, only: Array | None = None) -> Any:
        return self.table.like(self._swap(self.table.array, self.groups, blends))

    def space(self, read: Array, categories: Sequence[int] = ()) -> Space:
        free = sparse.csr_array(self.table.array[self.free], dtype=float)
        if not np.isfinite(free.data).all():
            raise ValueError("The sparse matrix has missing or infinite values. Fill them.")
        counts = (free != 0).sum(axis=0)
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(_SPARSE_TERMS, (counts > 0).sum())])
        scales = abs(free).sum(axis=0)[kept] / counts[kept]
        return Space(Block(self.table.shape[1:], kept, scales, self.table.names))

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        return self._swap(points, np.array([term.column for term in space.encoder.terms]), blends)

    def _swap(self, matrix: Any, columns: Array, blends: Array) -> Any:
        parts = []
        for end, moves in (("base", False), ("donor", True)):
            part = matrix[blends[end]]
            mine = np.repeat(blends, np.diff(part.indptr))
            part.data[
                (self._ranks(mine["order"], columns[part.indices]) < mine["share"]) != moves
            ] = 0
            parts.append(part)
        return parts[0] + parts[1]


class Pixels(_Wide):
    """Images. A fade between two stays in their range, and whole where they are whole."""

    reach = 0.9

    def __init__(self, table: Table, held: int, rng: np.random.Generator) -> None:
        super().__init__(table, held, rng)
        cells = self.table.dense
        if cells.dtype.kind not in "biuf" or not np.isfinite(cells).all():
            raise ValueError("The images have pixels that are missing or not numbers. Fill them.")
        self._whole = cells.dtype.kind != "f" or bool((cells == cells.round()).all())
        self._cells = cells.astype(np.result_type(cells.dtype, np.float32), copy=False)

    def rows(self, blends: Array, only: Array | None = None) -> Any:
        base = self._cells[blends["base"]]
        steps = self._cells[blends["donor"]] - base
        steps *= blends["share"][:, None].astype(steps.dtype)
        if self._whole:  # round up or down at random, so that even black and white pixels fade
            steps = np.floor(steps + self._ranks(blends["order"][:, None], self.groups))
        return self.table.like(base + steps)

    def space(self, read: Array, categories: Sequence[int] = ()) -> Space:
        """Principal components, in which a direction is made of strokes and not of speckle."""
        free = self._cells[self.free]
        kept = np.flatnonzero(np.ptp(free, axis=0) > 0)
        scale = float(np.sqrt(free.var(axis=0).max())) or 1.0
        names = self.table.names and tables.headings(self.table)
        encoder = Block(self.table.shape[1:], kept, np.full(len(kept), scale), names)
        centre = free[:, kept].mean(axis=0)
        centred = ((free[:, kept] - centre) / scale).astype(np.float32)
        sketch = self._rng.standard_normal((len(free), 2 * _COMPONENTS), np.float32)
        span = np.linalg.qr(centred.T @ (centred @ np.linalg.qr(centred.T @ sketch).Q)).Q
        _, sizes, axes = np.linalg.svd(centred @ span, full_matrices=False)
        count = min(_COMPONENTS, int((sizes > 1e-4 * sizes[:1]).sum()))
        # They are not whitened, so fine detail costs a fit more than a broad stroke does.
        basis = span @ axes[:count].T * np.sqrt(len(free)) / sizes[:8].mean()
        return Space(encoder, centre / scale, basis)

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        base = points[blends["base"]]
        return base + blends["share"][:, None].astype(np.float32) * (points[blends["donor"]] - base)
