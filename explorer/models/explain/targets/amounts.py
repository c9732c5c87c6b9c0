"""Answers that are amounts or probabilities, scored by R²."""

from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import stats
from scipy.special import softmax

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.inputs.cells import centre_and_scale
from explorer.learning import losses
from explorer.models.explain import fidelity
from explorer.models.explain.fidelity import Fidelity

_HEAVY = 20  # kurtosis; past it, a handful of rows would decide a plain R²


@dataclass(frozen=True)
class Amounts:
    """Numbers y, fitted as (y − `centre`)/`scale`, and through asinh if they have `heavy` tails."""

    centre: Any
    scale: Any
    heavy: bool = False
    continuous: ClassVar[bool] = True  # whether answers are precise numbers, which teach a fit more
    polynomial: ClassVar[bool] = True  # whether a link gives them directly, and not their logits

    @classmethod
    def of(cls, answers: Array, heavy: bool | None) -> "Amounts":
        centre, scale = centre_and_scale(answers)
        return cls(centre, scale or 1.0).judged(answers, heavy)

    def judged(self, answers: Array, heavy: bool | None) -> Self:
        """With the tails that `heavy` says, or else those of these answers."""
        if heavy is None:
            standard = self.scaled(answers).clip(-1e30, 1e30).ravel()
            heavy = np.ptp(standard) > 0 and stats.kurtosis(standard, fisher=False) > _HEAVY
        return replace(self, heavy=bool(heavy))

    def logarithmic(self, values: Array) -> Self:
        """For positive `values`. Far above its scale, asinh is a logarithm."""
        tiny = 10 ** np.floor(np.log10(values.min(axis=0)) - 3)
        return replace(self, centre=0 * self.centre, scale=tiny, heavy=True)

    @property
    def plain(self) -> Self:
        """The same answers on their own scale."""
        return replace(self, heavy=False)

    @property
    def measure(self) -> str:
        return "R² of asinh" if self.heavy else "R²"

    @property
    def sides(self) -> list[str]:
        """What a direction can push towards: a name for each column of `response`."""
        return ["lower answers", "higher answers"]

    def encode(self, answers: Array) -> Array:
        return answers.astype(float)

    def decode(self, values: Array) -> Any:
        return values

    def predict(self, scores: Array) -> Array:
        """A link's (m, outputs) scores, as encoded answers."""
        return self._unscaled(scores[:, 0])

    def _unscaled(self, scores: Array) -> Array:
        standard = scores.astype(float)
        plain = np.sinh(standard.clip(-300, 300)) if self.heavy else standard
        return self.centre + self.scale * plain

    def response(self, scores: Array) -> Array:
        """Like `predict`, but smooth, with a column for each side."""
        return scores * [-1, 1]

    def observed(self, values: Array) -> Array:
        """The response that these encoded answers stand for."""
        return self.response(self.scaled(values).reshape(len(values), -1))

    def distance(self, first: Array, second: Array) -> Array:
        """In units of the spread. For classes it is 0 or 1."""
        return abs(self.scaled(first) - self.scaled(second))

    def error(self, truth: Array, predicted: Array) -> float:
        """What a search minimises. It is about 1 − fidelity."""
        variance = self.scaled(truth).var(axis=0).mean()
        return float(np.mean(self.distance(truth, predicted) ** 2) / (variance or 1))

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity:
        value, interval = fidelity.r_squared(self.scaled(truth), self.scaled(predicted), groups)
        plain = self.plain.score(truth, predicted, None).value if self.heavy else None
        return Fidelity(value, interval, len(truth), plain=plain)

    def by_part(self, score: Fidelity) -> dict[Any, float]:
        """The fidelity of each class, or of each of several amounts."""
        return {}

    def scaled(self, values: Array) -> Array:
        """Encoded answers, as the `loss` takes them."""
        standard = (values - self.centre) / self.scale
        return np.arcsinh(standard) if self.heavy else standard

    def loss(self, final_stage: bool) -> losses.Loss:
        return losses.SquaredError(np.size(self.centre))

    def show(self, fidelity: float) -> str:
        return f"{fidelity:z.3f}"

    def quote(self, value: Any) -> str:
        return Notation(self.scale).text(value)

    def description(self) -> str:
        return "amounts"

    def heights(self, values: Array, side: int) -> Array:
        """What a plot draws of encoded answers, to show one side."""
        return values

    def height_name(self, side: int) -> str:
        return "answer"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class Probabilities(Amounts):
    """The probability of the second of two `names`. The link gives logits, so it stays in range."""

    names: list[str]
    polynomial: ClassVar[bool] = False

    @property
    def sides(self) -> list[str]:
        return self.names

    def predict(self, scores: Array) -> Array:
        return self.response(scores)[:, 1]

    def response(self, scores: Array) -> Array:
        return softmax(scores.astype(float), axis=1)

    def observed(self, values: Array) -> Array:
        return np.c_[1 - values, values]

    def scaled(self, values: Array) -> Array:
        return values

    def loss(self, final_stage: bool) -> losses.Loss:
        return _SoftCrossEntropy()

    def description(self) -> str:
        return f"the probability of {self.names[1]}"

    def height_name(self, side: int) -> str:
        return f"probability of {self.names[1]}"


class _SoftCrossEntropy:
    """Two logits against the probability of the second."""

    outputs = 2

    def gradient(self, scores: Array, targets: Array) -> Array:
        errors = (1 + np.tanh((scores[:, 1] - scores[:, 0]) / 2)) / 2 - targets.astype(np.float32)
        return np.stack([-errors, errors], axis=1)
