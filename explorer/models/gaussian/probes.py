"""What a model reads in the user's own rows, which its Gaussian must keep."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Oracle
from explorer.inputs.base import Input
from explorer.models.gaussian.spaces import EXACT, ROUNDED, Whitened
from explorer.models.sensitivity import Sensitivity

_TRACED = 6000  # queries, to find the columns that the model reads
_PROBED = 300  # rows
_NUDGE, _NEARLY_ONE = 1e-4, 0.9  # steps from a whole number
_UPSET, _OFTEN = 0.1, 0.02  # of the deviation of the answers; of the rows


def traced(f: Callable[[Array], Array], source: Input, values: Array) -> tuple[Array | None, Array]:
    """Each column's influence, if known, and whether `f`, a function of blends, reads it."""

    def ask(blends: Array) -> Algorithm[Array]:
        return (yield blends)

    spread, rng = values.std() or 1, np.random.default_rng(0)
    rows = np.arange(len(values))
    found = Sensitivity(source.blender, ask, lambda a, b: abs(a - b) / spread, rows, values, rng)
    if source.traceable:
        with suppress(ValueError):  # a model that fails on blends may still take Gaussian rows
            Oracle(f).finish(found.check_steadiness(_TRACED // 10))
            Oracle(f).finish(found.measure(_TRACED - _TRACED // 10))
    return None if found.swaps is None else found.influence(), found.read[source.blender.groups]


def keep_what_is_read(f: Callable[[Array], Array], space: Whitened, own: Array) -> None:
    """Give `space` the detail that `f`, a function of rows such as the user's `own`, depends on."""
    rows = own[:: len(own) // _PROBED + 1]
    before = f(rows)

    def upset(moved: Array) -> Array:
        try:
            return abs(f(moved) - before) > _UPSET * before.std()
        except ValueError:
            return np.ones(len(rows), bool)

    # A model that matches or truncates whole numbers gets the nearest one that occurs.
    steps = np.diag((own == own.round()).all(axis=0) & (space.deviations > 0))
    if steps.any() and upset(rows - _NUDGE * steps.sum(axis=0)).mean() > _OFTEN:
        lowered = {j: upset(rows - _NUDGE * steps[j]) for j in range(len(steps)) if steps[j, j]}
        suspects = [j for j, changed in lowered.items() if changed.mean() > _OFTEN]
        matched = [j for j in suspects if (lowered[j] & upset(rows + _NUDGE * steps[j])).any()]
        cut = [j for j in suspects if j not in matched]
        truncated = upset(rows + _NEARLY_ONE * steps[cut].sum(axis=0)).mean() <= _OFTEN
        space.levels = {j: np.unique(own[:, j]) for j in matched + cut * bool(truncated)}

    # A tiny difference between columns, such as an end less a start, is a direction if it is read.
    rounded = space.to_rows(space.to_gaussian(rows))
    space.keep(EXACT if upset(rounded).mean() > _OFTEN else ROUNDED)
