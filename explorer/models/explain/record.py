"""Every answer that is known, split into those that may be fitted and those kept for the score."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.core.words import counted, listed
from explorer.inputs import repeats, tables
from explorer.inputs.base import Input, Space
from explorer.inputs.blends import BLEND
from explorer.inputs.tables import Table
from explorer.models import answers as model_answers
from explorer.models.explain.links import Sample
from explorer.models.explain.targets import Target
from explorer.models.layouts import Layout


class Runs(NamedTuple):
    """A simulator's runs, in the form that `explain` takes as `runs=`."""

    inputs: dict[str, Array]
    answers: Any


class HeldOutTable(NamedTuple):
    """The held-out rows that have an answer."""

    table: Table
    answers: Array
    positions: Array  # in X, or in the runs
    groups: Array | None


def runs_count(runs: Any) -> int:
    """How many answers the user's `runs=` has."""
    if runs is None:
        return 0
    if not isinstance(runs, tuple | list) or len(runs) != 2:
        raise TypeError(f"runs is a {type(runs).__name__}. Pass a pair: (rows, answers).")
    parts = runs[1] if isinstance(runs[1], tuple) and np.ndim(runs[1][:1]) > 1 else [runs[1]]
    return len(next(iter(runs[1].values() if isinstance(runs[1], Mapping) else parts)))


def described(left_out: Counter[str]) -> str:
    return listed([f"{counted(count, 'row')} {what}" for what, count in left_out.items()])


class Record:
    """The answers are objects, so that no label is rounded. The user's own `runs` come first."""

    def __init__(
        self, source: Input, runs: tuple[Any, Array] | None, rng: np.random.Generator
    ) -> None:
        self._source = source
        self.given = runs and source.read(runs[0])
        self._count, self._first = 0, len(runs[1]) if runs else 0
        self._blends = np.zeros(self._first + source.plan.budget, BLEND)
        self._answers = np.empty(len(self._blends), object)
        self._known = np.zeros(len(self._blends), bool)
        self._scored, self._withheld = np.zeros((2, len(self._blends)), bool)
        self._dtypes: list[np.dtype[Any]] = []
        self.left_out = Counter[str]()  # rows, by what they did
        if runs and self.given:
            if self.given.shape[0] != self._first:
                raise ValueError(f"runs has {self.given.shape[0]} rows, but {self._first} answers.")
            self.add(runs[1], self._blends[: self._first])
            self._split(self.given, rng)

    def add(self, answers: Array, blends: Array) -> Array:
        """Keep a batch of answers, and give their places."""
        missing = model_answers.unanswered(answers)
        if answers.ndim == 2:
            objects, infinite = np.fromiter(answers, object), np.isinf(answers).any(axis=1)
        else:
            objects = np.fromiter(answers.tolist(), object, len(answers))
            objects[missing] = None
            infinite = (objects == np.inf) | (objects == -np.inf)
        infinite &= ~missing
        places = self._count + np.arange(len(answers))
        self._blends[places], self._answers[places] = blends, objects
        self._known[places] = ~missing & ~infinite
        if self._count >= self._first:
            self._scored[places] = blends["base"] < self._source.plan.held
        if not missing.all() and answers.dtype not in self._dtypes:
            self._dtypes.append(answers.dtype)
        gaps = {"gave NaN": missing, "gave an infinite answer": infinite}
        self.left_out += Counter({what: int(rows.sum()) for what, rows in gaps.items()})
        self._count += len(answers)
        return places

    def values(self, places: Array, target: Target) -> Array:
        """The encoded answers at `places`, and NaN where there is none."""
        rows = np.flatnonzero(~np.isnan(places))
        rows = rows[self._known[places[rows].astype(int)]]
        known = target.encode(self._answers[places[rows].astype(int)])
        values = np.full((len(places), *known.shape[1:]), np.nan)
        values[rows] = known
        return values

    def answers(self, real: bool = False) -> Array:
        """All that are known, or only those to `real` rows, in the model's own dtype."""
        answers = self._answers[self._known & ((self._blends["share"] == 0) | (not real))].tolist()
        if answers and isinstance(answers[0], np.ndarray):
            return np.array(answers)
        kinds = {dtype.kind for dtype in self._dtypes}
        common = len(kinds) == 1 and kinds != {"O"}
        return model_answers.exact_array(answers, np.result_type(*self._dtypes) if common else None)

    def fitted(self, space: Space, target: Target, most: int | None = None) -> Sample:
        """The answers to fit. Of those that were asked in this run, it takes `most` at most."""
        given, asked = self._parts(self._known & ~self._scored & ~self._withheld)
        asked = asked[:: -(-len(asked) // most)] if most and len(asked) else asked
        blends = self._blends[asked]
        points = self._source.mix(space, space.points(self._source.table), blends)
        if self.given is not None:
            stack = sparse.vstack if sparse.issparse(points) else np.vstack
            points = stack([space.points(self.given.take(given)), points])
        values = target.encode(self._answers[np.r_[given, asked]])
        return Sample(points, values, np.r_[-1 - given, blends["base"]])

    def scored(self) -> HeldOutTable:
        source, (given, asked) = self._source, self._parts(self._known & self._scored)
        if self.given is not None and len(given):
            table, copies = self.given.take(given), source.copies(self.given)
            return HeldOutTable(
                table, self._answers[given], given, None if copies is None else copies[given]
            )
        rows = self._blends["base"][asked]
        positions = source.positions[rows] if source.positions is not None else None
        if positions is None:  # a simulator's rows have no place but among the runs
            positions = self._known.cumsum()[asked] - 1
        groups = None if source.groups is None else source.groups[rows]
        return HeldOutTable(source.table.take(rows), self._answers[asked], positions, groups)

    def real_rows(self) -> tuple[Table, Array]:
        """The pool's rows that were asked about as they are, and their answers."""
        _, asked = self._parts(self._known & (self._blends["share"] == 0))
        return self._source.table.take(self._blends["base"][asked]), self._answers[asked]

    def runs(self, layout: Layout | None = None) -> Runs | None:
        """The answered runs, the user's own included, if the input keeps any."""
        given, asked = self._parts(self._known)
        inputs = self._source.runs(self._blends[asked], self.given and self.given.take(given))
        if inputs is None:
            return None
        answers = self.answers()
        return Runs(inputs, layout.restore(answers) if layout and len(answers) else answers)

    def _parts(self, chosen: Array) -> tuple[Array, Array]:
        """The `chosen` places: those of the user's runs, and the others."""
        places = np.flatnonzero(chosen)
        return places[places < self._first], places[places >= self._first]

    def _split(self, given: Table, rng: np.random.Generator) -> None:
        """Keep the user's runs and the score apart."""
        source, size = self._source, self._first
        if not source.plan.held:  # no queries are left for a score, so a fifth of the runs serve
            copies = source.copies(given)
            labels = np.arange(size) if copies is None else copies
            distinct = rng.permutation(np.unique(labels[self._known[:size]]))
            self._scored[:size] = np.isin(labels, distinct[: max(len(distinct) // 5, 2)])
            return
        names = tables.headings(source.table)
        places = tables.locate(given, names, range(len(names)), source.table.names is not None)
        theirs = repeats.fingerprints(given, places)
        ours = repeats.fingerprints(source.table, range(len(names)))
        held, free = ours[: source.plan.held], ours[source.plan.held :]
        # With groups, a run that is not among the fitted rows may belong to a held-out group.
        unsafe = np.isin(theirs, held) | (source.groups is not None)
        self._withheld[:size] = unsafe & ~np.isin(theirs, free)
