"""A small network that is trained on noisy labels of a junta, as a test function."""

from functools import lru_cache

import numpy as np
from scipy.special import expit

from explorer.core import checks
from explorer.core.checks import Array
from explorer.functions.planted import Planted

MOST_STEPS = 10_000
_INPUTS, _UNITS = 30, 64  # it reads no more directions, so training costs the same at any n
_LABELS, _FLIPPED = 2000, 0.1
_BATCH, _RATE = 128, 0.003
_CHECKPOINT = 100  # steps between the states that are kept, from which training goes on


class Trained(Planted):
    """The logit after `steps` steps. Its first two hidden coordinates are the junta's u and v."""

    def __init__(self, n: int, steps: int, seed: int) -> None:
        inputs = min(checks.whole("n", n, 2, checks.MAX_N), _INPUTS)
        first, last = _layers(_state(inputs, seed, steps)[0])

        def logit(hidden: Array) -> Array:
            return np.maximum(hidden @ first[:-1] + first[-1], 0) @ last[:-1] + last[-1]

        name = f"Network after {steps:,} steps"
        super().__init__(name, logit, inputs, n, seed, junta=False, middle=None)
        self.coordinates = ("u", "v")
        points, labels = _examples(inputs, seed)
        fresh = np.random.default_rng([seed, 1]).standard_normal((2 * _LABELS, inputs))
        self.train_accuracy = float(np.mean((logit(points[:, :-1]) > 0) == labels))
        self.test_accuracy = float(np.mean((logit(fresh) > 0) == (fresh[:, 0] * fresh[:, 1] > 0)))


@lru_cache(maxsize=4)
def _examples(inputs: int, seed: int) -> tuple[Array, Array]:
    """Points, with a last column of ones for the bias, and their noisy labels."""
    rng = np.random.default_rng([seed, 2])
    points = np.c_[rng.standard_normal((_LABELS, inputs)), np.ones(_LABELS)]
    return points, (points[:, 0] * points[:, 1] > 0) ^ (rng.random(_LABELS) < _FLIPPED)


def _layers(weights: Array) -> tuple[Array, Array]:
    """Views of the two layers. The last row of each is its bias."""
    return weights[: -_UNITS - 1].reshape(-1, _UNITS), weights[-_UNITS - 1 :]


@lru_cache(maxsize=400)
def _state(inputs: int, seed: int, steps: int) -> Array:
    """Three rows: the weights, and Adam's means of their gradient and of its square."""
    if steps == 0:
        state = np.zeros((3, (inputs + 2) * _UNITS + 1))
        rng = np.random.default_rng([seed, 3])
        for layer in _layers(state[0]):
            layer[:-1] = rng.normal(0, len(layer) ** -0.5, layer[:-1].shape)
        return state
    done = (steps - 1) // _CHECKPOINT * _CHECKPOINT
    weights, mean, square = state = _state(inputs, seed, done).copy()
    points, labels = _examples(inputs, seed)
    gradient = np.empty_like(weights)
    (first, last), (of_first, of_last) = _layers(weights), _layers(gradient)
    batches = np.random.default_rng([seed, 4, done]).integers(_LABELS, size=(_CHECKPOINT, _BATCH))
    for step, rows in enumerate(batches[: steps - done], start=done + 1):
        units = np.maximum(points[rows] @ first, 0)
        errors = (expit(units @ last[:-1] + last[-1]) - labels[rows]) / _BATCH
        of_first[:] = (points[rows].T * errors) @ (units > 0) * last[:-1]
        of_last[:-1], of_last[-1] = errors @ units, errors.sum()
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient**2 - square)
        weights -= _RATE / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return state
