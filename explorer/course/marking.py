"""Ways to read an answer and compare it. Each raises a `Hint` at the first thing wrong."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from explorer.core.checks import Array

_COMMAS = "Python split yours into {} at the commas. Write 12,500 as 12500, and a half as 0.5."


class Hint(Exception):
    """What to tell a student whose answer is wrong. With no text, it is still unanswered."""

    def __init__(self, *text: str, credit: float = 0.0) -> None:
        super().__init__(*text)
        self.credit = credit


def numbers(answer: Any, shape: tuple[int | None, ...] | None, wanted: str) -> Array:
    """`answer` as finite, real numbers. A None allows any `shape`, or in it, any length."""
    try:
        values = np.real_if_close(np.asarray(answer))
        if values.dtype == object and all(isinstance(v, Real | Decimal) for v in values.flat):
            values = values.astype(float)  # such as fractions
    except Exception:  # a ragged list, or an object whose own conversion fails
        raise Hint(f"The answer should be {wanted}.") from None
    if values.dtype.kind not in "iuf":
        raise Hint(f"The answer should be {wanted}. Yours is of type {type(answer).__name__}.")
    shape = values.shape if shape is None else shape
    if values.ndim != len(shape) or any(
        size not in (None, found) for size, found in zip(shape, values.shape, strict=True)
    ):
        split = isinstance(answer, tuple) and values.ndim == 1
        fault = _COMMAS.format(len(values)) if split else f"Yours has shape {values.shape}."
        raise Hint(f"The answer should be {wanted}. {fault}")
    if not (abs(values) < 1e100).all():
        raise Hint(f"The answer should be {wanted}. Yours holds NaN or a huge value.")
    return values.astype(float)


def number(answer: Any) -> float:
    return float(numbers(answer, (), "one number"))


def call(answer: Any, *arguments: Any) -> Any:
    """What the student's function returns. It gets copies, as it may write into them."""
    if not callable(answer):
        raise Hint("Pass the function itself to check, by its name and without calling it.")
    try:
        value = answer(*(a.copy() if isinstance(a, np.ndarray) else a for a in arguments))
    except Exception as error:  # a student's function can raise anything
        raise Hint(f"Your function raised {type(error).__name__}: {error}") from error
    if value is ...:
        raise Hint
    if value is None:
        raise Hint("Your function returned nothing. Does it end with a return?")
    return value


def compare(
    given: Any, exact: Any, slips: Iterable[tuple[Any, str]], otherwise: str, within: float = 0.01
) -> None:
    """Require `given` to be within a share `within` of `exact`.

    `slips` pairs the outcome of each likely mistake with its hint. The nearest one is given.
    """

    def miss(value: Any) -> float:
        return float(abs(np.asarray(given) - value).max() / (np.abs(value).max() + 1e-7))

    if miss(exact) > within:
        value, hint = min(slips, key=lambda slip: miss(slip[0]), default=(exact, otherwise))
        raise Hint(hint if miss(value) <= within else otherwise)


def align(given: Array, exact: Any, slips: Iterable[tuple[Any, str]], otherwise: str) -> None:
    """Like `compare`, for a direction, whose length and sign do not matter."""

    def matches(vector: Any) -> bool:
        return bool(abs(given @ vector) > 0.995 * np.linalg.norm(given) * np.linalg.norm(vector))

    if not matches(exact):
        raise Hint(next((hint for vector, hint in slips if matches(vector)), otherwise))


def closed_form(
    right: Any, hints: Mapping[Any, str], otherwise: str = "Try again."
) -> Callable[[Any], str]:
    """An exercise whose `right` answer is a number or a tuple, or passes that test."""
    if not callable(right) and np.asarray(right).dtype.kind not in "iuf":
        raise TypeError(f"The right answer is {right!r}. Pass a number, a tuple or a test.")

    def mark(answer: Any) -> str:
        if not callable(right):
            wanted = f"{np.size(right)} numbers" if np.ndim(right) else "one number"
            compare(numbers(answer, np.shape(right), wanted), right, hints.items(), otherwise)
        elif not right(answer):
            raise Hint(hints.get(answer, otherwise) if np.isscalar(answer) else otherwise)
        return ""

    return mark
