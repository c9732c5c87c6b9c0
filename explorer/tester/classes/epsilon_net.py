"""Section 5.3 taken literally: an ε-net to enumerate, and the sizes that the proof asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import ceil, log, log10, pi, sqrt

import numpy as np
from scipy.special import ndtri

from explorer.core.checks import Array
from explorer.tester.classes.halfspaces import Intersection

MAX_NET = 2_000_000


def _divisions(dimension: int, epsilon: float) -> tuple[int, int]:
    """Of a cube's edge and of the Gaussian mass, so that each costs ε/2 of correlation at most."""
    return max(ceil(4 * sqrt(dimension - 1) / (pi * epsilon)), 1), ceil(2 / epsilon)


def halfspace_net_size(dimension: int, epsilon: float) -> int:
    ticks, levels = _divisions(dimension, epsilon)
    return 2 * dimension * ticks ** (dimension - 1) * (levels + 1)


def refuse_if_large(size: int) -> None:
    if size > MAX_NET:
        stated = f"{size:,}" if size < 10**15 else f"10^{log10(size):.0f}"
        raise ValueError(
            f"The net has {stated} halfspaces, past the limit of {MAX_NET:,}. "
            "Use fewer directions or a larger epsilon."
        )


def net_normals(dimension: int, epsilon: float) -> Iterator[Array]:
    """The directions of an ε-net: unit vectors through a grid on each face of a cube."""
    ticks = _divisions(dimension, epsilon)[0]
    faces = product((2 * np.arange(ticks) + 1) / ticks - 1, repeat=dimension - 1)
    for face, axis, side in product(faces, range(dimension), (-1, 1)):
        normal = np.insert(np.array(face, dtype=float), axis, side)
        yield normal / np.linalg.norm(normal)


def best_in_halfspace_net(points: Array, values: Array, epsilon: float) -> Intersection:
    """Score every halfspace of an ε-net: each of its normals, at even steps of mass."""
    dimension = points.shape[1]
    levels = _divisions(dimension, epsilon)[1]
    thresholds = ndtri(np.linspace(0, 1, levels + 1))
    best, top = None, -np.inf
    for normal in net_normals(dimension, epsilon):
        below = np.bincount(thresholds.searchsorted(points @ normal), values, levels + 1).cumsum()
        scores = values.sum() - 2 * below
        if scores.max() > top:
            best, top = Intersection(normal[:, None], thresholds[[scores.argmax()]]), scores.max()
    assert best is not None
    return best


@dataclass(frozen=True, repr=False)
class Parameters:
    """What the proof of Theorem 4.3 asks for, as base-10 logarithms. Unnamed constants are 1."""

    log_t: float
    log_eta: float  # the cut. Everywhere else, eta is the correlation of two offsets
    log_anchors: float  # M
    log_accuracy: float  # ε′
    log_log_net: float  # the logarithm of the logarithm of the net's size

    def __repr__(self) -> str:
        return (
            f"smoothing time t = 10^{self.log_t:.1f}\n"
            f"eigenvalue cut eta = 10^{self.log_eta:.1f}\n"
            f"anchors M = 10^{self.log_anchors:.1f}\n"
            f"error allowed in an inner product = 10^{self.log_accuracy:.1f}\n"
            f"candidates to score (the net) = 10^(10^{self.log_log_net:.1f})"
        )


def proof_parameters(k: int, s: float, epsilon: float) -> Parameters:
    """Figure 1's parameters at ν = ε²/(100s), and Proposition 5.15's net at m = M and ε/4."""
    nu = 2 * log10(epsilon) - log10(100 * s)
    lipschitz = log10(s) - nu
    cut = 2 * nu - log10(100 * k)  # Figure 1's η
    anchors = 2 * (lipschitz - cut) + log10(log(10) * (lipschitz - cut + log10(20)))
    accuracy = 5 * cut + 2 * nu - 8 * lipschitz - 6 * 6 - 6 * anchors  # C₀ = 10⁶
    links = (4 * s / epsilon) ** 2 * log10(k)
    subspaces = anchors + log10(k * max(log(4 * k * s / epsilon), 1))
    net = np.logaddexp(links * log(10), subspaces * log(10)) / log(10) - log10(log(10))
    return Parameters(-2 * lipschitz, cut, anchors, accuracy, float(net))
