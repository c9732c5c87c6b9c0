"""Noise that is a function of the point, so that asking twice gives the same answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri
from scipy.stats import qmc

from explorer.core.checks import Array, Link

# Takes hidden coordinates, the decoy coordinate and the coordinate to hash. It gives True where a
# label flips, or else the error that is added to an amount.
Noise: TypeAlias = Callable[[Array, Array, Array], Array]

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


@cache
def nodes(dimension: int) -> Array:
    """Gaussian points that are evenly spread, for a link's means."""
    return ndtri(qmc.Sobol(dimension, rng=0).random(2**16).clip(1e-12))


def deviation(values: Array) -> float:
    """The standard deviation, at any scale."""
    size = abs(values).max() or 1.0
    return float(size * np.std(values / size))


def _random_flips(link: Link, dimension: int, rate: float) -> Noise:
    return lambda hidden, decoy, key: hashed(key) < rate


def _decoy_flips(link: Link, dimension: int, rate: float) -> Noise:
    return lambda hidden, decoy, key: decoy > ndtri(1 - rate)


def _error_size(link: Link, dimension: int, rate: float) -> float:
    """Of an independent error that makes up a share `rate` of the variance."""
    return deviation(link(nodes(dimension))) * np.sqrt(rate / (1 - rate))


def _random_errors(link: Link, dimension: int, rate: float) -> Noise:
    size = _error_size(link, dimension, rate)
    return lambda hidden, decoy, key: size * ndtri(hashed(key))


def _decoy_errors(link: Link, dimension: int, rate: float) -> Noise:
    size = _error_size(link, dimension, rate)
    return lambda hidden, decoy, key: size * decoy


def _jittered(
    link: Link, dimension: int, rate: float, change: Callable[[Array, Array], float]
) -> tuple[Callable[[Array, Array], Array], float]:
    """The link at a jittered copy of each point, and the `change` that this makes.

    That is `rate`, unless even an independent copy changes less.
    """
    points, steps = np.random.default_rng(0).standard_normal((2, 2**15, dimension))
    clean = link(points)

    def moved(hidden: Array, jitter: Array, size: float) -> Array:
        return link(np.sqrt(1 - size**2) * hidden + size * jitter)

    def excess(size: float) -> float:
        return change(clean, moved(points, steps, size)) - rate

    def jittered(hidden: Array, key: Array) -> Array:
        jitter = ndtri(np.stack([hashed(key, axis) for axis in range(dimension)], axis=1))
        return moved(hidden, jitter, size)

    most = excess(1)
    size = brentq(excess, 0, 1, xtol=1e-9, rtol=1e-3) if most > 0 else 1.0
    return jittered, rate + min(most, 0)


def _boundary_flips(link: Link, dimension: int, rate: float) -> Noise:
    jittered, reached = _jittered(link, dimension, rate, lambda a, b: np.mean((a > 0) != (b > 0)))
    # A rare class has too little boundary for a high rate. Random flips make up the rest.
    rest = (rate - reached) / (1 - 2 * reached) if reached < rate else 0

    def flips(hidden: Array, decoy: Array, key: Array) -> Array:
        crosses = (link(hidden) > 0) != (jittered(hidden, key) > 0)
        return crosses ^ (hashed(key, dimension) < rest) if rest else crosses

    return flips


def _boundary_errors(link: Link, dimension: int, rate: float) -> Noise:
    def change(clean: Array, noisy: Array) -> float:
        return (deviation(noisy - clean) / (deviation(clean) or 1)) ** 2

    jittered = _jittered(link, dimension, rate, change)[0]
    return lambda hidden, decoy, key: jittered(hidden, key) - link(hidden)


@dataclass(frozen=True)
class NoiseModel:
    """`flips` and `errors` each take a link, its dimension and a rate."""

    title: str
    about: str
    look: str  # how it shows in a picture of f
    flips: Callable[[Link, int, float], Noise]
    errors: Callable[[Link, int, float], Noise]


NOISE_MODELS = {
    "random": NoiseModel(
        "Random",
        "Every point is equally likely to be wrong.",
        "The specks are noise.",
        _random_flips,
        _random_errors,
    ),
    "boundary": NoiseModel(
        "Near the boundary",
        "Each point is jittered, so errors gather where f changes fastest.",
        "The rough edges are noise.",
        _boundary_flips,
        _boundary_errors,
    ),
    "adversarial": NoiseModel(
        "Adversarial",
        "The noise follows one more direction, which passes for a real one.",
        "The noise lies along one more direction, out of this slice.",
        _decoy_flips,
        _decoy_errors,
    ),
}
