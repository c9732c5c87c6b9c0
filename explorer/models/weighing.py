"""From fitted directions to loadings: a weight for each column, and error bars from refits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.loadings import Loadings, shares
from explorer.inputs.encoding import Block, Columns
from explorer.inputs.tables import Table
from explorer.models.juntas import covariance
from explorer.models.pools import Space
from explorer.models.tracing import Reading


class Scales:
    """Weighs directions in a `space`, on some real `rows`."""

    def __init__(
        self,
        space: Space,
        rows: Table,
        reading: Reading | None,
        image_shape: tuple[int, ...] | None,
    ) -> None:
        self.points = space.points(rows)
        self._space, self._reading, self._image_shape = space, reading, image_shape
        self._terms = space.encoder.terms
        self._values = values = space.encoder.encode(rows)
        self._deviations = np.sqrt(
            ((values * values).mean(axis=0) - values.mean(axis=0) ** 2).clip(0)
        )
        columns = np.array([term.column for term in self._terms], int)
        self._listed = _listed(space.encoder, image_shape)
        self._rows = self._listed.searchsorted(columns)
        self._own = np.array([term.level is None for term in self._terms], bool)
        self._categories = [
            np.flatnonzero(columns == column)
            for column in np.setdiff1d(columns, columns[self._own])
        ]

    def centred(self, directions: Array) -> Array:
        """The same on known rows, with each category's levels measured from their average."""
        directions, centre = directions.copy(), self._space.centre
        for terms in self._categories:
            if centre is not None and np.isclose(centre[terms].sum(), 1):
                directions[terms] -= centre[terms] @ directions[terms]
        return directions

    def loadings(self, directions: Array, importance: Array, refits: Sequence[Array]) -> Loadings:
        """`importance` is each direction's share of the junta's change."""
        lifted = self._space.lift(directions)[0]
        weights = self._weights(lifted)
        if self._reading is None:
            influence, read = shares(np.sqrt(weights**2 @ importance)), np.ones(len(weights), bool)
        else:
            influence, read = self._reading
        errors = term_errors = stability = None
        if refits:
            matches = [self._matched(directions, refit) for refit in refits]
            again = np.array([self._space.lift(match)[0] for match, _ in matches])
            errors = _root_mean_square(np.array([self._weights(one) for one in again]) - weights)
            term_errors = _root_mean_square(again - lifted)
            stability = np.mean([cosines for _, cosines in matches], axis=0)
        correlations = self._correlations(lifted, np.asarray(self.points @ directions))
        return assemble(
            self._space.encoder,
            lifted,
            self._image_shape,
            correlations=correlations,
            weights=weights,
            influence=influence,
            read=read,
            errors=errors,
            stability=stability,
            term_errors=term_errors,
        )

    def _weights(self, lifted: Array) -> Array:
        weights = np.zeros((len(self._listed), lifted.shape[1]))
        weights[self._rows[self._own]] = (lifted * self._deviations[:, None])[self._own]
        for terms in self._categories:
            weights[self._rows[terms[0]]] = (self._values[:, terms] @ lifted[terms]).std(axis=0)
        return weights

    def _correlations(self, lifted: Array, coordinates: Array) -> Array:
        standard = _divided(coordinates - coordinates.mean(axis=0), coordinates.std(axis=0))
        covariances = self._values.T @ standard / len(standard)
        correlations = np.zeros((len(self._listed), lifted.shape[1]))
        correlations[self._rows[self._own]] = _divided(covariances, self._deviations[:, None])[
            self._own
        ]
        weights = self._weights(lifted)
        for terms in self._categories:
            row = self._rows[terms[0]]
            correlations[row] = _divided((covariances * lifted)[terms].sum(axis=0), weights[row])
        return correlations

    def _matched(self, directions: Array, refit: Array) -> tuple[Array, Array]:
        """In the span of `refit`, the directions closest to ours, and their correlations."""
        k = directions.shape[1]
        joint = covariance(np.asarray(self.points @ np.hstack([directions, refit])))
        mix = np.linalg.lstsq(joint[k:, k:], joint[k:, :k])[0]
        cosines = np.sqrt(
            _divided((joint[k:, :k] * mix).sum(axis=0), joint.diagonal()[:k]).clip(0, 1)
        )
        return self.centred(refit @ mix), cosines


def assemble(
    encoder: Columns | Block,
    directions: Array,
    image_shape: tuple[int, ...] | None,
    term_errors: Array | None = None,
    **arrays: Any,
) -> Loadings:
    """`directions` and `term_errors` are on the encoder's terms."""
    terms = encoder.terms
    scales = np.array([[term.scale] for term in terms])
    return Loadings(
        features=[encoder.name(column) for column in _listed(encoder, image_shape)],
        image_shape=image_shape,
        terms=[(encoder.name(term.column), term.level) for term in terms],
        coefficients=directions / scales,
        coefficient_errors=None if term_errors is None else term_errors / scales,
        **arrays,
    )


def _listed(encoder: Columns | Block, image_shape: tuple[int, ...] | None) -> Array:
    """Every column, but of a sparse matrix only those that were fitted: it may have millions."""
    sparse = isinstance(encoder, Block) and image_shape is None
    return np.array([term.column for term in encoder.terms]) if sparse else np.arange(encoder.width)


def _divided(top: Array, bottom: Array) -> Array:
    return top / np.where(bottom > 0, bottom, np.inf)


def _root_mean_square(differences: Array) -> Array:
    return np.sqrt((differences**2).mean(axis=0))
