"""Maps between what a user's model returns and values in [-1, 1]."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array
from explorer.models import calls

KINDS = ("label", "probability", "value")
_SKEWED = 3
_QUARTILE = 0.6745  # of the standard Gaussian


class Output(Protocol):
    @property
    def sides(self) -> tuple[str, str]:
        """What negative and positive values mean."""

    def encode(self, raw: Array) -> Array: ...

    def decode(self, values: Array) -> Array: ...


@dataclass(frozen=True)
class Classes:
    """One class against another, or against the rest if `negative` is None.

    A model returns labels, or a column of scores for each of `names`.
    """

    names: list[Any]
    positive: Any
    negative: Any
    soft: bool  # the scores are probabilities, and their size is kept

    @property
    def sides(self) -> tuple[str, str]:
        rest = f"not {self.positive}" if self.negative is None else str(self.negative)
        return rest, str(self.positive)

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

    def decode(self, values: Array) -> Array:
        if self.negative is None:
            return np.array([self.sides[0], self.positive], dtype=object)[1 * (values >= 0)]
        return np.where(values >= 0, self.positive, self.negative)


@dataclass(frozen=True)
class Quantity:
    """A number y, as tanh((y − centre)/scale), with a scale for each side of the centre."""

    centre: float
    below: float
    above: float

    @property
    def sides(self) -> tuple[str, str]:
        return f"below {self.centre:.4g}", f"above {self.centre:.4g}"

    def encode(self, raw: Array) -> Array:
        return np.tanh((raw - self.centre) / np.where(raw < self.centre, self.below, self.above))

    def decode(self, values: Array) -> Array:
        scales = np.where(values < 0, self.below, self.above)
        return self.centre + scales * np.arctanh(values.clip(-0.999, 0.999))


def kind_of(raw: Array) -> str:
    """What a callable's outputs look like."""
    if raw.ndim == 2 or raw.dtype.kind != "f" or (raw == raw.round()).all():
        return "label"
    return "probability" if raw.min() >= 0 and raw.max() <= 1 else "value"


def quantity(raw: Array, threshold: float | None) -> Quantity:
    if raw.ndim != 1 or raw.dtype.kind not in "biuf":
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


def classes(names: list[Any], positive: Any, negative: Any, soft: bool) -> Classes:
    shown = ", ".join(map(repr, names[:12])) + (", …" if len(names) > 12 else "")
    for argument, label in (("positive", positive), ("negative", negative)):
        if label is not None and label not in names:
            raise ValueError(f"{argument}={label!r} is not among the model's classes: {shown}.")
    if positive is not None and positive == negative:
        raise ValueError(f"positive and negative are both {positive!r}. Name two classes.")
    if len(names) > 2 and positive is None:
        raise ValueError(
            f"The model has {len(names)} classes: {shown}. Name one against the rest with "
            "positive=, or a pair with positive= and negative=. If these are amounts, pass "
            "output='value'."
        )
    if positive is None:
        positive = next((name for name in names[::-1] if name != negative), None)
    if len(names) == 2:
        negative = names[1 - names.index(positive)]
    return Classes(names, positive, negative, soft)


def coding(
    raw: Array, known: Any, positive: Any, negative: Any, kind: str | None, threshold: float | None
) -> Output:
    """The map for a model that answered `raw`, and whose `classes_` are `known`."""
    kind = kind or ("value" if threshold is not None else kind_of(raw))
    if kind not in KINDS:
        raise ValueError(f"Unknown output={kind!r}. Choose from {KINDS}.")
    if kind == "value":
        if positive is not None or negative is not None:
            raise ValueError(
                "The model returns amounts, not classes. Use threshold=, not positive=."
            )
        if threshold is not None:
            threshold = checks.number("threshold", threshold, -1e300, 1e300)
        return quantity(raw, threshold)
    if threshold is not None:
        raise ValueError(f"threshold= applies to output='value', but the output is a {kind}.")
    soft = kind == "probability"
    if soft and not (raw.dtype.kind in "biuf" and raw.min() >= 0 and raw.max() <= 1):
        raise ValueError("output='probability', but the model returned values outside [0, 1].")
    if isinstance(known, list) and np.ndim(known[0]):
        raise ValueError(calls.SEVERAL_OUTPUTS)
    if known is not None:
        names = np.asarray(known).tolist()
    elif raw.ndim == 2 or soft:
        names = list(range(raw.shape[1] if raw.ndim == 2 else 2))
    else:
        names = [False, True] if raw.dtype == bool else np.unique(raw).tolist()
    return classes(names, positive, negative, soft)
