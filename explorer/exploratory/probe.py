"""One gradient of P_t f, estimated where the user points."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, Sums
from explorer.questions.plane import Plane

_PAIRS = 60  # of mirrored queries: few enough to see each one
_NODES = 200  # along each axis of the quadrature for the true gradient


class Probe(NamedTuple):
    """Everything is in the plane's two coordinates, though the queries also leave the plane."""

    point: Array
    cloud: Array
    labels: Array
    estimate: Array
    truth: Array | None


def probe(plane: Plane, point: Array, with_truth: bool) -> Algorithm[Probe]:
    """∇P_t f(x) ≈ (c/σ)·mean[y·f(cx + σy)], over mirrored y that are the same for every x and t."""
    c, sigma = mixing(plane.t)
    rng = np.random.default_rng(0)
    centre = c * (plane.centre + plane.frame @ point)
    offsets = rng.standard_normal((_PAIRS, len(centre)))
    offsets = np.concatenate([offsets, -offsets])
    labels = yield centre + sigma * offsets
    seen = offsets @ plane.frame
    estimate = c / sigma * labels @ seen / len(labels)
    truth = (yield from _by_quadrature(plane, centre, rng)) if with_truth else None
    return Probe(point, c * point + sigma * seen, labels, estimate, truth)


def _by_quadrature(plane: Plane, centre: Array, rng: np.random.Generator) -> Algorithm[Array]:
    """The same mean over a grid of Gaussian quantiles in the plane, with random steps out of it."""
    c, sigma = mixing(plane.t)
    nodes = ndtri((np.arange(_NODES) + 0.5) / _NODES)
    steps = rng.standard_normal((2, _NODES, len(centre))) / np.sqrt(2)
    steps += nodes[:, None] * plane.frame.T[:, None] - steps @ plane.frame @ plane.frame.T
    values = yield Sums(centre + sigma * steps[0], sigma * steps[1])  # (across, up)
    return c / sigma * np.array([values.mean(axis=1), values.mean(axis=0)]) @ nodes / _NODES
