"""The protocol of a target. Inside, an answer is a class's place, or one or more amounts."""

from typing import Any, ClassVar, Protocol

import numpy as np
from scipy import linalg

from explorer.core.checks import Array
from explorer.learning import linear, losses
from explorer.learning.polynomial import Polynomial
from explorer.models.explain.fidelity import Fidelity

_PENALTY = 0.01  # of logistic regression. Answers have no noise, so it need only keep a fit finite


class Target(Protocol):
    continuous: ClassVar[bool]  # whether answers are precise numbers, which teach a fit more
    polynomial: ClassVar[bool]  # whether a polynomial can be its link

    @property
    def measure(self) -> str:
        """What the fidelity is called."""

    @property
    def sides(self) -> list[str]:
        """What a direction can push towards: a name for each column of `response`."""

    @property
    def plain(self) -> "Target":
        """The same answers on their own scale."""

    def encode(self, answers: Array) -> Array:
        """The model's own answers, as floats."""

    def decode(self, values: Array) -> Any:
        """The inverse of `encode`."""

    def predict(self, scores: Array) -> Array:
        """A link's (m, outputs) scores, as encoded answers."""

    def response(self, scores: Array) -> Array:
        """The same, but smooth, with a column for each side."""

    def observed(self, values: Array) -> Array:
        """The response that these encoded answers stand for."""

    def distance(self, first: Array, second: Array) -> Array:
        """Between encoded answers: 0 or 1 for classes, and in units of the spread for amounts."""

    def error(self, truth: Array, predicted: Array) -> float:
        """What a search minimises. It is about 1 − fidelity."""

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity: ...

    def by_part(self, score: Fidelity) -> dict[Any, float]:
        """The fidelity of each class, or of each of several amounts."""

    def scaled(self, values: Array) -> Array:
        """Encoded answers, as the `loss` takes them."""

    def loss(self, final_stage: bool) -> losses.Loss:
        """For a network. It may differ in the `final_stage` of a fit."""

    def linear(
        self, points: Any, values: Array, start: tuple[Array, Array] | None, free: Array | None
    ) -> tuple[Array, Polynomial]:
        """A linear model's directions and link. See `linear.logistic` for the rest."""

    def show(self, fidelity: float) -> str: ...

    def quote(self, value: Any) -> str:
        """One encoded answer, for a sentence."""

    def claim(self, k: int, name: str, score: Fidelity, rows: str) -> str:
        """That k directions follow the model `name` this well on those `rows`."""

    def description(self) -> str:
        """How the answers were read, for the summary."""

    def heights(self, values: Array, side: int) -> Array:
        """What a plot draws of encoded answers, to show one side."""

    def height_name(self, side: int) -> str: ...

    def to_json(self) -> dict[str, Any]:
        """What `from_json` makes this target from."""


def logistic(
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
