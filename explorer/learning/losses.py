"""What a learner fits: signs, classes or amounts."""

from typing import Protocol

import numpy as np

from explorer.core.checks import Array

_TRACKING = 0.02  # how fast a loss follows its noise level in a step: more is quick, but jumpy
_FIRST_HEIGHT = 0.8  # as with 10% flips; it soon adapts
_HEIGHTS = (0.3, 0.98)  # a lower one stops learning, and a higher one lets a stray label dominate


class Loss(Protocol):
    outputs: int  # of the network

    def gradient(self, scores: Array, targets: Array) -> Array:
        """The negative log-likelihood's gradient in the network's (m, outputs) scores."""


class SignLoss:
    """Values within ±`scale`, whose mean is scale·height·tanh(score), by cross-entropy.

    Flipping a share p of the labels makes the height 1 − 2p. It is fitted along the way, so a
    flipped label far from the edge has next to no gradient.
    """

    outputs = 1

    def __init__(self, values: Array) -> None:
        self.scale = float(abs(values).max()) or 1.0
        self.height = _FIRST_HEIGHT

    def gradient(self, scores: Array, targets: Array) -> Array:
        side = np.tanh(scores[:, 0])
        mean = self.height * side
        residual = (mean - (targets / self.scale).astype(np.float32)) / (1 - mean * mean)
        step = _TRACKING * (1 - self.height**2) * float(residual @ side) / len(side)
        self.height = min(max(self.height - step, _HEIGHTS[0]), _HEIGHTS[1])
        return (residual * (self.height - mean * side))[:, None]


class CrossEntropy:
    """Class indices, by the cross-entropy of a softmax."""

    def __init__(self, count: int) -> None:
        self.outputs = count

    def gradient(self, scores: Array, targets: Array) -> Array:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        odds[np.arange(len(odds)), targets] -= 1
        return odds


class SquaredError:
    """Standardised amounts, by squared error over its own running mean. Several weigh as one."""

    def __init__(self, outputs: int = 1) -> None:
        self.outputs, self.variance = outputs, 1.0

    def gradient(self, scores: Array, targets: Array) -> Array:
        errors = scores - targets.astype(np.float32).reshape(scores.shape)
        self.variance += _TRACKING * (float((errors**2).mean()) + 1e-8 - self.variance)
        return errors / (self.variance * self.outputs)
