"""A run of `explain`, from the first query to the last explanation.

1. Ask about real rows, some of which are held out, and fit a linear model as a first answer.
2. Find the columns that the model reads, and ask about blends of real rows.
3. Search for the best junta at each k, with and without the terms that the columns offer.
4. Make the chosen one's directions short, and see what holds up under other seeds.
"""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from explorer.core import checks
from explorer.core.checks import Array, Seed
from explorer.core.oracle import Algorithm, Gradients, Oracle
from explorer.core.run import Run
from explorer.core.torch import TorchFunction, is_module
from explorer.inputs import blends
from explorer.inputs.base import MAX_CELLS, input_for
from explorer.inputs.options import FEWEST, InputOptions
from explorer.learning.junta import Junta
from explorer.models import answers, calling
from explorer.models.explain import selection
from explorer.models.explain.builder import ExplanationBuilder
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.findings import Findings
from explorer.models.explain.finishing import Finisher
from explorer.models.explain.fitters import AMPLE, linear_fit
from explorer.models.explain.reading import AnswerReader
from explorer.models.explain.record import Record, Runs, described, runs_count
from explorer.models.explain.search import MAX_K, Search, preferred
from explorer.models.explain.sparsity import Pruner
from explorer.models.explain.targets import Target
from explorer.models.sensitivity import Sensitivity

BASES = ("formulas", "dense")
_BATCH_CELLS = 2**21  # in one call of the model: more make fewer calls, and take more memory
_BATCHES = 16  # at least, so that a failure wastes little of a small budget
_SENSITIVITY = 0.35  # of the blends' budget. Its answers are fitted too, but teach the fit less
_UNUSUAL = 0.2  # of the other blends, that start at rows in a tail: more neglect the usual rows
_TAIL = 0.01  # the share of the rows at the end of a tail, which count about alike
_QUERIES_WITH_GRADIENTS = 20_000  # by default: the gradients do the work of the rest
_GRADIENTS = 1000  # of a PyTorch module, at most: more give the same start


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
        name: str | None = None,
        rng: Seed = 0,
        executor: Executor | None = None,
        skip: Any = (),
        paced: bool = False,
        **about_X: Any,
    ) -> None:
        if basis not in BASES:
            raise ValueError(f"Unknown basis={basis!r}. Choose from {BASES}.")
        known = runs_count(runs)
        if queries is not None:
            queries = checks.whole("queries", queries, 0 if known else FEWEST, np.inf)
        elif is_module(model):
            queries = _QUERIES_WITH_GRADIENTS
        # Runs from an earlier call with this seed must not be drawn again.
        self._rng = np.random.default_rng([checks.seed(rng), known])
        self._source = source = input_for(X, InputOptions(queries, known, **about_X), self._rng)
        self._whole = source.space()
        if not self._whole.encoder.terms:
            raise ValueError("No column of X varies, or repeats a level. Pass more rows.")
        output = answers.checked_output(output)
        self._reader = reader = AnswerReader(model, output, positive, heavy_tails, source.scores)
        given = (runs[0], reader.read(runs[1], known)) if known else None
        self.record = Record(source, given, self._rng)
        batch = max(_BATCH_CELLS // source.cells_in_a_row(source.table), 1)
        batch = batch if executor else min(batch, max(source.plan.budget // _BATCHES, 2))
        function = source.function(reader.method)
        box = calling.ModelBox(
            function, source, self.record.add, batch, source.vectorized, reader.read
        )
        self._gradient = None
        if isinstance(function, TorchFunction):
            self._gradient = calling.GradientBox(function, source)
        self._oracle = Oracle(box, executor, paced, source.plan.budget, self._gradient, skip=skip)
        self.name, self._formulas = calling.name_of(model, name), basis == "formulas"
        self.kind = type(source)
        self._k: int | None = None
        self._run: Run[Explanation] | None = None
        self._finish: Callable[[], Algorithm[Explanation]] | None = None  # once the search is over
        self._asking_real_rows = True

    @property
    def runs(self) -> Runs | None:
        return self.record.runs(self._reader.layout)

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
        return latest and replace(latest, runs=self.runs, queries=self._queries)

    def _steps(self) -> Algorithm[Explanation]:
        source, record = self._source, self.record
        yield blends.real(np.arange(source.plan.held))
        rows = source.free[: source.plan.real]
        places = yield blends.real(rows)
        self._asking_real_rows = False
        yield (first := self._first_look())

        gradients = yield from self._gradients(rows)
        sensitivity = yield from self._sensitivity(first.target, rows, places)
        read, influence = sensitivity.read[source.blender.groups], sensitivity.influence()
        influence = influence if influence.any() else read / 1
        yield self._neighbours(rows, record.values(places, first.target), first.target, influence)
        target = self._reader.target(record)  # blends may have met another class
        spaces, searches = [(self._whole, 0.0)], []
        if source.traceable:
            spaces = yield from selection.spaces(source, record, target, read, influence, self._rng)
        for space, price in spaces:  # with one seed, they are judged on the same answers
            slopes = None if gradients is None else space.slopes(gradients)
            sample = record.fitted(space, target)
            searches.append(Search(space, sample, target, deepcopy(self._rng), price, slopes))
            yield from searches[-1].explore()

        findings = self._findings(target)
        best = yield from self._best(preferred(searches, MAX_K), findings)
        findings.learn(searches, sensitivity, best, first.linear)
        groups = source.blender.groups if self._formulas and source.readable else None

        def finish() -> Algorithm[Explanation]:
            search = preferred(searches, self._k)
            builder = ExplanationBuilder(findings, search.space)
            return Finisher(builder, search, groups, deepcopy(self._rng)).steps(self._k)

        self._finish = finish
        return (yield from self._finish())

    @property
    def _queries(self) -> int:
        return self._oracle.queries + self._oracle.failed

    def _findings(self, target: Target) -> Findings:
        record = self.record
        left_out = record.left_out + Counter({"raised an error": self._oracle.skipped})
        gaps = f"{described(left_out)}; the score is on the others." * bool(left_out)
        about = {"name": self.name, "queries": self._queries, "left_out": left_out.total()}
        notes = {"left out": gaps, "guessed": "\n".join(self._reader.guesses)}
        return Findings(
            self._source, record, self._whole, target, **about, runs=self.runs, notes=notes
        )

    def _first_look(self) -> Explanation:
        """A linear model of the answers so far."""
        target = self._reader.target(self.record)
        junta = linear_fit(target, self.record.fitted(self._whole, target))
        builder = ExplanationBuilder(self._findings(target), self._whole)
        return builder.build(builder.dense(junta))

    def _best(self, search: Search, findings: Findings) -> Algorithm[Junta]:
        """The junta that influence is measured on.

        A dense fit can give weight to columns that the model never reads: by chance if it has few
        answers, and in place of others if the model refuses rows. Pruning takes that away.
        """
        dense, refuses = search.best(), findings.about["left_out"]
        if not (self._source.traceable and (refuses or len(search.training.values) < AMPLE)):
            return dense.junta
        points, groups = search.space.points(findings.real), self._source.blender.groups
        pruner = Pruner(search.fitter, search.space, points, groups)
        short = yield from pruner.sparsest(search, search.fewest())
        as_good = short.error <= search.tolerated(dense.error, share=0.3)
        return (short if as_good or refuses else dense).junta

    def _gradients(self, rows: Array) -> Algorithm[Array | None]:
        """A PyTorch module's, at some real rows. They only start the fits."""
        most = min(_GRADIENTS, MAX_CELLS // self._whole.encoder.width, self._oracle.left // 10)
        if self._gradient is None or not most:
            return None
        gradients = np.nan_to_num((yield Gradients(blends.real(rows[: int(most)]))), False, 0, 0, 0)
        return gradients if gradients.any() else None

    def _sensitivity(self, target: Target, rows: Array, places: Array) -> Algorithm[Sensitivity]:
        def ask(blended: Array) -> Algorithm[Array]:
            return self.record.values((yield blended), target)

        values, source = self.record.values(places, target), self._source
        known = ~answers.unanswered(values)
        if not known.any():  # all the answers are the user's own runs
            rows = source.free
            values, known = np.zeros((len(rows), *values.shape[1:])), np.ones(len(rows), bool)
        sensitivity = Sensitivity(
            source.blender, ask, target.distance, rows[known], values[known], self._rng
        )
        budget = int(_SENSITIVITY * self._oracle.left)
        yield from sensitivity.check_steadiness(budget // 10)
        if source.traceable:
            yield from sensitivity.measure(budget - budget // 10)
        return sensitivity

    def _neighbours(self, rows: Array, values: Array, target: Target, influence: Array) -> Array:
        """Blends that start at each real row in turn, and go a short way.

        Some start at those of `rows` that lie in a tail, of a column or of the answers `values`.
        """
        source, rng, count = self._source, self._rng, int(self._oracle.left)
        bases = np.resize(rng.permutation(source.free), count)
        if count and (known := ~answers.unanswered(values)).any():
            chances = _tails(target.observed(values[known])).max(axis=1)
            if source.traceable:
                space = source.space(influence > 0)
                weights = influence[space.columns] / np.bincount(space.columns)[space.columns]
                chances += _tails(space.points(source.table.take(rows[known]))) @ weights
            unusual = int(_UNUSUAL * count)
            bases[:unusual] = rng.choice(rows[known], unusual, p=chances / chances.sum())
        # With few columns, go further, or most blends would be the real row itself.
        reach = min(max(source.reach, 2 / source.blender.count), 1)
        donors = rng.choice(source.free, count)
        return blends.blend(bases, donors, reach * (1 - rng.random(count)), rng)


def _tails(columns: Array) -> Array:
    """A weight for each value, which is large at the ends of its column, and for a rare one."""
    ranks = stats.rankdata(columns, axis=0) / (len(columns) + 1)
    return 1 / (np.minimum(ranks, 1 - ranks) + _TAIL)
