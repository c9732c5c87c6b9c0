"""Where an active learner asks: where its fit is unsure, and where two fits disagree."""

import numpy as np

from explorer.core.checks import Array
from explorer.learning.frames import extended
from explorer.learning.junta import Junta
from explorer.learning.regression import Mean

_POOL = 3000  # Gaussian points for each direction to choose among: more are choosier, but slower
_BAND = (0.03, 0.2)  # the Gaussian mass that most queries lie in: less sharpens, more explores
_DECAY = 1.5  # outside that band, a point's chance falls as this power of its rank
_JITTER = 0.005  # tells apart the copies of one point, whose flips might otherwise be the same


def near_boundary(
    fit: Junta[Mean], uncertainty: float, count: int, rng: np.random.Generator
) -> Array:
    """Coordinates along the fit's frame, most of them within `uncertainty` of its boundary."""
    dimension = fit.k
    pool = rng.standard_normal((_POOL * dimension, dimension))
    ranks = np.arange(len(pool)) / len(pool)
    chances = (ranks + np.clip(uncertainty / 2, *_BAND)) ** -_DECAY
    picked = rng.choice(pool[abs(fit.link(pool)).argsort()], count, p=chances / chances.sum())
    return picked + _JITTER * rng.standard_normal(picked.shape)


def disagreement(
    first: Junta[Mean], second: Junta[Mean], most: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Up to `most` Gaussian points where two fits differ in sign, as coordinates and a frame."""
    frame = extended(first.directions, second.directions, len(first.directions))
    pool = rng.standard_normal((_POOL, frame.shape[1]))
    signs = [fit.link(pool @ (frame.T @ fit.directions)) < 0 for fit in (first, second)]
    return pool[signs[0] != signs[1]][:most], frame
