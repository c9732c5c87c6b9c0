"""Ways to read an answer and compare it. Each raises a `Hint` at the first thing wrong."""

from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from explorer.core.checks import Array


class Hint(Exception):
    """What to tell a student whose answer is wrong. With no text, it is still unanswered."""


def numbers(answer: Any, shape: tuple[int | None, ...], wanted: str) -> Array:
    """`answer` as finite, real numbers. A None in `shape` allows any length."""
    try:
        values = np.real_if_close(np.asarray(answer))
        if values.dtype == object and all(isinstance(v, Real | Decimal) for v in values.flat):
            values = values.astype(float)  # such as fractions
    except Exception:  # a ragged list, or an object whose own conversion fails
        raise Hint(f"The answer should be {wanted}.") from None
    if values.dtype.kind not in "iuf":
        raise Hint(f"The answer should be {wanted}. Yours is of type {type(answer).__name__}.")
    if values.ndim != len(shape) or any(
        size not in (None, found) for size, found in zip(shape, values.shape, strict=True)
    ):
        raise Hint(f"The answer should be {wanted}. Yours has shape {values.shape}.")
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
        value, hint = min(slips, key=lambda slip: miss(slip[0]))
        raise Hint(hint if miss(value) <= within else otherwise)


def align(given: Array, exact: Any, slips: Iterable[tuple[Any, str]], otherwise: str) -> None:
    """Like `compare`, for a direction, whose length and sign do not matter."""

    def matches(vector: Any) -> bool:
        return bool(abs(given @ vector) > 0.995 * np.linalg.norm(given) * np.linalg.norm(vector))

    if not matches(exact):
        raise Hint(next((hint for vector, hint in slips if matches(vector)), otherwise))
