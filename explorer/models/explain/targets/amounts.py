"""Answers that are amounts or probabilities, scored by R²."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import stats
from scipy.special import softmax

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.inputs.cells import robust_scale
from explorer.learning import linear, losses
from explorer.learning.polynomial import Polynomial
from explorer.models.explain import fidelity
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.targets.base import Target, logistic

_HEAVY = 20  # kurtosis; past it, a handful of rows would decide a plain R²
_CLOSE = 0.1  # of the amounts' spread: two amounts this near agree


@dataclass(frozen=True)
class Amounts:
    """Numbers y, fitted as (y − `centre`)/`scale`, and through asinh if they have `heavy` tails."""

    centre: float
    scale: float
    heavy: bool = False
    continuous: ClassVar[bool] = True
    polynomial: ClassVar[bool] = True

    @classmethod
    def of(cls, answers: Array, heavy: bool | None) -> "Amounts":
        centre = float(np.median(answers))
        scale = robust_scale(answers - centre) or 1.0
        if heavy is None:
            standard = ((answers - centre) / scale).clip(-1e30, 1e30)
            heavy = np.ptp(standard) > 0 and stats.kurtosis(standard, fisher=False) > _HEAVY
        return cls(centre, scale, bool(heavy))

    @property
    def measure(self) -> str:
        return "R² of asinh" if self.heavy else "R²"

    @property
    def sides(self) -> list[str]:
        return ["lower answers", "higher answers"]

    def encode(self, answers: Array) -> Array:
        return answers.astype(float)

    def decode(self, values: Array) -> Array:
        return values

    def predict(self, scores: Array) -> Array:
        standard = scores[:, 0].astype(float)
        return self.centre + self.scale * (
            np.sinh(standard.clip(-700, 700)) if self.heavy else standard
        )

    def response(self, scores: Array) -> Array:
        return scores * [-1, 1]

    def distance(self, first: Array, second: Array) -> Array:
        return abs(self.scaled(first) - self.scaled(second))

    def error(self, truth: Array, predicted: Array) -> float:
        return float(
            np.mean(self.distance(truth, predicted) ** 2) / (self.scaled(truth).var() or 1)
        )

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity:
        value, interval = fidelity.r_squared(self.scaled(truth), self.scaled(predicted), groups)
        plain = fidelity.r_squared(truth, predicted)[0] if self.heavy else None
        return Fidelity(value, interval, len(truth), plain=plain)

    def scaled(self, values: Array) -> Array:
        standard = (values - self.centre) / self.scale
        return np.arcsinh(standard) if self.heavy else standard

    def loss(self, final_stage: bool) -> losses.Loss:
        return losses.SquaredError()

    def linear(
        self, points: Any, values: Array, start: tuple[Array, Array] | None, free: Array | None
    ) -> tuple[Array, Polynomial, Target]:
        """Least squares on the amounts as they are, whatever their tails."""
        plain = Amounts(self.centre, self.scale)
        terms = np.ones(points.shape[1], bool) if free is None else free[:, 0]
        return *linear.least_squares(points, plain.scaled(values), terms), plain

    def show(self, fidelity: float) -> str:
        return f"{fidelity:z.3f}"

    def quote(self, value: float) -> str:
        return Notation(self.scale).text(value)

    def claim(self, k: int, name: str, score: Fidelity, rows: str) -> str:
        low, high = score.interval
        interval = f" ({self.show(low)} to {self.show(high)})" if low > -np.inf else ""
        subject = "1 direction follows" if k == 1 else f"{k} directions follow"
        return (
            f"{subject} {name} with {self.measure} = {self.show(score.value)}{interval} on {rows}"
        )

    def description(self) -> str:
        return "amounts"

    def agrees(self, first: Array, second: Array) -> Array:
        return self.distance(first, second) <= _CLOSE

    def heights(self, values: Array, side: int) -> tuple[Array, str]:
        return values, "answer"

    def bins(self, values: Array) -> tuple[Array, list[str]]:
        """The thirds of the amounts."""
        cuts = np.quantile(values, [1 / 3, 2 / 3])
        low, high = (Notation(self.scale).text(cut, 3) for cut in cuts)
        return np.searchsorted(cuts, values), [f"up to {low}", "between", f"above {high}"]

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

    def scaled(self, values: Array) -> Array:
        return values

    def loss(self, final_stage: bool) -> losses.Loss:
        return _SoftCrossEntropy()

    def linear(
        self, points: Any, values: Array, start: tuple[Array, Array] | None, free: Array | None
    ) -> tuple[Array, Polynomial, Target]:
        return *logistic(points, np.c_[1 - values, values], start, free), self

    def description(self) -> str:
        return f"the probability of {self.names[1]}"

    def heights(self, values: Array, side: int) -> tuple[Array, str]:
        return values, f"probability of {self.names[1]}"


class _SoftCrossEntropy:
    """Two logits against the probability of the second."""

    outputs = 2

    def gradient(self, scores: Array, targets: Array) -> Array:
        errors = (1 + np.tanh((scores[:, 1] - scores[:, 0]) / 2)) / 2 - targets.astype(np.float32)
        return np.stack([-errors, errors], axis=1)
