"""A run's first queries. They sample f's values, and look for randomness that rows share."""

from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import BLOCK_FLOATS, Algorithm
from explorer.tester import budget
from explorer.tester.sharing import chance_of_repeats

_CALLS = 80  # at first: more see a rarer draw, and fewer a fainter one
_DOUBTFUL, _SIGNIFICANT = 0.34, 1e-4  # p-values. One point alone can give 1/3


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
        chance = chance_of_repeats(pairs[: len(later)], later, size)
        wanted = most if _SIGNIFICANT < chance < _DOUBTFUL else planned
        points = rng.standard_normal((size if len(pairs) + size <= wanted else 0, n))
        if not len(points) + len(earlier):
            return Pilot(np.r_[pairs.ravel(), later], chance <= _SIGNIFICANT)
        values = yield np.r_[points.repeat(2, axis=0), earlier]
        twice, once = np.split(values, [2 * len(points)])
        earlier, pairs, later = points, np.r_[pairs, twice.reshape(-1, 2)], np.r_[later, once]
