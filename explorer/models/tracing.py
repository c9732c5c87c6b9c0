"""Which columns does the model read? The binary search of junta testing (Blais, STOC 2009).

If two rows get different answers, halve the cells in which they differ until one cell is left.
The model reads that column. The rows on the way close in on the model's boundary, which is where
a fit learns the most.
"""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from explorer.core.checks import Array
from explorer.models import pools
from explorer.models.pools import Cells

# Takes blends, and the groups that may move. Gives class indices or standardised amounts.
Ask: TypeAlias = Callable[[Array, Array | None], Generator[Any, None, Array]]

_PATHS = 1500  # at most, in the first round
_FEWEST_PATHS = 20
_ROUNDS = 3  # of looking for columns that the first round missed
_MISSED = 0.002  # the share of answers that the columns set aside may still change
_REPEATS, _REPEAT_SHARE = 100, 0.1  # rows that are asked about again: at most, and of the budget
_JITTER = 1e-3  # a smaller mean change on asking again does not mislead a trace
_ROUNDING = 1e-5  # a smaller change of a standardised amount is no change


class Reading(NamedTuple):
    """For each column: its share of the traced changes, and whether the model may read it."""

    influence: Array
    read: Array


class Tracer:
    """`rows` are real rows of the `pool`, whose answers are `values`."""

    def __init__(
        self,
        pool: Cells,
        ask: Ask,
        rows: Array,
        values: Array,
        classes: bool,
        rng: np.random.Generator,
    ) -> None:
        self._pool, self._ask, self._classes, self._rng = pool, ask, classes, rng
        self._rows, self._values = rows, values
        self.wavers = False  # whether the model was seen to give one row two answers

    def trace(self, budget: int) -> Generator[Any, None, Reading | None]:
        """Spend at most `budget` queries. Gives None if it learns nothing about the columns."""
        groups = self._pool.groups
        budget -= yield from self._ask_again(min(int(_REPEAT_SHARE * budget), _REPEATS))
        stops, _ = self._pool.stops(pools.real(self._rows[:1]))
        depth = max(int(np.ceil(np.log2(stops.shape[1] - 1))), 1)
        count = min(budget // 2 // depth, _PATHS)
        if self.wavers or count < _FEWEST_PATHS or not np.ptp(self._values):
            return None
        paths, start, end = self._differing(count)
        credit = yield from self._follow(paths, start, end, None)
        if not credit.any():
            return None
        read = credit > 0
        checks = min(budget // 4 // (_ROUNDS + 1), _PATHS)
        for remaining in range(_ROUNDS, -1, -1):
            if read.all():
                break
            paths, start, _ = self._pairs(checks)
            end = yield from self._ask(paths, ~read)
            changed = np.flatnonzero(self._gap(start, end))
            if not remaining or not len(changed):
                read |= len(changed) > _MISSED * checks
                break
            few = changed[: checks // depth]
            read |= (yield from self._follow(paths[few], start[few], end[few], ~read)) > 0
        influence = credit / credit.sum() / np.bincount(groups)
        return Reading(influence[groups], read[groups])

    def _ask_again(self, count: int) -> Generator[Any, None, int]:
        """If answers change by themselves, a trace would blame columns. Gives the queries spent."""
        rows, unmoved = self._rows[:count], np.zeros(len(self._pool.groups), bool)
        again = yield from self._ask(pools.real(rows), unmoved)
        self.wavers = bool(self._gap(self._values[:count], again).sum() > _JITTER * len(rows))
        return len(rows)

    def _pairs(self, count: int) -> tuple[Array, Array, Array]:
        """Whole paths between random rows, and the answers at their two ends."""
        return self._between(*self._rng.integers(len(self._rows), size=(2, count)))

    def _differing(self, count: int) -> tuple[Array, Array, Array]:
        """The same, between rows whose answers differ. A rare answer is at one end of many."""
        order = np.argsort(self._values, kind="stable")
        values = self._values[order]
        first, last = values.searchsorted(values), values.searchsorted(values, "right")
        others = len(values) - (last - first)
        bases = self._rng.choice(len(values), count, p=others / others.sum())
        donors = self._rng.integers(others[bases])
        donors += (last - first)[bases] * (donors >= first[bases])
        return self._between(order[bases], order[donors])

    def _between(self, bases: Array, donors: Array) -> tuple[Array, Array, Array]:
        paths = pools.blend(self._rows[bases], self._rows[donors], 1, self._rng)
        return paths, self._values[bases], self._values[donors]

    def _gap(self, start: Array, end: Array) -> Array:
        gap = np.nan_to_num(abs(end - start))
        return np.sign(gap) if self._classes else gap * (gap > _ROUNDING)

    def _follow(
        self, paths: Array, start: Array, end: Array, only: Array | None
    ) -> Generator[Any, None, Array]:
        """Halve each path, towards the larger change. Gives the change traced to each group."""
        stops, movers = self._pool.stops(paths)
        change, start, end = self._gap(start, end), start.astype(float), end.astype(float)
        low, high = np.zeros(len(paths), int), np.full(len(paths), stops.shape[1] - 1)
        while (live := np.flatnonzero((high - low > 1) & (change > 0))).size:
            middle = (low[live] + high[live]) // 2
            blends = paths[live]
            blends["share"] = stops[live, middle]
            values = yield from self._ask(blends, only)
            before, after = self._gap(start[live], values), self._gap(values, end[live])
            change[live[before + after == 0]] = 0
            early = self._rng.random(len(live)) * (before + after) < before
            high[live[early]], end[live[early]] = middle[early], values[early]
            low[live[~early]], start[live[~early]] = middle[~early], values[~early]
        if movers is None:
            return np.zeros(1)
        return np.bincount(movers[np.arange(len(paths)), low], change, movers.shape[1])
