"""Answers that are classes, scored by agreement."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from explorer.core.checks import Array
from explorer.core.words import percent
from explorer.learning import losses
from explorer.models import answers as model_answers
from explorer.models.explain import fidelity
from explorer.models.explain.fidelity import Fidelity

MAX_CLASSES = 200
_COMMON = 0.1  # a class with a smaller share of the rows is rare, and a search counts it as this
_FEWEST = 20  # rows of a class: if it has fewer, each counts no more than one of these


@dataclass(frozen=True)
class Labels:
    """Classes. With `rest`, the first stands for every label but the second."""

    classes: Array
    rest: bool = False
    continuous: ClassVar[bool] = False
    polynomial: ClassVar[bool] = False
    measure = "agreement"

    @classmethod
    def of(cls, answers: Array, known: list[Any] | None, positive: Any) -> "Labels":
        """The classes among `answers`, in their own dtype, or `positive` against the rest."""
        seen = list(dict.fromkeys(answers.tolist()))
        if positive is not None:
            positive = model_answers.positive_class(known or seen, positive)
            if len(known or seen) > 2:
                return cls(np.fromiter([f"not {positive}", positive], object, 2), rest=True)
        if len(seen) > MAX_CLASSES:
            raise ValueError(
                f"The model gave {len(seen):,} different labels, past the limit of {MAX_CLASSES}. "
                "Name one against the rest with positive=, or pass output='value' for amounts."
            )
        seen.sort(key=None if model_answers.are_numbers(answers) else str)
        return cls(model_answers.exact_array(seen, answers.dtype))

    @property
    def sides(self) -> list[str]:
        return [str(label) for label in self.classes.tolist()]

    @property
    def plain(self) -> "Labels":
        return self

    def encode(self, answers: Array) -> Array:
        places = {label: place for place, label in enumerate(self.classes.tolist())}
        return np.fromiter(map(places.get, answers.tolist(), repeat(0 if self.rest else -1)), float)

    def decode(self, values: Array) -> Array:
        return self.classes[values.astype(int)]

    def predict(self, scores: Array) -> Array:
        return scores.argmax(axis=1).astype(float)

    def response(self, scores: Array) -> Array:
        return softmax(scores, axis=1)

    def observed(self, values: Array) -> Array:
        return (values[:, None] == np.arange(len(self.classes))).astype(float)

    def distance(self, first: Array, second: Array) -> Array:
        return (first != second).astype(float)

    def error(self, truth: Array, predicted: Array) -> float:
        """A rare class counts as more rows than it has, or no direction would be spent on it."""
        counts = np.bincount(places := truth.astype(int))
        least = min(_COMMON, 0.5 / len(self.classes)) * len(truth)
        weights = np.maximum(least / counts.clip(_FEWEST), 1)[places]
        return float(np.average(truth != predicted, weights=weights))

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity:
        right, places = truth == predicted, truth.astype(int)
        hits = np.bincount(places[right], minlength=len(self.classes))
        counts = np.bincount(places, minlength=len(self.classes))
        value, interval = fidelity.agreement(right, groups)
        return Fidelity(value, interval, len(truth), tuple(hits.tolist()), tuple(counts.tolist()))

    def by_part(self, score: Fidelity) -> dict[Any, float]:
        rows = zip(self.classes.tolist(), score.hits, score.counts, strict=True)
        return {label: hits / count if count else np.nan for label, hits, count in rows}

    def scaled(self, values: Array) -> Array:
        return values.astype(int)

    def loss(self, final_stage: bool) -> losses.Loss:
        # At first the loss gives up on few rows, so that no class is lost.
        return _RobustCrossEntropy(len(self.classes), 0.4 if final_stage else 0.05)

    def show(self, fidelity: float) -> str:
        return percent(fidelity, 1)

    def description(self) -> str:
        return f"{self.sides[1]} against the rest" if self.rest else f"{len(self.classes)} classes"

    def quote(self, value: Any) -> str:
        return repr(self.classes.tolist()[int(value)])

    def heights(self, values: Array, side: int) -> Array:
        return (values == side).astype(float)

    def height_name(self, side: int) -> str:
        return f"share of {self.sides[side]}"

    def to_json(self) -> dict[str, Any]:
        labels = [
            one.item() if isinstance(one, np.generic) else one for one in self.classes.tolist()
        ]
        if odd := [label for label in labels if type(label) not in (str, int, float, bool)]:
            raise TypeError(
                f"The label {odd[0]!r} cannot be saved. Have the model give text or numbers."
            )
        dtype = self.classes.dtype  # NumPy cannot read back the `str` of its StringDType
        code = "T" if dtype.kind == "T" else dtype.str
        return {"classes": labels, "dtype": code, "rest": self.rest}


class _RobustCrossEntropy(losses.CrossEntropy):
    """It gives up on hopeless rows, as a count of agreements does.

    A row whose class gets less probability than `hopeless` has a smaller gradient. A rare class
    always gets little, so the limit falls steeply for it.
    """

    def __init__(self, count: int, hopeless: float) -> None:
        super().__init__(count)
        self._hopeless = hopeless

    def gradient(self, scores: Array, targets: Array) -> Array:
        gradient = super().gradient(scores, targets)
        right = gradient[np.arange(len(targets)), targets] + 1
        shares = np.bincount(targets)[targets].astype(np.float32) / len(targets)
        hopeless = self._hopeless * np.minimum(shares / _COMMON, 1) ** 6
        return gradient * (right / (right + hopeless))[:, None]
