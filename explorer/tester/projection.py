"""Geometry of the gradients, without forming one: Lemmas 2.17 and 2.18, and Figure 1.

The linear part of y ↦ f(cx + σy) is (σ/c)·⟨∇P_t f(x), y⟩. Offsets with correlation η pick that
part out, up to an error of order η², in a number of queries that does not depend on n.
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, Sums, blocks
from explorer.tester.spectrum import Spectrum

GRAM_ETA = 0.4  # a larger η has less noise, but adds false eigenvalues
_STRONG = 8  # standard errors: an eigenvalue above this is left out of the noise floor
_NOISE_DRAWS = 4  # signed sums that measure the noise
_NOISE_MARGIN = 1.4  # the floor over that noise: more keeps fewer false directions, and true ones


def inner_products(
    anchors: Array, t: float, pairs: int, eta: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Compute-inner-product (Lemma 2.17): the Gram matrix of the gradients at `anchors`.

    ⟨∇P_t f(x), ∇P_t f(x′)⟩ ≈ (c/σ)²·E[o_x(y)·o_x′(y′)]/η, where y and y′ have correlation η,
    and o_x(y) = (f(cx + σy) − f(cx − σy))/2. All anchors share each pair of offsets, which
    costs 4 queries for each anchor.
    """
    c, sigma = mixing(t)
    count, n = anchors.shape
    centres, total = c * anchors, np.zeros((count, count))
    for rows in blocks(pairs, max(n, 16 * count)):
        offsets = sigma * rng.standard_normal((2, rows.stop - rows.start, n))
        offsets[1] = eta * offsets[0] + np.sqrt(1 - eta**2) * offsets[1]
        values = yield Sums(centres, np.concatenate([*offsets, *-offsets]))
        # (anchor, [y, y′, −y, −y′]) → o(y) and o(y′), each (anchor, pair)
        first, second = np.hsplit(np.subtract(*np.hsplit(values, 2)) / 2, 2)
        total += first @ second.T
    return (total + total.T) * ((c / sigma) ** 2 / (2 * eta * pairs))


def projections(
    anchors: Array, points: Array, t: float, offsets: int, eta: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Project-on-gradient (Lemma 2.18): two estimates of ⟨∇P_t f(x), z⟩ for each z and anchor x.

    ⟨∇P_t f(x), z⟩ ≈ (c/σ)·E[f(w + σηz) − f(w − σηz)]/(2η), where w = cx + σ√(1 − η²)·y.
    Each estimate takes `offsets` such w, at 2 queries for each point and anchor. The shape is
    (estimate, point, anchor).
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
            # (anchor, ±z, y) → (anchor, sign, point, estimate, y)
            sums = values.reshape(-1, 2, len(points), 2, len(spread) // 2).sum(axis=-1)
            total[rows] += sums[:, 0] - sums[:, 1]
    return total.T * (c / (2 * sigma * eta * offsets))


class ImplicitProjection:
    """Implicit projection (Figure 1). Each `refine` adds to the estimate of the Gram matrix."""

    def __init__(self, n: int, count: int, t: float, size: int, rng: np.random.Generator) -> None:
        self.anchors = rng.standard_normal((count, n))  # (1) Sample M points.
        self._t, self._size, self._rng = t, size, rng
        self._grams: list[Array] = []

    def refine(self, batches: int, pairs: int) -> Algorithm[Spectrum]:
        for _ in range(batches):  # (2) Estimate Â, the inner products of their gradients.
            gram = yield from inner_products(self.anchors, self._t, pairs, GRAM_ETA, self._rng)
            self._grams.append(gram)
        return gram_pca(np.array(self._grams), self._size)


def gram_pca(batches: Array, size: int) -> Spectrum:
    """Steps 3 to 5 of Figure 1, from independent estimates of the Gram matrix.

    `vectors` is Ŵᵀ: it turns a point's projections on the gradients into unit-variance
    coordinates. Signed sums of the batches hold noise alone, which sets the floor.
    """
    gram = batches.mean(axis=0)
    count = len(gram)
    # (4) Decompose. Step 3 keeps the same eigenvectors, so it can follow.
    values, vectors = (part[..., ::-1][..., :size] for part in np.linalg.eigh(gram / count))
    deviations = (batches - gram) / (count * np.sqrt(len(batches) * (len(batches) - 1)))
    errors = np.sqrt((np.einsum("im,bij,jm->bm", vectors, deviations, vectors) ** 2).sum(axis=0))
    # The error of a large eigenvalue is a share of it, and is no threat to the small ones.
    strong = vectors[:, values > _STRONG * errors][:, : size // 2]
    outside = np.eye(count) - strong @ strong.T
    signs = np.random.default_rng(0).permuted(
        np.resize([-1, 1], (_NOISE_DRAWS, len(batches))), axis=1
    )
    noise = np.linalg.eigvalsh(outside @ np.tensordot(signs, deviations, 1) @ outside)
    values = values.clip(0)  # (3) Take N̂, the closest positive semidefinite matrix.
    # Cubic terms add false eigenvalues of order η² times the true ones.
    floor = _NOISE_MARGIN * abs(noise).max(axis=1).mean() + GRAM_ETA**2 / 4 * values[0]
    lengths = np.sqrt(count * values)  # (5) Ŵ = D̂⁻¹V̂ᵀ, whose rows are cut at the floor.
    return Spectrum(
        values=values,
        errors=_errors(values, vectors * lengths, vectors.T @ deviations @ vectors),
        floor=float(floor),
        blur=0.0,
        vectors=vectors / np.where(lengths > 1e-6 * lengths[0], lengths, np.inf),
        gradient_coordinates=vectors * lengths,
        gram=gram,
    )


def _errors(values: Array, coordinates: Array, deviations: Array) -> Array:
    """The eigenvalues' standard errors, from the choice of anchors and from that of offsets.

    Off the diagonal, an error e pushes two eigenvalues apart by e²/gap, or by e if they are close.
    """
    products = coordinates[:, :, None] * coordinates[:, None]  # (anchor, i, j)
    variances = products.var(axis=0, ddof=1) / len(products) + (deviations**2).sum(axis=0)
    gaps = np.maximum(abs(values[:, None] - values), np.sqrt(variances))
    return np.sqrt((variances**2 / (gaps**2 + np.finfo(float).tiny)).sum(axis=1))
