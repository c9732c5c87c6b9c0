"""The learner's link: a small neural network on a few coordinates."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.core.checks import Array

_ROWS = 1000  # evaluated at once, so that the layers stay in the cache
_STEEPNESS = 1.5  # of the first steps: more start with finer detail, and overfit sooner
_WAVE_WEIGHT = 0.3  # of a wave at the start, beside a step's 1: more overfits plain links


@dataclass(frozen=True, eq=False)
class Network:
    """Two hidden layers of tanh steps. Each layer is a matrix whose last row is its bias.

    The first `waves` units are sines instead, which find fine detail that steps would miss.
    """

    layers: list[Array]
    waves: int = 0

    @classmethod
    def random(
        cls,
        inputs: int,
        width: int,
        outputs: int,
        rng: np.random.Generator,
        frequencies: Array | None = None,
    ) -> Self:
        waves = 0 if frequencies is None else frequencies.shape[1]
        shapes = [(inputs + 1, waves + width), (waves + width + 1, width), (width + 1, outputs)]
        layers = [rng.normal(0, (rows - 1) ** -0.5, (rows, columns)) for rows, columns in shapes]
        layers[0] *= _STEEPNESS
        if frequencies is not None:
            layers[0][:-1, :waves] = frequencies
        layers[1][:waves] *= _WAVE_WEIGHT
        return cls([layer.astype(np.float32) for layer in layers], waves)

    def __call__(self, points: Array) -> Array:
        """The (m, outputs) scores."""
        parts = [points[start : start + _ROWS] for start in range(0, len(points) or 1, _ROWS)]
        return np.concatenate([self.forward(part)[-1] for part in parts])

    def forward(self, points: Array) -> list[Array]:
        """The waves' phases, the input of each layer, and the scores.

        A layer's input has a column for each point, and a last row of ones for the bias.
        """
        given, first, second = (np.empty((len(w), len(points)), np.float32) for w in self.layers)
        given[:-1] = points.T
        given[-1] = first[-1] = second[-1] = 1
        sums = np.dot(self.layers[0].T, given)
        np.sin(sums[: self.waves], out=first[: self.waves])
        np.tanh(sums[self.waves :], out=first[self.waves : -1])
        np.tanh(np.dot(self.layers[1].T, first), out=second[:-1])
        return [sums[: self.waves], given, first, second, np.dot(second.T, self.layers[2])]

    def backward(
        self, trace: list[Array], upstream: Array, into: list[Array] | None = None
    ) -> Array:
        """Carry a gradient in the scores back through `forward`'s trace, to the points.

        The layers' own gradients go `into`.
        """
        phases, given, first, second, _ = trace
        at_second = np.dot(self.layers[2][:-1], upstream.T)
        at_second *= 1 - second[:-1] ** 2
        at_first = np.dot(self.layers[1][:-1], at_second)
        at_first[: self.waves] *= np.cos(phases)
        at_first[self.waves :] *= 1 - first[self.waves : -1] ** 2
        if into:
            np.dot(given, at_first.T, out=into[0])
            np.dot(first, at_second.T, out=into[1])
            np.dot(second, upstream, out=into[2])
        return np.dot(self.layers[0][:-1], at_first).T

    def after(self, matrix: Array) -> "Network":
        """The network u ↦ self(u @ matrix), with weights of its own."""
        first, *rest = self.layers
        first = np.vstack([matrix @ first[:-1], first[-1]]).astype(np.float32)
        return Network([first, *(layer.copy() for layer in rest)], self.waves)
