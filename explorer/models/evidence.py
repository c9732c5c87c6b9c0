"""All that is known of a model, split into what may be fitted and what is kept for the score."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.tables import Keywords, Table
from explorer.models import calls, repeats, targets
from explorer.models.asking import Asker
from explorer.models.explanation import Runs
from explorer.models.juntas import Sample
from explorer.models.pools import Space
from explorer.models.targets import Amounts, Labels

OUTPUTS = (None, "label", "value")
_FEWEST_HELD, _FEWEST_FITTED = 2, 3


def given_runs(runs: Any) -> tuple[Table, Array] | None:
    """The user's `runs=`, as a table and its raw answers."""
    if runs is None:
        return None
    if not isinstance(runs, tuple | list) or len(runs) != 2:
        raise TypeError(f"runs is a {type(runs).__name__}. Pass a pair: (rows, answers).")
    table, answers = tables.read(runs[0]), calls.copied(lambda given: given, runs[1])
    if answers.shape[:1] != table.shape[:1]:
        raise ValueError(f"runs has {table.shape[0]} rows, but answers of shape {answers.shape}.")
    return (table, calls.shaped(answers, len(answers), False)) if len(answers) else None


class Evidence:
    """The `asker`'s record, and any `runs` that the user brought."""

    def __init__(
        self, asker: Asker, runs: tuple[Table, Array] | None, rng: np.random.Generator
    ) -> None:
        self._asker, self._pool, self._given = asker, asker.pool, runs and runs[0]
        self._answers = asker.tidy(runs[1]) if runs else np.empty(0)
        self._fitted = self._answers == self._answers
        self.left_out = int((~self._fitted).sum())
        self._scored = np.zeros(len(self._answers), bool)
        self.whole = self._pool.space(np.ones(len(self._pool.groups), bool))  # of every column
        if not self.whole.encoder.terms:
            raise ValueError("No column of X varies, or repeats a level. Pass more rows.")
        if self._given is not None:
            self._split(self._given, rng)

    @property
    def held_out(self) -> str:
        if not self._pool.held:
            return "held-out runs of yours"
        return "held-out runs" if isinstance(self._pool.table, Keywords) else "held-out rows"

    def target(self, model: Any, output: str | None, positive: Any) -> Labels | Amounts:
        """What the model's answers are. It refuses those that leave nothing to explain."""
        asker, (blends, answers) = self._asker, self._asker.record
        held = (blends["base"] < self._pool.held).sum() + self._scored.sum()
        real = np.concatenate(
            [answers[blends["share"] == 0], self._answers[self._fitted | self._scored]]
        )
        if asker.dtype is None or held < _FEWEST_HELD or len(real) - held < _FEWEST_FITTED:
            gaps = asker.left_out + self.left_out
            cause = f"{gaps:,} others gave NaN" if gaps else "raise queries"
            raise ValueError(
                f"Only {len(real)} rows have answers, too few to fit and score: {cause}."
            )
        scored_classes = output == "label" or not (output or isinstance(self._pool.table, Keywords))
        if asker.scores and (hasattr(model, "score") or not scored_classes):
            raise ValueError(calls.SEVERAL_OUTPUTS)
        if (real == real[0]).all():
            (only,) = real[:1].astype(asker.dtype).tolist()
            gave = f"its highest score to class {only}" if asker.scores else repr(only)
            hint = f" {calls.AS_SCORES}" if asker.scores else ""
            raise ValueError(
                f"The model gave {gave} for all {len(real):,} rows, so there is nothing to "
                f"explain. Include rows on which it answers otherwise.{hint}"
            )
        if output == "label" or (
            output is None and targets.gives_classes(model, real, asker.dtype)
        ):
            everything = np.concatenate([answers, real])
            return targets.labels(
                everything, asker.dtype, getattr(model, "classes_", None), positive
            )
        if real.dtype == object:
            raise ValueError(f"output='value' needs numbers, but the model gave {real[0]!r}.")
        if positive is not None:
            raise ValueError("The model returns amounts, not classes. Leave out positive=.")
        return Amounts.of(real)

    def fitted(self, space: Space, most: int | None = None) -> Sample:
        """The rows to fit, of which `most` at most were asked in this run."""
        blends, answers = self._asker.record
        free = np.flatnonzero(blends["base"] >= self._pool.held)
        free = free[:: -(-len(free) // most)] if most and len(free) else free
        blends, answers = blends[free], answers[free]
        points = self._pool.mix(space, space.points(self._pool.table), blends)
        if self._given is None:
            return Sample(points, answers, blends["base"])
        rows = np.flatnonzero(self._fitted)
        stack = sparse.vstack if sparse.issparse(points) else np.vstack
        return Sample(
            stack([points, space.points(self._given.take(rows))]),
            np.concatenate([answers, self._answers[rows]]),
            np.concatenate([blends["base"], -1 - rows]),
        )

    def scored(self, space: Space) -> tuple[Any, Array]:
        """The held-out points, and their answers."""
        if self._given is not None and not self._pool.held:
            rows = np.flatnonzero(self._scored)
            return space.points(self._given.take(rows)), self._answers[rows]
        blends, answers = self._asker.record
        held = blends["base"] < self._pool.held
        return space.points(self._pool.table.take(blends["base"][held])), answers[held]

    def runs(self) -> Runs | None:
        """A simulator's answered runs, the user's own included."""
        if not isinstance(self._pool.table, Keywords):
            return None
        blends, answers = self._asker.record
        inputs: Mapping[str, Array] = self._pool.rows(blends)
        if self._given is not None:
            known = self._answers == self._answers
            places = tables.locate(self._given, list(inputs), range(len(inputs)), by_name=True)
            earlier = dict(zip(inputs, map(self._given.column, places), strict=True))
            inputs = {name: np.concatenate([earlier[name][known], inputs[name]]) for name in inputs}
            answers = np.concatenate([self._answers[known], answers])
        return Runs(dict(inputs), answers.astype(self._asker.dtype or float))

    def _split(self, given: Table, rng: np.random.Generator) -> None:
        """Keep the user's runs and the score apart."""
        points = self.whole.points(given)
        if not self._pool.held:  # nothing is left to spend on a score, so some runs serve
            originals = repeats.originals(given)
            rows = rng.permutation(np.intersect1d(originals, np.flatnonzero(self._fitted)))
            self._scored[rows[: max(len(rows) // 5, _FEWEST_HELD)]] = True
            self._fitted &= ~self._scored[originals]
            return
        probe = rng.standard_normal(points.shape[1])
        held = self.whole.points(self._pool.table.take(slice(self._pool.held)))
        theirs, ours = ((part @ probe).astype(np.float32) for part in (points, held))
        _, first = np.unique(theirs, return_index=True)  # a repeat is another draw of that row
        self._fitted[first[np.isin(theirs[first], ours)]] = False
