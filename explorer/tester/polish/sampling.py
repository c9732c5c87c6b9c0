"""Where an active learner asks: where its fit is unsure, and where two fits disagree."""

import numpy as np

from explorer.core.checks import Array
from explorer.learning.frames import extended
from explorer.tester.search import MeanFit

_POOL = 3000  # Gaussian points for each direction to choose among: more are choosier, but slower
_BAND = (0.03, 0.2)  # the Gaussian mass that most queries lie in: less sharpens, more explores
_DECAY = 1.5  # outside that band, a point's chance falls as this power of its rank
_JITTER = 0.005  # tells apart the copies of one point, whose flips might otherwise be the same


def near_boundary(fit: MeanFit, uncertainty: float, count: int, rng: np.random.Generator) -> Array:
    """Coordinates along the fit's frame, most of them within `uncertainty` of its boundary."""
    dimension = fit.frame.shape[1]
    pool = rng.standard_normal((_POOL * dimension, dimension))
    ranks = np.arange(len(pool)) / len(pool)
    chances = (ranks + np.clip(uncertainty / 2, *_BAND)) ** -_DECAY
    picked = rng.choice(pool[abs(fit.link(pool)).argsort()], count, p=chances / chances.sum())
    return picked + _JITTER * rng.standard_normal(picked.shape)


def disagreement(
    first: MeanFit, second: MeanFit, most: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Up to `most` Gaussian points where two fits differ in sign, as coordinates and a frame."""
    frame = extended(first.frame, second.frame, len(first.frame))
    pool = rng.standard_normal((_POOL, frame.shape[1]))
    signs = [fit.link(pool @ (frame.T @ fit.frame)) < 0 for fit in (first, second)]
    return pool[signs[0] != signs[1]][:most], frame
