"""What a run looks for: the best witness, every good one (Theorem 1.4), or one for each k."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.tester.classes import members
from explorer.tester.options import Options
from explorer.tester.oracle import Algorithm
from explorer.tester.search import Evidence, Fit

MOST_STRUCTURES = 8
_AGREE = 0.85  # witnesses whose cosine is above this are one structure


@dataclass(frozen=True)
class Goal:
    choose: Callable[[Evidence, Options], Algorithm[list[Fit]]]
    effort: int  # see `Evidence`
    many: bool


def _best(evidence: Evidence, options: Options) -> Algorithm[list[Fit]]:
    return (yield from members(evidence, options, options.k))[:1]


def _local_optima(evidence: Evidence, options: Options) -> Algorithm[list[Fit]]:
    chosen: list[Fit] = []
    shapes: list = []
    for fit in (yield from members(evidence, options, options.k)):
        shape = fit(evidence.coordinates)
        shape = shape / (np.linalg.norm(shape) + 1e-300)
        if all(shape @ other < _AGREE and (shape != other).any() for other in shapes):
            chosen.append(fit)
            shapes.append(shape)
    return chosen[:MOST_STRUCTURES]


def _each_k(evidence: Evidence, options: Options) -> Algorithm[list[Fit]]:
    chosen: list[Fit] = []
    for k in range(1, options.k + 1):
        best = (yield from members(evidence, options, k))[0]
        chosen.append(max([*chosen[-1:], best], key=lambda fit: fit.merit))
    return chosen


BEST = Goal(_best, effort=3, many=False)
LOCAL_OPTIMA = Goal(_local_optima, effort=2 * MOST_STRUCTURES, many=True)
EACH_K = Goal(_each_k, effort=2, many=True)
