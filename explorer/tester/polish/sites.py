"""Where to ask next: near the edge of a fit, and now and then far from it."""

from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.tester.search import MeanFit

# All fitted.
_CANDIDATES = 5000  # Gaussian draws for each direction, among which sites are picked
_NARROWEST, _WIDEST = 0.005, 0.2  # the band around the edge, as a share of the Gaussian mass
_BAND = 0.03
_FALL = 1.5  # outside the band, a site's chance falls as this power of its rank
_RAREST = 0.01  # the least variance that a fit is taken to have
_FAINT, _MANY = 1.0, 4000  # a link is faint if it is this soft when so many sites are asked for


class Sites(NamedTuple):
    frame: Array
    coordinates: Array
    weights: Array  # which turn a mean over the sites into a Gaussian mean
    softness: float  # the share of its variance that the fit leaves in doubt
    faint: bool  # whether f itself is soft along the frame, so that there is no edge to sharpen


def near_edge(fit: MeanFit, uncertainty: float, count: int, rng: np.random.Generator) -> Sites:
    """`count` sites, most in a band as wide as the `uncertainty` of the fit's directions."""
    dimension = fit.frame.shape[1]
    draws = min(int(count / _NARROWEST), _CANDIDATES * dimension)
    candidates = rng.standard_normal((draws, dimension))
    means = fit.link(candidates)
    margins, height = abs(means), abs(means).max() + 1e-100
    variance = max(means.var() / height**2, _RAREST)  # a rare class has a shorter edge
    softness = (1 - margins.mean() / height) / variance
    faint = softness > _FAINT and count >= _MANY
    band = np.clip(uncertainty / 2, _BAND, _WIDEST) * variance
    if faint:  # values near its edge are coin flips, and a link fitted on those alone wanders off
        band = _WIDEST * max(np.sign(means).var(), _RAREST)
    chances = (np.arange(draws) / draws + band) ** -_FALL
    chances /= chances.sum()
    ranks = rng.choice(draws, count, p=chances)
    # A small step that keeps the Gaussian tells apart the copies of one candidate.
    picked = candidates[margins.argsort()[ranks]]
    moved = picked + _NARROWEST * rng.standard_normal(picked.shape)
    weights = 1 / (draws * chances[ranks])
    return Sites(fit.frame, moved / np.hypot(1, _NARROWEST), weights, softness, faint)
