"""The classes that a witness may come from."""

from dataclasses import dataclass

import numpy as np

from explorer.checks import Array, Link
from explorer.tester.options import Options
from explorer.tester.oracle import Algorithm
from explorer.tester.search import Evidence, Fit


@dataclass(frozen=True, eq=False)
class Sign:
    of: Link

    def __call__(self, points: Array) -> Array:
        return np.where(self.of(points) < 0, -1.0, 1.0)


def sign_of(mean: Fit) -> Fit:
    return Fit(mean.frame, Sign(mean.link), mean.merit)


def members(evidence: Evidence, options: Options, k: int) -> Algorithm[list[Fit]]:
    return [sign_of(mean) for mean in (yield from evidence.means(k))]
