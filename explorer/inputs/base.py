"""The protocol of an input. Its defaults are those of a table, and a new kind overrides a few."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from explorer.core.checks import Array
from explorer.core.words import counted, listed
from explorer.inputs import cells, guesses, tables
from explorer.inputs.blends import Blender
from explorer.inputs.encoding import Column, ColumnEncoder, Encoder
from explorer.inputs.options import (
    InputOptions,
    Plan,
    checked_image_shape,
    declared_columns,
    hold_out,
    named,
)
from explorer.inputs.tables import FrameTable, Table

KINDS: dict[str, type["Input"]] = {}  # by name, which a saved explanation keeps
MAX_COLUMNS = 20_000  # of a dense table
MAX_CELLS = 2**25  # in the pool, and in all its blends: this bounds the memory
_MAX_ROWS = 20_000  # in the pool
_MAX_LEVELS = 600  # in a whole table; this bounds a fit's time and a saved file's size
OWN_ROW = "That is one of your own rows."


@dataclass(frozen=True)
class Space:
    """Where directions are fitted: a row's point is (its terms − `centre`) @ `basis`."""

    encoder: Encoder
    centre: Array | None = None
    basis: Array | None = None
    guesses: Sequence[str] = ()  # that the encoder rests on

    def points(self, table: Table) -> Any:
        terms = self.encoder.encode(table)
        terms = terms if self.centre is None else terms - self.centre
        return (terms if self.basis is None else terms @ self.basis).astype(np.float32)

    def lift(self, directions: Array) -> tuple[Array, Array]:
        """Directions on the terms, and the offset that the coordinates then lack."""
        lifted = directions if self.basis is None else self.basis @ directions
        return lifted, 0 * lifted.sum(axis=0) if self.centre is None else self.centre @ lifted

    @cached_property
    def columns(self) -> Array:
        """The column of each term."""
        return np.array([term.column for term in self.encoder.terms], int)

    @property
    def categories(self) -> list[Array]:
        """The terms of each category all of whose rows have a level."""
        levels = np.array([term.level is not None for term in self.encoder.terms])
        each = (
            np.flatnonzero(self.columns == column) for column in np.unique(self.columns[levels])
        )
        centre = np.asarray(self.centre)
        return [
            terms for terms in each if levels[terms].all() and np.isclose(centre[terms].sum(), 1)
        ]


class Input:
    """A pool of real rows, from which the model's queries are blended.

    Attributes:
        table: The pool, shuffled. Its first `plan.held` rows are for the score, and never blended.
        plan: How the budget is divided.
        positions, groups: Each row's place in X, if X has rows, and its group, if X has groups.
    """

    noun: ClassVar[str] = "rows"
    default_queries: ClassVar[int] = 60_000
    max_cells: ClassVar[int] = MAX_CELLS  # in all the queries
    reach: ClassVar[float] = 0.6  # the largest share of the way that a blend goes
    traceable: ClassVar[bool] = True  # whether its columns are few enough to swap one at a time
    readable: ClassVar[bool] = True  # whether a formula in its terms means something to a person
    several_outputs: ClassVar[bool] = False  # whether a row of answers is outputs, not class scores
    panel: ClassVar[str] = "loadings"  # that shows a direction
    vectorized = True

    def __init_subclass__(cls) -> None:
        KINDS[cls.__name__] = cls

    @staticmethod
    def accepts(X: Any, options: InputOptions) -> bool:
        """Whether X is of this kind. What no kind accepts is a plain table."""
        return False

    @staticmethod
    def read(rows: Any) -> Table:
        """A batch of the user's rows, as a table of cells."""
        return tables.read(rows)

    @classmethod
    def read_like(cls, rows: Any, names: list[str] | None) -> Table:
        """Later rows, such as those of `predict`. `names` are the columns that X had."""
        return cls.read(rows)

    @classmethod
    def read_one(cls, row: Any, encoder: Encoder) -> Table:
        """One bare row. If the kind has no `read` of its own, a table of one row will do."""
        table = tables.one_row(row, encoder.width) if cls.read is Input.read else None
        table = table or cls.read_like([row], encoder.names)
        if table.names is None and tables.width(table) != encoder.width:
            raise ValueError(
                f"Pass one row of X, with its {encoder.width:,} cells, such as X.iloc[0] or X[0]."
            )
        return table

    def __init__(self, X: Any, options: InputOptions, rng: np.random.Generator) -> None:
        self.options, self._rng = options, rng
        self.table, self.plan, self.positions, self.groups = self._pool(X)
        if options.columns and not self.traceable:
            raise TypeError("columns= is for a table, not for images or a wide sparse matrix.")
        self._declared = declared_columns(options.columns, self.table)
        self._one_hot: dict[int, str] = {}
        groups = np.arange(tables.width(self.table))
        if self.traceable:
            groups, self._one_hot = guesses.one_hot_groups(self.table, self._declared)
        self.blender = Blender(groups, rng)

    @property
    def free(self) -> Array:
        """The rows that the fit may use."""
        return np.arange(self.plan.held, self.table.shape[0])

    @property
    def image_shape(self) -> tuple[int, ...] | None:
        """The grid on which a direction can be drawn, if there is one."""
        row_shape = self.table.shape[1:]
        given = checked_image_shape(self.options.image_shape, tables.width(self.table))
        return given or (row_shape if len(row_shape) in (2, 3) else None)

    def description(self, whole: Space) -> str:
        """How X was read, for the summary. `whole` is the space of all its columns."""
        assert isinstance(whole.encoder, ColumnEncoder)
        columns = whole.encoder.columns
        counts = Counter(column.kind for column in columns if column.kind)
        text = "a table of " + ", ".join(counted(count, kind) for kind, count in counts.items())
        if unused := [repr(whole.encoder.name(c.index)) for c in columns if not c.covered]:
            text += f". Passed to the model, but in no formula: {listed(unused, 5)}"
        return text

    def function(self, method: Callable[..., Any]) -> Callable[[Any], Any]:
        """What to call on the output of `rows`."""
        return method

    def rows(self, blends: Array) -> Any:
        """The blends, as the model takes them."""
        if isinstance(self.table, FrameTable) and self._keeps_index(blends):
            return self.table.take(blends["base"]).native
        moved = self.blender.moved(blends, np.arange(tables.width(self.table)))
        return self.table.gather(np.where(moved, blends["donor"][:, None], blends["base"][:, None]))

    def space(self, read: Array, codes: Sequence[int] = ()) -> Space:
        """A space for the columns marked `read`. Those in `codes` are taken as categories."""
        free, names = self.table.take(self.free), tables.headings(self.table)
        declared = dict.fromkeys(codes, "category") | self._declared
        kept = np.flatnonzero(read).tolist()
        found = [guesses.read_column(free, i, names[i], declared.get(i)) for i in kept]
        columns = _within_limit([column for column, _ in found], free)
        encoder = ColumnEncoder(names, self.table.names is not None, columns, self.image_shape)
        said = [guess for _, guess in found] + [self._one_hot.get(index, "") for index in kept]
        centre = encoder.encode(free).clip(-3, 3).mean(axis=0)
        return Space(encoder, centre, guesses=[guess for guess in said if guess])

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        """The blends' points, from the `points` of the pool's rows."""
        moved = self.blender.moved(blends, space.columns)
        return np.where(moved, points[blends["donor"]], points[blends["base"]])

    def code_suspects(self, read: Array) -> list[int]:
        """The `read` columns that may hold codes for categories, though nobody said so."""
        undeclared = [
            index for index in np.flatnonzero(read).tolist() if index not in self._declared
        ]
        return [index for index in undeclared if guesses.may_be_codes(self.table.column(index))]

    def copies(self, runs: Table) -> Array | None:
        """A number for each of the user's runs, which those that are surely copies share."""
        return None

    def runs(self, blends: Array, earlier: Table | None) -> dict[str, Array] | None:
        """The `earlier` rows and the blends, if they are worth keeping for a later call."""
        return None

    def describe(self, blend: Array) -> str:
        """One blend, and what to do about a model that fails on it."""
        names = tables.headings(self.table)
        row = tables.describe(self.read_like(self.rows(blend), names), names)
        return f"{row}.\n{self._advice(blend)}".strip()

    def hint(self, error: Exception | None) -> str:
        """What else may explain an `error`, or without one a single answer to many rows."""
        return ""

    def _advice(self, blend: Array) -> str:
        if not blend["share"].any():
            return OWN_ROW
        if (blend["base"] == blend["donor"]).all() and tables.is_indexed(self.table):
            return (
                "The model was given that row without your index. If it reads the index, pass "
                "X.reset_index(), and a model that reads those columns."
            )
        return (
            "That row mixes two of your rows. If such a row cannot occur, return NaN for it, "
            "and it will be left out."
        )

    def _keeps_index(self, blends: Array) -> bool:
        return not blends["share"].any() and tables.is_indexed(self.table)

    def _pool(self, X: Any) -> tuple[Table, Plan, Array | None, Array | None]:
        if not self.options.vectorized:
            raise TypeError("vectorized=False is for a simulator. A model gets a table of rows.")
        table = named(self.read(X), self.options)
        size, stored = table.shape[0], self.cells_in_a_row(table)
        plan = Plan.of(self.options, self.default_queries, self.max_cells // stored)
        drawn = self._rng.choice(size, min(size, _MAX_ROWS, max(MAX_CELLS // stored, 5)), False)
        positions, groups, plan = hold_out(drawn, self.options.groups, size, plan)
        return table.take(positions), plan, positions, groups

    def cells_in_a_row(self, table: Table) -> int:
        """What one row costs in memory."""
        if self.traceable and tables.width(table) > MAX_COLUMNS:
            raise ValueError(
                f"X has {tables.width(table):,} columns, past the limit of {MAX_COLUMNS:,}."
            )
        return tables.width(table)


KINDS[Input.__name__] = Input


def input_for(X: Any, options: InputOptions, rng: np.random.Generator) -> Input:
    kind = next((kind for kind in KINDS.values() if kind.accepts(X, options)), Input)
    return kind(X, options, rng)


def _within_limit(columns: list[Column], table: Table) -> list[Column]:
    """The columns with only the table's commonest levels, in alphabetical order."""
    counts: Mapping[int, Counter[str]] = {
        c.index: Counter(cells.levels(table.column(c.index))) for c in columns if c.numbers
    }
    everywhere = Counter(
        {(c.index, at): counts[c.index][at] for c in columns if c.numbers for at in c.levels}
    )
    commonest = dict(everywhere.most_common(_MAX_LEVELS))

    def limited(column: Column) -> Column:
        pairs = sorted(zip(column.levels, column.numbers, strict=True))
        kept = dict(pair for pair in pairs if (column.index, pair[0]) in commonest)
        covered = sum(commonest[column.index, level] for level in kept) / table.shape[0]
        return replace(column, levels=[*kept], numbers=[*kept.values()], covered=covered)

    return [limited(column) if column.numbers else column for column in columns]
