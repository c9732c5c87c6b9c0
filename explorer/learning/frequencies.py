"""Frequencies for the link's waves. Descent finds a frequency only from close by."""

import numpy as np

from explorer.core.checks import Array

# More of each of these finds fainter or finer patterns, and takes longer.
_WAVES, _SOUGHT = 16, 6  # in all; of those, the ones that the values choose
_POINTS = 1000  # that are searched
_MOST_TRIED = 2048  # frequencies
_DENSITY = 8  # frequencies tried in each unit of highest^d

_FALSE_PEAKS = 0.1  # expected from noise alone: more admits fainter peaks, and false ones
_APART = 2.0  # a Gaussian's spectrum is about 1 wide, so closer frequencies are one peak


def frequencies(points: Array, values: Array, highest: float, rng: np.random.Generator) -> Array:
    """A (d, waves) matrix: the strongest frequencies in `values`, and random ones at each scale."""
    points, values = points[-_POINTS:].astype(np.float32), values[-_POINTS:]
    dimension = points.shape[1]
    count = int(min(_DENSITY * highest**dimension, _MOST_TRIED)) + _SOUGHT
    tried = _of_length(highest * rng.random(count) ** (1 / dimension), dimension, rng)
    phases, centred = points @ tried.astype(np.float32), values - values.mean()
    strengths = np.hypot(centred @ np.cos(phases), centred @ np.sin(phases))
    chosen = _of_length(np.geomspace(1, highest, _WAVES), dimension, rng)
    chance = np.sqrt(centred @ centred * np.log(count / _FALSE_PEAKS))  # noise's highest peak
    for slot in range(-_SOUGHT, 0):
        if strengths.max() <= chance:
            break
        chosen[:, slot] = best = tried[:, strengths.argmax()]
        for peak in (best, -best):
            strengths[np.linalg.norm(tried.T - peak, axis=1) < _APART] = 0
    return chosen


def _of_length(lengths: Array, dimension: int, rng: np.random.Generator) -> Array:
    draws = rng.standard_normal((dimension, len(lengths)))
    return draws * lengths / np.linalg.norm(draws, axis=0)
