"""Whether a function gives labels or amounts, which is read off its values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Gradients, Queries, T, relayed

_ROUNDING = 1e-6  # how far past ±1 a float32 computation may land
_FARTHEST = 1e12  # deviations from the centre: the square of more would overflow a float32


class Contradiction(ValueError):
    """Later `values` do not fit the `reading` of earlier ones."""

    reading: "Reading"
    values: Array


class Reading:
    """How to read the function that gave this sample of `values`.

    Labels are ±1, or 0 and 1, which mean ±1. Any other values are amounts, which the tester sees
    standardised. If they are to be taken `literally`, they are left as they are instead.

    Attributes:
        labels, amounts: Which of the two they are. Values that are taken literally are neither.
        bounded: Whether every value so far lay in [-1, 1], so that f has a correlation.
        shared: Whether the rows of one call have been seen to share randomness.
        centre, scale: An amount is `centre` + `scale` × what the tester sees.
        count, farthest: How many amounts the tester has seen, and the largest size among them.
    """

    def __init__(self, values: Any = (), literally: bool = False, source: str = "f") -> None:
        values = np.asarray(values, dtype=float)
        self._source, self._negatives = source, set(values[values != 1].tolist())
        self.labels = self._negatives <= {0} or self._negatives <= {-1}
        self.amounts = not (self.labels or literally)
        self.bounded, self.shared = _within_one(values), False
        self.centre, self.scale = 0.0, 1.0
        self.count, self.farthest = 0, 0.0
        if self.amounts:
            unit = abs(values).max()  # in which no square overflows
            self.centre = float(unit * (values / unit).mean())
            self.scale = float(unit * (values / unit).std())

    def read(self, values: Array) -> Array:
        """What the tester sees. It raises `Contradiction` for values of another kind."""
        self.bounded = self.bounded and _within_one(values)
        if self.labels:
            negatives = self._negatives.union(np.unique(values[values != 1])[:3].tolist())
            if not (negatives <= {0} or negatives <= {-1}):
                odd = max(negatives - self._negatives, key=lambda value: value not in (0, -1))
                raise self._contradiction("labels", odd, values)
            self._negatives = negatives
            return np.where(values == 1, 1.0, -1.0)
        if not self.amounts:
            if not self.bounded:
                raise self._contradiction("values in [-1, 1]", _largest(values), values)
            return values.clip(-1, 1)
        if abs(far := _largest(values - self.centre)) / _FARTHEST > self.scale:
            raise self._contradiction("amounts of another size", far + self.centre, values)
        self.count += values.size
        self.farthest = max(self.farthest, abs(far) / (self.scale or 1))
        return (values - self.centre) / (self.scale or 1)

    def restored(self, seen: Array) -> Array:
        """From what the tester sees, back to f's own units. Labels stay ±1."""
        return self.centre + self.scale * seen

    def as_labels(self, seen: Array) -> Array:
        """The function's own labels, by the sign of what the tester sees. NaN stays NaN."""
        negative = min(self._negatives, default=-1.0)
        return np.select([seen >= 0, seen < 0], [1.0, negative], np.nan)

    def applied(self, algorithm: Algorithm[T]) -> Algorithm[T]:
        """`algorithm`, which sees what the tester does."""
        return _converted(algorithm, self.read, self.scale or 1)

    def as_signs(self, algorithm: Algorithm[T]) -> Algorithm[T]:
        """`algorithm`, which sees labels as ±1, and any other values as they are."""
        zero = -1.0 if self.labels else 0.0
        return _converted(algorithm, lambda values: np.where(values == 0, zero, values), 1)

    def _contradiction(self, kind: str, odd: float, values: Array) -> Contradiction:
        error = Contradiction(
            f"{self._source} gave {kind} at first, and then {odd!r}. The two cannot be mixed."
        )
        error.reading, error.values = self, values
        return error


def _converted(
    algorithm: Algorithm[T], convert: Callable[[Array], Array], scale: float
) -> Algorithm[T]:
    def ask(request: Queries) -> Algorithm[Array]:
        answer = yield request
        return answer / scale if isinstance(request, Gradients) else convert(answer)

    return relayed(algorithm, ask, Queries)


def _largest(values: Array) -> float:
    return float(values.flat[abs(values).argmax()]) if values.size else 0.0


def _within_one(values: Array) -> bool:
    return abs(_largest(values)) <= 1 + _ROUNDING
