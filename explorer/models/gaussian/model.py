"""A user's model as a function of Gaussian coordinates, and what that adds to a result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Function
from explorer.core.loadings import Loadings, shares
from explorer.core.metadata import HasMetadata
from explorer.core.oracle import Algorithm, Oracle
from explorer.core.torch import TorchFunction
from explorer.core.words import percent
from explorer.inputs import tables
from explorer.models import answers, calling
from explorer.models.gaussian import caveats, spaces
from explorer.models.gaussian.outputs import Amounts, ClassPair
from explorer.models.gaussian.spaces import Independent, Whitened
from explorer.questions.result import Result


def ask(method: Callable[[Any], Any], source: calling.RowSource, queries: Array) -> Array:
    """The model's own answers, in one call. Every query must get one."""
    batches = [np.empty(0)]

    def keep(raw: Array, queries: Array) -> Array:
        if (missing := np.flatnonzero(answers.unanswered(raw))).size:
            raise ValueError(
                f"The model returned NaN or a masked value for {len(missing):,} of "
                f"{len(raw):,} rows, such as: {source.describe(queries[missing[:1]])}"
            )
        batches.append(raw)
        return np.zeros(len(raw))

    def request() -> Algorithm[None]:
        yield queries

    Oracle(calling.ModelBox(method, source, keep, batch_rows=len(queries))).finish(request())
    return batches[-1]


class ModelResult(Result):
    """A result that is also in the terms of a user's model."""

    function: "GaussianModel"

    @property
    def loadings(self) -> Loadings:
        """The directions that the link uses, on the named features."""
        return self.function.loadings(self._subspace("loadings")[:, : self.used])

    def predict(self, rows: Any) -> Array:
        """The compressed model. It takes the model's kind of rows, and gives its kind of answer."""
        return self.function.coding.decode(super().predict(self.function.to_gaussian(rows)))

    @property
    def agreement(self) -> float | None:
        """On the user's rows: the share of labels that `predict` gets, or of amounts' variance."""
        if self.function.user_rows is None or self.subspace is None:
            return None
        points, values = self.function.user_rows
        predicted = super().predict(points)
        if self._predicts_amounts:
            return float(1 - np.mean((values - predicted) ** 2) / (values.var() or 1))
        return float(np.mean((predicted > 0) == (values > 0)))

    @property
    def caveats(self) -> list[str]:
        """What was guessed, and where the Gaussian misrepresents the user's inputs."""
        f = self.function
        found = list(f.mismatches)
        if f.user_rows is not None and f.coding != Amounts(None):
            found[:0] = caveats.of_classes(f.sides[1], self.labels, f.user_rows[1])
        return [said for said in (f.guess, caveats.sentence(found)) if said]

    @property
    def on_own_rows(self) -> str:
        """`agreement`, in words. Empty if there is none."""
        if (agreement := self.agreement) is None:
            return ""
        if self._predicts_amounts:
            return f"the witness explains {percent(max(agreement, 0), 1)} of the model's variance"
        return f"the witness agrees with the model on {percent(agreement, 1)}"

    @property
    def _predicts_amounts(self) -> bool:
        return self.function.coding == Amounts(None) and self.amounts

    def _table(self) -> dict[str, str]:
        sides = self.function.sides
        scored = "" if sides == HasMetadata.sides else " against ".join(sides[::-1])
        return super()._table() | {"scored on": scored, "your rows": self.on_own_rows}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GaussianModel(HasMetadata):
    """The `method` of a model, between a `space` of rows and a `coding` of answers."""

    name: str
    method: Callable[[Any], Any]
    space: Whitened | Independent
    coding: ClassPair | Amounts
    features: list[Any]
    by_name: bool  # whether the model knows its features by these names
    guess: str  # about what the answers are
    mismatches: tuple[str, ...]  # how the Gaussian's inputs differ from the user's
    image_shape: tuple[int, ...] | None = None
    user_rows: tuple[Array, Array] | None = None
    influence: Array | None = None  # these two are measured on blends of the user's rows
    read: Array | None = None
    result_type = ModelResult

    @property
    def n(self) -> int:
        return self.space.n

    @property
    def sides(self) -> tuple[str, str]:  # type: ignore[override]
        return self.coding.sides

    @property
    def panel(self) -> str:  # type: ignore[override]
        return "image" if self.image_shape else "loadings"

    @property
    def gradient(self) -> Function | None:  # type: ignore[override]
        """A PyTorch module's own, through the linear map from coordinates to rows."""
        smooth = self.coding == Amounts(None) or getattr(self.coding, "soft", False)
        return self._gradient if smooth and isinstance(self.method, TorchFunction) else None

    def __call__(self, points: Any) -> Array:
        return self.coding.encode(ask(self.method, self.space, self.to_rows(points)))

    def to_rows(self, points: Any) -> Array:
        """Gaussian coordinates, in the model's own units."""
        return self.space.to_rows(checks.points(points, self.n))

    def to_gaussian(self, rows: Any) -> Array:
        """Rows in the model's own units, as Gaussian coordinates."""
        table, names, wanted = tables.read(rows), self.space.names, self.space.places
        places = tables.locate(table, names, wanted, self.by_name)
        return self.space.to_gaussian(spaces.numbers(table, places))

    def for_workers(self) -> Function:
        return replace(self, user_rows=None)

    def loadings(self, directions: Array) -> Loadings:
        """`directions`, on the named features."""
        correlations = self.space.correlations @ directions
        weights = self.space.weights @ directions
        influence = shares((weights**2).sum(axis=1)) if self.influence is None else self.influence
        read = np.ones(len(weights), bool) if self.read is None else self.read
        names = tables.distinct(self.features)
        return Loadings(names, correlations, weights, self.image_shape, influence, read)

    def _gradient(self, points: Array) -> Array:
        assert isinstance(self.method, TorchFunction) and isinstance(self.space, Whitened)
        rows = self.space.rows(self.to_rows(points))
        slopes = self.coding.slopes(answers.read(self.method(rows), len(points)))
        return self.method.gradient(rows, slopes).reshape(len(points), -1) @ self.space.slopes.T

    def __repr__(self) -> str:
        kind = "amounts" if self.sides == HasMetadata.sides else " against ".join(self.sides[::-1])
        return (
            f"<{self.name}: {kind}, on {len(self.features)} features that span {self.n} directions>"
        )
