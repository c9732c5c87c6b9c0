"""From directions on terms to loadings on the user's columns, with error bars from replicates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from explorer.core.checks import Array
from explorer.core.loadings import Loadings, Terms
from explorer.inputs.base import Space
from explorer.inputs.tables import Table
from explorer.models.explain.links import covariance
from explorer.models.explain.surrogate import Surrogate

ARRAYS = ("correlations", "weights", "influence", "read", "errors", "stability")


class ColumnStatistics:
    """The terms of a `space` on some real `rows`. Results have a row for each listed column."""

    def __init__(self, space: Space, rows: Table) -> None:
        self._values = values = space.encoder.encode(rows)
        self.deviations = np.sqrt(
            ((values * values).mean(axis=0) - values.mean(axis=0) ** 2).clip(0)
        )
        listed = space.encoder.listed
        self._size, self._rows = len(listed), listed.searchsorted(space.columns)
        several = np.flatnonzero(np.bincount(self._rows) > 1)
        self._several = {row: np.flatnonzero(self._rows == row) for row in several.tolist()}
        self._own = np.array([term.level is None for term in space.encoder.terms])

    def weights(self, directions: Array) -> Array:
        """The standard deviation of what each column adds, with the sign of its strongest term.

        A category's levels have signs of their own, so its weight has none.
        """
        by_term = directions * self.deviations[:, None]
        weights = np.zeros((self._size, directions.shape[1]))
        weights[self._rows] = by_term
        for row, terms in self._several.items():
            strongest = by_term[terms[abs(by_term[terms]).argmax(axis=0)]].diagonal()
            sign = np.sign(strongest) if self._own[terms].any() else 1
            weights[row] = sign * (self._values[:, terms] @ directions[terms]).std(axis=0)
        return weights

    def correlations(self, coordinates: Array) -> Array:
        """Of each column with each coordinate. For several terms, the multiple correlation."""
        standard = _divided(coordinates - coordinates.mean(axis=0), coordinates.std(axis=0))
        by_term = _divided(self._values.T @ standard / len(standard), self.deviations[:, None])
        correlations = np.zeros((self._size, coordinates.shape[1]))
        correlations[self._rows] = by_term
        for row, terms in self._several.items():
            centred = self._values[:, terms] - self._values[:, terms].mean(axis=0)
            slopes, _, rank, _ = np.linalg.lstsq(centred, standard)
            # Adjusted, or a category of many levels would seem to move with anything.
            freedom = max(len(standard) - rank, 1) / len(standard)
            left = (1 - (centred @ slopes).var(axis=0)) / freedom
            sign = np.where(by_term[terms[0]] < 0, -1, 1) if self._own[terms[0]] else 1
            correlations[row] = sign * np.sqrt((1 - left).clip(0))
        return correlations


def matched(points: Any, directions: Array, replicate: Array) -> tuple[Array, Array]:
    """A replicate's directions in the order, sign and scale of ours, and their correlations."""
    k = directions.shape[1]
    joint = covariance(np.asarray(points @ np.hstack([directions, replicate])))
    deviations = np.sqrt(joint.diagonal())
    correlations = _divided(joint, np.outer(deviations, deviations))[:k, k:]
    ours, theirs = linear_sum_assignment(-abs(correlations))
    best = correlations[ours, theirs]
    scales = _divided(np.sign(best) * deviations[:k], deviations[k + theirs])
    return replicate[:, theirs] * scales, abs(best)


def assemble(surrogate: Surrogate, arrays: dict[str, Any]) -> Loadings:
    """From the `arrays` that a saved file holds."""
    encoder, directions, units = surrogate.encoder, surrogate.junta.directions, surrogate.units
    errors, stable = arrays.get("term_errors"), arrays.get("stable_terms", True)
    terms = Terms(
        names=[(term.name, term.level) for term in encoder.terms],
        features=encoder.listed.searchsorted([term.column for term in encoder.terms]),
        coefficients=directions * units,
        errors=None if errors is None else errors * abs(units),
        weights=surrogate.weights,
        unstable=(directions != 0) & np.logical_not(stable),
    )
    return Loadings(
        features=[encoder.name(column) for column in encoder.listed],
        image_shape=encoder.image_shape,
        terms=terms,
        **{name: arrays[name] for name in ARRAYS if name in arrays},
    )


def root_mean_square(differences: Sequence[Array]) -> Array:
    return np.sqrt(np.mean(np.square(differences), axis=0))


def _divided(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.inf)
