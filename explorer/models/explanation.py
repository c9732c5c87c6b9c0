"""What `explain` returns: a small model of the user's model, and how far to trust it."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import Summarised, figure
from explorer.core.loadings import Loadings, percent
from explorer.inputs import tables
from explorer.inputs.encoding import Block, Columns
from explorer.models.fidelity import Score
from explorer.models.juntas import Junta
from explorer.models.targets import Amounts, Labels

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_FIGURES = ("rows", "fidelity", "agreement", "eigenvalues", "loadings", "image")
_BLOCK_CELLS = 2**21  # encoded at once
_LISTED = 12  # classes in the summary
_MATTERS = 0.02  # of all influence
_NAMED = 5  # features in the summary


class Runs(NamedTuple):
    """A simulator's runs, in the form that `explain` takes as `runs=`."""

    inputs: dict[str, Array]
    answers: Array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Summarised):
    """A function of k directions that stands in for a model, and its score on held-out rows.

    Attributes:
        k: The number of directions.
        fidelity, interval: The agreement with the model, or R² for amounts, and its 95% interval.
        by_class: For each of the model's classes, the agreement on the rows that it puts there.
        constant, linear: The fidelity of the best constant, and of a linear model.
        curve: The fidelity at each k that was tried.
        loadings: The directions on the named columns.
        eigenvalues, noise_floor: The gradient PCA. It is empty if the budget allowed none.
        queries: Every row that the model was given.
        left_out: How many rows gave NaN.
        runs: A simulator's inputs and answers, to pass to a later call. They are not saved.
        points, answers, predicted: For the plots: some held-out rows' first two coordinates, the
            model's answers and ours. A class is given by its place in `by_class`.
        finished: False for a checkpoint of a run that had not ended.

    >>> X = np.random.default_rng(0).normal(size=(400, 3))
    >>> found = explorer.explain(lambda rows: rows[:, 0] - 2 * rows[:, 2], X, k=1, queries=200)
    >>> found.predict([[1, 0, 1]]).round(3), found.transform(X).shape
    (array([-1.]), (400, 1))
    """

    name: str
    score: Score
    linear: float
    curve: dict[int, float]
    loadings: Loadings
    eigenvalues: Array
    noise_floor: float
    queries: int
    left_out: int
    points: Array
    answers: Array
    predicted: Array
    finished: bool
    held_out: str  # what the score was measured on
    notes: dict[str, str]  # on the rows and the model, by title
    encoder: Columns | Block
    junta: Junta  # on the encoder's terms, less the `offset`
    offset: Array
    target: Labels | Amounts  # what is scored
    runs: Runs | None = None

    @property
    def k(self) -> int:
        return self.junta.k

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
        return {label: hits / count if count else np.nan for label, hits, count in self._classes()}

    def transform(self, rows: Any) -> Array:
        """The (m, k) coordinates of `rows`, which come as X did. Unread columns may be absent."""
        table = tables.read(rows)
        size = max(_BLOCK_CELLS // len(self.junta.directions), 1)
        starts = range(0, table.shape[0] or 1, size)
        blocks = (self.encoder.encode(table.take(slice(start, start + size))) for start in starts)
        return np.concatenate([block @ self.junta.directions - self.offset for block in blocks])

    def predict(self, rows: Any) -> Array:
        """The model's own labels or amounts for `rows`, from their coordinates alone."""
        return self.junta.target.decode(self.junta.link(self.transform(rows)))

    @property
    def measure(self) -> str:
        """What `fidelity` is."""
        if isinstance(self.target, Labels):
            return "agreement"
        return "R² of asinh" if self.target.heavy else "R²"

    @property
    def sentence(self) -> str:
        """The finding, in plain words."""
        (low, high), one = self.interval, self.k == 1
        directions = f"{self.k} direction{'' if one else 's'}"
        rows = f"{self.score.rows:,} {self.held_out}"
        if isinstance(self.target, Labels):
            score = f"{self.fidelity:.1%} of {rows} ({low:.1%} to {high:.1%})"
            claim = f"{directions} {'agrees' if one else 'agree'} with {self.name} on {score}"
        else:
            interval = f" ({low:z.3f} to {high:z.3f})" if low > -np.inf else ""
            score = f"{self.measure} = {self.fidelity:z.3f}{interval}"
            claim = (
                f"{directions} {'follows' if one else 'follow'} {self.name} with {score} on {rows}"
            )
        warnings = "".join(f" {warning}" for warning in self._warnings())
        return f"{claim}, after {self.queries:,} queries.{warnings}"

    def facts(self) -> dict[str, str]:
        """The lines of the summary, by title."""
        show = "{:.1%}".format if isinstance(self.target, Labels) else "{:z.3f}".format
        facts = {
            "baselines": f"a constant {show(self.constant)}, a linear model {show(self.linear)}"
        }
        if classes := [row for row in self._classes() if row[2]]:
            worst = sorted(classes, key=lambda row: row[1] / row[2])[:_LISTED]
            listed = [
                f"{c}: {hits / n:.1%} of {n:,}" for c, hits, n in classes if (c, hits, n) in worst
            ]
            more = [f"{len(classes) - _LISTED} more do better"] if len(classes) > _LISTED else []
            facts["by class"] = "; ".join(listed + more)
        if self.score.plain is not None and isinstance(self.target, Amounts):
            facts["heavy tails"] = (
                f"scored on asinh((y − median)/{self.target.scale:.3g}); "
                f"the plain R² of {self.score.plain:z.3f} rests on a few rows"
            )
        if len(self.curve) > 1:
            facts["against k"] = "; ".join(f"{k}: {show(value)}" for k, value in self.curve.items())
        loadings = self.loadings
        if loadings.image_shape is None:
            named = [
                f"{loadings.features[i]} {percent(loadings.influence[i])}"
                for i in loadings.strongest(_NAMED)
            ]
            facts["influence"] = f"{', '.join(named)}. {loadings.hidden(_NAMED)}".strip()
        if caveat := loadings.caveat():
            facts["directions"] = caveat
        if len(self.eigenvalues):
            top = ", ".join(f"{value:.2g}" for value in self.eigenvalues[: min(self.k + 2, 8)])
            facts["eigenvalues"] = f"{top}; noise reaches about {self.noise_floor:.1g}"
        if self.left_out:
            facts["left out"] = f"{self.left_out:,} rows that gave NaN; the score is on the others"
        return facts | self.notes

    def summary(self) -> str:
        return "\n".join([self.sentence, *(f"  {n:<13}{text}" for n, text in self.facts().items())])

    def figure(self, panel: str = "rows") -> Figure:
        """One panel as a plotly figure.

        `panel` is "rows", "fidelity", "agreement", "eigenvalues", "loadings" or "image".
        """
        if panel in ("loadings", "image"):
            return self.loadings.figure() if panel == "loadings" else self.loadings.image()
        if panel not in _FIGURES:
            raise ValueError(f"Unknown panel {panel!r}. Choose from {list(_FIGURES)}.")
        return figure(panel, found=self)

    def parts(self) -> dict[str, Any]:
        """All that a panel can draw from, by name."""
        pixels = self.loadings if self.loadings.image_shape else None
        return {"found": self, "loadings": self.loadings, "pixels": pixels}

    def highlights(self) -> list[str]:
        """The few lines of the summary that the app shows under the sentence."""
        facts = self.facts()
        shown = [n for n in ("baselines", "heavy tails", "left out", *self.notes) if n in facts]
        return [f"{name.capitalize()}: {facts[name].removesuffix('.')}." for name in shown]

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, which `explorer.load` reads without the model or X."""
        from explorer.models.storage import save  # which imports this module

        save(self, path)

    def _classes(self) -> list[tuple[Any, int, int]]:
        labels = self.target.classes.tolist() if isinstance(self.target, Labels) else []
        return list(zip(labels, self.score.hits, self.score.counts, strict=True))

    def _warnings(self) -> list[str]:
        warnings = [] if self.finished else ["The run had not ended."]
        if self.interval[0] == -np.inf:
            warnings.append("Those are too few to bound the score.")
        elif self.interval[0] <= self.constant:
            gets = f", which gets {self.constant:.1%}" if isinstance(self.target, Labels) else ""
            warnings.append(f"That is not clearly better than a constant{gets}.")
        if missed := [row for row in self._classes() if row[1] < row[2] / 2]:
            label, hits, count = min(missed, key=lambda row: row[1] / row[2])
            warnings.append(f"It misses {count - hits:,} of the {count:,} rows of class {label}.")
        columns = self.encoder.columns if isinstance(self.encoder, Columns) else []
        for column in columns:
            if column.covered < 0.5 and self.loadings.influence[column.index] > _MATTERS:
                warnings.append(
                    f"The model reads {self.encoder.name(column.index)!r}, whose values seldom "
                    "repeat, so a direction cannot follow it. If it spells numbers or dates, "
                    "convert it."
                )
        return warnings
