"""Geometry of the gradients, without forming one: Lemmas 2.17 and 2.18, and Figure 1.

The linear part of y ↦ f(cx + σy) is (σ/c)·⟨∇P_t f(x), y⟩. Offsets with correlation η pick that
part out, up to an error of order η², in a number of queries that does not depend on n.
"""

import numpy as np

from explorer.checks import Array
from explorer.tester.operators import mixing
from explorer.tester.oracle import Algorithm, Sums, blocks
from explorer.tester.spectrum import Spectrum

GRAM_ETA = 0.4


def inner_products(
    anchors: Array, t: float, pairs: int, eta: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Compute-inner-product (Lemma 2.17): the Gram matrix of the gradients at `anchors`.

    All anchors share each pair of offsets, which costs 4 queries for each anchor.
    """
    c, sigma = mixing(t)
    count, n = anchors.shape
    centres, total = c * anchors, np.zeros((count, count))
    for rows in blocks(pairs, max(n, 16 * count)):
        offsets = sigma * rng.standard_normal((2, rows.stop - rows.start, n))
        offsets[1] = eta * offsets[0] + np.sqrt(1 - eta**2) * offsets[1]
        values = yield Sums(centres, np.concatenate([*offsets, *-offsets]))
        first, second = np.hsplit(np.subtract(*np.hsplit(values, 2)) / 2, 2)
        total += first @ second.T
    return (total + total.T) * ((c / sigma) ** 2 / (2 * eta * pairs))


def projections(
    anchors: Array, points: Array, t: float, offsets: int, eta: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Project-on-gradient (Lemma 2.18): two estimates of ⟨∇P_t f(x), z⟩ for each z and anchor x.

    Each averages central differences along z at `offsets` Gaussian neighbours of x. A
    neighbour costs 2 queries for each point and anchor.
    """
    c, sigma = mixing(t)
    count, n = anchors.shape
    steps = sigma * eta * np.concatenate([points, -points])
    total = np.zeros((count, len(points), 2))
    for part in blocks(offsets, 2 * n, least=64):
        spread = rng.standard_normal((2 * (part.stop - part.start), n))
        spread *= sigma * np.sqrt(1 - eta**2)
        for rows in blocks(count, 4 * len(steps) * len(spread), least=1):
            values = yield Sums(c * anchors[rows], steps, spread)
            sums = values.reshape(-1, 2, len(points), 2, len(spread) // 2).sum(axis=-1)
            total[rows] += sums[:, 0] - sums[:, 1]
    return total.T * (c / (2 * sigma * eta * offsets))


def gram_pca(batches: Array, size: int) -> Spectrum:
    """Implicit projection (Figure 1), from independent estimates of the Gram matrix.

    `vectors` is Ŵᵀ: it turns a point's projections on the gradients into unit-variance
    coordinates. Signed sums of the batches hold noise alone, which sets the floor.
    """
    gram = batches.mean(axis=0)
    count = len(gram)
    values, vectors = (part[..., ::-1][..., :size] for part in np.linalg.eigh(gram / count))
    deviations = (batches - gram) / (count * np.sqrt(len(batches) * (len(batches) - 1)))
    errors = np.sqrt((np.einsum("im,bij,jm->bm", vectors, deviations, vectors) ** 2).sum(axis=0))
    # The error of a large eigenvalue is a share of it, and is no threat to the small ones.
    strong = vectors[:, values > 8 * errors][:, : size // 2]
    outside = np.eye(count) - strong @ strong.T
    signs = np.random.default_rng(0).permuted(np.resize([-1, 1], (4, len(batches))), axis=1)
    noise = np.linalg.eigvalsh(outside @ np.tensordot(signs, deviations, 1) @ outside)
    values = values.clip(0)
    # Cubic terms add false eigenvalues of order η² times the true ones.
    floor = 1.4 * abs(noise).max(axis=1).mean() + GRAM_ETA**2 / 4 * values[0]
    lengths = np.sqrt(count * values)
    return Spectrum(
        values=values,
        errors=errors,
        floor=float(floor),
        blur=0.0,
        vectors=vectors / np.where(lengths > 1e-6 * lengths[0], lengths, np.inf),
        gradient_coordinates=vectors * lengths,
        gram=gram,
    )
