"""Polynomial links. They have few parameters, so a few runs can pin them down."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from math import comb

import numpy as np
from scipy import linalg, optimize

from explorer.core.checks import Array

_EVALUATIONS = 40  # of variable projection; a search that needs more is seldom the best one
_SEARCHED = 4  # principal components of the values that the directions are searched on
_BOX = 0.25  # standard deviations. A box is rounded to these, or it would hold the extreme points
_PRECISION = 1e-10  # a guard against dividing by 0
# For `fit_polynomial`: more monomials follow steeper tails, and take longer.
_HIGHEST, _MOST_MONOMIALS, _POINTS_FOR_A_MONOMIAL = 12, 130, 6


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
        values = _monomials(inside, self.powers) @ self.coefficients
        if (far := (variables != inside).any(axis=1)).any():
            beyond = (variables - inside)[far]
            values[far] += np.einsum("mv,mvo->mo", beyond, self.slopes(inside[far]))
        return values

    @property
    def degree(self) -> int:
        return int(self.powers.sum(axis=1).max())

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


def fit_ridge_function(
    points: Array, values: Array, start: Array, degree: int
) -> tuple[Array, Polynomial]:
    """Directions and a polynomial of them, by variable projection (Hokanson and Constantine, 2018).

    For given directions the best polynomial is a linear fit, so only the directions are searched,
    and only where `start` is not zero. `values` has a column for each output.
    """
    points, k, free = points.astype(float), start.shape[1], start != 0
    powers = powers_up_to(degree, k)
    axes = np.linalg.svd(values - values.mean(axis=0), full_matrices=False).Vh
    leading = values @ axes[:_SEARCHED].T

    def directions(flat: Array) -> Array:
        full = np.zeros(free.shape)
        full[free] = flat
        return full

    def linked(frame: Array, values: Array = leading) -> tuple[Array, Array, Polynomial]:
        variables = points @ frame
        monomials = _monomials(variables, powers)
        coefficients = np.linalg.lstsq(monomials, values)[0]
        steps = variables / _BOX
        box = _BOX * np.array([np.floor(steps.min(axis=0)), np.ceil(steps.max(axis=0))])
        return variables, monomials, Polynomial(np.eye(k), powers, coefficients, box)

    def residuals(flat: Array) -> Array:
        _, monomials, link = linked(directions(flat))
        return (monomials @ link.coefficients - leading).ravel()

    def jacobian(flat: Array) -> Array:  # Kaufman's: the part that refitting the link cannot absorb
        variables, monomials, link = linked(directions(flat))
        moves = _moves(points, link.slopes(variables), free).reshape(len(points), -1)
        return (moves - monomials @ np.linalg.lstsq(monomials, moves)[0]).reshape(leading.size, -1)

    found = start / ((points @ start).std(axis=0) + _PRECISION)
    with suppress(np.linalg.LinAlgError):  # LAPACK's SVD can fail on a singular Jacobian
        best = optimize.least_squares(
            residuals, found[free], jacobian, ftol=1e-4, max_nfev=_EVALUATIONS
        )
        found = directions(best.x)
    # The search may leave the directions nearly parallel, and the box would then be badly skewed.
    frame = np.linalg.qr(found).Q
    frame /= (points @ frame).std(axis=0) + _PRECISION
    return found, linked(frame, values)[2].after(np.linalg.lstsq(found, frame)[0])


def fit_polynomial(points: Array, values: Array, weights: Array, reach: float) -> Polynomial:
    """By weighted least squares within ±`reach`. Leaving one point out chooses the degree."""
    k, most = points.shape[1], min(len(points) // _POINTS_FOR_A_MONOMIAL, _MOST_MONOMIALS)
    sizes = [size for degree in range(_HIGHEST + 1) if (size := comb(degree + k, k)) <= most]
    powers = np.array(sorted(powers_up_to(len(sizes) - 1, k), key=sum))
    targets = values * weights**0.5
    q, r = np.linalg.qr(_monomials(points / reach, powers) * weights[:, None] ** 0.5)

    def left_out_error(size: int) -> float:
        basis = q[:, :size]  # which spans the first monomials
        spare = (1 - np.vecdot(basis, basis)).clip(_PRECISION)
        return float(np.linalg.norm((targets - basis @ (targets @ basis)) / spare))

    size = min(sizes, key=left_out_error)
    coefficients = np.linalg.solve(r[:size, :size], targets @ q[:, :size])
    box = np.outer([-1, 1], np.ones(k))
    return Polynomial(np.eye(k) / reach, powers[:size], coefficients[:, None], box)


def powers_up_to(degree: int, variables: int) -> Array:
    choices = combinations_with_replacement(range(variables + 1), degree)
    return np.array(
        [np.bincount(np.array(choice, int), minlength=variables + 1)[1:] for choice in choices]
    )


def _monomials(variables: Array, powers: Array) -> Array:
    monomials = np.ones((len(powers), len(variables)))
    for variable, power in zip(variables.T, powers.T, strict=True):
        monomials[power > 0] *= np.vander(variable, power.max() + 1, True).T[power[power > 0]]
    return monomials.T


def leverages(points: Array, directions: Array, link: Polynomial) -> Array:
    """How far each point drew a fit of least squares towards itself, from 0 to 1.

    An entry of the directions that is zero is taken to have been held there.
    """
    variables = points @ directions @ link.mix
    slopes = link.mix @ link.slopes(variables).sum(axis=2, keepdims=True)
    moves = _moves(points, slopes, directions != 0)[:, 0]
    design = np.hstack([_monomials(variables, link.powers), moves])
    span = linalg.orth(design / (np.linalg.norm(design, axis=0) + _PRECISION), rcond=1e-7)
    return (span**2).sum(axis=1)


def _moves(points: Array, slopes: Array, free: Array) -> Array:
    """The slope of each value in each `free` entry of the directions: (point, output, entry)."""
    terms, owners = np.nonzero(free)
    return points[:, None, terms] * slopes.transpose(0, 2, 1)[:, :, owners]
