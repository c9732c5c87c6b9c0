"""Gradient PCA (Theorem 3.1), with gradients estimated as vectors from value queries."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, blocks

_SHOWN = 256  # gradients that a result keeps
_REPORTED, _PAST_K = 10, 4  # eigenvalues: the fewest, and the fewest past the k-th
_EDGE_SLOPE, _EDGE_MARGIN = 0.85, 1.5  # fitted on noise; Wigner's law gives the form
_ERRORS = 2  # times its expected error: a direction that is further off is another one


@dataclass(frozen=True)
class Spectrum:
    """The top of E[∇P_t f ∇P_t fᵀ].

    Attributes:
        values, errors: The eigenvalues, and their standard errors.
        floor: What noise alone can reach.
        blur: A direction of eigenvalue λ is known to an angle of atan √(blur/λ).
        vectors: The eigenvectors. Under the implicit method, they combine the anchors' gradients.
        gradient_coordinates: Some sampled gradients, along the eigenvectors.
        gradients, anchors: The explicit method's: the same in R^n, and where they were taken.
        gram: The implicit method's: the gradients' inner products.
    """

    values: Array
    errors: Array
    floor: float
    blur: float
    vectors: Array
    gradient_coordinates: Array
    gradients: Array | None = None
    anchors: Array | None = None
    gram: Array | None = None
    vector_errors: tuple[float, ...] = ()  # for each kept vector, the tangent of its error

    @property
    def kept(self) -> int:
        return int((self.values > self.floor).sum())

    def resolves(self, count: int) -> bool:
        """Whether the top `count` eigenvalues stand clear of the noise."""
        return bool(self.values[count - 1] > max(self.floor, self.blur))

    def lies_in(self, axes: Array, errors: Array) -> bool:
        """Whether the kept eigenvectors lie in the span of `axes`, but for the errors of both."""
        kept = self.vectors[:, : self.kept]
        sines = np.linalg.norm(kept - axes @ (axes.T @ kept), axis=0)
        return bool((sines < _ERRORS * (np.array(self.vector_errors) + errors.max())).all())

    def scaled(self, scale: float) -> "Spectrum":
        """That of `scale` times the function."""
        powers = {"values": 2, "errors": 2, "floor": 2, "blur": 2, "gram": 2}
        powers |= {"gradient_coordinates": 1, "gradients": 1}
        parts = {name: part for name, part in vars(self).items() if part is not None}
        if self.gram is not None:  # its vectors turn projections into unit coordinates
            powers["vectors"] = -1
        scale = float(np.clip(scale, 1e-150, 1e150))  # whose square a float can hold
        return replace(self, **{n: parts[n] * scale ** powers[n] for n in powers if n in parts})


def near_eigenvalue(k: int, t: float, flips: float = 0.1) -> float:
    """Each eigenvalue of a parity of k halfspaces, a k-junta whose gradients are weak."""
    c2 = np.exp(-2 * t)
    halfspace = 2 / np.pi * c2 / np.sqrt(1 - c2**2)
    return float((1 - 2 * flips) ** 2 * halfspace * (2 / np.pi * np.arcsin(c2)) ** (k - 1))


def spectrum_size(n: int, k: int) -> int:
    """How many eigenvalues a run reports, and so the most that it can keep."""
    return min(n, max(_REPORTED, k + _PAST_K))


def sample_gradients(
    anchors: Array, offsets: int, t: float, rng: np.random.Generator
) -> Algorithm[Array]:
    """Estimate ∇P_t f(x) = (c/σ)·E[y·(f(cx + σy) − f(cx − σy))/2] at each anchor x."""
    c, sigma = mixing(t)
    n = anchors.shape[1]
    sums = np.zeros_like(anchors)
    for part in blocks(offsets, 2 * n):
        count = part.stop - part.start
        for rows in blocks(len(anchors), 2 * n * count, least=1):
            centres = c * anchors[rows, None]
            steps = rng.standard_normal((len(centres), count, n))
            steps *= sigma
            points = np.empty((2, *steps.shape))
            np.add(centres, steps, out=points[0])
            np.subtract(centres, steps, out=points[1])
            # (sign · anchor · offset) → (sign, anchor, 1, offset)
            ahead, behind = (yield points.reshape(-1, n)).reshape(2, -1, 1, count)
            sums[rows] += ((ahead - behind) @ steps)[:, 0]
    return sums * (c / (2 * sigma**2 * offsets))


def gradient_pca(first: Array, second: Array, size: int) -> Spectrum:
    """The top `size` eigenpairs, from two independent estimates of the same gradients.

    E[∇P_t f ∇P_t fᵀ] ≈ (G₁ᵀG₂ + G₂ᵀG₁)/2M, where each G has a row for each of M anchors.
    Multiplying one estimate by the other keeps their noise out of the matrix's mean. Their
    difference measures that noise, which gives the floor and what is left of the bias.
    """
    count, n = first.shape
    shown = (first[:_SHOWN] + second[:_SHOWN]) / 2
    basis = None
    if 2 * count < n:  # work in the span of the gradients, so that nothing is n × n
        basis = np.linalg.qr(np.concatenate([first, second]).T)[0]
        first, second = first @ basis, second @ basis
    product = first.T @ second / count
    values, vectors = np.linalg.eigh((product + product.T) / 2)
    values, vectors = values[-size:], vectors[:, -size:]

    variance = ((first - second) ** 2).sum(axis=1) / (2 * n)  # per anchor and coordinate
    a, b = first @ vectors, second @ vectors
    # An eigenvector leans towards the noise of the anchors that carry it, which lifts its value.
    carried = (a + b) ** 2 + np.finfo(float).tiny
    lifts = (n - 1) / (2 * count) * (variance @ carried) / carried.sum(axis=0)
    values = values - lifts
    # Noise alone gives a random symmetric matrix, whose eigenvalues end a little below this.
    edge = (_EDGE_SLOPE * np.sqrt(n) + _EDGE_MARGIN) * np.sqrt(2 * (variance**2).mean() / count)

    order = np.argsort(-values, kind="stable")
    floor = float(edge + 1e-12 * abs(values).max())
    kept = order[values[order] > floor]
    return Spectrum(
        values=values[order],
        errors=(a * b).std(axis=0, ddof=1)[order] / np.sqrt(count),
        floor=floor,
        blur=float((n - 1) * variance.mean() / (2 * count)),
        vectors=(vectors if basis is None else basis @ vectors)[:, order],
        gradient_coordinates=(a + b)[:_SHOWN, order] / 2,
        gradients=shown,
        vector_errors=tuple(np.sqrt(lifts[kept] / values[kept] + 1e-6)),
    )
