"""Linear models, as a few directions and a link of degree one. Points may be sparse."""

from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import lsmr

from explorer.core.checks import Array
from explorer.learning.polynomial import Polynomial, powers_up_to

_ITERATIONS = 150  # of L-BFGS or LSMR; more only sharpen a fit that is already exact
_RANK, _NEGLIGIBLE = 16, 1e-3  # the most axes of several amounts, and the least size of one
_PENALTY = 0.01  # of logistic regression. Answers have no noise, so it need only keep a fit finite
_PRECISION = 1e-10  # the solver's tolerance, and a guard against dividing by 0


def least_squares(
    points: Any, values: Array, start: tuple[Array, Array] | None
) -> tuple[Array, Polynomial]:
    """Reduced-rank regression of the columns of `values`.

    `start` has directions, whose zeros stay, and an affine link's coefficients, whose slopes stay.
    Without it, each direction moves the values along one of their principal axes.
    """
    if start is not None:
        slopes = start[1][1:]
    else:
        _, sizes, axes = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
        slopes = axes[: max((sizes[:_RANK] > _NEGLIGIBLE * sizes[0]).sum(), 1)]
    directions = np.zeros((points.shape[1], len(slopes)))
    stack = sparse.hstack if sparse.issparse(points) else np.hstack
    for j, wanted in enumerate((values @ np.linalg.pinv(slopes)).T):
        terms = np.ones(len(directions), bool) if start is None else start[0][:, j] != 0
        design = stack([points[:, terms], np.ones((len(values), 1))])
        sizes = np.sqrt((design * design).mean(axis=0)) + _PRECISION
        found = lsmr(design / sizes, wanted, 0, _PRECISION, _PRECISION, maxiter=_ITERATIONS)[0]
        directions[terms, j] = (found / sizes)[:-1]
    design = np.c_[np.ones(len(values)), points @ directions]
    return directions, affine(np.linalg.lstsq(design, values)[0])


def logistic(
    points: Any, chances: Array, start: tuple[Array, Array] | None
) -> tuple[Array, Polynomial]:
    """Reduced-rank logistic regression: softmax(link[0] + points @ directions @ link[1:]).

    `chances` has a column for each class. `start` has the directions, whose zeros stay, and the
    link. Without it, the model has one direction fewer than there are classes.
    """
    contrasts = linalg.helmert(chances.shape[1])
    full = np.zeros((points.shape[1], len(contrasts))), np.vstack([0 * contrasts[0], contrasts])
    directions, link = start or full
    free = (directions != 0) | (start is None)
    truth, size = np.ascontiguousarray(chances.T, points.dtype), int(free.sum())

    def parts(flat: Array) -> tuple[Array, Array]:
        moved = np.zeros(free.shape)
        moved[free] = flat[:size]
        return moved, flat[size:].reshape(link.shape)

    def loss(flat: Array) -> tuple[float, Array]:
        moved, outputs = parts(flat)
        weights = moved @ outputs[1:]
        # A row for each class, which is the fast way round.
        scores = np.ascontiguousarray((points @ weights.astype(points.dtype)).T)
        scores += outputs[0, :, None].astype(points.dtype)
        scores -= scores.max(axis=0)
        odds = np.exp(scores.clip(-30))  # smaller numbers would be subnormal, and slow
        total = odds.sum(axis=0)
        errors = odds / total - truth
        slope = points.T @ errors.T + _PENALTY * weights
        value = (np.log(total) - (scores * truth).sum(axis=0)).sum(dtype=float)
        of_link = np.vstack([errors.sum(axis=1), moved.T @ slope])
        gradient = np.r_[(slope @ outputs[1:].T)[free], of_link.ravel()]
        return value + _PENALTY / 2 * (weights**2).sum(), gradient

    first = np.r_[directions[free], link.ravel()]
    options = {"maxiter": _ITERATIONS, "ftol": 1e-6}
    best = optimize.minimize(loss, first, jac=True, method="L-BFGS-B", options=options)
    directions, link = parts(best.x)
    return directions, affine(link)


def affine(coefficients: Array) -> Polynomial:
    """The link u ↦ coefficients[0] + u @ coefficients[1:]."""
    k = len(coefficients) - 1
    return Polynomial(
        np.eye(k), powers_up_to(1, k), coefficients, np.outer([-np.inf, np.inf], np.ones(k))
    )
