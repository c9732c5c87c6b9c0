"""Maps between what a user's model returns and values in [-1, 1]."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array
from explorer.core.metadata import HasMetadata
from explorer.core.notation import Notation
from explorer.models import answers

_SKEWED = 3  # a deviation this many times a side's own scale means a long tail on the other
_QUARTILE = 0.6745  # of the standard Gaussian


class Output(Protocol):
    @property
    def sides(self) -> tuple[str, str]:
        """What negative and positive values mean."""

    @property
    def subject(self) -> str:
        """What a good score explains."""

    def caveats(self) -> list[str]:
        """What a score of the encoded answers does not show."""

    def encode(self, raw: Array) -> Array: ...

    def decode(self, values: Array, sides_only: bool) -> Array:
        """The inverse of `encode`. With `sides_only`, the sizes of `values` mean nothing."""


@dataclass(frozen=True)
class ClassPair:
    """One class against another, or against the rest if `negative` is None.

    A model returns labels, or a column of scores for each of `names`.
    """

    names: list[Any]
    positive: Any
    negative: Any
    soft: bool  # the scores are probabilities, and their size is kept
    subject = HasMetadata.subject

    @property
    def sides(self) -> tuple[str, str]:
        rest = f"not {self.positive}" if self.negative is None else str(self.negative)
        return rest, str(self.positive)

    def caveats(self) -> list[str]:
        return []

    def encode(self, raw: Array) -> Array:
        if raw.ndim == 1 and not self.soft:
            chosen = raw == self.positive
            return 1.0 * chosen - (~chosen if self.negative is None else raw == self.negative)
        scores = np.column_stack([1 - raw, raw]) if raw.ndim == 1 else raw
        mine = scores[:, self.names.index(self.positive)]
        if self.negative is None:
            best = scores.argmax(axis=1) == self.names.index(self.positive)
            return 2.0 * (mine if self.soft else best) - 1
        theirs = scores[:, self.names.index(self.negative)]
        if self.soft:
            return (mine - theirs) / np.maximum(mine + theirs, 1e-300)
        return np.sign(mine - theirs)

    def decode(self, values: Array, sides_only: bool) -> Array:
        if self.negative is None:
            return np.array([self.sides[0], self.positive], dtype=object)[1 * (values >= 0)]
        return answers.exact_array([self.negative, self.positive])[1 * (values >= 0)]


@dataclass(frozen=True)
class Quantity:
    """A number y, as tanh((y − centre)/scale), with a scale for each side of the centre."""

    centre: float
    below: float
    above: float

    @property
    def _threshold(self) -> str:
        return Notation(min(self.below, self.above)).text(self.centre)

    @property
    def sides(self) -> tuple[str, str]:
        return f"below {self._threshold}", f"above {self._threshold}"

    @property
    def subject(self) -> str:
        return f"whether this function is {self.sides[1]}"

    def caveats(self) -> list[str]:
        return [
            f"Only the side of {self._threshold} is scored, so the amounts may depend on more "
            "directions. explorer.explain fits the amounts."
        ]

    def encode(self, raw: Array) -> Array:
        return np.tanh((raw - self.centre) / np.where(raw < self.centre, self.below, self.above))

    def decode(self, values: Array, sides_only: bool) -> Array:
        if sides_only:
            raise ValueError(
                "A witness from a class only picks a side, and predicts no amounts. "
                "Leave out s, surface_area and among."
            )
        scales = np.where(values < 0, self.below, self.above)
        return self.centre + scales * np.arctanh(values.clip(-0.999, 0.999))


def quantity(raw: Array, threshold: float | None) -> Quantity:
    if raw.ndim != 1 or not answers.are_numbers(raw):
        raise ValueError(
            f"The model returned {raw.dtype} of shape {raw.shape}. Return one number per row."
        )
    numbers = raw.astype(float)
    if not np.isfinite(numbers).all():
        raise ValueError("The model returned an infinite amount. Clip its output.")
    centre = _middle(numbers) if threshold is None else threshold
    deviation = float(numbers.std()) or 1.0
    # A long tail inflates the deviation, and would flatten the other side to nothing.
    skewed = deviation > _SKEWED * min(_side_scales(numbers - _middle(numbers), deviation))
    scales = _side_scales(numbers - centre, deviation) if skewed else (deviation, deviation)
    return Quantity(float(centre), *scales)


def _side_scales(gaps: Array, otherwise: float) -> tuple[float, float]:
    """Below and above: the deviation of a Gaussian whose gaps on that side have the same median."""
    below, above = (
        float(np.median(side)) / _QUARTILE if side.size else otherwise
        for side in (-gaps[gaps < 0], gaps[gaps > 0])
    )
    return below, above


def _middle(numbers: Array) -> float:
    """The median, unless it is also an extreme and so has nothing on one side."""
    median = np.median(numbers)
    others = numbers[numbers != median]
    if numbers.min() < median < numbers.max() or not others.size:
        return median
    return (median + np.median(others)) / 2


def coding(
    model: Any,
    raw: Array,
    positive: Any,
    negative: Any,
    output: answers.Kind | None,
    threshold: float | None,
    prefer: answers.Kind,
) -> tuple[Output, str]:
    """The map for a model that answered `raw`, and the guess that it rests on, if any."""
    if threshold is not None and not (output or answers.tagged_kind(model)):
        output = "value"
    named = negative if positive is None else positive
    kind, guess = answers.output_kind(model, raw, output, named, prefer)
    if kind == "value":
        if named is not None:
            raise ValueError(
                "The model returns amounts, not classes. Use threshold=, not positive=."
            )
        if threshold is not None:
            threshold = checks.number("threshold", threshold, -1e300, 1e300)
        return quantity(raw, threshold), guess
    if threshold is not None:
        raise ValueError(f"threshold= applies to output='value', but the output is a {kind}.")
    if soft := kind == "probability":
        answers.refuse_non_probabilities(raw)
    names = answers.classes_of(model) or _names(raw, soft)
    positive = answers.positive_class(names, positive, negative)
    if len(names) == 2:
        negative = names[1 - names.index(positive)]
    return ClassPair(names, positive, negative, soft), guess


def _names(raw: Array, soft: bool) -> list[Any]:
    if raw.ndim == 2 or soft:
        return list(range(raw.shape[1] if raw.ndim == 2 else 2))
    return [False, True] if raw.dtype == bool else np.unique(raw).tolist()
