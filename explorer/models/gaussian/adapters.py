"""Users' models and simulators, as functions of Gaussian coordinates."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array, Function
from explorer.core.loadings import Loadings, shares
from explorer.core.metadata import HasMetadata
from explorer.inputs import tables
from explorer.inputs.base import OWN_ROW
from explorer.inputs.options import checked_image_shape
from explorer.inputs.simulators import scalars_hint, with_keywords
from explorer.models import answers, calling
from explorer.models.gaussian import caveats, estimators, outputs, spaces
from explorer.models.gaussian.caller import Caller
from explorer.models.gaussian.outputs import Output
from explorer.models.gaussian.spaces import Independent, Whitened

_OWN_ROWS = 10_000  # the most of a user's rows that the model is asked about
_SIMULATED_ROWS = 1000  # set the scale of a simulator's output
_GAUSSIAN = (
    "Gaussian rows lie between and beyond your data. explorer.explain asks only about values that "
    "occur in it."
)
_DRAWN = "Narrow the inputs, or use explorer.explain, which leaves out runs that give NaN."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GaussianModel(HasMetadata):
    """A user's model, as a function from Gaussian coordinates into [-1, 1]."""

    space: Whitened | Independent
    output: Output
    ask: Callable[[Array], Array]
    by_name: bool  # whether the model knows its features by these names
    name: str
    features: list[Any]
    sides: tuple[str, str]
    image_shape: tuple[int, ...] | None = None
    user_rows: tuple[Array, Array] | None = None
    influence: Array | None = None  # these two are measured on blends of the user's rows
    read: Array | None = None
    mismatches: tuple[str, ...] = ()  # how the Gaussian's inputs differ from the user's
    guess: str = ""  # about what the answers are

    @property
    def n(self) -> int:
        return self.space.n

    @property
    def subject(self) -> str:  # type: ignore[override]
        return self.output.subject

    @property
    def panel(self) -> str:  # type: ignore[override]
        return "image" if self.image_shape else "loadings"

    def __call__(self, points: Any) -> Array:
        return self.output.encode(self.ask(self.to_rows(points)))

    def to_rows(self, points: Any) -> Array:
        """Gaussian coordinates, in the model's own units."""
        return self.space.to_rows(checks.points(points, self.n))

    def to_gaussian(self, rows: Any) -> Array:
        """Rows in the model's own units, as Gaussian coordinates."""
        table, names = tables.read(rows), self._headings
        places = tables.locate(table, names, range(len(names)), self.by_name)
        return self.space.to_gaussian(spaces.numbers(table, places))

    @property
    def _headings(self) -> list[str]:
        return tables.distinct(self.features)

    def caveats(self, values: Array) -> list[str]:
        found = caveats.sentences(
            self.mismatches, self.output, self.user_rows and self.user_rows[1], values
        )
        return [self.guess, *found] if self.guess else found

    def for_workers(self) -> Function:
        return replace(self, user_rows=None)

    def loadings(self, directions: Array) -> Loadings:
        correlations = self.space.correlations @ directions
        weights = self.space.weights @ directions
        influence = shares((weights**2).sum(axis=1)) if self.influence is None else self.influence
        read = np.ones(len(weights), bool) if self.read is None else self.read
        return Loadings(self._headings, correlations, weights, self.image_shape, influence, read)

    def predict(self, rows: Any, fitted: Function) -> Array:
        values = fitted(self.to_gaussian(rows))
        return self.output.decode(values, bool((abs(values) == 1).all()))

    def __repr__(self) -> str:
        negative, positive = self.sides
        return (
            f"<{self.name}: {positive} against {negative}, "
            f"on {len(self.features)} features that span {self.n} directions>"
        )


def from_model(
    model: Any,
    X: Any,
    *,
    positive: Any = None,
    negative: Any = None,
    output: str | None = None,
    threshold: float | None = None,
    features: Sequence[str] | None = None,
    image_shape: tuple[int, ...] | None = None,
    name: str | None = None,
) -> GaussianModel:
    """Wrap a fitted model, to be probed under the Gaussian that fits the table `X`.

    Args:
        model: A scikit-learn estimator or pipeline, or any callable on rows.
        X: An array or a DataFrame. The model gets rows of the same kind.
        positive: The class that counts as +1. Needed when there are more than two.
        negative: The class that counts as -1. By default, all the others.
        output: "label", "probability" (p becomes 2p − 1) or "value" (y becomes
            tanh((y − threshold)/sd)). By default, what the estimator's tags say, or else what its
            answers look like.
        threshold: Where a value counts as 0. By default, its median on `X`.
        features: Names for the columns of an array.
        image_shape: (height, width), if the columns are pixels.
        name: What plots call the model.

    Returns:
        A function for `estimate` and `Explorer`. Its results have `.loadings` and `.predict`.

    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> explorer.from_model(lambda rows: rows[:, 0] > 0, X, name="First")
    <First: True against False, on 3 features that span 3 directions>
    """
    calling.method_of(model)
    if isinstance(X, Mapping):
        raise TypeError("The rows are a mapping. Pass an array or a data frame.")
    table = tables.read(X)
    if len(table.shape) > 2:
        raise ValueError(
            f"The rows have shape {table.shape}. Pass a table, or use explorer.explain."
        )
    columns = estimators.columns(model, table, features)
    image_shape = checked_image_shape(image_shape, len(columns.places))
    space = Whitened(table, columns.places)
    own = spaces.numbers(
        table.take(slice(None, None, -(-table.shape[0] // _OWN_ROWS))), columns.places
    )
    headings = tables.distinct(columns.names)

    method, coding, guess, values, sides = estimators.first_answers(
        model,
        lambda method: Caller(columns.wrap, headings, OWN_ROW).ask(method, own),
        positive,
        negative,
        answers.checked_output(output),
        threshold,
    )
    ask = partial(Caller(columns.wrap, headings, _GAUSSIAN).ask, method)

    def encoded(rows: Array) -> Array:
        return coding.encode(ask(rows))

    caveats.warn_of_categories(encoded, own, headings)
    if caveats.reads_dropped_detail(encoded, space, own):
        space = Whitened(table, columns.places, exact=True)
    influence, read = (None, None) if image_shape else caveats.influence(encoded, own, values)
    return GaussianModel(
        name=str(name or getattr(model, "__name__", type(model).__name__)),
        features=columns.names,
        sides=coding.sides,
        image_shape=image_shape,
        space=space,
        output=coding,
        ask=ask,
        user_rows=(space.to_gaussian(own[sides != 0]), sides[sides != 0]),
        by_name=columns.by_name,
        influence=influence,
        read=read,
        mismatches=caveats.of_table(space, own, headings, read),
        guess=guess,
    )


def from_simulator(
    simulator: Callable[..., Any],
    inputs: Mapping[str, Any],
    *,
    positive: Any = None,
    negative: Any = None,
    output: str | None = None,
    threshold: float | None = None,
    name: str | None = None,
) -> GaussianModel:
    """Wrap a simulator of independent, named inputs.

    `inputs` maps each name to a (low, high) range or a `scipy.stats` distribution. The simulator
    gets one array for each, as keywords. The other options are those of `from_model`.

    Returns:
        A function for `estimate` and `Explorer`. Its results have `.loadings` and `.predict`.

    >>> explorer.from_simulator(lambda a, b: a / b, {"a": (1, 5), "b": (2, 3)}).n
    2
    """
    space = Independent(inputs)
    rows = Caller(space.keywords, list(inputs), _DRAWN, scalars_hint)
    ask = partial(rows.ask, partial(with_keywords, simulator))
    raw = ask(space.to_rows(np.random.default_rng(0).standard_normal((_SIMULATED_ROWS, space.n))))
    output = answers.checked_output(output)
    coding, guess = outputs.coding(simulator, raw, positive, negative, output, threshold, "value")
    name = str(name or getattr(simulator, "__name__", "Simulator"))
    return GaussianModel(
        space=space,
        output=coding,
        ask=ask,
        by_name=True,
        name=name,
        features=[*inputs],
        mismatches=caveats.of_simulator(space),
        guess=guess,
        sides=coding.sides,
    )
