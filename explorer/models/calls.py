"""Calling a user's model, checking its answers, and saying why it failed."""

import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.inputs import tables
from explorer.inputs.tables import Frame

_SHOWN_CELLS = 40  # of a failing row
# What NumPy says when code for single numbers is given arrays.
_WANTS_SCALARS = re.compile("converted to (a )?(Python )?scalar|truth value of an array|ndarray")
OWN_ROW = "That is one of your own rows."
SEVERAL_OUTPUTS = "The model has several outputs. Pass a callable that picks one of them."
AS_SCORES = "Its columns were read as scores for classes. If they are outputs, pick one of them."
ONE_AT_A_TIME = (
    "It got arrays of many runs. If it takes one at a time, use explorer.explain with "
    "vectorized=False."
)


def method_of(model: Any) -> Callable[[Any], Any]:
    """What gives the model's own answers."""
    if isinstance(model, type):
        raise TypeError(f"The model is the class {model.__name__}. Pass a fitted instance of it.")
    if not (callable(model) or hasattr(model, "predict")):
        raise TypeError(f"The model is a {type(model).__name__}. Pass an estimator or a callable.")
    # An XGBoost Booster's `predict` takes only a DMatrix.
    return getattr(model, "inplace_predict", getattr(model, "predict", model))


def name_of(model: Any, given: str | None = None) -> str:
    name = str(given or getattr(model, "__name__", type(model).__name__))
    return "model" if name == "<lambda>" else name


def with_keywords(simulator: Callable[..., Any], inputs: Mapping[str, Array]) -> Any:
    return simulator(**inputs)


def run_by_run(simulator: Callable[..., Any], inputs: Mapping[str, Array]) -> Any:
    """Call a simulator with single numbers."""
    runs = zip(*(values.tolist() for values in inputs.values()), strict=True)
    answers = [simulator(**dict(zip(inputs, run, strict=True))) for run in runs]
    return [np.nan if answer is np.ma.masked else answer for answer in answers]


def copied(method: Callable[[Any], Any], rows: Any) -> Array:
    """The answers as an array of our own, since a model may reuse its. Masked ones become NaN."""
    answers = method(rows)
    if np.ma.is_masked(answers):
        return answers.astype(float if answers.dtype.kind == "f" else object).filled(np.nan)
    return answers.toarray() if sparse.issparse(answers) else np.array(answers)


def shaped(answers: Array, count: int, simulator: bool) -> Array:
    """One answer, or one row of scores, for each of `count` rows."""
    if answers.ndim not in (1, 2) or len(answers) != count:
        advice = ONE_AT_A_TIME if simulator and not answers.ndim else "Return one answer per row."
        raise ValueError(f"The model returned shape {answers.shape} for {count} rows. {advice}")
    if answers.dtype.kind == "c":
        raise ValueError("The model returned complex numbers. Return a real part or a size.")
    return answers[:, 0] if answers.shape[1:] == (1,) else answers


def refuse_strange(answers: Array) -> None:
    """Answers that are neither labels nor amounts."""
    if answers.dtype.kind in "Mm":
        raise ValueError("The model returned dates or durations. Return numbers, such as days.")
    if answers.dtype == object and not all(isinstance(one, Hashable) for one in answers.flat):
        raise ValueError(SEVERAL_OUTPUTS)


def refuse_several_labels(scores: Array) -> None:
    """A row of scores has one winner. A row of text, or of 0s and 1s with several, is labels."""
    numeric = scores.dtype.kind in "biuf"
    if not numeric or (np.isin(scores, (0, 1)).all() and (scores.sum(axis=1) != 1).any()):
        raise ValueError(SEVERAL_OUTPUTS)


def unanswered(answers: Array) -> Array:
    """Which rows have NaN, None or NA for an answer."""
    missing = (
        np.vectorize(_absent, [bool])(answers) if answers.dtype == object else answers != answers
    )
    return missing if missing.ndim == 1 else missing.any(axis=1)


def _absent(answer: Any) -> bool:
    same = answer == answer  # pandas' NA gives neither True nor False
    return answer is None or not (isinstance(same, bool | np.bool_) and same)


def describe(rows: Any, index: int, names: list[str]) -> str:
    """One row, by column name."""
    table = tables.read(rows).take(slice(index, index + 1))
    shown = range(min(len(names), _SHOWN_CELLS))
    row = table.frame.row(0) if isinstance(table, Frame) else [table.column(c)[0] for c in shown]
    cells = [f"{names[column]} = {_cell(row[column])}" for column in shown]
    more = f", and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return ", ".join(cells) + more


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.10g}"
    return f"{str(value)!r:.60}" if isinstance(value, str) else f"{value!s:.60}"


def failure(
    error: Exception,
    method: Callable[[Any], Any],
    rows: Callable[[slice], Any],
    count: int,
    names: list[str],
    advice: str,
    search: bool = True,
) -> ValueError:
    """What to tell the user when `method` raised `error` on `count` rows.

    To find the failing row, `method` is asked again about halves of them: `count` + 1 rows at
    most. `advice` is given only if one row fails by itself.
    """
    if type(error).__name__ == "NotFittedError":
        return ValueError("The model is not fitted. Call its .fit(X, y) first.")
    message = f"The model raised {type(error).__name__}: {error}"
    if count > 1 and isinstance(rows(slice(1)), Mapping) and _WANTS_SCALARS.search(str(error)):
        return ValueError(f"{message}\n{ONE_AT_A_TIME}")
    if count > 1 and not search:
        first = describe(rows(slice(1)), 0, names)
        return ValueError(
            f"{message}\nIt failed on {count:,} rows, of which the first is: {first}."
        )

    def fails(start: int, stop: int) -> bool:
        try:
            method(rows(slice(start, stop)))
        except Exception as again:
            return type(again) is type(error)
        return False

    start, stop = 0, count
    while stop - start > 1:
        middle = (start + stop) // 2
        start, stop = (start, middle) if fails(start, middle) else (middle, stop)
    if count > 1 and not fails(start, stop):
        return ValueError(f"{message}\nIt failed on {count:,} rows, but on none of them alone.")
    row = describe(rows(slice(start, stop)), 0, names)
    return ValueError(f"{message}\nIt fails on the row: {row}.\n{advice}".strip())
