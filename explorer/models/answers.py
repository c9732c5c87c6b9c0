"""What a model's answers are: labels, amounts or probabilities. This is decided here alone.

The user's `output=` comes first, then the estimator's own tags, then the answers' dtype, and only
then their values.
"""

from collections.abc import Hashable
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.core.words import listed
from explorer.inputs.cells import is_missing
from explorer.models.layouts import parts_of

Kind: TypeAlias = Literal["label", "value", "probability"]

SEVERAL_OUTPUTS = (
    "The model has several outputs, and not all are amounts. Pass a callable that picks one."
)
AS_SCORES = "The model's columns were read as scores for classes; output='value' reads amounts."
_AS_AMOUNTS = "The model's columns were read as amounts; output='label' reads scores for classes."
_SCORING = ("decision_function", "predict_proba", "predict_log_proba")
_ROUNDED = 0.02  # how far from 1 a row of rounded probabilities may add up
_FEW_VALUES = 20  # whole numbers that take no more values may be classes
_TAGS: dict[str, Kind] = {
    "classifier": "label",
    "clusterer": "label",
    "density_estimator": "label",  # a mixture predicts its component
    "outlier_detector": "label",
    "regressor": "value",
    "ranker": "value",
}
_NOUNS = {"label": "classes", "value": "amounts", "probability": "probabilities"}


class OutputKind(NamedTuple):
    kind: Kind
    guess: str = ""  # for the summary, if the values alone decided


def checked_output(output: Any) -> Kind | None:
    if output is not None and output not in get_args(Kind):
        raise ValueError(f"Unknown output={output!r}. Choose from {get_args(Kind)}.")
    return output


def tagged_kind(model: Any) -> Kind | None:
    """What an estimator, or its bound `predict`, says of itself."""
    if getattr(model, "__name__", "") == "predict":
        model = getattr(model, "__self__", model)
    tag = getattr(model, "_estimator_type", None)  # of libraries that follow older scikit-learn
    with suppress(AttributeError):
        tag = model.__sklearn_tags__().estimator_type or tag
    return _TAGS.get(str(tag), "label" if classes_of(model) else None)


def classes_of(model: Any) -> list[Any] | None:
    """The classes that an estimator lists, if it lists any."""
    classes = getattr(model, "classes_", None)
    if classes is None or not len(classes):
        return None
    if isinstance(classes, list) and np.ndim(classes[0]):
        raise ValueError(SEVERAL_OUTPUTS)
    return np.asarray(classes).tolist()


def output_kind(
    model: Any, answers: Array, output: Kind | None, positive: Any, prefer: Kind | None = None
) -> OutputKind:
    """`answers` are the model's, on real rows. Of two plausible readings, `prefer` picks one."""
    if declared := output or tagged_kind(model):
        return OutputKind(declared)
    if answers.dtype.kind in "Mm":
        raise ValueError("The model returned dates or durations. Return numbers, such as days.")
    if answers.ndim == 2:
        return OutputKind("label")
    if answers.dtype == bool or not are_numbers(answers):
        return OutputKind("label")
    values = answers.astype(float)
    count, whole = len(np.unique(values)), bool((values == values.round()).all())
    if prefer == "probability" and not whole and values.min() >= 0 and values.max() <= 1:
        return _guessed("probability", "they lie between 0 and 1", "value")
    if whole and positive is not None:
        return OutputKind("label")
    if count > 2 and not (whole and count <= min(_FEW_VALUES, len(values) / 2)):
        many = f"they take {count:,} values"
        return _guessed("value", many, "label") if whole else OutputKind("value")
    if prefer == "value" and count > 2 and answers.dtype.kind == "f":
        return _guessed("value", "they are floats", "label")
    return _guessed("label", f"they take only {count} values", "value")


def are_scores(
    model: Any, rows: Array, output: Kind | None, likely: bool | None
) -> tuple[bool, str]:
    """Whether `rows` of numbers are scores for classes and not amounts, and the guess, if any.

    Unless the model says, they are scores if they are probabilities, or if that is `likely`.
    Where nothing makes it likely or unlikely, they are scores if they compete.
    """
    if declared := output or tagged_kind(model):
        return declared != "value", ""
    if getattr(model, "__name__", "") in _SCORING:
        return True, ""
    chances = rows if rows.min() >= 0 else np.exp(rows.clip(max=1))  # or their logarithms
    sums = chances[np.isfinite(chances).all(axis=1)].sum(axis=1)
    scores = bool(
        (abs(sums - 1) < _ROUNDED).all() or (_compete(rows) if likely is None else likely)
    )
    return scores, AS_SCORES if scores else _AS_AMOUNTS


def _compete(rows: Array) -> bool:
    """Whether many columns are the highest in some row, and neighbours do not rise together."""
    with np.errstate(all="ignore"):
        alike = np.nan_to_num(np.corrcoef(rows.T).diagonal(1), nan=-1)
    winners = len(np.unique(rows.argmax(axis=1)))
    return winners > max(rows.shape[1] / 4, 1) and np.median(alike) < (
        0.5 if alike[1:].size else -0.5
    )


def _guessed(kind: Kind, reason: str, other: Kind) -> OutputKind:
    override = f"output={other!r} reads them as {_NOUNS[other]}"
    return OutputKind(kind, f"The answers are {_NOUNS[kind]}, as {reason}; {override}.")


def read(output: Any, count: int, hint: str = "") -> Array:
    """What a model returned for `count` rows: one answer, or one row of numbers, for each.

    No label is changed: where one dtype cannot hold them all exactly, they stay objects.
    """
    if parts := parts_of(output, count):
        return np.column_stack([read(part, count, hint) for part in parts.values()])
    answers = _as_array(output)
    if not answers.ndim or len(answers) != count:
        advice = hint if hint and not answers.ndim else "Return one answer per row."
        raise ValueError(f"The model returned shape {answers.shape} for {count} rows. {advice}")
    answers = answers.reshape(count, -1) if answers.ndim > 2 else answers
    if answers.dtype.kind == "c":
        raise ValueError("The model returned complex numbers. Return a real part or a size.")
    if answers.dtype == object and not all(isinstance(one, Hashable) for one in answers.flat):
        raise ValueError(SEVERAL_OUTPUTS)
    return answers[:, 0] if answers.shape[1:] == (1,) else answers


def _as_array(output: Any) -> Array:
    if np.ma.isMaskedArray(output) and np.ma.is_masked(output):
        return output.filled(np.nan) if output.dtype.kind == "f" else np.array(output.tolist())
    if isinstance(output, list | tuple):
        return exact_array([None if one is np.ma.masked else one for one in output])
    array = output.toarray() if sparse.issparse(output) else np.array(output)
    listed = getattr(output, "to_list", None) or getattr(output, "to_pylist", None)
    if listed and array.dtype.kind == "f" and np.isnan(array).any():  # maybe integers with gaps
        return exact_array(listed())
    return array


def exact_array(values: list[Any], dtype: Any = None) -> Array:
    """`values` in that dtype or in NumPy's choice, unless that would change one of them."""
    with suppress(TypeError, ValueError, OverflowError):
        array = np.array(values, dtype)
        pairs = zip(array.tolist(), values, strict=True)
        if array.ndim > 1 or all(_same(new, old) for new, old in pairs):
            return array
    return np.fromiter(values, object, len(values))


def _same(new: Any, old: Any) -> bool:
    if isinstance(old, Integral):  # Python compares an int with a float exactly, and NumPy does not
        return isinstance(new, Real) and new == int(old)
    return is_missing(old) or (isinstance(old, type(new) | np.generic) and new == old)


def are_numbers(answers: Array) -> bool:
    kinds = set(map(type, answers.flat)) if answers.dtype == object else {answers.dtype.type}
    return all(issubclass(kind, Real | np.bool_) for kind in kinds)


def unanswered(answers: Array) -> Array:
    """Which rows have NaN, None or NA for an answer."""
    if answers.dtype.kind in "OT":
        missing = np.vectorize(is_missing, [bool])(answers.astype(object))
    else:
        missing = (
            np.isnan(answers) if answers.dtype.kind in "fMm" else np.zeros(answers.shape, bool)
        )
    return missing if missing.ndim == 1 else missing.any(axis=1)


def refuse_several_labels(rows: Array, scores: bool = True) -> None:
    """A row of text is labels. So is one of booleans or 0/1 `scores`, without a single winner."""
    marks = (scores or rows.dtype == bool) and are_numbers(rows) and np.isin(rows, (0, 1)).all()
    if not are_numbers(rows) or (marks and (rows.sum(axis=1) != 1).any()):
        raise ValueError(SEVERAL_OUTPUTS)


def refuse_non_probabilities(answers: Array) -> None:
    if not are_numbers(answers) or ((answers < 0) | (answers > 1)).any():
        raise ValueError("output='probability', but the model returned values outside [0, 1].")


def positive_class(names: list[Any], positive: Any, negative: Any = None) -> Any:
    """The class that stands against the others: the user's choice, or else the last of two."""
    shown = listed([repr(name) for name in names], 12)
    for argument, label in (("positive", positive), ("negative", negative)):
        if label is not None and label not in names:
            raise ValueError(f"{argument}={label!r} is not among the model's classes: {shown}.")
    if positive is not None and positive == negative:
        raise ValueError(f"positive and negative are both {positive!r}. Name two classes.")
    if positive is not None:
        return names[names.index(positive)]
    if len(names) > 2:
        raise ValueError(
            f"The model has {len(names)} classes: {shown}. Name one with positive=. If these are "
            "amounts, pass output='value'."
        )
    return next((name for name in names[::-1] if name != negative), None)
