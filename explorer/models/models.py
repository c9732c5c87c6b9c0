"""Users' models and simulators, as functions of Gaussian coordinates."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np

from explorer import checks
from explorer.checks import Array, Function
from explorer.models import outputs
from explorer.models.loadings import Loadings
from explorer.models.outputs import Output
from explorer.models.spaces import Independent, Whitened, table
from explorer.offers import Offers

_OWN_ROWS = 10_000  # the most of a user's rows that the model is asked about
_PROBED_ROWS = 300  # look for columns that the model treats as categories
_SIMULATED_ROWS = 1000  # set the scale of a simulator's output


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Offers):
    """A user's model, as a function from Gaussian coordinates into [-1, 1]."""

    space: Whitened | Independent
    output: Output
    ask: Callable[[Array], Array]
    by_name: bool  # whether the model knows its features by these names
    name: str
    features: list[Any]
    sides: tuple[str, str]
    image_shape: tuple[int, ...] | None = None
    own: tuple[Array, Array] | None = None

    @property
    def n(self) -> int:
        return self.space.n

    def __call__(self, points: Any) -> Array:
        return self.output.encode(self.ask(self.to_rows(points)))

    def to_rows(self, points: Any) -> Array:
        """Gaussian coordinates, in the model's own units."""
        return self.space.to_rows(checks.points(points, self.n))

    def to_gaussian(self, rows: Any) -> Array:
        """Rows in the model's own units, as Gaussian coordinates."""
        return self.space.to_gaussian(
            table(rows if self.by_name else np.asarray(rows), self.features)
        )

    def for_workers(self) -> Function:
        return replace(self, own=None)

    def loadings(self, directions: Array) -> Loadings:
        names = [str(feature) for feature in self.features]
        correlations, weights = self.space.correlations, self.space.weights
        return Loadings(names, correlations @ directions, weights @ directions, self.image_shape)

    def stand_in(self, rows: Any, fitted: Function, sides_only: bool) -> Array:
        if sides_only and isinstance(self.output, outputs.Quantity):
            raise ValueError(
                "A witness from a class only picks a side, and predicts no amounts. "
                "Leave out s, surface_area and among."
            )
        return self.output.decode(fitted(self.to_gaussian(rows)))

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
    image_shape: tuple[int, int] | None = None,
    name: str | None = None,
) -> Model:
    """Wrap a fitted model, to be probed under the Gaussian that fits the table `X`.

    Args:
        model: A scikit-learn estimator or pipeline, or any callable on rows.
        X: An array or a DataFrame. The model gets rows of the same kind.
        positive: The class that counts as +1. Needed when there are more than two.
        negative: The class that counts as -1. By default, all the others.
        output: "label", "probability" (p becomes 2p − 1) or "value" (y becomes
            tanh((y − threshold)/sd)). By default, what the model's predictions look like.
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
    if not (callable(model) or hasattr(model, "predict")):
        raise TypeError(f"The model is a {type(model).__name__}. Pass an estimator or a callable.")
    fitted_names = getattr(model, "feature_names_in_", None)
    columns = getattr(X, "columns", None) if fitted_names is None else fitted_names
    if columns is not None and features is not None and list(features) != list(columns):
        raise ValueError("features= is for an array, but these columns have names. Leave it out.")
    names = next((list(given) for given in (columns, features) if given is not None), None)
    rows = table(X, names)
    if (expected := getattr(model, "n_features_in_", rows.shape[1])) != rows.shape[1]:
        raise ValueError(f"X has {rows.shape[1]} columns, but the model takes {expected}.")
    if image_shape is not None and (len(image_shape) != 2 or prod(image_shape) != rows.shape[1]):
        raise ValueError(f"image_shape={image_shape} does not fit the {rows.shape[1]} columns.")
    space = Whitened(rows)

    # An estimator that was fitted on an array warns when it is given names.
    unnamed = columns is None or (fitted_names is None and hasattr(model, "n_features_in_"))
    precision = np.float32 if np.asarray(X).dtype == np.float32 else float

    def asking(method: Callable[[Any], Any]) -> Callable[[Array], Array]:
        return partial(_ask, partial(_on_table, method, None if unnamed else names, precision))

    ask = asking(_method(model, output, pair=negative is not None))
    own = rows[:: -(-len(rows) // _OWN_ROWS)]
    raw = ask(own)
    if output is None and hasattr(model, "classes_"):
        output = "label"
    elif output is None and hasattr(model, "score") and raw.dtype.kind == "f":
        output = "value"
    coding = _coding(raw, getattr(model, "classes_", None), positive, negative, output, threshold)
    if negative is not None and hasattr(model, "predict") and output == "label":
        raw = asking(model.predict)(own)  # agreement on a pair is about the rows that belong to it
    values = coding.encode(raw)
    f = Model(
        name=str(name or getattr(model, "__name__", type(model).__name__)),
        features=names or [f"x{index}" for index in range(rows.shape[1])],
        sides=coding.sides,
        image_shape=image_shape,
        space=space,
        output=coding,
        ask=ask,
        own=(space.to_gaussian(own[values != 0]), values[values != 0]),
        by_name=names is not None,
    )
    _warn_of_categories(f, own[:: len(own) // _PROBED_ROWS + 1])
    return f


def _warn_of_categories(f: Model, rows: Array) -> None:
    """A model that matches a column's exact values never meets them again among Gaussian rows."""
    nudges = 1e-4 * rows.std(axis=0) * (rows == rows.round()).all(axis=0)
    if not nudges.any():
        return
    before = f.output.encode(f.ask(rows))

    def upsets(nudge: Array) -> bool:
        after = [f.output.encode(f.ask(rows + side * nudge)) for side in (-1, 1)]
        return bool((abs(np.array(after) - before) > 0.1).all(axis=0).mean() > 0.02)

    if upsets(nudges):
        single = (np.eye(1, len(nudges), column)[0] * nudges for column in range(len(nudges)))
        culprits = [
            name for name, one in zip(f.features, single, strict=True) if one.any() and upsets(one)
        ]
        warnings.warn(
            f"The model reads the exact values of {culprits or 'some columns'}, as categories. "
            "Gaussian rows lie between those values, so the result would miss their effect. "
            "Encode them as numbers, and pass the part of the model that follows the encoding.",
            stacklevel=3,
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
) -> Model:
    """Wrap a simulator of independent, named inputs.

    `inputs` maps each name to a (low, high) range or a `scipy.stats` distribution. The simulator
    gets one array for each, as keywords. The other options are those of `from_model`.

    Returns:
        A function for `estimate` and `Explorer`. Its results have `.loadings` and `.predict`.

    >>> explorer.from_simulator(lambda a, b: a / b, {"a": (1, 5), "b": (2, 3)}).n
    2
    """
    space = Independent(inputs)
    ask = partial(_ask, partial(_on_keywords, simulator, list(inputs)))
    raw = ask(space.to_rows(np.random.default_rng(0).standard_normal((_SIMULATED_ROWS, space.n))))
    if output is None and raw.dtype.kind == "f" and len(np.unique(raw)) > 2:
        output = "value"
    coding = _coding(raw, None, positive, negative, output, threshold)
    name = str(name or getattr(simulator, "__name__", "Simulator"))
    return Model(
        space=space,
        output=coding,
        ask=ask,
        by_name=True,
        name=name,
        features=[*inputs],
        sides=coding.sides,
    )


def _method(model: Any, output: str | None, pair: bool) -> Callable[[Any], Any]:
    """The part of the model to query. Telling a pair of classes apart needs their scores."""
    if not hasattr(model, "predict"):
        return model
    if output == "probability" and not hasattr(model, "predict_proba"):
        raise TypeError(f"output='probability' needs predict_proba, which {model!r} lacks.")
    pair = pair and len(getattr(model, "classes_", ())) > 2
    if (output == "probability" or pair) and hasattr(model, "predict_proba"):
        return model.predict_proba
    if pair and getattr(model, "decision_function_shape", None) == "ovo":
        raise ValueError("A pair needs a score per class. Set decision_function_shape='ovr'.")
    return getattr(model, "decision_function", model.predict) if pair else model.predict


def _coding(
    raw: Array, known: Any, positive: Any, negative: Any, kind: str | None, threshold: float | None
) -> Output:
    kind = kind or ("value" if threshold is not None else outputs.kind_of(raw))
    if kind not in outputs.KINDS:
        raise ValueError(f"Unknown output={kind!r}. Choose from {outputs.KINDS}.")
    if kind == "value":
        if positive is not None or negative is not None:
            raise ValueError(
                "The model returns amounts, not classes. Use threshold=, not positive=."
            )
        if threshold is not None:
            threshold = checks.number("threshold", threshold, -1e300, 1e300)
        return outputs.quantity(raw, threshold)
    if threshold is not None:
        raise ValueError(f"threshold= applies to output='value', but the output is a {kind}.")
    soft = kind == "probability"
    if soft and not (raw.dtype.kind in "biuf" and raw.min() >= 0 and raw.max() <= 1):
        raise ValueError("output='probability', but the model returned values outside [0, 1].")
    if isinstance(known, list) and np.ndim(known[0]):
        raise ValueError("The model has several outputs. Pass a callable that picks one of them.")
    if known is not None:
        names = np.asarray(known).tolist()
    elif raw.ndim == 2 or soft:
        names = list(range(raw.shape[1] if raw.ndim == 2 else 2))
    else:
        names = [False, True] if raw.dtype == bool else np.unique(raw).tolist()
    return outputs.classes(names, positive, negative, soft)


def _on_table(method: Callable[[Any], Any], columns: Any, precision: Any, rows: Array) -> Any:
    if columns is None:
        return method(rows.astype(precision))
    import pandas

    return method(pandas.DataFrame(rows.astype(precision), columns=columns))


def _on_keywords(simulator: Callable[..., Any], names: list[str], rows: Array) -> Any:
    return simulator(**dict(zip(names, rows.T, strict=True)))


def _ask(call: Callable[[Array], Any], rows: Array) -> Array:
    """The model's raw answers, or an error that says what went wrong with them."""
    try:
        raw = np.asarray(call(rows))
    except Exception as error:
        if type(error).__name__ == "NotFittedError":
            raise ValueError("The model is not fitted. Call its .fit(X, y) first.") from error
        raise ValueError(
            f"The model raised {type(error).__name__}: {error}\n"
            "It gets arrays that hold many rows at once, with real numbers that may lie between "
            "and beyond those of your data."
        ) from error
    if raw.ndim not in (1, 2) or len(raw) != len(rows):
        raise ValueError(
            f"The model returned shape {raw.shape} for {len(rows)} rows. Return one answer per row."
        )
    missing = (
        (raw != raw) | np.equal(raw, np.array(None)) if raw.dtype.kind in "fO" else np.array(0)
    )
    if missing.any():
        row = rows[np.nonzero(missing)[0][0]]
        raise ValueError(
            f"The model returned NaN, for example at the row {np.array2string(row, threshold=8)}. "
            "It has to answer for every row, also beyond the range of your data."
        )
    return raw[:, 0] if raw.shape[1:] == (1,) else raw
