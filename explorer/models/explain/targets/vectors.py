"""Answers of several amounts, by name or as a curve. They share their directions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.core.words import counted, listed
from explorer.inputs.cells import centre_and_scale
from explorer.models.explain import fidelity
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.targets.amounts import Amounts
from explorer.models.layouts import Layout

_CURVE = 8  # a part with more numbers is a curve, whose points share one scale
_DESCRIBED = 16  # amounts, evenly spaced, that rank the directions and may enter a sentence
_QUOTED = 4


@dataclass(frozen=True, kw_only=True)
class Vectors(Amounts):
    """`centre` and `scale` have an entry for each amount. The fidelity is their pooled R²."""

    layout: Layout

    @classmethod
    def laid_out(cls, answers: Array, layout: Layout, heavy: bool | None) -> "Vectors":
        centres, scales = np.transpose([centre_and_scale(amount) for amount in answers.T])
        for part in np.split(scales, np.cumsum(layout.sizes)[:-1]):
            if len(part) > _CURVE:
                part[:] = np.sqrt(np.mean(part**2))
        return cls(centres, np.where(scales > 0, scales, 1), layout=layout).judged(answers, heavy)

    @cached_property
    def _described(self) -> Array:
        return np.unique(np.linspace(0, len(self.centre) - 1, _DESCRIBED).round().astype(int))

    @property
    def sides(self) -> list[str]:
        names = self.layout.names
        return [f"{way} {names[at]}" for at in self._described for way in ("lower", "higher")]

    def encode(self, answers: Array) -> Array:
        return np.array([*answers], float).reshape(len(answers), len(self.centre))

    def decode(self, values: Array) -> Any:
        return self.layout.restore(values)

    def predict(self, scores: Array) -> Array:
        return self._unscaled(scores)

    def response(self, scores: Array) -> Array:
        return np.kron(scores[:, self._described], [-1, 1])

    def distance(self, first: Array, second: Array) -> Array:
        return np.sqrt(np.mean(super().distance(first, second) ** 2, axis=1))

    def score(self, truth: Array, predicted: Array, groups: Array | None) -> Fidelity:
        pairs = zip(self.scaled(truth).T, self.scaled(predicted).T, strict=True)
        each = tuple(fidelity.r_squared(*pair)[0] for pair in pairs)
        return replace(super().score(truth, predicted, groups), each=each)

    def by_part(self, score: Fidelity) -> dict[Any, float]:
        return dict(zip(self.layout.names, score.each, strict=True))

    def quote(self, value: Any) -> str:
        amounts = zip(self.layout.names, self.scale, value, strict=True)
        return listed([f"{name} = {Notation(size).text(y)}" for name, size, y in amounts], _QUOTED)

    def description(self) -> str:
        return f"{counted(len(self.centre), 'amount')} for each row"

    def heights(self, values: Array, side: int) -> Array:
        return values[:, self._described[side // 2]]

    def height_name(self, side: int) -> str:
        return self.layout.names[self._described[side // 2]]
