"""What `explain` returns: a small model of the user's model, and how far to trust it."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import Summarised, figure, show
from explorer.core.loadings import Loadings
from explorer.inputs import repeats
from explorer.models.explain import storage, summary
from explorer.models.explain.effects import Interaction
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.findings import Spectrum
from explorer.models.explain.reasons import Reason, reason
from explorer.models.explain.record import Runs
from explorer.models.explain.rows import Effect, Rows
from explorer.models.explain.surrogate import Surrogate
from explorer.models.explain.targets import Target
from explorer.models.layouts import each_row

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class HeldOutRows(NamedTuple):
    """The rows behind the score: their positions in X, the model's answers and ours."""

    position: Array
    model: Any
    explanation: Any

    def to_pandas(self) -> Any:
        """A DataFrame of both answers, indexed by position."""
        import pandas

        columns = {name: each_row(part) for name, part in self._asdict().items()}
        return pandas.DataFrame(columns).set_index("position").sort_index()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Summarised):
    """A function of k directions that stands in for a model, and its score on held-out rows.

    Attributes:
        k, formulas: The number of directions, and each one as text.
        fidelity, interval: The agreement with the model, or R² for amounts, and its 95% interval.
        by_class: For each of the model's classes, the agreement on the rows that it puts there.
        by_amount: For a model that gives several amounts, the R² of each.
        constant, linear: The fidelity of the best constant, and of a linear model.
        curve: The fidelity at each k that was tried.
        held_out: The rows behind the score, by position in X, with both answers.
        loadings: The directions on the named columns.
        effects, interactions: What each direction does to the answer, and the pairs that interact.
        spectrum: The gradient PCA of the widest fit. It is empty on a small budget.
        notes: What the summary says of the rows and the model, by title.
        queries: Every row that the model was given.
        left_out: How many rows gave NaN or an infinite answer, or were skipped.
        runs: A simulator's inputs and answers, to pass to a later call. They are not saved.
        finished: False for a checkpoint of a run that had not ended.

    >>> X = np.random.default_rng(0).normal(size=(400, 3))
    >>> found = explorer.explain(lambda rows: rows[:, 0] - rows[:, 2] / 2, X, k=1, queries=200)
    >>> found.formulas, found.transform([[1, 0, 1]]).round(3)
    (['x0 - 0.5 x2'], array([[0.5]]))
    """

    name: str
    surrogate: Surrogate
    target: Target  # what is scored
    score: Fidelity
    linear: float
    curve: dict[int, float]
    loadings: Loadings
    spectrum: Spectrum
    queries: int
    left_out: int
    finished: bool
    notes: dict[str, str]
    effects: list[Effect]
    interactions: list[Interaction]
    rows: Rows | None  # a file has them only if they were saved
    runs: Runs | None = None

    @property
    def k(self) -> int:
        return self.surrogate.junta.k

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
    def by_class(self) -> dict[Any, float]:
        return {} if self.target.continuous else self.target.by_part(self.score)

    @property
    def by_amount(self) -> dict[str, float]:
        return self.target.by_part(self.score) if self.target.continuous else {}

    @property
    def formulas(self) -> list[str]:
        return list(map(str, self.surrogate.formulas))

    @property
    def held_out(self) -> HeldOutRows:
        if self.rows is None or self.rows.positions is None:
            raise ValueError(storage.NO_ROWS)
        answers = map(self.target.decode, (self.rows.answers, self.rows.predicted))
        return HeldOutRows(self.rows.positions, *answers)

    def transform(self, rows: Any) -> Array:
        """The (m, k) values of the `formulas` for rows like X's. Unread columns may be absent."""
        return self.surrogate.shown(self._coordinates(rows))

    def predict(self, rows: Any) -> Any:
        """The model's own labels or amounts for `rows`, from their coordinates alone.

        A gap that the fit never met counts as the median, and a new level as none. Both warn.
        """
        return self.target.decode(self.surrogate.junta.link(self._coordinates(rows)))

    def why(self, row: Any) -> Reason:
        """One row's coordinates, the terms that put it there, and both answers.

        The model's answer is known if the run asked about this very row.
        """
        encoder, answers = self.surrogate.encoder, np.empty(0)
        table = self.surrogate.kind.read_one(row, encoder)
        with suppress(ValueError):  # without all its columns, a row cannot be recognised
            (fingerprint,) = repeats.fingerprints(table, encoder.ordered(table))
            if self.rows is not None:
                same = self.rows.known_fingerprints == fingerprint
                answers = np.unique(self.rows.known_answers[same], axis=0)
        return reason(self.surrogate, self.target, table, answers if len(answers) == 1 else None)

    @property
    def sentence(self) -> str:
        """The finding, in plain words."""
        return summary.sentence(self)

    def summary(self) -> str:
        return summary.text(self)

    def figure(self, panel: str = "rows") -> Figure:
        """One panel as a plotly figure.

        `panel` is "effects", "interactions", "rows", "fidelity", "agreement", "eigenvalues",
        "loadings" or "image".
        """
        if panel in ("loadings", "image"):
            return self.loadings.figure() if panel == "loadings" else self.loadings.image()
        return figure(panel, found=self)

    def save(self, path: str | PathLike[str], rows: bool = False) -> None:
        """Write one file, which `explorer.load` reads without the model or X.

        It holds nothing of any single row. With `rows`, it also keeps what `held_out`, `why` and
        the plots know of them, and is then as private as X.
        """
        storage.save(self, path, rows)

    def _ipython_display_(self) -> None:
        kind = self.surrogate.kind
        pictures = [] if kind.readable else [kind.panel]
        parts = {"found": self, "loadings": self.loadings}
        show(self.summary(), [*pictures, "effects", "interactions"], parts)

    def _coordinates(self, rows: Any) -> Array:
        table = self.surrogate.kind.read_like(rows, self.surrogate.encoder.names)
        coordinates = self.surrogate.coordinates(table)
        if warning := self.surrogate.new_values(table):
            warnings.warn(warning, stacklevel=3)
        return coordinates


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
