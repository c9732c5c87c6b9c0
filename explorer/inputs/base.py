"""The protocol of an input. Its defaults are those of a table, and a new kind overrides a few."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from explorer.core.checks import Array
from explorer.core.words import counted, listed
from explorer.inputs import cells, guesses, offers, tables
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
MAX_CELLS = 2**25  # in the pool, and in all its blends: this bounds the memory
_MAX_ROWS = 20_000  # in the pool
_MIXED_AT_ONCE = 4096  # blends
MAX_LEVELS = 1000  # in a whole table; this bounds a fit's time and a saved file's size
OWN_ROW = "That is one of your own rows."


@dataclass(frozen=True, eq=False)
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

    def slopes(self, gradients: Array) -> Array:
        """Gradients in a row's cells, as gradients in its point."""
        scales = [t.scale * (t.level is None and not t.part) for t in self.encoder.terms]
        slopes = gradients[:, self.columns] * scales
        return slopes if self.basis is None else slopes @ self.basis

    def lift(self, directions: Array) -> tuple[Array, Array]:
        """Directions on the terms, and the offset that the coordinates then lack."""
        lifted = directions if self.basis is None else self.basis @ directions
        return lifted, 0 * lifted.sum(axis=0) if self.centre is None else self.centre @ lifted

    @cached_property
    def columns(self) -> Array:
        """The column of each term."""
        return np.array([term.column for term in self.encoder.terms], int)

    @property
    def sources(self) -> int:
        """How many numbers and categories its terms come from."""
        return len({(term.column, term.part, term.level is None) for term in self.encoder.terms})

    def families(self, groups: Array) -> list[Array]:
        """The sets of terms that stand for one category, or for one of the columns' `groups`."""
        places = defaultdict(list)
        for place, term in enumerate(self.encoder.terms):
            places[groups[term.column], term.part].append(place)
        return [np.array(terms) for terms in places.values() if terms[1:]]

    @property
    def categories(self) -> list[Array]:
        """The terms of each category all of whose rows have a level."""
        terms, centre = self.encoder.terms, np.asarray(self.centre)
        return [
            family
            for family in self.families(np.arange(self.columns.max() + 1))
            if terms[family[0]].level is not None and np.isclose(centre[family].sum(), 1)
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
    max_width: ClassVar[int] = 20_000  # cells in a row
    too_wide: ClassVar[str] = "a dense table. Pass fewer columns, or a sparse matrix"
    max_cells: ClassVar[int] = MAX_CELLS  # in all the queries
    reach: ClassVar[float] = 0.6  # the largest share of the way that a blend goes
    traceable: ClassVar[bool] = True  # whether its columns are few enough to swap one at a time
    readable: ClassVar[bool] = True  # whether a formula in its terms means something to a person
    scores: ClassVar[bool | None] = None  # whether a row of numbers is likely to score classes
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
        self.declared = declared_columns(options.columns, self.table)
        self._one_hot: dict[int, str] = {}
        groups = np.arange(tables.width(self.table))
        if self.traceable:
            groups, self._one_hot = guesses.one_hot_groups(self.table, self.declared)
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

    def space(self, read: Array | None = None, offered: Sequence[Column] = ()) -> Space:
        """A space for the columns marked `read`, or for all, and for some that they `offered`."""
        found = [pair for pair in self._columns if read is None or read[pair[0].index]]
        free, names = self.table.take(self.free), tables.headings(self.table)
        columns = _within_limit([*(column for column, _ in found), *offered], free)
        encoder = ColumnEncoder(names, self.table.names is not None, columns, self.image_shape)
        said = [guess for _, guess in found] + [self._one_hot.get(c.index, "") for c, _ in found]
        centre = encoder.encode(free).clip(-3, 3).mean(axis=0)
        return Space(encoder, centre, guesses=[guess for guess in said if guess])

    def offers(self, read: Array) -> list[Column]:
        """What the columns marked `read` offer, beside their own terms."""
        free = self.table.take(self.free)
        return [
            offer
            for column, _ in self._columns
            if read[column.index]
            for offer in offers.of(column, free, column.index in self.declared)
        ]

    def mix(self, space: Space, points: Any, blends: Array) -> Any:
        """The blends' points, from the `points` of the pool's rows."""
        mixed = points[blends["base"]]
        for start in range(0, len(blends), _MIXED_AT_ONCE):
            some = slice(start, start + _MIXED_AT_ONCE)
            moved = self.blender.moved(blends[some], space.columns)
            np.copyto(mixed[some], points[blends["donor"][some]], where=moved)
        return mixed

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

    @cached_property
    def _columns(self) -> list[tuple[Column, str]]:
        """How each column is read, and the guess that this took."""
        free, names = self.table.take(self.free), enumerate(tables.headings(self.table))
        return [guesses.read_column(free, i, name, self.declared.get(i)) for i, name in names]

    def _advice(self, blend: Array) -> str:
        if not blend["share"].any():
            return OWN_ROW
        if (blend["base"] == blend["donor"]).all() and tables.is_indexed(self.table):
            return (
                "The model was given that row without your index. If it reads the index, pass "
                "X.reset_index(), and a model that reads those columns."
            )
        return (
            "That row mixes two of your rows. If such a row cannot occur, return NaN for it or "
            "name the exception in skip=, and it will be left out."
        )

    def _keeps_index(self, blends: Array) -> bool:
        return not blends["share"].any() and tables.is_indexed(self.table)

    def _pool(self, X: Any) -> tuple[Table, Plan, Array | None, Array | None]:
        if not self.options.vectorized:
            raise TypeError("vectorized=False is for a simulator. A model gets a table of rows.")
        listed_rows = isinstance(X, list | tuple)  # if huge, they would not fit in one array
        table = self.read(X[:1] if listed_rows else X)
        if (width := tables.width(table)) > self.max_width:
            raise ValueError(
                f"A row of X has {width:,} cells, past the limit of {self.max_width:,} for "
                f"{self.too_wide}."
            )
        table = named(self.read(X) if listed_rows else table, self.options)
        size, stored = table.shape[0], self.cells_in_a_row(table)
        plan = Plan.of(self.options, self.default_queries, self.max_cells // stored)
        drawn = self._rng.choice(size, min(size, _MAX_ROWS, max(MAX_CELLS // stored, 5)), False)
        positions, groups, plan = hold_out(drawn, self.options.groups, size, plan)
        return table.take(positions), plan, positions, groups

    def cells_in_a_row(self, table: Table) -> int:
        """What one row costs in memory."""
        return tables.width(table)


KINDS[Input.__name__] = Input


def input_for(X: Any, options: InputOptions, rng: np.random.Generator) -> Input:
    kind = next((kind for kind in KINDS.values() if kind.accepts(X, options)), Input)
    return kind(X, options, rng)


def _within_limit(columns: list[Column], table: Table) -> list[Column]:
    """The columns with only the table's commonest levels, in alphabetical order."""
    counts = Counter[tuple[int, str]]()
    for place, column in enumerate(columns):
        if column.numbers:
            seen = Counter(cells.levels(column.read(table, column.index)))
            counts.update({(place, level): seen[level] for level in column.levels})
    commonest = dict(counts.most_common(MAX_LEVELS))

    def limited(place: int, column: Column) -> Column:
        pairs = sorted(zip(column.levels, column.numbers, strict=True))
        kept = dict(pair for pair in pairs if (place, pair[0]) in commonest)
        covered = sum(commonest[place, level] for level in kept) / table.shape[0]
        return replace(column, levels=[*kept], numbers=[*kept.values()], covered=covered)

    return [limited(place, one) if one.numbers else one for place, one in enumerate(columns)]
