"""Where the Gaussian view misrepresents a user's model, and what the model really reads."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats
from scipy.special import ndtr

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.words import listed
from explorer.inputs.blends import Blender
from explorer.models.gaussian.outputs import Output
from explorer.models.gaussian.spaces import Independent, Whitened
from explorer.models.sensitivity import Sensitivity

_PROBED_ROWS = 300  # look for columns that the model treats as categories
_NUDGE, _UPSET, _OFTEN = 1e-4, 0.1, 0.02  # of a deviation; of a value; of the rows
_TRACED = 6000  # queries, to find what the model reads
_FEW_VALUES = 10  # a column with no more is discrete
_OUTSIDE = 0.03  # of Gaussian values beyond the user's range, besides what its size explains
_OTHER_ODDS, _CHANCE = 1.5, 1e-3  # a class's odds differ by this factor, and hardly by chance
_NAMED = 3  # columns in a sentence


def of_table(
    space: Whitened, rows: Array, names: Sequence[str], read: Array | None
) -> tuple[str, ...]:
    """How the Gaussian differs from `rows`, in the columns that the model reads."""
    read = np.ones(len(names), bool) if read is None else read
    counts = np.array([len(np.unique(column)) for column in rows.T])
    discrete = read & (counts > 1) & (counts <= min(_FEW_VALUES, len(rows) / 5))
    scale = np.where(space.deviations > 0, space.deviations, np.nan)
    beyond = ndtr((rows.min(axis=0) - space.mean) / scale) + ndtr(
        (space.mean - rows.max(axis=0)) / scale
    )
    # A Gaussian sample of this size leaves out up to about 8/size of its own law.
    outside = read & ~discrete & (beyond > _OUTSIDE + 8 / len(rows))
    found = [f"it treats {_listed(names, discrete)} as continuous"] if discrete.any() else []
    if outside.any():
        share = beyond[outside].max()
        found.append(
            f"it gives {_listed(names, outside)} values beyond yours, up to {share:.0%} of the time"
        )
    return tuple(found)


def of_simulator(space: Independent) -> tuple[str, ...]:
    discrete = np.array([one.discrete for one in space.inputs.values()])
    steps = f"its directions see the discrete {_listed(list(space.inputs), discrete)} as continuous"
    return (steps,) if discrete.any() else ()


def sentences(
    mismatches: Sequence[str], output: Output, own: Array | None, values: Array
) -> list[str]:
    """`own` and `values` are the function's values on the user's rows, and on Gaussian ones."""
    found, said = list(mismatches), []
    if own is not None and len(own) and values.any():
        counts = np.array([[(side > 0).sum(), (side < 0).sum()] for side in (values, own)])
        odds, chance = stats.fisher_exact(counts)
        if chance < _CHANCE and not 1 / _OTHER_ODDS < odds < _OTHER_ODDS:
            there, here = counts[:, 0] / counts.sum(axis=1)
            found.insert(
                0, f"{there:.0%} of its rows are “{output.sides[1]}”, and {here:.0%} of yours"
            )
    if found:
        said.append(
            f"The Gaussian misrepresents your inputs: {'; '.join(found)}. "
            "explorer.explain scores on your own."
        )
    return said + output.caveats()


def reads_dropped_detail(f: Callable[[Array], Array], space: Whitened, rows: Array) -> bool:
    """Whether the model reads a tiny difference between columns, such as an end less a start."""
    if not space.drops_detail:
        return False
    rows = rows[:: len(rows) // _PROBED_ROWS + 1]
    changes = abs(f(space.to_rows(space.to_gaussian(rows))) - f(rows))
    return bool((changes > _UPSET).mean() > _OFTEN)


def warn_of_categories(f: Callable[[Array], Array], rows: Array, names: Sequence[str]) -> None:
    """A model that matches or truncates a column's values seldom meets them among Gaussian rows."""
    rows = rows[:: len(rows) // _PROBED_ROWS + 1]
    nudges = _NUDGE * rows.std(axis=0) * (rows == rows.round()).all(axis=0)
    if not nudges.any():
        return
    before = f(rows)

    def upset(nudge: Array) -> Array:
        return abs(f(rows + nudge) - before) > _UPSET

    def category(column: int) -> bool:
        nudge = np.eye(1, len(nudges), column)[0] * nudges
        lowered = upset(-nudge)
        # One cut, as in x ≥ 3, upsets one value and from one side only. That is no category.
        values = set(rows[lowered, column])
        truncated = len(values) > 1 or rows[:, column].max() in values
        return lowered.mean() > _OFTEN and (truncated or (lowered & upset(nudge)).mean() > _OFTEN)

    suspects = np.flatnonzero(nudges).tolist() if upset(-nudges).mean() > _OFTEN else []
    if culprits := [names[column] for column in suspects if category(column)]:
        warnings.warn(
            f"The model reads the exact values of {culprits}, as categories. Gaussian rows lie "
            "between those values, so the result would misjudge their effect. "
            "explorer.explain asks only about values that occur.",
            stacklevel=3,
        )


def influence(
    f: Callable[[Array], Array], rows: Array, values: Array
) -> tuple[Array | None, Array | None]:
    """Each column's influence and whether `f` reads it, from blends of `rows`. None if unknown."""
    rng, columns = np.random.default_rng(0), np.arange(rows.shape[1])
    blender = Blender(columns, rng)

    def ask(blends: Array) -> Algorithm[Array]:
        moved = blender.moved(blends, columns)
        return (yield np.where(moved, rows[blends["donor"]], rows[blends["base"]]))

    found = Sensitivity(blender, ask, lambda a, b: abs(a - b), np.arange(len(rows)), values, rng)
    try:
        Oracle(f).finish(found.check_steadiness(_TRACED // 10))
        Oracle(f).finish(found.measure(_TRACED - _TRACED // 10))
    except ValueError:  # a model that fails here will say so when it is run
        return None, None
    return None if found.swaps is None else found.influence(), found.read


def _listed(names: Sequence[str], marked: Array) -> str:
    return listed([repr(names[index]) for index in np.flatnonzero(marked).tolist()], _NAMED)
