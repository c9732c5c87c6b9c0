"""From a fitted junta to an `Explanation`: its axes, its score, its loadings and its notes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import stats

from explorer.core.checks import Array
from explorer.core.loadings import Loadings, shares
from explorer.core.oracle import Oracle
from explorer.core.words import listed
from explorer.inputs import repeats, tables
from explorer.inputs.base import Input, Space
from explorer.models.explain import effects, formulas, loadings
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.formulas import Directions
from explorer.models.explain.junta import Junta
from explorer.models.explain.record import Record
from explorer.models.explain.rows import KnownRows, ScoredRows
from explorer.models.explain.search import MAX_K, Search
from explorer.models.explain.targets import Target
from explorer.models.sensitivity import Sensitivity

_ROWS = 3000  # real rows that set the axes, and the columns' deviations
_SPECTRUM_ANSWERS = 1000  # with fewer, the widest fit's eigenvalues are mostly noise
_ANSWERS_PER_TERM = 3  # with fewer, even a linear model is poorly fitted
_UNLIKE, _CHANCE = 0.25, 1e-3  # the gap between two distribution functions, and its false alarms
_MANY_REPEATS = 0.2  # of the rows; fewer hardly flatter a score


class ExplanationBuilder:
    """`whole` is the space of every column, and `space` that of the fit."""

    def __init__(
        self,
        name: str,
        source: Input,
        record: Record,
        oracle: Oracle,
        whole: Space,
        space: Space,
        target: Target,
        guesses: Sequence[str],
    ) -> None:
        self._name, self._source, self._record, self._oracle = name, source, record, oracle
        self.space, self._whole, self._target = space, whole, target
        self.groups = source.blender.groups
        rows = source.table.take(source.free[:_ROWS])
        self.points = space.points(rows)
        self._fitted = loadings.ColumnStatistics(space, rows)
        self._all = self._fitted if whole is space else loadings.ColumnStatistics(whole, rows)
        self._scored = record.scored()
        self._held_points = space.points(self._scored.table)
        self._held_values = target.encode(self._scored.answers)
        self._guesses = [*guesses, *space.guesses]
        self._notes = {"read as": f"{target.description()}, from {source.description(whole)}"}
        # What only a finished search knows.
        self._linear: float | None = None
        self._curve: dict[int, float] = {}
        self._eigenvalues, self._noise_floor = np.empty(0), 0.0
        self._influence: Array | None = None
        self._read = np.ones(len(space.encoder.listed), bool)
        self._known = KnownRows(np.empty(0, np.uint64), np.empty(0))

    def learn(self, search: Search, sensitivity: Sensitivity, first_linear: float) -> None:
        """Take in what holds for every k. The baseline is the better of two linear models."""
        source, best = self._source, search.best().junta
        self._linear = max(first_linear, self._score(search.linear).value)
        sizes = sorted({c.junta.k for c in search.candidates if c.junta.k <= MAX_K})
        self._curve = {k: self._score(search.best(k).junta).value for k in sizes}
        if len(search.training.values) >= _SPECTRUM_ANSWERS:
            self._eigenvalues = search.widest.principal(self.points)[1]
            self._noise_floor = float(self._eigenvalues[search.fewest().junta.k :].max(initial=0))
        if source.traceable:
            self._read = sensitivity.read[self.groups]
        if source.traceable and (each := sensitivity.free_swaps(len(self.space.columns))):
            pool = self.space.points(source.table)
            # Away from the rows, a polynomial can give values that would swamp all others.
            seen = search.training.values.min(), search.training.values.max()
            self._influence = sensitivity.influence(
                lambda blends: best.predict(source.mix(self.space, pool, blends)).clip(*seen), each
            )
        else:
            self._influence = self._linearised_influence(best)
        if sensitivity.steady:
            table, answers = self._record.real_rows()
            self._known = KnownRows(
                repeats.fingerprints(table, range(tables.width(table))),
                self._target.encode(answers),
            )
        else:
            self._notes["not steady"] = (
                "asked again, the model answered some rows differently. It may be random, or read "
                "the index or the rest of its batch. No direction can follow that part."
            )
        self._notes |= self._more_directions(search) | self._few_answers(search)
        self._notes |= self._repeats() | self._unlike_runs()

    def dense(self, junta: Junta) -> Directions:
        """Uncorrelated coordinates, in the order of their effect."""
        directions, centre = junta.directions.copy(), self.space.centre
        for terms in self.space.categories:  # measure a category's levels from their average
            directions[terms] -= np.asarray(centre)[terms] @ directions[terms]
        junta = replace(junta, directions=directions).principal(self.points)[0]
        return Directions(junta, np.ones(junta.k), np.zeros(junta.k))

    def formulas(self, junta: Junta, as_good: Callable[[Junta], bool]) -> Directions:
        """In the order of their effect, with a leading 1 and the fewest digits `as_good`."""
        coordinates, terms = junta.coordinates(self.points), self.space.encoder.terms
        deviations = np.where(coordinates.std(axis=0) > 0, coordinates.std(axis=0), 1)
        rises = junta.slopes(coordinates, np.diag(deviations))[:, :, -1].sum(axis=1) >= 0
        weights = junta.directions * self._fitted.deviations[:, None] * np.where(rises, 1, -1)
        leads = [formulas.leading(column) for column in weights.T], np.arange(junta.k)
        order = np.argsort(-effects.total_effects(junta, coordinates), kind="stable")
        junta = junta.turned(np.diag(np.sign(junta.directions[leads]) / deviations))
        term_scales = np.array([[term.scale] for term in terms])
        scales = 1 / (junta.directions / term_scales)[leads]
        for digits in range(2, formulas.DIGITS + 1):
            coefficients = formulas.rounded(junta.directions / term_scales * scales, digits)
            short = replace(junta, directions=coefficients * term_scales / scales)
            if as_good(short):
                break
        shifts = [term.centre for term in terms] @ coefficients
        shifts = shifts + scales * self.space.lift(short.directions)[1]
        return Directions(short.turned(np.eye(junta.k)[:, order]), scales[order], shifts[order])

    def build(
        self, directions: Directions, k: int = 0, replicates: Sequence[Junta] = ()
    ) -> Explanation:
        """With at least k directions. The explanation with `replicates` is the last."""
        junta, source, scored = directions.junta, self._source, self._scored
        score, coordinates = self._score(junta), junta.coordinates(self.points)
        padded = junta.first(max(k, junta.k))
        spare = (0, padded.k - junta.k)
        scales = np.pad(directions.scales, spare, constant_values=1)
        lifted, offset = self.space.lift(padded.directions)
        lifted = lifted if self.space.basis is None else lifted.astype(np.float32)
        notations = formulas.notations(self.space.encoder.terms, lifted, scales)
        curve = self._curve | {junta.k: score.value, padded.k: score.value}
        return Explanation(
            name=self._name,
            kind=type(source).__name__,
            score=score,
            scored_on=f"held-out {source.noun}" if source.plan.held else "held-out runs of yours",
            linear=score.value if self._linear is None else self._linear,
            curve=dict(sorted(curve.items())),
            loadings=self._loadings(padded, lifted, scales, replicates, junta.k),
            eigenvalues=self._eigenvalues,
            noise_floor=self._noise_floor,
            queries=self._oracle.queries + self._oracle.failed,
            left_out=int(self._record.missing + self._record.infinite + self._oracle.skipped),
            finished=bool(replicates),
            notes=self._notes | self._left_out(),
            guesses=self._guesses,
            effects=effects.effects(directions, coordinates, notations),
            interactions=effects.interactions(junta, coordinates),
            scored=ScoredRows(
                scored.positions,
                self._held_values,
                junta.predict(self._held_points),
                padded.coordinates(self._held_points).astype(np.float32),
            ),
            known=self._known,
            encoder=self.space.encoder,
            junta=replace(padded, directions=lifted),
            offset=offset,
            scales=scales,
            shifts=np.pad(directions.shifts, spare),
            target=self._target,
            rows=scored.table,
            runs=self._record.runs(),
        )

    def _score(self, junta: Junta) -> Fidelity:
        predicted = junta.predict(self._held_points)
        return self._target.score(self._held_values, predicted, self._scored.groups)

    def _loadings(
        self, junta: Junta, lifted: Array, scales: Array, replicates: Sequence[Junta], used: int
    ) -> Loadings:
        weights, spare = self._fitted.weights(lifted), (0, junta.k - used)
        influence = self._influence
        arrays = {
            "weights": weights,
            "deviations": self._fitted.deviations,
            "correlations": self._all.correlations(junta.coordinates(self.points)),
            "influence": self._linearised_influence(junta.first(used))
            if influence is None
            else influence,
            "read": self._read,
        }
        if replicates:
            ours = junta.directions[:, :used]
            matches = [loadings.matched(self.points, ours, one.directions) for one in replicates]
            again = [np.pad(self.space.lift(match)[0], [(0, 0), spare]) for match, _ in matches]
            arrays["errors"] = loadings.root_mean_square(
                [self._fitted.weights(one) - weights for one in again]
            )
            arrays["term_errors"] = loadings.root_mean_square([one - lifted for one in again])
            arrays["stability"] = np.pad(np.min([cosines for _, cosines in matches], axis=0), spare)
            arrays["stable_terms"] = np.all([one * lifted > 0 for one in again], axis=0)
        return loadings.assemble(self.space.encoder, lifted, scales, arrays)

    def _linearised_influence(self, junta: Junta) -> Array:
        """Total Sobol indices to first order: a column's variance times its mean squared slope."""
        principal, eigenvalues = junta.principal(self.points)
        return shares(
            self._fitted.weights(self.space.lift(principal.directions)[0]) ** 2 @ eigenvalues
        )

    def _more_directions(self, search: Search) -> dict[str, str]:
        """Whether a linear model of more directions than are allowed is clearly better."""
        linear, best = self._score(search.linear), self._score(search.best().junta)
        if search.linear.k <= MAX_K or linear.interval[0] <= best.interval[1]:
            return {}
        show = self._target.show
        note = (
            f"by these fits the model needs more than {MAX_K} directions: a linear model with "
            f"{search.linear.k} gets {show(linear.value)}, and our best {show(best.value)}."
        )
        return {"too few": note}

    def _few_answers(self, search: Search) -> dict[str, str]:
        answers, terms = search.training.points.shape
        note = (
            f"the fit has {answers:,} answers for {terms:,} terms. A low score may come from that, "
            "and not from the model."
        )
        return {"few answers": note} if answers < _ANSWERS_PER_TERM * terms else {}

    def _unlike_runs(self) -> dict[str, str]:
        """The columns in which the user's runs differ from X, by Kolmogorov and Smirnov's test."""
        if (runs := self._record.given) is None or not self._source.traceable:
            return {}
        theirs = self.space.points(runs.take(slice(None, None, runs.shape[0] // _ROWS + 1)))
        test = stats.ks_2samp(theirs, self.points, method="asymp")
        unlike = (test.statistic > _UNLIKE) & (test.pvalue < _CHANCE / theirs.shape[1])
        names = [repr(self.space.encoder.name(c)) for c in np.unique(self.space.columns[unlike])]
        note = (
            f"those in runs= are distributed unlike the inputs in {listed(names, 5)}, which can "
            "mislead the fit. Try without them."
        )
        return {"your runs": note} if names else {}

    def _repeats(self) -> dict[str, str]:
        if self._source.groups is not None or self._source.positions is None:
            return {}
        whole = self._whole
        points = whole.points(self._source.table.take(self._source.free[:_ROWS]))
        groups = self.groups[whole.columns] if whole.basis is None else np.arange(points.shape[1])
        share = repeats.repeating_share(points, groups, np.random.default_rng(0))
        note = (
            f"at least {min(share, 0.99):.0%} of the rows repeat or nearly repeat another. The "
            "score is for rows like these. If some belong together, such as one person's visits, "
            "pass groups=."
        )
        return {"repeats": note} if share >= _MANY_REPEATS else {}

    def _left_out(self) -> dict[str, str]:
        raised = f"{self._oracle.skipped:,} rows raised an error" if self._oracle.skipped else ""
        left_out = " and ".join(filter(None, [self._record.left_out, raised]))
        return {"left out": f"{left_out}; the score is on the others."} if left_out else {}
