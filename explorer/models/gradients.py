"""The paper's gradient PCA, with a real row's blends in the place of Gaussian noise."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from explorer.core.checks import Array
from explorer.models import pools
from explorer.models.pools import Cells

CLOUD = 8  # neighbours in one estimate of a gradient; each anchor gets two such clouds
_FEWEST_ANCHORS = 32
_WIDEST = 600  # terms in the eigenproblem; of more, it takes those with the most gradient
_CLIP = 4  # spreads; an outlier counts as no further, so that it cannot own the spectrum


class GradientSpectrum(NamedTuple):
    eigenvalues: Array  # largest first
    vectors: Array  # (p, len(eigenvalues))
    noise_floor: float


def neighbours(pool: Cells, count: int, rng: np.random.Generator) -> Array:
    """`count` blends, in runs of 2·CLOUD around one real row."""
    anchors = np.resize(rng.permutation(pool.free), -(-count // (2 * CLOUD)))
    # With few columns, go further, or most neighbours would be the anchor itself.
    reach = min(max(pool.reach, 2 / (pool.groups.max() + 1)), 1)
    bases = np.repeat(anchors, 2 * CLOUD)[:count]
    return pools.blend(bases, rng.choice(pool.free, count), rng.uniform(0, reach, count), rng)


def spectrum(points: Any, values: Array, count: int) -> GradientSpectrum | None:
    """The top of E[a·bᵀ], summed over the columns of `values`, for the points of `neighbours`.

    a and b are an anchor's two independent estimates of the smoothed gradient: the covariance of
    the points with their values in one cloud. Their product has no bias, so the size of the most
    negative eigenvalue shows the noise.
    """
    anchors = len(values) // (2 * CLOUD)
    if anchors < _FEWEST_ANCHORS:
        return None
    size = anchors * 2 * CLOUD
    points = points[:size] if sparse.issparse(points) else points[:size].clip(-_CLIP, _CLIP)
    clouds = np.ma.masked_invalid(values[:size].reshape(2 * anchors, CLOUD, -1))
    centred = (clouds - clouds.mean(axis=1, keepdims=True)).filled(0) / (CLOUD - 1)

    def estimates(output: int, terms: Any) -> tuple[Any, Any]:
        weights = centred[:, :, output].ravel().astype(np.float32)
        means = sparse.csr_array((weights, np.arange(size), np.arange(0, size + 1, CLOUD)))
        gradients = means @ terms
        return gradients[::2], gradients[1::2]

    outputs, width = range(centred.shape[2]), points.shape[1]
    kept = np.arange(width)
    if width > _WIDEST:
        energy = sum((a * b).sum(axis=0) for a, b in (estimates(j, points) for j in outputs))
        kept = np.argsort(-energy)[:_WIDEST]
        points = points[:, kept]
    matrix = np.zeros((len(kept), len(kept)))
    for a, b in (estimates(output, points) for output in outputs):
        matrix = matrix + a.T @ b / anchors
    eigenvalues, small = np.linalg.eigh((matrix + matrix.T) / 2)
    vectors = np.zeros((width, min(count, len(kept))))
    vectors[kept] = small[:, ::-1][:, :count]
    return GradientSpectrum(eigenvalues[::-1][:count], vectors, max(-float(eigenvalues[0]), 0))
