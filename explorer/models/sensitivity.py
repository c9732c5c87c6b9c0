"""Which columns does a model read, and how much does each one matter?

Tracing is the binary search of junta testing (Blais, STOC 2009). If two rows get different answers,
halve the cells in which they differ until one cell is left. The model reads that column.

A column's influence is its total Sobol index, by Jansen's formula: the mean squared change in the
answer when that column alone is swapped for another row's.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.core.checks import Array
from explorer.core.loadings import shares
from explorer.core.oracle import Algorithm
from explorer.inputs.blends import Blender, blend, real

Ask: TypeAlias = Callable[[Array], Algorithm[Array]]  # blends to answers, which may be NaN
Distance: TypeAlias = Callable[[Array, Array], Array]  # between two answers

_PATHS = 1500  # in a round of tracing; more find rarer columns
_FEWEST = 20  # paths in a round, or swaps of a column, that are worth asking for
_FREE_SWAPS, _FREE_CELLS = 2**17, 2**25  # for a surrogate: more are steadier, and take more memory
_FEWEST_FREE = 100  # swaps of each group: with fewer, the surrogate's slopes are a steadier guide
_ROUNDS = 4  # each looks only at the columns that the earlier ones found no trace of
_MISSED = 0.002  # the share of answers that the columns set aside may still change
_REPEATS = 100  # rows that are asked about again
_JITTER = 1e-3  # a smaller mean change on asking again does not mislead a trace
_ROUNDING = 1e-5  # a smaller distance is no change


class Swaps(NamedTuple):
    """Real rows with one group of columns swapped, and each one's answer before and after."""

    blends: Array
    groups: Array
    before: Array
    after: Array

    def means(self, values: Array, count: int) -> Array:
        """Of one value for each swap, in each of `count` groups."""
        sizes = np.bincount(self.groups, None, count).clip(1)
        return np.bincount(self.groups, values, count) / sizes


class Sensitivity:
    """`rows` are real rows of the pool, and `values` the model's answers to them.

    Attributes:
        read: For each group of columns, False if the answer was seen not to depend on it.
        steady: False if the model was seen to give one row two answers.
    """

    def __init__(
        self,
        blender: Blender,
        ask: Ask,
        distance: Distance,
        rows: Array,
        values: Array,
        rng: np.random.Generator,
    ) -> None:
        self._blender, self._ask, self._distance, self._rng = blender, ask, distance, rng
        self._rows, self._values = rows, values
        self.read, self.steady = np.ones(blender.count, bool), True
        self.swaps: Swaps | None = None
        self.influence_error = np.inf  # the standard error of the latest shares, at most

    def check_steadiness(self, budget: int) -> Algorithm[None]:
        """Ask again, with low and high answers in separate batches, in case the batch matters."""
        order = np.argsort(_keys(self._values[: min(budget, _REPEATS)]), kind="stable")
        change = 0.0
        for half in np.array_split(order, 2):
            again = yield from self._ask(blend(self._rows[half], self._rows[half], 1, self._rng))
            change += self._gap(self._values[half], again).sum()
        self.steady = bool(change <= _JITTER * len(order))

    def measure(self, budget: int) -> Algorithm[None]:
        """Trace with half of the budget at most, and swap with the other half."""
        if self.steady and np.ptp(_keys(self._values)):  # or a change in the answer shows nothing
            yield from self._trace(budget // 2)
            yield from self._swap(budget // 2)

    def free_swaps(self, terms: int) -> int:
        """How many swaps of each group a surrogate of this many terms can answer, or else 0."""
        each = min(_FREE_SWAPS, _FREE_CELLS // terms) // int(self.read.sum())
        return each if each >= _FEWEST_FREE else 0

    def influence(self, surrogate: Callable[[Array], Array] | None = None, each: int = 0) -> Array:
        """Each column's share of the sum of the total Sobol indices.

        A `surrogate` answers blends for free. It is a control variate: the indices are its own,
        from `each` swaps of a group, plus its mean error on the swaps that the model answered.
        """
        count, totals = self._blender.count, np.zeros(self._blender.count)

        def squares(blends: Array) -> Array:
            if surrogate is None:
                return np.zeros(len(blends))
            return self._distance(surrogate(real(blends["base"])), surrogate(blends)) ** 2

        if surrogate is not None:
            blends, groups, _ = self._swapped(each, np.random.default_rng(0))
            totals += np.bincount(groups, squares(blends), count) / each
        if (swaps := self.swaps) is not None:
            errors = self._distance(swaps.before, swaps.after) ** 2 - squares(swaps.blends)
            totals += swaps.means(errors, count)
            each = len(errors) / self.read.sum()
            self.influence_error = np.linalg.norm(errors) / each / max(totals.sum(), 1e-300)
        groups = self._blender.groups
        return shares((totals.clip(0) / np.bincount(groups))[groups])

    def _swapped(self, each: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """`each` swaps of every group that is read: the blends, their groups and their bases."""
        read = np.flatnonzero(self.read)
        subsets = self._blender.subsets(read[:, None] == np.arange(self._blender.count))
        # Every group gets the same pairs of rows, so that chance favours none of them.
        bases, donors = np.tile(rng.integers(len(self._rows), size=(2, each)), len(read))
        blends = blend(self._rows[bases], self._rows[donors], 1, rng, subsets.repeat(each))
        return blends, read.repeat(each), bases

    def _swap(self, budget: int) -> Algorithm[None]:
        if (each := budget // self.read.sum()) >= _FEWEST:
            blends, groups, bases = self._swapped(each, self._rng)
            values = yield from self._ask(blends)
            known = ~np.isnan(_keys(values))
            self.swaps = Swaps(
                blends[known], groups[known], self._values[bases[known]], values[known]
            )

    def _trace(self, budget: int) -> Algorithm[None]:
        depth = max(int(np.ceil(np.log2(self._blender.count))), 1)
        if (count := min(budget // 2 // depth, _PATHS)) < _FEWEST:
            return
        bases, donors = self._differing(count)
        paths = blend(self._rows[bases], self._rows[donors], 1, self._rng)
        read = yield from self._follow(paths, self._values[bases], self._values[donors])
        count = min(budget // 4 // _ROUNDS, _PATHS)
        for rounds_left in reversed(range(_ROUNDS)):
            if read.all() or not read.any():
                break
            bases, donors = self._rng.integers(len(self._rows), size=(2, count))
            unread = self._blender.subsets(~read[None])
            paths = blend(self._rows[bases], self._rows[donors], 1, self._rng, unread)
            start, end = self._values[bases], (yield from self._ask(paths))
            changed = np.flatnonzero(self._gap(start, end))
            if not rounds_left or not len(changed):
                read |= len(changed) > _MISSED * count
                break
            few = changed[: count // depth]
            read |= yield from self._follow(paths[few], start[few], end[few])
        self.read = read if read.any() else self.read

    def _differing(self, count: int) -> tuple[Array, Array]:
        """Pairs of rows whose answers differ. A rare answer is at one end of many."""
        order = np.argsort(_keys(self._values), kind="stable")
        values = _keys(self._values)[order]
        first, last = values.searchsorted(values), values.searchsorted(values, "right")
        others = len(values) - (last - first)
        bases = self._rng.choice(len(values), count, p=others / others.sum())
        donors = self._rng.integers(others[bases])
        donors += (last - first)[bases] * (donors >= first[bases])
        return order[bases], order[donors]

    def _gap(self, start: Array, end: Array) -> Array:
        gap = np.where(np.isnan(_keys(start + end)), 0, self._distance(start, end))
        return gap * (gap > _ROUNDING)

    def _follow(self, paths: Array, start: Array, end: Array) -> Algorithm[Array]:
        """Halve each path, towards the larger change. Gives the groups that caused the changes."""
        turns = self._blender.turns(paths["seed"][:, None], np.arange(self._blender.count))
        stops, movers = np.sort(turns), np.argsort(turns)
        changing, start, end = np.ones(len(paths), bool), start.copy(), end.copy()
        low, high = np.zeros(len(paths), int), np.full(len(paths), self._blender.count)
        while (live := np.flatnonzero((high - low > 1) & changing)).size:
            middle = (low[live] + high[live]) // 2
            blends = paths[live]
            blends["share"] = stops[live, middle]
            values = yield from self._ask(blends)
            before, after = self._gap(start[live], values), self._gap(values, end[live])
            changing[live[before + after == 0]] = False
            early = self._rng.random(len(live)) * (before + after) < before
            high[live[early]], end[live[early]] = middle[early], values[early]
            low[live[~early]], start[live[~early]] = middle[~early], values[~early]
        return np.isin(np.arange(self._blender.count), movers[np.arange(len(paths)), low][changing])


def _keys(values: Array) -> Array:
    """One number for each answer, which tells apart answers of several amounts too."""
    return values if values.ndim == 1 else values @ np.cos(np.arange(values.shape[1]))
