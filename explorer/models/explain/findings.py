"""What a run learns of a model that holds for every k: baselines, influence and notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from explorer.core.checks import Array
from explorer.core.words import listed
from explorer.inputs import repeats, tables
from explorer.inputs.base import Input, Space
from explorer.learning.junta import Junta
from explorer.models.explain import links
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.links import Sample
from explorer.models.explain.record import Record
from explorer.models.explain.search import MAX_K, Search, preferred
from explorer.models.explain.targets import Target
from explorer.models.sensitivity import Sensitivity, Swaps

_ROWS = 3000  # real rows that set the axes, and the columns' deviations
_SPECTRUM_ANSWERS = 1000  # with fewer, the widest fit's eigenvalues are mostly noise
_ANSWERS_PER_TERM = 3  # with fewer, even a linear model is poorly fitted
_UNLIKE, _CHANCE = 0.25, 1e-3  # the gap between two distribution functions, and its false alarms
_MANY_REPEATS = 0.2  # of the rows; fewer hardly flatter a score
_LOW = 0.9  # under this fidelity, or halfway from a constant's to 1, the fit has missed something
_MISSED, _MATTERS = 0.5, 0.05  # of a column's own effect, and of all columns' effects
_ROUGH = 0.05  # the standard error of a column's influence, past which only a good fit can tell it
_NOT_STEADY = (
    "asked again, the model answered some rows differently. It may be random, or read the index "
    "or the rest of its batch. No direction can follow that part."
)


class Spectrum(NamedTuple):
    eigenvalues: Array
    noise_floor: float  # directions at or under it added nothing


class Findings:
    """`whole` is the space of every column. Until `learn`, little is known.

    `about` has the explanation's fields that are about the run, and the first `notes`.
    """

    def __init__(
        self, source: Input, record: Record, whole: Space, target: Target, **about: Any
    ) -> None:
        self.source, self.record, self.whole, self.target = source, record, whole, target
        self.real, self.scored = source.table.take(source.free[:_ROWS]), record.scored()
        self.truth, self.about = target.encode(self.scored.answers), about
        reading = f"{target.description()}, from {source.description(whole)}"
        self.notes: dict[str, str] = {"read as": reading} | about.pop("notes")
        self.linear: float | None = None
        self.curve: dict[int, float] = {}
        self.spectrum = Spectrum(np.empty(0), 0.0)
        self.influence: Array | None = None
        self._influence_is_rough = False
        self.read: Array | None = None
        self.known = np.empty(0, np.uint64), np.empty(0)
        self._swaps: Swaps | None = None
        self._held: dict[Space, Array] = {}

    def held(self, space: Space) -> Array:
        """The held-out rows' points."""
        if space not in self._held:
            self._held[space] = space.points(self.scored.table)
        return self._held[space]

    def score(self, space: Space, junta: Junta) -> Fidelity:
        score = self.target.score(self.truth, junta(self.held(space)), self.scored.groups)
        noun = self.source.noun if self.source.plan.held else "runs of yours"
        return replace(score, on=f"held-out {noun}")

    def learn(
        self, searches: Sequence[Search], sensitivity: Sensitivity, best: Junta, first_linear: float
    ) -> None:
        """`best` speaks for the preferred search. The baseline is the better of two linear fits."""
        source, plain, search = self.source, searches[0], preferred(searches, MAX_K)
        self._swaps = sensitivity.swaps
        self.linear = max(first_linear, self.score(plain.space, plain.linear).value)
        for k in sorted({c.junta.k for c in search.candidates if c.junta.k <= MAX_K}):
            own = preferred(searches, k)
            self.curve[k] = self.score(own.space, own.best(k).junta).value
        if len(search.training.values) >= _SPECTRUM_ANSWERS:
            sizes = links.principal(search.widest, search.space.points(self.real))[1]
            self.spectrum = Spectrum(sizes, float(sizes[search.fewest().junta.k :].max(initial=0)))
        if source.traceable:
            self.read = sensitivity.read[source.blender.groups]
        if source.traceable and (each := sensitivity.free_swaps(len(search.space.columns))):
            pool, values = search.space.points(source.table), search.training.values
            # Away from the rows, a polynomial can give values that would swamp all others.
            seen = values.min(axis=0), values.max(axis=0)
            self.influence = sensitivity.influence(
                lambda blends: best(source.mix(search.space, pool, blends)).clip(*seen), each
            )
        self._influence_is_rough = source.readable and sensitivity.influence_error > _ROUGH
        if sensitivity.steady:
            table, answers = self.record.real_rows()
            fingerprints = repeats.fingerprints(table, range(tables.width(table)))
            self.known = fingerprints, self.target.encode(answers)
        self.notes |= {
            "not steady": "" if sensitivity.steady else _NOT_STEADY,
            "repeats": self._repeats(),
            "your runs": self._unlike_runs(plain.space),
        }

    def shortfall(
        self, space: Space, junta: Junta, score: Fidelity, sample: Sample
    ) -> dict[str, str]:
        """Notes on why a score is low."""
        if score.value >= max(_LOW, (1 + score.constant) / 2):
            return {}
        answers, terms = sample.points.shape
        few = f"the fit has only {answers:,} answers for {terms:,} terms. More queries may help."
        few *= answers < _ANSWERS_PER_TERM * terms
        influence = "neither this fit nor the model's answers show each column's share well."
        return {
            "few answers": few,
            "influence": influence if self._influence_is_rough else "",
            "not followed": self._unfollowed(space, junta),
        }

    def _unfollowed(self, space: Space, junta: Junta) -> str:
        """The columns whose swaps change the model's answer unlike the junta's."""
        if (swaps := self._swaps) is None:
            return ""
        source, observed = self.source, self.target.observed
        pool, groups = space.points(source.table), source.blender.groups
        before, after = pool[swaps.blends["base"]], source.mix(space, pool, swaps.blends)
        theirs = observed(swaps.after) - observed(swaps.before)
        ours = observed(junta(after)) - observed(junta(before))
        effects, missed = (
            swaps.means((changes**2).sum(axis=1), source.blender.count)[groups]
            for changes in (theirs, theirs - ours)
        )
        lost = (missed > _MISSED * effects) & (effects > _MATTERS * effects.sum())
        names = [repr(space.encoder.name(at)) for at in np.argsort(-missed).tolist() if lost[at]]
        reads = f"the model reads {listed(names, 5)} in a way that this fit could not follow."
        return reads if names else ""

    def _unlike_runs(self, space: Space) -> str:
        """The columns in which the user's runs differ from X, by Kolmogorov and Smirnov's test."""
        if (runs := self.record.given) is None or not self.source.traceable:
            return ""
        theirs = space.points(runs.take(slice(None, None, runs.shape[0] // _ROWS + 1)))
        test = stats.ks_2samp(theirs, space.points(self.real), method="asymp")
        unlike = (test.statistic > _UNLIKE) & (test.pvalue < _CHANCE / theirs.shape[1])
        names = [repr(space.encoder.name(c)) for c in np.unique(space.columns[unlike])]
        note = (
            f"those in runs= are distributed unlike the inputs in {listed(names, 5)}, which can "
            "mislead the fit. Try without them."
        )
        return note if names else ""

    def _repeats(self) -> str:
        source, whole = self.source, self.whole
        if source.groups is not None or source.positions is None:
            return ""
        points = whole.points(self.real)
        groups = source.blender.groups[whole.columns]
        groups = groups if whole.basis is None else np.arange(points.shape[1])
        share = repeats.repeating_share(points, groups, np.random.default_rng(0))
        note = (
            f"at least {min(share, 0.99):.0%} of the rows repeat or nearly repeat another. The "
            "score is for rows like these. If some belong together, such as one person's visits, "
            "pass groups=."
        )
        return note if share >= _MANY_REPEATS else ""
