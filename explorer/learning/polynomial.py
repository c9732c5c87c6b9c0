"""Links with few parameters, which a few runs can pin down: lines, logistic lines, polynomials."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import lsmr

from explorer.core.checks import Array

_ITERATIONS = 150  # of L-BFGS or LSMR
_EVALUATIONS = 40  # of variable projection
_PRECISION = 1e-10


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A polynomial of v = u @ `mix`. Outside the `box` it was fitted in, it goes straight on."""

    mix: Array  # (k, variables)
    powers: Array  # (monomials, variables)
    coefficients: Array  # (monomials, outputs)
    box: Array  # (2, variables)

    def __call__(self, points: Array) -> Array:
        variables = points @ self.mix
        inside = variables.clip(*self.box)
        beyond = np.einsum("mv,mvo->mo", variables - inside, self.slopes(inside))
        return _monomials(inside, self.powers) @ self.coefficients + beyond

    def slopes(self, variables: Array) -> Array:
        """(m, variables, outputs)."""
        slopes = [
            _monomials(variables, (self.powers - unit).clip(0)) * power @ self.coefficients
            for unit, power in zip(np.eye(self.box.shape[1], dtype=int), self.powers.T, strict=True)
        ]
        return np.stack(slopes, axis=1)

    def after(self, matrix: Array) -> "Polynomial":
        """The link u ↦ self(u @ matrix)."""
        return replace(self, mix=matrix @ self.mix)


def line(points: Any, values: Array) -> tuple[Array, Polynomial]:
    """The direction and link of least squares."""
    design = _with_ones(points)
    sizes = np.sqrt((design * design).mean(axis=0)) + _PRECISION
    weights = lsmr(design / sizes, values, atol=_PRECISION, btol=_PRECISION, maxiter=_ITERATIONS)[0]
    return _affine((weights / sizes)[:, None], 1)


def logistic(points: Any, places: Array, classes: int, penalty: float) -> tuple[Array, Polynomial]:
    """The `classes` − 1 directions and the link of multinomial logistic regression."""
    truth = places == np.arange(classes)[:, None]  # a row for each class, which is the fast way
    contrasts = linalg.helmert(classes)  # only the differences between classes matter

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, classes - 1)
        scores = contrasts.T @ (points @ weights[:-1].astype(points.dtype) + weights[-1]).T
        scores -= scores.max(axis=0)
        odds = np.exp(scores.clip(-30))  # smaller numbers would be subnormal, and slow
        total = odds.sum(axis=0)
        pull = contrasts @ (odds / total - truth)
        slope = points.T @ pull.T.astype(points.dtype) + penalty * weights[:-1]
        value = (
            penalty / 2 * (weights[:-1] ** 2).sum() + np.log(total).sum() - (scores * truth).sum()
        )
        return value, np.vstack([slope, pull.sum(axis=1)]).ravel()

    start = np.zeros((points.shape[1] + 1) * (classes - 1))
    best = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    return _affine(best.x.reshape(-1, classes - 1) @ contrasts, classes - 1)


def ridge(points: Array, values: Array, start: Array, degree: int) -> tuple[Array, Polynomial]:
    """Directions and a polynomial of them, by variable projection (Hokanson and Constantine, 2018).

    For given directions the best polynomial is a linear fit, so only the directions are searched.
    """
    points, k = points.astype(float), start.shape[1]
    powers = powers_up_to(degree, k)

    def linked(flat: Array) -> tuple[Array, Array, Polynomial]:
        variables = points @ flat.reshape(-1, k)
        monomials = _monomials(variables, powers)
        coefficients = np.linalg.lstsq(monomials, values[:, None])[0]
        box = np.array([variables.min(axis=0), variables.max(axis=0)])
        return variables, monomials, Polynomial(np.eye(k), powers, coefficients, box)

    def residuals(flat: Array) -> Array:
        _, monomials, link = linked(flat)
        return (monomials @ link.coefficients)[:, 0] - values

    def jacobian(flat: Array) -> Array:  # Kaufman's: the part that refitting the link cannot absorb
        variables, monomials, link = linked(flat)
        moves = _moves(points, variables, link)
        return moves - monomials @ np.linalg.lstsq(monomials, moves)[0]

    start = start / ((points @ start).std(axis=0) + _PRECISION)
    best = optimize.least_squares(
        residuals, start.ravel(), jacobian, ftol=1e-4, max_nfev=_EVALUATIONS
    )
    # The search may leave the directions nearly parallel, and the box would then be badly skewed.
    frame = np.linalg.qr(best.x.reshape(-1, k)).Q
    frame /= (points @ frame).std(axis=0) + _PRECISION
    return frame, linked(frame)[2]


def powers_up_to(degree: int, variables: int) -> Array:
    choices = combinations_with_replacement(range(variables + 1), degree)
    return np.array([np.bincount(choice, minlength=variables + 1)[1:] for choice in choices])


def _monomials(variables: Array, powers: Array) -> Array:
    monomials = np.ones((len(variables), len(powers)))
    for variable, power in zip(variables.T, powers.T, strict=True):
        monomials *= np.vander(variable, power.max() + 1, increasing=True)[:, power]
    return monomials


def _with_ones(points: Any) -> Any:
    ones = np.ones((points.shape[0], 1))
    return (
        sparse.hstack([points, ones], "csr")
        if sparse.issparse(points)
        else np.hstack([points, ones])
    )


def _affine(weights: Array, rank: int) -> tuple[Array, Polynomial]:
    """The map x ↦ x @ weights[:-1] + weights[-1], as at most `rank` directions and a link."""
    directions, sizes, outputs = np.linalg.svd(weights[:-1], full_matrices=False)
    rank = min(rank, len(sizes))
    coefficients = np.vstack([weights[-1], sizes[:rank, None] * outputs[:rank]])
    link = Polynomial(np.eye(rank), powers_up_to(1, rank), coefficients, np.zeros((2, rank)))
    return directions[:, :rank], link


def leverages(points: Array, directions: Array, link: Polynomial) -> Array:
    """How far each point drew a fit of least squares towards itself, from 0 to 1."""
    variables = points @ directions @ link.mix
    design = np.hstack([_monomials(variables, link.powers), _moves(points, variables, link)])
    span = linalg.orth(design / (np.linalg.norm(design, axis=0) + _PRECISION), rcond=1e-7)
    return (span**2).sum(axis=1)


def _moves(points: Array, variables: Array, link: Polynomial) -> Array:
    """The slope of each point's value in each entry of the directions."""
    return (points[:, :, None] * link.slopes(variables)[:, None, :, 0]).reshape(len(points), -1)
