"""What a run looks for: the best witness, every good one (Theorem 1.4), or one for each k."""

from collections.abc import Callable
from dataclasses import dataclass

from explorer.core.oracle import Algorithm
from explorer.learning.junta import Junta
from explorer.tester.bounds.bound import Bound
from explorer.tester.options import Options
from explorer.tester.search import SubspaceSearch, unlike

MOST_LISTED = 8


@dataclass(frozen=True)
class Goal:
    choose: Callable[[SubspaceSearch, Options], Algorithm[list[Junta]]]
    effort: int  # see `SubspaceSearch`
    several_fits: bool
    each_k: bool = False
    is_settled: Callable[[Bound], bool] = lambda bound: True  # if not, no tolerance ends the run

    def ks(self, fits: list[Junta], k: int) -> list[int]:
        """The k that each of its `fits` answers for, in a run of up to `k` directions."""
        return list(range(1, k + 1)) if self.each_k else [k] * len(fits)


def _members(search: SubspaceSearch, options: Options, k: int) -> Algorithm[list[Junta]]:
    fits = yield from options.witnesses.members(search, k)
    return sorted(fits, key=lambda fit: -fit.merit)


def _best(search: SubspaceSearch, options: Options) -> Algorithm[list[Junta]]:
    return (yield from _members(search, options, options.k))[:1]


def _local_optima(search: SubspaceSearch, options: Options) -> Algorithm[list[Junta]]:
    fits = yield from _members(search, options, options.k)
    return [fits[index] for index in unlike(fits, search.coordinates)[:MOST_LISTED]]


def _each_k(search: SubspaceSearch, options: Options) -> Algorithm[list[Junta]]:
    chosen: list[Junta] = []
    for k in range(1, options.k + 1):
        best = (yield from _members(search, options, k))[0]
        chosen.append(max([*chosen[-1:], best], key=lambda fit: fit.merit))
    return chosen


BEST = Goal(_best, effort=3, several_fits=False)
LOCAL_OPTIMA = Goal(_local_optima, effort=2 * MOST_LISTED, several_fits=True)
EACH_K = Goal(_each_k, effort=2, several_fits=True, each_k=True)
