"""A run's first queries. They sample f's values, and look for randomness that a call's rows share.

Each point is asked twice in one call, and once in the next. If rows are independent, the three
answers are exchangeable, so the first two are the closest pair in a third of the cases. Nor do
the points of one call tend to rise or fall together in the next.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, chdtrc

from explorer.core.checks import Array
from explorer.core.oracle import BLOCK_FLOATS, Algorithm
from explorer.tester import budget

_CALLS = 80  # at first: more see a rarer draw, and fewer a fainter one
_DOUBTFUL, _SIGNIFICANT = 0.34, 1e-4  # p-values. One point alone can give 1/3
_SECOND_TEST = 5  # its p-value is multiplied by this, so that it seldom raises a doubt by chance
_ROUNDING = 1e-4  # of f's range: answers that differ by less are equal, as in another batch size


class Pilot(NamedTuple):
    values: Array  # at Gaussian points
    rows_share_randomness: bool


def pilot(n: int, queries: int, adaptive: bool, rng: np.random.Generator) -> Algorithm[Pilot]:
    """If it may be `adaptive`, it takes more of the run's `queries` while it is in doubt."""
    planned = budget.PILOT.of(queries) // 3
    most = budget.PILOT_IN_DOUBT.of(queries) // 3 if adaptive else planned
    size = max(min(planned // _CALLS, BLOCK_FLOATS // (3 * n)), 1)
    earlier, pairs, later = np.empty((0, n)), np.empty((0, 2)), np.empty(0)
    while True:
        chance = _chance(pairs[: len(later)], later, size)
        wanted = most if _SIGNIFICANT < chance < _DOUBTFUL else planned
        points = rng.standard_normal((size if len(pairs) + size <= wanted else 0, n))
        if not len(points) + len(earlier):
            return Pilot(np.r_[pairs.ravel(), later], chance <= _SIGNIFICANT)
        values = yield np.r_[points.repeat(2, axis=0), earlier]
        twice, once = np.split(values, [2 * len(points)])
        earlier, pairs, later = points, np.r_[pairs, twice.reshape(-1, 2)], np.r_[later, once]


def _chance(pairs: Array, later: Array, size: int) -> float:
    """The p-value of the two tests, on calls of this many points."""
    answers = np.c_[pairs, later] / (abs(pairs).max(initial=0) or 1)
    rounding = _ROUNDING * (np.ptp(answers) if answers.size else 0)
    gaps = abs(answers[:, [0, 0, 1]] - answers[:, [1, 2, 2]])
    closest, next_closest, _ = np.sort(gaps, axis=1).T
    decided = next_closest - closest > rounding
    pairing = bdtrc((gaps.argmin(axis=1)[decided] == 0).sum() - 1, decided.sum(), 1 / 3)
    rises = (np.sign(answers[:, 2] - answers[:, 0]) * (gaps[:, 1] > rounding)).reshape(-1, size)
    rises = rises[rises.any(axis=1)]
    squares = (rises.sum(axis=1) ** 2 / abs(rises).sum(axis=1)).sum()
    return float(min(pairing, _SECOND_TEST * chdtrc(max(len(rises), 1), squares)))
