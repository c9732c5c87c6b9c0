"""What `explain` fits and scores: all of a model's classes, or its amounts."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from scipy import stats

from explorer.core.checks import Array
from explorer.inputs.encoding import spread

MAX_CLASSES = 200
_FEW_VALUES = 20  # whole numbers that take no more values are classes
_HEAVY = 20  # kurtosis; past it, a handful of rows would decide a plain R²


@dataclass(frozen=True)
class Labels:
    """Classes. With `rest`, the first stands for every label but the second."""

    classes: Array
    rest: bool = False

    def encode(self, answers: Array) -> Array:
        """Each answer's place among the classes, or −1."""
        places = {label: place for place, label in enumerate(self.classes.tolist())}
        return np.fromiter(map(places.get, answers.tolist(), repeat(0 if self.rest else -1)), int)

    def decode(self, scores: Array) -> Array:
        return self.classes[scores.argmax(axis=1)]


@dataclass(frozen=True)
class Amounts:
    """Numbers y, as (y − `centre`)/`scale`, and through asinh if they have `heavy` tails."""

    centre: float
    scale: float
    heavy: bool = False

    @classmethod
    def of(cls, answers: Array) -> "Amounts":
        centre = float(np.median(answers))
        scale = spread(answers - centre) or 1.0
        standard = ((answers - centre) / scale).clip(-1e30, 1e30)
        heavy = np.ptp(standard) > 0 and stats.kurtosis(standard, fisher=False) > _HEAVY
        return cls(centre, scale, bool(heavy))

    def encode(self, answers: Array) -> Array:
        standard = (answers - self.centre) / self.scale
        return np.arcsinh(standard) if self.heavy else standard

    def decode(self, scores: Array) -> Array:
        standard = scores[:, 0].astype(float)
        return self.centre + self.scale * (
            np.sinh(standard.clip(-700, 700)) if self.heavy else standard
        )


def gives_classes(model: Any, answers: Array, dtype: np.dtype[Any]) -> bool:
    """Whether the answers are classes, to judge by the model and then by their look."""
    if hasattr(model, "classes_") or answers.dtype == object:
        return True
    if hasattr(model, "score") and dtype.kind == "f":  # a scikit-learn regressor
        return False
    values = len(np.unique(answers))
    whole = bool((answers == answers.round()).all())
    return values <= 2 or (whole and values <= min(_FEW_VALUES, len(answers) / 2))


def labels(answers: Array, dtype: np.dtype[Any], known: Any, positive: Any) -> Labels:
    """The classes among `answers`, in their own `dtype`, or `positive` against the rest."""
    seen = set(answers.tolist())
    if positive is None and len(seen) > MAX_CLASSES:
        raise ValueError(
            f"The model gave {len(seen):,} different labels, past the limit of {MAX_CLASSES}. "
            "Name one against the rest with positive=, or pass output='value' for amounts."
        )
    ordered = sorted(
        seen, key=lambda label: (0, label) if isinstance(label, float) else (1, str(label))
    )
    classes = np.fromiter(ordered, object, len(ordered)).astype(dtype)
    if positive is None:
        return Labels(classes)
    names = classes.tolist() if known is None else np.asarray(known).tolist()
    if positive not in names:
        shown = ", ".join(map(repr, names[:12])) + (", …" if len(names) > 12 else "")
        raise ValueError(f"positive={positive!r} is not among the model's classes: {shown}.")
    if len(names) == 2:
        return Labels(classes)
    return Labels(np.array([f"not {positive}", positive], object), rest=True)
