"""What `explain` returns: a small model of the user's model, and how far to trust it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import Summarised, figure, show
from explorer.core.loadings import Loadings
from explorer.core.notation import Notation
from explorer.core.words import listed
from explorer.inputs import repeats
from explorer.inputs.base import KINDS
from explorer.inputs.encoding import Encoder
from explorer.inputs.tables import Table
from explorer.models.explain import storage, summary
from explorer.models.explain.effects import Effect, Interaction
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.formulas import formula, notations
from explorer.models.explain.junta import Junta
from explorer.models.explain.reasons import Reason, reason
from explorer.models.explain.record import Runs
from explorer.models.explain.rows import KnownRows, ScoredRows
from explorer.models.explain.targets import Target

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_BLOCK_CELLS = 2**21  # encoded at once
_PLOTTED = 400  # held-out rows in a scatter plot


class HeldOutRows(NamedTuple):
    """The rows behind the score: their positions in X, the model's answers and ours."""

    position: Array
    model: Array
    explanation: Array

    def to_pandas(self) -> Any:
        """A DataFrame of both answers, indexed by position."""
        import pandas

        return pandas.DataFrame(self._asdict()).set_index("position").sort_index()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Summarised):
    """A function of k directions that stands in for a model, and its score on held-out rows.

    Attributes:
        k, formulas: The number of directions, and each one as text.
        fidelity, interval: The agreement with the model, or R² for amounts, and its 95% interval.
        by_class: For each of the model's classes, the agreement on the rows that it puts there.
        constant, linear: The fidelity of the best constant, and of a linear model.
        curve: The fidelity at each k that was tried.
        held_out: The rows behind the score, by position in X, with both answers.
        points, answers, predicted: Some of those rows for plots: two coordinates, and both answers.
        loadings: The directions on the named columns.
        eigenvalues, noise_floor: The gradient PCA of the widest fit. Directions at or under the
            floor added nothing. It is empty on a small budget.
        queries: Every row that the model was given.
        left_out: How many rows gave NaN or an infinite answer.
        runs: A simulator's inputs and answers, to pass to a later call. They are not saved.
        finished: False for a checkpoint of a run that had not ended.

    >>> X = np.random.default_rng(0).normal(size=(400, 3))
    >>> found = explorer.explain(lambda rows: rows[:, 0] - rows[:, 2] / 2, X, k=1, queries=200)
    >>> found.formulas, found.transform([[1, 0, 1]]).round(3)
    (['x0 − 0.5 x2'], array([[0.5]]))
    """

    name: str
    kind: str  # of the input
    score: Fidelity
    scored_on: str
    linear: float
    curve: dict[int, float]
    loadings: Loadings
    eigenvalues: Array
    noise_floor: float
    queries: int
    left_out: int
    finished: bool
    notes: dict[str, str]  # on the rows and the model, by title
    guesses: list[str]
    effects: list[Effect]
    interactions: list[Interaction]
    scored: ScoredRows
    known: KnownRows
    encoder: Encoder
    junta: Junta  # on the encoder's terms, less the `offset`
    offset: Array
    scales: Array  # these two turn the junta's coordinates into those of `transform`
    shifts: Array
    target: Target  # what is scored
    rows: Table | None = None  # the held-out ones; they are not saved
    runs: Runs | None = None

    @property
    def k(self) -> int:
        return self.junta.k

    @property
    def used(self) -> int:
        """How many directions are not left at zero."""
        return max(int(self.junta.directions.any(axis=0).sum()), 1)

    @property
    def fidelity(self) -> float:
        return self.score.value

    @property
    def interval(self) -> tuple[float, float]:
        return self.score.interval

    @property
    def constant(self) -> float:
        return self.score.constant

    @property
    def measure(self) -> str:
        """What `fidelity` is."""
        return self.target.measure

    @property
    def by_class(self) -> dict[Any, float]:
        labels = self.target.decode(np.arange(len(self.score.counts))).tolist()
        rows = zip(labels, self.score.hits, self.score.counts, strict=True)
        return {label: hits / count if count else np.nan for label, hits, count in rows}

    @property
    def formulas(self) -> list[str]:
        terms, loadings = self.encoder.terms, self.loadings
        coefficients, weights = np.asarray(loadings.coefficients), np.asarray(loadings.term_weights)
        centres = [term.centre for term in terms] @ coefficients
        constants = self.shifts - self.offset * self.scales - centres
        constants[abs(constants) <= 1e-9 * (abs(centres) + abs(self.shifts))] = 0
        return [
            formula(terms, *parts)
            for parts in zip(coefficients.T, weights.T, constants, strict=True)
        ]

    @property
    def notations(self) -> list[Notation]:
        """How each coordinate's values are written."""
        return notations(self.encoder.terms, self.junta.directions, self.scales)

    @property
    def held_out(self) -> HeldOutRows:
        if self.scored.positions is None:
            raise ValueError(
                "This file is from a release that kept no positions. Run explain again."
            )
        answers = map(self.target.decode, (self.scored.answers, self.scored.predicted))
        return HeldOutRows(self.scored.positions, *answers)

    @property
    def points(self) -> Array:
        """The first two coordinates of some held-out rows."""
        return self.scored.coordinates[:_PLOTTED, :2] * self.scales[:2] + self.shifts[:2]

    @property
    def answers(self) -> Array:
        """The model's answers at `points`. A class is given by its place in `by_class`."""
        return self.scored.answers[:_PLOTTED]

    @property
    def predicted(self) -> Array:
        """Our answers at `points`."""
        return self.scored.predicted[:_PLOTTED]

    def transform(self, rows: Any) -> Array:
        """The (m, k) values of the `formulas` for rows like X's. Unread columns may be absent."""
        return self._coordinates(rows) * self.scales + self.shifts

    def predict(self, rows: Any) -> Array:
        """The model's own labels or amounts for `rows`, from their coordinates alone.

        A gap that the fit never met counts as the median, and a new level as none. Both warn.
        """
        scores = self.junta.link(self._coordinates(rows))
        return self.target.decode(self.junta.target.predict(scores))

    def why(self, row: Any) -> Reason:
        """One row's coordinates, the terms that put it there, and both answers.

        The model's answer is known if the run asked about this very row.
        """
        table = KINDS[self.kind].read_one(row, self.encoder)
        answers = np.empty(0)
        with suppress(ValueError):  # without all its columns, a row cannot be recognised
            (fingerprint,) = repeats.fingerprints(table, self.encoder.ordered(table))
            answers = np.unique(self.known.answers[self.known.fingerprints == fingerprint])
        return reason(self, table, answers if len(answers) == 1 else None)

    def why_held_out(self, place: int) -> Reason:
        """The same for the held-out row at this place in `points`."""
        assert self.rows is not None
        return reason(self, self.rows.take(slice(place, place + 1)), self.scored.answers[[place]])

    @property
    def sentence(self) -> str:
        """The finding, in plain words."""
        return summary.sentence(self)

    def summary(self) -> str:
        return summary.text(self)

    def highlights(self) -> list[str]:
        """The few lines of the summary that the app shows under the sentence."""
        return summary.highlights(self)

    def figure(self, panel: str = "rows") -> Figure:
        """One panel as a plotly figure.

        `panel` is "effects", "interactions", "rows", "fidelity", "agreement", "eigenvalues",
        "loadings" or "image".
        """
        if panel in ("loadings", "image"):
            return self.loadings.figure() if panel == "loadings" else self.loadings.image()
        return figure(panel, **self.parts())

    def parts(self) -> dict[str, Any]:
        """All that a panel can draw from, by name."""
        return {"found": self, "loadings": self.loadings}

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, which `explorer.load` reads without the model or X."""
        storage.save(self, path)

    def _ipython_display_(self) -> None:
        pictures = [] if KINDS[self.kind].readable else [KINDS[self.kind].panel]
        show(self.summary(), [*pictures, "effects", "interactions"], self.parts())

    def new_values(self, table: Table) -> str:
        """A sentence on the columns of the formulas in which `table` has values without a term."""
        used = np.flatnonzero(self.junta.directions.any(axis=1))
        wanted = {self.encoder.terms[term].column for term in used}
        each = (self.encoder.with_new_values(block, wanted) for block in self._blocks(table))
        if not (names := [repr(self.encoder.name(c)) for c in sorted(set().union(*each))]):
            return ""
        return (
            f"A value of {listed(names, 5)} is missing, infinite or a new level. "
            "The fit met none like it, so it counts as the median, or as none of the levels."
        )

    def _coordinates(self, rows: Any) -> Array:
        table = KINDS[self.kind].read_like(rows, self.encoder.names)
        blocks = map(self.encoder.encode, self._blocks(table))
        coordinates = [block @ self.junta.directions - self.offset for block in blocks]
        if warning := self.new_values(table):
            warnings.warn(warning, stacklevel=3)
        return np.concatenate(coordinates)

    def _blocks(self, table: Table) -> Iterator[Table]:
        """Few enough rows at a time that their terms take little memory."""
        size = max(_BLOCK_CELLS // len(self.junta.directions), 1)
        starts = range(0, table.shape[0] or 1, size)
        return (table.take(slice(start, start + size)) for start in starts)


def load(path: str | PathLike[str]) -> Explanation:
    """Read what `Explanation.save` wrote. It runs no code from the file.

    Returns:
        The `Explanation`, which predicts as it did. It has no `.runs`.

    >>> import tempfile
    >>> found = explorer.explain(lambda a, b: a + b, {"a": (0, 1), "b": (0, 2)}, k=1, queries=20)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     found.save(f"{folder}/sum.npz")
    ...     explorer.load(f"{folder}/sum.npz").predict({"a": 0.5, "b": 1}).round(3)
    array([1.5])
    """
    return Explanation(**storage.load(path))
