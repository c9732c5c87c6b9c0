"""For the Gaussian view: which columns a fitted model takes, and which of its methods to ask."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.base import OWN_ROW
from explorer.inputs.tables import FrameTable, Table
from explorer.models import answers, calling
from explorer.models.gaussian import outputs, spaces
from explorer.models.gaussian.caller import Caller
from explorer.models.gaussian.outputs import Output

_CONSISTENT = 0.8  # how often a class's own score must be the highest where it is predicted


class ModelColumns(NamedTuple):
    """The columns of X that the model takes. `wrap` turns an array of them into its rows."""

    places: list[int]
    names: list[Any]
    by_name: bool
    wrap: Callable[[Array], Any]


def columns(model: Any, table: Table, features: Sequence[str] | None) -> ModelColumns:
    fitted = getattr(model, "feature_names_in_", None)
    fitted = None if fitted is None else list(fitted)
    named = fitted or table.names
    if named is not None and features is not None and list(features) != named:
        raise ValueError("features= is for an array, but these columns have names. Leave it out.")
    places = list(range(table.shape[1]))
    if isinstance(table, FrameTable):
        places = _needed(model, table, fitted) if fitted else places
        names = [table.names[place] for place in places]
    else:
        names = fitted or list([f"x{place}" for place in places] if features is None else features)
    taken = len(names) if fitted else getattr(model, "n_features_in_", len(names))
    if not places:
        raise ValueError("The table has no columns.")
    if taken != len(places):
        raise ValueError(f"X has {len(places)} columns, but the model takes {taken}.")
    # An estimator that was fitted on an array warns when it is given names.
    as_frame = named is not None and (fitted or not hasattr(model, "n_features_in_"))
    wrap = _as_frame(table, places, names) if as_frame else _as_array(table)
    return ModelColumns(places, names, named is not None or features is not None, wrap)


def _needed(model: Any, table: FrameTable, fitted: list[str]) -> list[int]:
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
    names = [table.names[place] for place in usable]
    caller = Caller(_as_frame(table, usable, names), tables.distinct(names), OWN_ROW)
    try:
        caller.ask(calling.method_of(model), spaces.numbers(table.take(slice(2)), usable))
    except ValueError as error:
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


def _as_array(table: Table) -> Callable[[Array], Array]:
    """Rows get single precision if the table has it."""
    first = table.take(slice(1))
    cells = first.frame.to_numpy() if isinstance(first, FrameTable) else first.column(0)
    return partial(np.asarray, dtype=np.float32 if cells.dtype == "f4" else float)


def _as_frame(table: Table, places: list[int], labels: Any) -> Callable[[Array], Any]:
    """Rows become a frame of the table's own library, or else of pandas."""
    backend = nw.Implementation.PANDAS
    if isinstance(table, FrameTable):
        backend = table.frame.implementation
        if backend.is_pandas():  # its index of columns may have levels, and a dtype
            labels = table.take(slice(0)).native.columns[places]
    return partial(_framed, _as_array(table), backend, labels)


def _framed(cast: Callable[[Array], Array], backend: Any, labels: Any, rows: Array) -> Any:
    if backend.is_pandas():
        return backend.to_native_namespace().DataFrame(cast(rows), columns=labels)
    return nw.from_numpy(cast(rows), labels, backend=backend).to_native()


class FirstAnswers(NamedTuple):
    """What a model says on the user's rows, as `values`, and how to ask it about others."""

    method: Callable[[Any], Any]
    output: Output
    guess: str
    values: Array  # as the function gives them
    sides: Array  # the same, but 0 for a row that belongs to neither class of a pair


def first_answers(
    model: Any,
    ask: Callable[[Callable[[Any], Any]], Array],
    positive: Any,
    negative: Any,
    output: answers.Kind | None,
    threshold: float | None,
) -> FirstAnswers:
    """`ask` gives a method's raw answers on the user's rows."""
    own, classes = calling.method_of(model), answers.classes_of(model)
    method = _method(model, output, pair=negative is not None)
    raw = ask(method)
    predicted = raw if method == own else ask(own)
    if predicted.ndim == 2 and answers.tagged_kind(model):
        raise ValueError(answers.SEVERAL_OUTPUTS)
    if predicted.ndim == 2:
        answers.refuse_several_labels(predicted)
    if method == getattr(model, "decision_function", None):
        _check_scores(raw, predicted, np.asarray(classes))
    coding, guess = outputs.coding(model, raw, positive, negative, output, threshold, "probability")
    values = coding.encode(raw)
    sides = coding.encode(predicted) if method != own and output != "probability" else values
    return FirstAnswers(method, coding, guess, values, sides)


def _method(model: Any, output: answers.Kind | None, pair: bool) -> Callable[[Any], Any]:
    """The part of the model to query. Telling a pair of classes apart needs their scores."""
    own = calling.method_of(model, output)
    if pair and output != "probability" and len(answers.classes_of(model) or ()) > 2:
        return getattr(model, "predict_proba", getattr(model, "decision_function", own))
    return own


def _check_scores(scores: Array, predicted: Array, classes: Array) -> None:
    """Refuse scores that are not one per class, however deep in a pipeline they are made."""
    if scores.shape[1:] == classes.shape:
        right = classes[scores.argmax(axis=1)] == predicted
        if np.mean([right[predicted == label].mean() for label in set(predicted)]) >= _CONSISTENT:
            return
    raise ValueError("A pair needs a score per class. Set decision_function_shape='ovr'.")
