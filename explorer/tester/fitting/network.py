"""A small neural network, for links on more coordinates than a grid can hold."""

from dataclasses import dataclass

import numpy as np

from explorer.checks import Array
from explorer.tester.oracle import Algorithm, blocks

_WIDTH = 64
_BATCH = 256
_RATE = 0.02


@dataclass(frozen=True, eq=False)
class Network:
    """Two tanh layers and a tanh output, scaled to the size of the values that it learnt."""

    layers: list[Array]  # the last row of each is its bias
    scale: float

    def __call__(self, points: Array) -> Array:
        values = np.empty(len(points))
        for rows in blocks(len(points), 4 * _WIDTH):
            values[rows] = self.scale * self.forward(points[rows])[-1][:, 0]
        return values

    def slopes(self, points: Array) -> tuple[Array, Array]:
        """The value and the gradient at each point."""
        values, gradients = np.empty(len(points)), np.empty(points.shape)
        for rows in blocks(len(points), 4 * _WIDTH):
            outputs = self.forward(points[rows])
            signal = np.full_like(outputs[-1], self.scale)
            for layer, output in zip(self.layers[::-1], outputs[:0:-1], strict=True):
                signal = (signal * (1 - output**2)) @ layer[:-1].T
            values[rows], gradients[rows] = self.scale * outputs[-1][:, 0], signal
        return values, gradients

    def forward(self, points: Array) -> list[Array]:
        """The input, and each layer's output."""
        outputs = [points.astype(np.float32)]
        for layer in self.layers:
            outputs.append(np.tanh(outputs[-1] @ layer[:-1] + layer[-1]))
        return outputs


def train(
    points: Array, values: Array, rng: np.random.Generator, start: Network | None
) -> Algorithm[Network]:
    """Minimise the cross-entropy with Adam, from `start` or from random weights."""
    shapes = [(points.shape[1] + 1, _WIDTH), (_WIDTH + 1, _WIDTH), (_WIDTH + 1, 1)]
    layers = start.layers if start else [rng.normal(0, rows**-0.5, (rows, c)) for rows, c in shapes]
    weights = np.concatenate([layer.ravel() for layer in layers]).astype(np.float32)
    gradient, mean, square = np.zeros((3, len(weights)), dtype=np.float32)
    network = Network(_views(weights, shapes), float(abs(values).max()) + 1e-12)
    gradients = _views(gradient, shapes)
    targets = (values / network.scale).astype(np.float32)[:, None]

    steps = min(len(values) // 8 + 20, 1000 if start else 2500)
    for step, batch in enumerate(rng.integers(len(values), size=(steps, _BATCH))):
        *inputs, output = network.forward(points[batch])
        signal = output - targets[batch]
        for depth in (2, 1, 0):
            gradients[depth][:-1] = inputs[depth].T @ signal
            gradients[depth][-1] = signal.sum(axis=0)
            if depth:
                signal = (signal @ network.layers[depth][:-1].T) * (1 - inputs[depth] ** 2)
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        rate = _RATE * min(step / 20, 1) * (1 - step / steps)
        weights -= rate * mean / (np.sqrt(square) + 1e-6)
        if step % 50 == 0:
            yield
    return network


def _views(flat: Array, shapes: list[tuple[int, int]]) -> list[Array]:
    parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]
