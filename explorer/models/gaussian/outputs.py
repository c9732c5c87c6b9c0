"""Which of a model's methods to ask, and how its answers become the values of a function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core import checks
from explorer.core.checks import Array
from explorer.core.metadata import HasMetadata
from explorer.models import answers, calling

_CONSISTENT = 0.8  # how often a class's own score must be the highest where it is predicted
_STEP = 1e-9  # in a probability


@dataclass(frozen=True)
class ClassPair:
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

    def slopes(self, raw: Array) -> Array:
        """The derivatives of `encode` in each of the model's probabilities."""
        steps = _STEP * np.eye(raw[0].size).reshape(-1, *raw.shape[1:])
        rises = [self.encode(raw + step) - self.encode(raw - step) for step in steps]
        return np.column_stack(rises) / (2 * _STEP)

    def decode(self, values: Array) -> Array:
        if self.negative is None:
            return np.array([self.sides[0], self.positive], dtype=object)[1 * (values > 0)]
        return answers.exact_array([self.negative, self.positive])[1 * (values > 0)]


@dataclass(frozen=True)
class Amounts:
    """The model's numbers as they are, or else whether they are above a `threshold`."""

    threshold: float | None

    @property
    def sides(self) -> tuple[str, str]:
        if self.threshold is None:
            return HasMetadata.sides
        return f"at most {self.threshold:.12g}", f"above {self.threshold:.12g}"

    def encode(self, raw: Array) -> Array:
        if raw.ndim != 1 or not answers.are_numbers(raw):
            raise ValueError(
                f"The model returned {raw.dtype} of shape {raw.shape}. Return one number per row."
            )
        if self.threshold is not None:
            return np.where(raw > self.threshold, 1.0, -1.0)
        if not np.isfinite(raw.astype(float)).all():
            raise ValueError("The model returned an infinite amount. Clip its output.")
        return raw.astype(float)

    def slopes(self, raw: Array) -> Array:
        return np.ones(len(raw))

    def decode(self, values: Array) -> Array:
        return values if self.threshold is None else values > 0


class Wanted(NamedTuple):
    """What the user said about the answers."""

    positive: Any
    negative: Any
    output: Any
    threshold: float | None


class FirstAnswers(NamedTuple):
    """How to ask a model and to read it, from what it said about some rows."""

    method: Callable[[Any], Any]
    coding: ClassPair | Amounts
    guess: str  # on which that reading rests
    values: Array  # at those rows
    counted: Array  # False for a row that belongs to neither class of a pair


def first_answers(
    model: Any, ask: Callable[[Callable[[Any], Any]], Array], wanted: Wanted, prefer: answers.Kind
) -> FirstAnswers:
    """`ask` gives a method's raw answers."""
    output, classes = answers.checked_output(wanted.output), answers.classes_of(model) or []
    own = method = calling.method_of(model, output)
    if wanted.negative is not None and output != "probability" and len(classes) > 2:
        method = getattr(model, "predict_proba", getattr(model, "decision_function", own))
    raw = ask(method)
    predicted = raw if method is own else ask(own)
    if predicted.ndim == 2 and output != "probability":
        if answers.tagged_kind(model):
            raise ValueError("The model has several outputs. Pass a callable that picks one.")
        answers.refuse_several_labels(predicted)
    if method is not own and not _one_score_per_class(raw, predicted, np.asarray(classes)):
        raise ValueError("A pair needs a score per class. Set decision_function_shape='ovr'.")
    coding, guess = _coding(model, raw, wanted, prefer)
    counted = (coding.encode(predicted) != 0) | isinstance(coding, Amounts)
    return FirstAnswers(method, coding, guess, coding.encode(raw), counted)


def _coding(
    model: Any, raw: Array, wanted: Wanted, prefer: answers.Kind
) -> tuple[ClassPair | Amounts, str]:
    positive, negative, output, threshold = wanted
    if threshold is not None:
        threshold = checks.number("threshold", threshold, -1e300, 1e300)
        output = output or answers.tagged_kind(model) or "value"
    named = negative if positive is None else positive
    kind, guess = answers.output_kind(model, raw, output, named, prefer)
    if kind == "value" and named is not None:
        raise ValueError("The model returns amounts, not classes. Use threshold=, not positive=.")
    if kind == "value":
        return Amounts(threshold), guess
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


def _one_score_per_class(scores: Array, predicted: Array, classes: Array) -> bool:
    if scores.shape[1:] != classes.shape:
        return False
    right = classes[scores.argmax(axis=1)] == predicted
    return bool(np.mean([right[predicted == one].mean() for one in set(predicted)]) >= _CONSISTENT)
