"""Where the Gaussian misrepresents a user's inputs."""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from scipy.special import ndtr

from explorer.core.checks import Array
from explorer.core.words import listed
from explorer.models.gaussian.spaces import Independent, Whitened

_FEW_VALUES = 10  # a column with no more is discrete
_OUTSIDE = 0.03  # of Gaussian values beyond the user's range, besides what its size explains
_OTHER_ODDS, _CHANCE = 1.5, 1e-3  # a class's odds differ by this factor, and hardly by chance
_NAMED = 3  # columns in a sentence


def of_table(space: Whitened, rows: Array, read: Array) -> tuple[str, ...]:
    """How the Gaussian differs from `rows`, in the columns that the model reads."""
    names = [space.names[place] for place in space.places]
    counts = np.array([len(np.unique(column)) for column in rows.T])
    discrete = read & (counts > 1) & (counts <= min(_FEW_VALUES, len(rows) / 5))
    scale = np.where(space.deviations > 0, space.deviations, np.nan)
    beyond = ndtr((rows.min(axis=0) - space.mean) / scale) + ndtr(
        (space.mean - rows.max(axis=0)) / scale
    )
    # A Gaussian sample of this size leaves out up to about 8/size of its own law.
    outside = read & ~discrete & (beyond > _OUTSIDE + 8 / len(rows))
    outside[list(space.levels)] = False
    found = _as_continuous(names, discrete)
    if outside.any():
        share = beyond[outside].max()
        found.append(
            f"it gives {_listed(names, outside)} values beyond yours, up to {share:.0%} of the time"
        )
    return tuple(found)


def of_simulator(space: Independent) -> tuple[str, ...]:
    discrete = np.array([one.discrete for one in space.inputs.values()])
    return tuple(_as_continuous(space.names, discrete))


def of_classes(positive: str, values: Array, own: Array) -> list[str]:
    """How the `values` at Gaussian points differ from those at the user's `own` rows."""
    counts = np.array([[(side > 0).sum(), (side < 0).sum()] for side in (values, own)])
    odds, chance = stats.fisher_exact(counts)
    if chance >= _CHANCE or 1 / _OTHER_ODDS < odds < _OTHER_ODDS:
        return []
    there, here = counts[:, 0] / counts.sum(axis=1)
    return [f"{there:.0%} of its rows are “{positive}”, and {here:.0%} of yours"]


def sentence(found: Sequence[str]) -> str:
    advice = "explorer.explain scores on your own."
    return f"The Gaussian misrepresents your inputs: {'; '.join(found)}. {advice}" if found else ""


def _as_continuous(names: Sequence[str], discrete: Array) -> list[str]:
    return [f"its directions see {_listed(names, discrete)} as continuous"] * bool(discrete.any())


def _listed(names: Sequence[str], marked: Array) -> str:
    return listed([repr(names[index]) for index in np.flatnonzero(marked).tolist()], _NAMED)
