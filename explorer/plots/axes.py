"""Axes that hold still from one checkpoint to the next."""

import numpy as np

from explorer.checks import Array
from explorer.offers import offers
from explorer.result import Result, uphill
from explorer.tester.frames import orthonormal

_ALONG, _NEAR = 0.95, 0.85  # the cosines of 18° and 32°
MIXED = "uv"


def hidden_names(result: Result, directions: Array | None) -> list[str]:
    """For each direction, the hidden one that it lies along, where k forces a choice of them."""
    hidden = offers(result.function).directions
    if hidden is None or directions is None or hidden.shape[1] != 2 or result.options.k > 1:
        return []
    return [_name(cosines) for cosines in abs(directions.T @ hidden)]


def _name(cosines: Array) -> str:
    """Close eigenvalues mix their eigenvectors, and then the name says so."""
    if cosines.max() > _NEAR:
        nearest = "uv"[cosines.argmax()]
        return nearest if cosines.max() > _ALONG else f"≈{nearest}"
    return MIXED if np.linalg.norm(cosines) > _NEAR else ""


class SteadyAxes:
    """Eigenvectors are defined only up to signs and rotations. This picks among those.

    It stays within what was recovered, and turns the axes as close as they can get to the
    hidden directions, or else to where they were last drawn.
    """

    def __init__(self) -> None:
        self._drawn: dict[str, Array] = {}

    def of_gradients(self, result: Result) -> Array:
        """Turns the first columns of `gradient_coordinates` into the plane that is drawn."""
        kept = slice(max(result.kept, 2))
        basis = _eigenvectors(result)[:, kept]
        self._drawn.setdefault("gradients", basis * uphill(result)[kept])
        return self._turn("gradients", result, basis)

    def of_link(self, result: Result) -> Array:
        """The k × k rotation from the link's coordinates to the ones that are drawn."""
        if offers(result.function).features and result.subspace is not None:
            return np.eye(result.options.k)  # the picture must match `result.loadings`
        basis = result.subspace
        if basis is None:
            assert result.link_axes is not None
            basis = _eigenvectors(result)[:, : len(result.link_axes)] @ result.link_axes
        turn = np.eye(result.options.k)
        used = slice(result.used)
        turn[used, used] = self._turn("link", result, basis[:, used])
        return turn

    def _turn(self, name: str, result: Result, basis: Array) -> Array:
        target = basis.copy()
        hidden = None if result.subspace is None else offers(result.function).directions
        for known in (self._drawn.get(name), hidden):
            if known is not None:
                count = min(known.shape[1], basis.shape[1])
                target[:, :count] = known[:, :count]
        turn = orthonormal(basis.T @ target)
        self._drawn[name] = basis @ turn
        return turn


def _eigenvectors(result: Result) -> Array:
    """In R^n, or under the implicit method as combinations of the anchors."""
    if result.eigenvectors is not None:
        return result.eigenvectors
    columns = result.gradient_coordinates
    return columns / (np.linalg.norm(columns, axis=0) + 1e-300)
