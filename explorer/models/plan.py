"""From what the user passed to a pool of rows, and a budget divided among the stages."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import qmc

from explorer.core import checks
from explorer.inputs import tables
from explorer.inputs.distributions import laws
from explorer.inputs.tables import Keywords, Matrix, Table
from explorer.models import repeats
from explorer.models.pools import Cells, Pixels, Sparse

FEWEST = 5  # rows or runs that can be split into a fit and a score
MAX_COLUMNS = 20_000  # of a dense table
_QUERIES = {Cells: 60_000, Sparse: 60_000, Pixels: 100_000}  # by default
_RUNS, _RUNS_PER_INPUT = 20_000, 20  # of a simulator by default: on arrays, and one at a time
_MOST_QUERIES = 400_000  # more would not make a better fit
_SAMPLE_CELLS = 2**25  # bounds the memory of the pool, and of a table's sample
_IMAGE_CELLS = 2**28  # bounds the time to make the fades
_POOL, _HELD = 20_000, 5000  # rows, at most
_FIRST = 1000  # real rows come before any blend
_DONORS = 2000  # further draws of a simulator's inputs, which set their scales
_WORTH_SCORING = 10  # with fewer queries, the score is taken on some of the user's own runs
_NARROW = 256  # a sparse matrix with no more columns is read as a table


class Plan(NamedTuple):
    pool: Cells
    budget: int
    real: int  # the pool's rows to ask about, besides those that are held out
    image_shape: tuple[int, ...] | None
    copies: int = 0  # rows that were left out of the pool, since they copy others


def for_table(
    X: Any,
    queries: int | None,
    given: int,
    features: Any,
    image_shape: Any,
    rng: np.random.Generator,
) -> Plan:
    table = tables.read(X)
    size, width = table.shape[0], tables.width(table)
    if features is not None:
        if not isinstance(table, Matrix):
            raise ValueError(
                "features= is for an array, but these columns have names. Leave it out."
            )
        if len(features) != width:
            raise ValueError(f"features= has {len(features)} names, but X has {width} columns.")
        table = replace(table, names=[str(feature) for feature in features])
    if size < FEWEST or not width:
        raise ValueError(
            f"X has {size} rows and {width} columns. It needs a column, and {FEWEST} rows or more, "
            "since some are held out for the score."
        )
    image_shape = checked_image_shape(image_shape, table.shape[1:])
    wide = isinstance(table, Matrix) and table.layout and width > _NARROW
    kind = Pixels if image_shape else Sparse if wide else Cells
    if kind is Cells and width > MAX_COLUMNS:
        raise ValueError(f"X has {width:,} columns, past the limit of {MAX_COLUMNS:,}.")
    if kind is Sparse and isinstance(table, Matrix):
        width = max(2 * table.array.nnz // size, 1)
    most = (_IMAGE_CELLS if image_shape else _SAMPLE_CELLS) // width
    budget = min(_QUERIES[kind] if queries is None else queries, _MOST_QUERIES, max(most, FEWEST))
    drawn = min(size, _POOL, max(_SAMPLE_CELLS // width, FEWEST))
    table = _without_copies(table.take(rng.choice(size, drawn, replace=False)), rng)
    size = table.shape[0]
    held = min(_held(budget, given), max(size // 4, 2))
    real = min(_real(budget - held), size - held)
    return Plan(kind(table, held, rng), budget, real, image_shape, drawn - size)


def for_simulator(
    inputs: Mapping[str, Any],
    queries: int | None,
    given: int,
    vectorized: bool,
    rng: np.random.Generator,
) -> Plan:
    """Independent draws to score on, and a Latin hypercube to fit. `given` runs exist already."""
    each = laws(inputs)
    if queries is None:
        queries = _RUNS if vectorized else max(_RUNS_PER_INPUT * len(each), 100)
    budget = min(queries, _MOST_QUERIES, _SAMPLE_CELLS // len(each))
    held = _held(budget, given)
    real = _real(budget - held)
    design = qmc.LatinHypercube(len(each), rng=rng).random(real)
    shares = np.vstack([rng.random((held, len(each))), design, rng.random((_DONORS, len(each)))])
    draws = {
        name: law.values(column) for (name, law), column in zip(each.items(), shares.T, strict=True)
    }
    return Plan(Cells(Keywords(draws), held, rng), budget, real, None)


def checked_image_shape(given: Any, row: tuple[int, ...]) -> tuple[int, ...] | None:
    """The shape of one image, if rows of the shape `row` are images."""
    shape = (
        row if given is None else tuple(checks.whole("image_shape", n, 1, np.inf) for n in given)
    )
    if given is None and len(row) == 1:
        return None
    if len(shape) not in (2, 3) or prod(shape) != prod(row):
        raise ValueError(
            f"image_shape={shape} does not fit the {prod(row)} columns. An image is "
            "(height, width), with its channels before or after."
        )
    return shape


def _without_copies(table: Table, rng: np.random.Generator) -> Table:
    kept = np.unique(repeats.originals(table))
    if len(kept) < FEWEST:
        raise ValueError(f"X copies just {len(kept)} rows over and over. It needs {FEWEST}.")
    # Much-copied rows tend to come first, so shuffle again.
    return table if len(kept) == table.shape[0] else table.take(rng.permutation(kept))


def _held(budget: int, given: int) -> int:
    """A fifth of all the answers, `given` ones included."""
    if given and budget < _WORTH_SCORING:
        return 0
    return min(max((budget + given) // 5, 2), _HELD, budget)


def _real(budget: int) -> int:
    return max(budget // 4, min(budget, _FIRST))
