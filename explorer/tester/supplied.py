"""Gradients that the user supplies. They are checked against differences before they are used."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, Gradients, blocks
from explorer.tester import budget
from explorer.tester.options import Options
from explorer.tester.spectrum import Spectrum

_NODES = 16  # gradients along a segment: more follow a rougher function
_STEPS = np.array([1e-6, 1e-4, 1e-2])  # one of these suits f's precision
_TOLERANCE = 0.1  # of the size of f's differences
_SLIGHT, _ROUNDING = 1e-3, 1e-10  # shares of the gradients' squared size


def gradient_is_usable(options: Options, rng: np.random.Generator) -> Algorithm[bool]:
    """Whether its integrals along some long segments match f's own differences.

    A right gradient fails that where f jumps or is very rough, and the run then uses values alone.
    One that the user gave is refused if it fails over short steps too.
    """
    if options.reading.labels and options.gradient_is_given:
        raise ValueError("f gives labels, which have no gradient. Leave gradient= out.")
    if options.reading.labels:
        return False
    count = budget.GRADIENT_CHECK.of(options.queries) // (_NODES + 2 + 2 * len(_STEPS))
    starts, steps = rng.standard_normal((2, max(count, 1), options.n))
    slopes = []
    for place in (np.arange(_NODES) + 0.5) / _NODES:
        slopes.append(np.vecdot((yield Gradients(starts + place * steps)), steps))
    if _error(np.mean(slopes, axis=0), (yield starts + steps) - (yield starts.copy())) < _TOLERANCE:
        return True
    errors, last = [], starts + place * steps
    for size in _STEPS:
        rises = (yield last + size * steps) - (yield last - size * steps)
        errors.append(_error(slopes[-1], rises / (2 * size)))
    if options.gradient_is_given and min(errors) > _TOLERANCE:
        raise ValueError(
            f"gradient= does not match differences of f: it is off by {min(errors):.0%} of their "
            "size. Correct it, or leave it out if f is noisy."
        )
    return False


def supplied_gradients(
    anchors: Array, offsets: int, t: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Estimate ∇P_t f(x) = c·E ∇f(cx + σy) at each anchor x."""
    c, sigma = mixing(t)
    sums = np.zeros_like(anchors)
    for rows in list(blocks(*anchors.shape)) * offsets:
        centres = c * anchors[rows]
        sums[rows] += yield Gradients(centres + sigma * rng.standard_normal(centres.shape))
    return sums * (c / offsets)


def span_of(spectrum: Spectrum, k: int) -> Array:
    """The directions that hold nearly all of the sampled gradients, which have no error outside."""
    _, sizes, axes = np.linalg.svd(np.asarray(spectrum.gradients), full_matrices=False)
    tails = np.cumsum(sizes[::-1] ** 2)[::-1]
    count = max((tails > _SLIGHT * tails[0]).sum(), (tails[:k] > _ROUNDING * tails[0]).sum())
    return axes[: min(count, len(spectrum.values))].T


def _error(predicted: Array, seen: Array) -> float:
    size = max(np.linalg.norm(seen), np.linalg.norm(predicted))
    return float(np.linalg.norm(predicted - seen) / size) if size else np.inf
