"""A run of `explain`, in short steps. Scripts and the app step through the same one.

1. Ask about real rows, some of which are held out, and fit a linear model.
2. Trace changes in the answer to the columns that cause them.
3. Ask about the real rows' neighbours, for the gradient PCA.
4. Fit, from all of those answers; then refit for the error bars.
"""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Seed
from explorer.core.display import progress_bar
from explorer.core.oracle import Failure
from explorer.core.run import attach_answer, carrying
from explorer.models import calls, gradients, plan, pools, search
from explorer.models.asking import Asker
from explorer.models.codes import codes
from explorer.models.evidence import OUTPUTS, Evidence, given_runs
from explorer.models.explanation import Explanation
from explorer.models.fidelity import RISK, Score
from explorer.models.juntas import Junta
from explorer.models.reporting import Reporter
from explorer.models.targets import Labels
from explorer.models.tracing import Reading, Tracer

MAX_K = 16
_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, MAX_K)  # each k that is tried, if none is given
_NARROWEST = 8  # directions in the wide fit
_TRACING = 0.2  # the most of the blends' budget that tracing may take
_CODE_ROWS = 15_000
Steps = Generator[Any, None, Any]


class Explaining:
    """Each `step` does a short piece of work. `found` is the latest checkpoint."""

    def __init__(
        self,
        model: Any,
        X: Any,
        *,
        k: int | None = None,
        queries: int | None = None,
        output: str | None = None,
        positive: Any = None,
        features: Any = None,
        image_shape: Any = None,
        vectorized: bool = True,
        runs: Any = None,
        name: str | None = None,
        rng: Seed = 0,
        executor: Executor | None = None,
        paced: bool = False,
    ) -> None:
        self._k = None if k is None else checks.whole("k", k, 1, MAX_K)
        if output not in OUTPUTS:
            raise ValueError(f"Unknown output={output!r}. Choose 'label' or 'value'.")
        method, given = calls.method_of(model), given_runs(runs)
        known = len(given[1]) if given else 0
        if queries is not None:
            queries = checks.whole("queries", queries, 0 if given else plan.FEWEST, np.inf)
        # Runs from an earlier call with this seed must not be drawn again.
        self._rng = np.random.default_rng([checks.seed(rng), known])
        if isinstance(X, Mapping):
            if features is not None or image_shape is not None:
                raise TypeError("features= and image_shape= are for a table, not for a simulator.")
            method = partial(calls.with_keywords if vectorized else calls.run_by_run, method)
            self._plan = plan.for_simulator(X, queries, known, vectorized, self._rng)
        elif vectorized:
            self._plan = plan.for_table(X, queries, known, features, image_shape, self._rng)
        else:
            raise TypeError("vectorized=False is for a simulator. A model gets a table of rows.")
        self.budget, self.image_shape = self._plan.budget, self._plan.image_shape
        self._asker = Asker(
            method,
            self._plan.pool,
            self.budget,
            vectorized=vectorized,
            executor=executor,
            paced=paced,
        )
        self._evidence = Evidence(self._asker, given, self._rng)
        self._target = partial(self._evidence.target, model, output, positive)
        self.name = calls.name_of(model, name)
        self.found: Explanation | None = None
        self.done = False
        self._surveyed = False  # whether all the real rows have been asked about
        self._fitted = 0.0  # the share of the fitting that is done
        self._fitting: Callable[[], Steps] | None = None  # once the queries are over
        self._steps = self._work()

    @property
    def queries(self) -> int:
        return self._asker.queries

    @property
    def progress(self) -> float:
        return 1.0 if self.done else (self.queries / max(self.budget, 1) + self._fitted) / 2

    def step(self) -> bool:
        """Returns whether `found` changed. If the model fails, the next step repeats its call."""
        try:
            found = next(self._steps)
            if isinstance(found, Failure):
                raise found.error
        except Exception:
            self._take_stock()
            raise
        if found is not None:
            self.found, self.done = replace(found, runs=self._evidence.runs()), found.finished
        return found is not None

    def aim(self, k: int | None) -> None:
        """Go on as if the run had begun with this k. The queries do not depend on it."""
        if k != self._k and self._fitting is not None:
            self._steps, self.done, self._fitted = self._fitting(), False, 0.0
            self.found = self.found and replace(self.found, finished=False)
        self._k = k

    def finish(self, progress: bool) -> Explanation:
        with carrying(self._so_far), progress_bar(self.budget, "queries", progress) as bar:
            while not self.done:
                self.step()
                bar.update(self.queries - bar.n)
        assert self.found is not None
        return self.found

    def _so_far(self, error: BaseException) -> None:
        self._take_stock()  # Ctrl-C may come between steps
        attach_answer(error, self.found, self.found)
        vars(error)["runs"] = runs = self._evidence.runs()
        if runs is not None and len(runs.answers):
            error.add_note("The runs so far are in this exception's .runs. Pass them as runs=.")

    def _take_stock(self) -> None:
        """After a failure, bring `found` up to date with the answers so far."""
        if self.found is None or not self._surveyed:
            with suppress(ValueError):  # too few answers yet
                self.found = self._first_look()
        runs = self._evidence.runs()
        self.found = self.found and replace(self.found, runs=runs, queries=self.queries)

    def _work(self) -> Steps:
        asker, pool, rng = self._asker, self._plan.pool, self._rng
        yield from asker.ask(pools.real(np.arange(pool.held)))
        rows = pool.free[: self._plan.real]
        answers = yield from asker.ask(pools.real(rows))
        self._surveyed = True
        yield (first := self._first_look())

        target, known = first.target, answers == answers
        classes = isinstance(target, Labels)

        def ask(blends: Array, only: Array | None = None) -> Steps:
            raw = yield from asker.ask(blends, only)
            return np.where(raw == raw, target.encode(raw), np.nan)

        tracer = Tracer(pool, ask, rows[known], target.encode(answers[known]), classes, rng)
        reading: Reading | None = yield from tracer.trace(int(_TRACING * asker.left))
        neighbours = gradients.neighbours(pool, asker.left, rng)
        values = yield from ask(neighbours)

        space = self._space(reading, first)
        yield
        if isinstance(target, Labels):  # a column for each class
            values = (values[:, None] == np.arange(len(target.classes))) + 0 * values[:, None]
        points = pool.mix(space, space.points(pool.table), neighbours)
        spectrum = gradients.spectrum(points, values, MAX_K)
        del points
        target = self._target() if classes else target  # blends may have met another class
        sample, starts = self._evidence.fitted(space), spectrum and spectrum.vectors
        self._fitting = lambda: self._fit(
            search.Search(sample, target, starts, deepcopy(rng)),
            self._reporter(space, target, reading, spectrum, first.linear, tracer.wavers),
        )
        yield from self._fitting()

    def _first_look(self) -> Explanation:
        """A linear model of the real rows, which is also the baseline."""
        space, target = self._evidence.whole, self._target()
        junta = search.linear(self._evidence.fitted(space), target)
        return self._reporter(space, target).report(junta)

    def _space(self, reading: Reading | None, first: Explanation) -> pools.Space:
        """The space of the columns that the model reads, with its codes taken as categories."""
        pool, whole = self._plan.pool, self._evidence.whole
        if reading is None:
            return whole
        sample = partial(self._evidence.fitted, most=_CODE_ROWS)
        space = pool.space(reading.read, codes(pool, reading.read, sample, self._target()))
        if not space.encoder.terms:
            names = [first.loadings.features[index] for index in np.flatnonzero(reading.read)]
            raise ValueError(
                f"The model reads only {names}, whose values do not repeat, so no direction can "
                "follow it. Pass the model's own encoding of them as X, and the steps after it."
            )
        return space

    def _reporter(self, *arguments: Any) -> Reporter:
        return Reporter(self.name, self._plan, self._asker, self._evidence, *arguments)

    def _fit(self, searching: search.Search, reporter: Reporter) -> Steps:
        widest = min(
            MAX_K if self._k is None else max(self._k + search.SPARE, _NARROWEST), searching.width
        )
        reporter.compare((yield from searching.begin(widest)))
        if self._k is None:
            ladder = sorted({min(k, widest) for k in _LADDER})
            # The score helps to choose k, so its interval must hold for every k at once.
            reporter.risk = RISK / len(ladder)
            k = yield from self._climb(searching, reporter, ladder)
        else:
            k, self._fitted = self._k, 0.25
            if early := searching.best(k):
                yield reporter.report(early.junta, k)
            yield from searching.fit(min(k, widest))
        best = searching.best(k)
        assert best is not None
        self._fitted = 0.8
        yield reporter.report(best.junta, k)
        yield reporter.report(best.junta, k, (yield from searching.refits(best)))

    def _climb(self, searching: search.Search, reporter: Reporter, ladder: list[int]) -> Steps:
        """The fewest directions that do nearly as well as any. It stops one rung past them."""
        scores: dict[int, Score] = {}

        def rung(k: int) -> Junta:
            best = searching.best(k)
            assert best is not None
            scores[k] = reporter.score(best.junta)
            reporter.curve = {size: scores[size].value for size in sorted(scores)}
            return best.junta

        def enough() -> int:
            top = max(scores.values(), key=lambda score: score.value)
            return min(k for k, score in scores.items() if score.nearly(top))

        rung(ladder[-1])
        for place, k in enumerate(ladder):
            yield from searching.fit(k, hasty=True)
            junta = rung(k)
            rung(ladder[-1])
            self._fitted = 0.8 * (place + 1) / len(ladder)
            yield reporter.report(junta, k)
            if enough() < k:
                break
        return enough()
