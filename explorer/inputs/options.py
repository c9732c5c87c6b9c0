"""What the user says about X, checked; and how the budget and the rows are divided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array
from explorer.inputs import cells, tables
from explorer.inputs.tables import ArrayTable, Table

FEWEST = 5  # rows, runs or groups that can be split into a fit and a score
_MOST_QUERIES = 400_000  # more would not make a better fit
_MOST_HELD = 5000  # rows; they score an agreement to about ±0.01
_FIRST = 1000  # real rows come before any blend
_WORTH_SCORING = 10  # with fewer queries, the score is taken on some of the user's own runs


@dataclass(frozen=True)
class InputOptions:
    """The options of `explain` that are about X. `given` is the number of the user's own runs."""

    queries: int | None = None
    given: int = 0
    features: Sequence[str] | None = None
    columns: Mapping[Any, str] | None = None
    groups: Any = None
    images: bool | None = None
    image_shape: tuple[int, ...] | None = None
    vectorized: bool = True


class Plan(NamedTuple):
    budget: int
    held: int  # real rows for the score

    @classmethod
    def of(cls, options: InputOptions, default: int, most: int) -> Self:
        """A fifth of all the answers are for the score, the user's own runs included."""
        asked = default if options.queries is None else options.queries
        budget = min(asked, _MOST_QUERIES, max(most, FEWEST))
        if options.given and budget < _WORTH_SCORING:
            return cls(budget, 0)
        return cls(budget, min(max((budget + options.given) // 5, 2), _MOST_HELD, budget))

    @property
    def real(self) -> int:
        """The most real rows to ask about for the fit. Blends get the rest of the budget."""
        left = self.budget - self.held
        return max(left // 4, min(left, _FIRST))


def hold_out(
    positions: Array, groups: Any, size: int, plan: Plan
) -> tuple[Array, Array | None, Plan]:
    """Some `positions` among `size` rows, with the held-out ones first; their groups; the plan.

    At most a quarter of the rows, or of the `groups`, is held out. No group is on both sides.
    """
    if not plan.held and groups is not None:
        raise ValueError(
            f"groups= needs {_WORTH_SCORING} queries or more, since the runs' groups are not known."
        )
    if not plan.held:  # the user's runs make the score, and a query might repeat one of them
        return positions, None, Plan(0, 0)
    if groups is None:
        return positions, None, plan._replace(held=min(plan.held, max(len(positions) // 4, 2)))
    labels = np.asarray(groups, object)
    if labels.shape != (size,):
        raise ValueError(
            f"groups has shape {labels.shape}. Give a label for each of {size} rows, "
            "such as X['person']."
        )
    numbers = np.unique(cells.levels(labels[positions]), return_inverse=True)[1]
    if (count := numbers.max() + 1) < FEWEST:
        raise ValueError(f"groups names {count} groups. Holding some out needs {FEWEST} or more.")
    order = np.random.default_rng(positions[:FEWEST]).permutation(count)
    scored = order[numbers] < max(count // 4, 2)
    held = np.flatnonzero(scored)[: plan.held]
    rows = np.r_[held, np.flatnonzero(~scored)]
    return positions[rows], numbers[rows], plan._replace(held=len(held))


def named(table: Table, options: InputOptions) -> Table:
    """X with the names in `features`, once it is known to be large enough."""
    size, width = table.shape[0], tables.width(table)
    if size < FEWEST or not width:
        raise ValueError(
            f"X has {size} rows and {width} columns. It needs a column, and {FEWEST} rows or more, "
            "since some are held out for the score."
        )
    checked_image_shape(options.image_shape, width)
    if options.features is None:
        return table
    if not isinstance(table, ArrayTable):
        raise ValueError("features= is for an array, but these columns have names. Leave it out.")
    if len(options.features) != width:
        raise ValueError(f"features= has {len(options.features)} names, but X has {width} columns.")
    return replace(table, names=[str(feature) for feature in options.features])


def checked_image_shape(given: Any, width: int) -> tuple[int, ...] | None:
    if given is None:
        return None
    shape = tuple(checks.whole("image_shape", side, 1, np.inf) for side in given)
    if len(shape) not in (2, 3) or prod(shape) != width:
        raise ValueError(
            f"image_shape={shape} does not fit the {width} columns. An image is "
            "(height, width), with its channels before or after."
        )
    return shape


def declared_columns(columns: Mapping[Any, str] | None, table: Table) -> dict[int, str]:
    """`columns=`, by each column's place. Its keys are names, or places in an array."""
    if columns is None:
        return {}
    if not isinstance(columns, Mapping):
        raise TypeError(f"columns is {columns!r}. Map each name to 'number' or 'category'.")
    places: dict[Any, int] = {name: place for place, name in enumerate(tables.headings(table))}
    places |= {name: place for place, name in enumerate(table.names or range(len(places)))}
    for name, kind in columns.items():
        if name not in places:
            raise ValueError(f"columns= names {name!r}, which is not a column of X.")
        if kind not in ("number", "category"):
            raise ValueError(f"columns= calls {name!r} a {kind!r}. Choose 'number' or 'category'.")
    return {places[name]: kind for name, kind in columns.items()}
