"""Which columns of whole numbers are codes for categories? The model's answers tell."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import isotonic_regression

from explorer.core.checks import Array
from explorer.inputs.encoding import FEW_LEVELS
from explorer.models import search
from explorer.models.juntas import Sample
from explorer.models.pools import Cells, Space
from explorer.models.targets import Amounts, Labels

_ROWS_PER_TERM = 20  # with fewer, the levels' effects are mostly noise
_MATTERS = 0.003  # of the variance of a linear model's score, that no order of the codes explains
_DISORDER = 0.2  # of the variance of the column's own effect


def codes(
    pool: Cells, read: Array, sample: Callable[[Space], Sample], target: Labels | Amounts
) -> list[int]:
    """The columns of a few whole values whose effect neither rises nor falls with the value."""
    free = pool.table.take(pool.free)
    suspects = [index for index in np.flatnonzero(read).tolist() if _few_whole(free.column(index))]
    if not suspects:
        return []
    space = pool.space(read, suspects)
    rows, terms = sample(space), space.encoder.terms
    if len(rows.answers) < _ROWS_PER_TERM * len(terms):
        return []
    fit = search.linear(rows, target)
    effects = fit.scores(np.eye(len(terms))) - fit.scores(np.zeros((1, len(terms))))
    total = fit.scores(rows.at_most(5000).points).var(axis=0).sum()

    def disordered(column: int) -> bool:
        levels = [
            (int(str(t.level)), i)
            for i, t in enumerate(terms)
            if t.column == column and _whole(t.level)
        ]
        places = [place for _, place in sorted(levels)]
        shares = np.asarray(space.centre)[places]
        whole = left = 0.0
        for effect in effects[places].T:
            whole += shares @ (effect - np.average(effect, weights=shares)) ** 2
            ordered = (
                isotonic_regression(effect, weights=shares, increasing=up).x for up in (True, False)
            )
            left += min(shares @ (effect - trend) ** 2 for trend in ordered)
        return left > max(_DISORDER * whole, _MATTERS * total)

    return [
        column
        for column in suspects
        if sum(t.column == column for t in terms) > 2 and disordered(column)
    ]


def _few_whole(cells: Array) -> bool:
    if cells.dtype.kind not in "iuf":
        return False
    values = np.unique(cells[np.isfinite(cells)])
    return 2 < len(values) <= FEW_LEVELS and bool((values == values.round()).all())


def _whole(level: str | None) -> bool:
    return level is not None and level.lstrip("-").isdigit()
