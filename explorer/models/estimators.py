"""For the Gaussian view: which columns a fitted model takes, and which of its methods to ask."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.tables import Frame, Table
from explorer.models import calls, outputs, spaces
from explorer.models.outputs import Output

_CONSISTENT = 0.8  # how often a class's own score must be the highest where it is predicted


class Taken(NamedTuple):
    """The columns of X that the model takes. `wrap` turns an array of them into its rows."""

    places: list[int]
    names: list[Any]
    by_name: bool
    wrap: Callable[[Array], Any]


def columns(model: Any, table: Table, features: Sequence[str] | None) -> Taken:
    fitted = getattr(model, "feature_names_in_", None)
    fitted = None if fitted is None else list(fitted)
    named = fitted or table.names
    if named is not None and features is not None and list(features) != named:
        raise ValueError("features= is for an array, but these columns have names. Leave it out.")
    if isinstance(table, Frame):
        places = list(range(table.shape[1])) if fitted is None else _needed(model, table, fitted)
        names = [table.names[place] for place in places]
    else:
        places = list(range(table.shape[1]))
        names = fitted or list([f"x{place}" for place in places] if features is None else features)
    taken = len(names) if fitted else getattr(model, "n_features_in_", len(names))
    if not places:
        raise ValueError("The table has no columns.")
    if taken != len(places):
        raise ValueError(f"X has {len(places)} columns, but the model takes {taken}.")
    first = table.take(slice(1))
    single = (first.frame.to_numpy() if isinstance(first, Frame) else first.column(0)).dtype == "f4"
    wrap: Callable[[Array], Any] = partial(np.asarray, dtype=np.float32 if single else float)
    # An estimator that was fitted on an array warns when it is given names.
    if named is not None and (fitted or not hasattr(model, "n_features_in_")):
        backend = (
            table.frame.implementation if isinstance(table, Frame) else nw.Implementation.PANDAS
        )
        labels = table.labels[places] if isinstance(table, Frame) and backend.is_pandas() else names
        wrap = partial(_framed, wrap, backend, labels)
    return Taken(places, names, named is not None or features is not None, wrap)


def _needed(model: Any, table: Frame, fitted: list[str]) -> list[int]:
    """Where the `fitted` columns are, without any absent or unusable ones that the model drops."""
    spellings = {_spelling(name): place for place, name in enumerate(table.names)}
    exact = {name: place for place, name in enumerate(table.names)}
    found = {name: exact.get(name, spellings.get(_spelling(name))) for name in fitted}
    places = [place for place in found.values() if place is not None]
    if not places and len(fitted) == table.shape[1]:  # names that the model made up for itself
        places = list(range(len(fitted)))
    usable = [place for place in places if _usable(table, place)]
    if len(usable) == len(fitted):
        return usable
    few = table.take(slice(2))
    try:
        calls.method_of(model)(few.select(usable))
    except Exception as error:
        if lacking := [name for name in fitted if found[name] is None]:
            raise ValueError(f"The rows lack the column {lacking[0]!r}. Add it.") from error
        return places  # reading them will say which cannot be used
    return usable


def _spelling(name: Any) -> str:
    """LightGBM and XGBoost respell names: spaces, numbers and the parts of a MultiIndex."""
    return re.sub(r"\W+", "_", tables.text(name)).strip("_")


def _usable(table: Table, place: int) -> bool:
    try:
        spaces.column(table, place)
    except (TypeError, ValueError):
        return False
    return True


def _framed(cast: Callable[[Array], Array], backend: Any, labels: Any, rows: Array) -> Any:
    if backend.is_pandas():
        return backend.to_native_namespace().DataFrame(cast(rows), columns=labels)
    return nw.from_numpy(cast(rows), labels, backend=backend).to_native()


class Answers(NamedTuple):
    """What a model says on the user's rows, as `values`, and how to ask it about others."""

    method: Callable[[Any], Any]
    output: Output
    values: Array  # as the function gives them
    sides: Array  # the same, but 0 for a row that belongs to neither class of a pair


def answers(
    model: Any,
    ask: Callable[[Callable[[Any], Any]], Array],
    positive: Any,
    negative: Any,
    output: str | None,
    threshold: float | None,
) -> Answers:
    """`ask` gives a method's raw answers on the user's rows."""
    own, classes = calls.method_of(model), getattr(model, "classes_", None)
    method = _method(model, output, pair=negative is not None)
    raw = ask(method)
    predicted = raw if method == own else ask(own)
    if predicted.ndim == 2 and classes is not None and hasattr(model, "predict"):
        raise ValueError(calls.SEVERAL_OUTPUTS)
    if predicted.ndim == 2:
        calls.refuse_several_labels(predicted)
    if method == getattr(model, "decision_function", None):
        _check_scores(raw, predicted, np.asarray(classes))
    if output is None and classes is not None:
        output = "label"
    elif output is None and hasattr(model, "score") and raw.dtype.kind == "f":
        output = "value"
    coding = outputs.coding(raw, classes, positive, negative, output, threshold)
    values = coding.encode(raw)
    return Answers(
        method, coding, values, coding.encode(predicted) if output == "label" else values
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
    return getattr(model, "decision_function", model.predict) if pair else model.predict


def _check_scores(scores: Array, predicted: Array, classes: Array) -> None:
    """Refuse scores that are not one per class, however deep in a pipeline they are made."""
    if scores.shape[1:] == classes.shape:
        right = classes[scores.argmax(axis=1)] == predicted
        if np.mean([right[predicted == label].mean() for label in set(predicted)]) >= _CONSISTENT:
            return
    raise ValueError("A pair needs a score per class. Set decision_function_shape='ovr'.")
