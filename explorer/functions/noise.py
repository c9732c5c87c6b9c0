"""Label noise that is a function of the point, so that asking twice gives the same answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from explorer.core.checks import Array, Link

# Takes hidden coordinates, the decoy coordinate and the coordinate to hash. True means flip.
Flips: TypeAlias = Callable[[Array, Array, Array], Array]

# A projection's last bits depend on the batch. Rounding to this many cells per unit hides them.
_CELLS = 2.0**20


def hashed(coordinate: Array, stream: int = 0) -> Array:
    """Numbers that look uniform on (0, 1), and depend only on the rounded coordinate."""
    bits = np.rint(coordinate * _CELLS).astype(np.int64).view(np.uint64)
    bits += np.uint64((stream + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return ((bits >> np.uint64(12)).view(np.int64) + 0.5) / 2.0**52


def _random(link: Link, dimension: int, rate: float) -> Flips:
    return lambda hidden, decoy, key: hashed(key) < rate


def _adversarial(link: Link, dimension: int, rate: float) -> Flips:
    return lambda hidden, decoy, key: decoy > ndtri(1 - rate)


def _boundary(link: Link, dimension: int, rate: float) -> Flips:
    """Flip where a jittered copy of the point has the other sign. The jitter matches the rate."""

    def crosses(hidden: Array, jitter: Array, size: float) -> Array:
        return link(hidden) * link(np.sqrt(1 - size**2) * hidden + size * jitter) < 0

    def excess(size: float) -> float:
        return crosses(trial[0], trial[1], size).mean() - rate

    def flips(hidden: Array, decoy: Array, key: Array) -> Array:
        jitter = ndtri(np.stack([hashed(key, axis) for axis in range(dimension)], axis=1))
        return crosses(hidden, jitter, size)

    trial = np.random.default_rng(0).standard_normal((2, 2**15, dimension))
    # A rare class has too little boundary for a high rate, and gets the largest jitter.
    size = brentq(excess, 0, 1, xtol=1e-9, rtol=1e-3) if excess(1) > 0 else 1.0
    return flips


@dataclass(frozen=True)
class NoiseModel:
    title: str
    about: str
    flips: Callable[[Link, int, float], Flips]


NOISE_MODELS = {
    "random": NoiseModel("Random flips", "Every label is equally likely to flip.", _random),
    "boundary": NoiseModel(
        "Near the boundary",
        "Labels flip more often the closer they are to the boundary.",
        _boundary,
    ),
    "adversarial": NoiseModel(
        "Adversarial", "Every label flips far out along one more, decoy direction.", _adversarial
    ),
}
