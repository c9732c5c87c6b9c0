"""The operators of section 2, and its two measures of roughness, by Monte Carlo."""

from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, Sums, blocks

AREA_PER_S = np.pi**0.5 / 4  # Proposition 2.8, for values ±1
_COARSE_TIMES = (3.0, 1.0, 0.3, 0.1, 0.03)  # where Definition 2.6's supremum may lie, besides 0
_OFFSETS = 64  # around each point, for P_t f there
_FINEST_TIME = 1e-8  # where detail starts to count as noise, as it does for the upper bounds
_SIGNIFICANT, _NEGLIGIBLE = 3, 0.02  # a rise counts from this many standard errors, and this share


class Measured(NamedTuple):
    value: float
    error: float  # one standard error
    settled: bool = True  # False if it still grew at the finest scale


def noise_operator(
    points: Array, t: float, samples: int, rng: np.random.Generator
) -> Algorithm[Array]:
    """P_t f(x) = E f(cx + σy) at each point x (Definition 2.4)."""
    c, sigma = mixing(t)
    return (yield from _mean_over(c * points, sigma, samples, rng))


def average(
    points: Array, frame: Array, samples: int, rng: np.random.Generator
) -> Algorithm[Array]:
    """A_E f(x) = E f(Π_E x + Π_E⊥ y) at each point x (Definition 2.1), where `frame` spans E."""
    return (yield from _mean_over(points @ frame @ frame.T, 1, samples, rng, frame))


def _mean_over(
    centres: Array,
    scale: float,
    samples: int,
    rng: np.random.Generator,
    outside: Array | None = None,
) -> Algorithm[Array]:
    """The mean of f(centre + scale·y), over Gaussian y orthogonal to the frame `outside`."""
    n, total = centres.shape[1], np.zeros(len(centres))
    for part in blocks(samples, n):
        offsets = scale * rng.standard_normal((part.stop - part.start, n))
        if outside is not None:
            offsets -= offsets @ outside @ outside.T
        for rows in blocks(len(centres), len(offsets), least=1):
            total[rows] += (yield Sums(centres[rows], offsets)).sum(axis=1)
    return total / samples


def _deviation(
    n: int, t: float, count: int, offsets: int, rng: np.random.Generator
) -> Algorithm[Measured]:
    """E|f − P_t f|/√t. Few offsets bias it upwards, but not at all if f is ±1."""
    c, sigma = mixing(t)
    gaps = np.empty(count)
    for rows in blocks(count, n * offsets, least=1):
        points = rng.standard_normal((rows.stop - rows.start, 1, n))
        steps = sigma * rng.standard_normal((len(points), offsets // 2, n))
        around = np.concatenate([points, c * points + steps, c * points - steps], axis=1)
        values = (yield around.reshape(-1, n)).reshape(len(points), -1)  # (x, [x, cx ± σy])
        gaps[rows] = abs(values[:, 0] - values[:, 1:].mean(axis=1)) / np.sqrt(t)
    return Measured(float(gaps.mean()), float(gaps.std() / np.sqrt(count)))


def _limit(
    n: int, t: float, count: int, offsets: int, rng: np.random.Generator
) -> Algorithm[Measured]:
    """The limit of E|f − P_t f|/√t as t → 0. It divides t by 10 until the ratio stops growing.

    A larger t misses boundaries that lie close together, and a smaller one has more variance.
    """
    coarse = yield from _deviation(n, t, count, offsets, rng)
    while t > 2 * _FINEST_TIME:
        t /= 10
        fine = yield from _deviation(n, t, count, offsets, rng)
        chance = _SIGNIFICANT * np.hypot(coarse.error, fine.error)
        if fine.value - coarse.value <= max(chance, _NEGLIGIBLE * coarse.value):
            return coarse
        coarse = fine
    return coarse._replace(settled=False)


def smoothness(n: int, count: int, rng: np.random.Generator) -> Algorithm[Measured]:
    """Sm(f), the largest E|f − P_t f|/√t (Definition 2.6)."""
    measures = [(yield from _limit(n, 0.01, count, _OFFSETS, rng))]
    for t in _COARSE_TIMES:
        measures.append((yield from _deviation(n, t, count, _OFFSETS, rng)))
    return max(measures)


def surface_area(n: int, count: int, rng: np.random.Generator) -> Algorithm[Measured]:
    """Γ of a ±1 function (Definition 2.7). Proposition 2.8, s = 4Γ/√π, is tight as t → 0."""
    value, error, settled = yield from _limit(n, 0.001, count, 2, rng)
    return Measured(value * AREA_PER_S, error * AREA_PER_S, settled)
