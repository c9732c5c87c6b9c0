"""A run of `explain`, from the first query to the last explanation.

1. Ask about real rows, some of which are held out, and fit a linear model as a first answer.
2. Find the columns that the model reads, and ask about blends of real rows.
3. Search for the best junta at each k.
4. Make the chosen one's directions short, and see what holds up under other seeds.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Seed
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.run import Run
from explorer.inputs import blends, guesses, tables
from explorer.inputs.base import Space, input_for
from explorer.inputs.options import FEWEST, InputOptions
from explorer.models import answers, calling
from explorer.models.explain.builder import ExplanationBuilder
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.finishing import Finisher
from explorer.models.explain.fitters import linear_fit
from explorer.models.explain.reading import AnswerReader
from explorer.models.explain.record import Record, given_runs
from explorer.models.explain.search import MAX_K, Search
from explorer.models.explain.targets import Target
from explorer.models.sensitivity import Sensitivity

BASES = ("formulas", "dense")
_BATCH_CELLS = 2**21  # in one call of the model: more make fewer calls, and take more memory
_BATCHES = 16  # at least, so that a failure wastes little of a small budget
_SENSITIVITY = 0.35  # of the blends' budget. Its answers are fitted too, but teach the fit less
_CODE_ROWS = 15_000  # that measure the effect of each value of a column that may hold codes
_ROWS_PER_TERM = 20  # with fewer, those effects are mostly noise
_MATTERS = 0.003  # of the variance of a linear model's score: a smaller effect makes no code


class Explainer:
    """Takes the options of `explain` but `k` and `progress`. Bad input raises at once."""

    def __init__(
        self,
        model: Any,
        X: Any,
        *,
        queries: int | None = None,
        output: str | None = None,
        positive: Any = None,
        heavy_tails: bool | None = None,
        basis: str = "formulas",
        runs: Any = None,
        skip: Any = (),
        name: str | None = None,
        rng: Seed = 0,
        executor: Executor | None = None,
        paced: bool = False,
        **about_X: Any,
    ) -> None:
        if basis not in BASES:
            raise ValueError(f"Unknown basis={basis!r}. Choose from {BASES}.")
        self._reader = AnswerReader(model, answers.checked_output(output), positive, heavy_tails)
        given = given_runs(runs)
        known = len(given[1]) if given else 0
        if queries is not None:
            queries = checks.whole("queries", queries, 0 if given else FEWEST, np.inf)
        # Runs from an earlier call with this seed must not be drawn again.
        self._rng = np.random.default_rng([checks.seed(rng), known])
        self._source = source = input_for(X, InputOptions(queries, known, **about_X), self._rng)
        self._whole = source.space(np.ones(tables.width(source.table), bool))
        if not self._whole.encoder.terms:
            raise ValueError("No column of X varies, or repeats a level. Pass more rows.")
        self.record = Record(source, given, self._reader.column, self._rng)
        batch = max(_BATCH_CELLS // source.cells_in_a_row(source.table), 1)
        batch = batch if executor else min(batch, max(source.plan.budget // _BATCHES, 2))
        function = source.function(self._reader.method)
        box = calling.ModelBox(function, source, self.record.add, batch, source.vectorized)
        self._oracle = Oracle(box, executor, paced, source.plan.budget, skip=skip)
        self.name, self._formulas = calling.name_of(model, name), basis == "formulas"
        self.kind = type(source)
        self._k: int | None = None
        self._run: Run[Explanation] | None = None
        self._finish: Callable[[], Algorithm[Explanation]] | None = None  # once the search is over
        self._asking_real_rows = True

    def run(self, k: int | None) -> Run[Explanation]:
        """A run for this k. It reuses the answers and the search of an earlier one."""
        self._k = None if k is None else checks.whole("k", k, 1, MAX_K)
        if self._run is None or self._finish is not None:
            steps = self._steps() if self._finish is None else self._finish()
            self._run = Run(self._oracle, steps, self._source.plan.budget, self.so_far)
        return self._run

    def so_far(self, latest: Explanation | None) -> Explanation | None:
        """After a failure: `latest`, brought up to date with the answers since."""
        if latest is None or self._asking_real_rows:
            with suppress(ValueError):  # too few answers yet
                latest = self._first_look()
        spent = self._oracle.queries + self._oracle.failed
        return latest and replace(latest, runs=self.record.runs(), queries=spent)

    def _steps(self) -> Algorithm[Explanation]:
        source, record = self._source, self.record
        yield blends.real(np.arange(source.plan.held))
        rows = source.free[: source.plan.real]
        places = yield blends.real(rows)
        self._asking_real_rows = False
        yield (first := self._first_look())

        sensitivity = yield from self._sensitivity(first.target, rows, places)
        yield self._neighbours(int(self._oracle.left))
        target = self._reader.target(source, record)  # blends may have met another class
        space = self._space(sensitivity.read[source.blender.groups], target)
        sample = record.fitted(space, target)
        search = Search(sample, target, self._rng)
        yield from search.explore()

        builder = self._builder(space, target)
        builder.learn(search, sensitivity, first.linear)
        formulas = self._formulas and source.readable

        def finish() -> Algorithm[Explanation]:
            return Finisher(builder, search, formulas, deepcopy(self._rng)).steps(self._k)

        self._finish = finish
        return (yield from self._finish())

    def _first_look(self) -> Explanation:
        """A linear model of the answers so far."""
        target = self._reader.target(self._source, self.record)
        junta = linear_fit(target, self.record.fitted(self._whole, target))
        builder = self._builder(self._whole, target)
        return builder.build(builder.dense(junta))

    def _builder(self, space: Space, target: Target) -> ExplanationBuilder:
        return ExplanationBuilder(
            self.name,
            self._source,
            self.record,
            self._oracle,
            self._whole,
            space,
            target,
            self._reader.guesses,
        )

    def _sensitivity(self, target: Target, rows: Array, places: Array) -> Algorithm[Sensitivity]:
        def ask(blended: Array) -> Algorithm[Array]:
            return self.record.values((yield blended), target)

        values, source = self.record.values(places, target), self._source
        known = ~np.isnan(values)
        if not known.any():  # all the answers are the user's own runs
            rows = source.free
            values, known = np.zeros(len(rows)), np.ones(len(rows), bool)
        sensitivity = Sensitivity(
            source.blender, ask, target.distance, rows[known], values[known], self._rng
        )
        budget = int(_SENSITIVITY * self._oracle.left)
        yield from sensitivity.check_steadiness(budget // 10)
        if source.traceable:
            yield from sensitivity.measure(budget - budget // 10)
        return sensitivity

    def _neighbours(self, count: int) -> Array:
        """Blends that start at each real row in turn, and go a short way."""
        source, rng = self._source, self._rng
        # With few columns, go further, or most blends would be the real row itself.
        reach = min(max(source.reach, 2 / source.blender.count), 1)
        bases = np.resize(rng.permutation(source.free), count)
        donors = rng.choice(source.free, count)
        return blends.blend(bases, donors, reach * (1 - rng.random(count)), rng)

    def _space(self, read: Array, target: Target) -> Space:
        """The space of the columns that the model reads, with codes taken as categories."""
        source = self._source
        if not source.traceable:
            return self._whole
        codes = self._codes(read, target)
        space = source.space(read, list(codes))
        if not space.encoder.terms:
            names = [space.encoder.name(index) for index in np.flatnonzero(read).tolist()]
            raise ValueError(
                f"The model reads only {names}, whose values do not repeat, so no direction can "
                "follow it. Pass the model's own encoding of them as X, and the steps after it."
            )
        return replace(space, guesses=[*space.guesses, *codes.values()])

    def _codes(self, read: Array, target: Target) -> dict[int, str]:
        """The columns of whole numbers whose effect in a linear model has no trend, and why."""
        if not (suspects := self._source.code_suspects(read)):
            return {}
        space = self._source.space(read, suspects)
        sample, terms = self.record.fitted(space, target, _CODE_ROWS), space.encoder.terms
        if len(sample.values) < _ROWS_PER_TERM * len(terms):
            return {}
        fit = linear_fit(target, sample)
        effects = fit.link(fit.directions) - fit.link(np.zeros((1, fit.k)))
        least = _MATTERS * fit.link(fit.coordinates(sample.points)).var(axis=0).sum()

        def guess(column: int) -> str:
            own = {i: t.level for i, t in enumerate(terms) if t.column == column}
            places = sorted(
                (i for i in own if str(own[i]).lstrip("-").isdigit()),
                key=lambda i: int(str(own[i])),
            )
            shares = np.asarray(space.centre)[places]
            name = space.encoder.name(column)
            return guesses.codes_guess(name, effects[places], shares, least) if places[2:] else ""

        return {column: said for column in suspects if (said := guess(column))}
