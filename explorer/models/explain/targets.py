"""What `explain` fits and scores. Labels, amounts and probabilities follow one protocol.

Inside, an answer is always a float: the place of its class, or the amount itself.
"""

from dataclasses import asdict, dataclass
from itertools import repeat
from typing import Any, ClassVar, Protocol

import numpy as np
from scipy import linalg, stats
from scipy.special import softmax

from explorer.core.checks import Array
from explorer.core.loadings import percent
from explorer.inputs.cells import spread
from explorer.learning import linear, losses
from explorer.learning.polynomial import Polynomial
from explorer.models import answers as model_answers
from explorer.models.explain import fidelity
from explorer.models.explain.fidelity import Fidelity

MAX_CLASSES = 200
_HEAVY = 20  # kurtosis; past it, a handful of rows would decide a plain R²
_RARE = 3  # the mean error over the classes may be this many times the overall one
_COMMON = 0.1  # the share of the rows from which a class is not rare
_PENALTY = 0.01  # of logistic regression. Answers have no noise, so it need only keep a fit finite
_CLOSE = 0.1  # of the amounts' spread: two amounts this near agree


class Target(Protocol):
    exact: ClassVar[bool]  # whether an answer is a precise number, from which a fit learns more
    polynomial: ClassVar[bool]  # whether a polynomial can be its link

    @property
    def measure(self) -> str:
        """What the fidelity is called."""

    @property
    def sides(self) -> list[str]:
        """What a direction can push towards: a name for each column of `response`."""

    def encode(self, answers: Array) -> Array:
        """The model's own answers, as floats."""

    def decode(self, values: Array) -> Array:
        """The inverse of `encode`."""

    def predict(self, scores: Array) -> Array:
        """A link's (m, outputs) scores, as encoded answers."""

    def response(self, scores: Array) -> Array:
        """The same, but smooth, with a column for each side."""

    def distance(self, first: Array, second: Array) -> Array:
        """Between encoded answers: 0 or 1 for classes, and in units of the spread for amounts."""

    def error(self, truth: Array, predicted: Array) -> float:
        """What a search minimises. It is about 1 − fidelity."""

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity: ...

    def scaled(self, values: Array) -> Array:
        """Encoded answers, as the `loss` takes them."""

    def loss(self, late: bool) -> losses.Loss:
        """For a network. A `late` one is for the last stretch of a fit."""

    def linear(
        self, points: Any, values: Array, start: tuple[Array, Array] | None, free: Array | None
    ) -> tuple[Array, Polynomial, "Target"]:
        """A linear model's directions, link and target. See `linear.logistic` for the rest."""

    def show(self, fidelity: float) -> str: ...

    def claim(self, k: int, name: str, score: Fidelity, rows: str) -> str:
        """That k directions follow the model `name` this well on those `rows`."""

    def description(self) -> str:
        """How the answers were read, for the summary."""

    def agrees(self, first: Array, second: Array) -> Array:
        """Whether two encoded answers count as the same."""

    def heights(self, values: Array, side: int) -> tuple[Array, str]:
        """What a plot draws of encoded answers to show one side, and the name of that axis."""

    def bins(self, values: Array) -> tuple[Array, list[str]]:
        """A colour's number for each encoded answer, and the name of each colour."""

    def to_json(self) -> dict[str, Any]:
        """What `from_json` makes this target from."""


@dataclass(frozen=True)
class Labels:
    """Classes. With `rest`, the first stands for every label but the second."""

    classes: Array
    rest: bool = False
    exact: ClassVar[bool] = False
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

    def encode(self, answers: Array) -> Array:
        places = {label: place for place, label in enumerate(self.classes.tolist())}
        return np.fromiter(map(places.get, answers.tolist(), repeat(0 if self.rest else -1)), float)

    def decode(self, values: Array) -> Array:
        return self.classes[values.astype(int)]

    def predict(self, scores: Array) -> Array:
        return scores.argmax(axis=1).astype(float)

    def response(self, scores: Array) -> Array:
        return softmax(scores, axis=1)

    def distance(self, first: Array, second: Array) -> Array:
        return (first != second).astype(float)

    def error(self, truth: Array, predicted: Array) -> float:
        """The share of mistakes, or more if they fall mostly on a rare class."""
        wrong, places = truth != predicted, truth.astype(int)
        counts = np.bincount(places)
        by_class = np.bincount(places, wrong)[counts > 0] / (counts[counts > 0] + _RARE**2)
        return float(max(wrong.mean(), by_class.mean() / _RARE))

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity:
        right, places = truth == predicted, truth.astype(int)
        hits, counts = (
            np.bincount(p, minlength=len(self.classes)) for p in (places[right], places)
        )
        value, interval = fidelity.agreement(right, groups)
        return Fidelity(value, interval, len(truth), tuple(hits.tolist()), tuple(counts.tolist()))

    def scaled(self, values: Array) -> Array:
        return values.astype(int)

    def loss(self, late: bool) -> losses.Loss:
        # At first the loss gives up on few rows, so that no class is lost.
        return _RobustCrossEntropy(len(self.classes), 0.4 if late else 0.05)

    def linear(
        self, points: Any, values: Array, start: tuple[Array, Array] | None, free: Array | None
    ) -> tuple[Array, Polynomial, Target]:
        chances = values[:, None] == np.arange(len(self.classes))
        return *_logistic(points, chances, start, free), self

    def show(self, fidelity: float) -> str:
        return percent(fidelity, 1)

    def claim(self, k: int, name: str, score: Fidelity, rows: str) -> str:
        low, high = map(self.show, score.interval)
        subject = "1 direction agrees" if k == 1 else f"{k} directions agree"
        return f"{subject} with {name} on {self.show(score.value)} of {rows} ({low} to {high})"

    def description(self) -> str:
        return f"{self.sides[1]} against the rest" if self.rest else f"{len(self.classes)} classes"

    def agrees(self, first: Array, second: Array) -> Array:
        return first == second

    def heights(self, values: Array, side: int) -> tuple[Array, str]:
        return (values == side).astype(float), f"share of {self.sides[side]}"

    def bins(self, values: Array) -> tuple[Array, list[str]]:
        return values.astype(int), self.sides

    def to_json(self) -> dict[str, Any]:
        labels = [
            one.item() if isinstance(one, np.generic) else one for one in self.classes.tolist()
        ]
        if odd := [label for label in labels if type(label) not in (str, int, float, bool)]:
            raise TypeError(
                f"The label {odd[0]!r} cannot be saved. Have the model give text or numbers."
            )
        dtype = self.classes.dtype  # NumPy cannot read back the `str` of its StringDType
        return {
            "classes": labels,
            "dtype": "T" if dtype.kind == "T" else dtype.str,
            "rest": self.rest,
        }


@dataclass(frozen=True)
class Amounts:
    """Numbers y, fitted as (y − `centre`)/`scale`, and through asinh if they have `heavy` tails."""

    centre: float
    scale: float
    heavy: bool = False
    exact: ClassVar[bool] = True
    polynomial: ClassVar[bool] = True

    @classmethod
    def of(cls, answers: Array, heavy: bool | None) -> "Amounts":
        centre = float(np.median(answers))
        scale = spread(answers - centre) or 1.0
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

    def loss(self, late: bool) -> losses.Loss:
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
        low, high = (f"{float(f'{cut:.3g}'):,.12g}" for cut in cuts)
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

    def loss(self, late: bool) -> losses.Loss:
        return _SoftCrossEntropy()

    def linear(
        self, points: Any, values: Array, start: tuple[Array, Array] | None, free: Array | None
    ) -> tuple[Array, Polynomial, Target]:
        return *_logistic(points, np.c_[1 - values, values], start, free), self

    def description(self) -> str:
        return f"the probability of {self.names[1]}"

    def heights(self, values: Array, side: int) -> tuple[Array, str]:
        return values, f"probability of {self.names[1]}"


def from_json(saved: dict[str, Any]) -> Target:
    if "classes" in saved:
        return Labels(np.array(saved["classes"], saved["dtype"]), saved["rest"])
    return Probabilities(**saved) if "names" in saved else Amounts(**saved)


def _logistic(
    points: Any, chances: Array, start: tuple[Array, Array] | None, free: Array | None
) -> tuple[Array, Polynomial]:
    """Without a `start`, the full model. It has one direction fewer than there are classes."""
    if start is None:
        contrasts = linalg.helmert(chances.shape[1])
        start = (
            np.zeros((points.shape[1], len(contrasts))),
            np.vstack([0 * contrasts[0], contrasts]),
        )
    free = np.ones(start[0].shape, bool) if free is None else free
    return linear.logistic(points, chances, *start, free, _PENALTY)


class _RobustCrossEntropy(losses.CrossEntropy):
    """It gives up on hopeless rows, as a count of agreements does.

    A row whose class gets less probability than `hopeless` has a smaller gradient. A rare class
    always gets little, so the limit is lower for it.
    """

    def __init__(self, count: int, hopeless: float) -> None:
        super().__init__(count)
        self._hopeless = hopeless

    def gradient(self, scores: Array, targets: Array) -> Array:
        gradient = super().gradient(scores, targets)
        right = gradient[np.arange(len(targets)), targets] + 1
        shares = np.bincount(targets)[targets].astype(np.float32) / len(targets)
        hopeless = self._hopeless * np.minimum(shares / _COMMON, 1) ** 2
        return gradient * (right / (right + hopeless))[:, None]


class _SoftCrossEntropy:
    """Two logits against the probability of the second."""

    outputs = 2

    def gradient(self, scores: Array, targets: Array) -> Array:
        errors = (1 + np.tanh((scores[:, 1] - scores[:, 0]) / 2)) / 2 - targets.astype(np.float32)
        return np.stack([-errors, errors], axis=1)
