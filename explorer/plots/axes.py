"""Axes that hold still from one checkpoint to the next."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.learning.frames import orthonormal
from explorer.questions.result import Result, uphill

_ALONG, _NEAR = 0.95, 0.85  # the cosines of 18° and 32°
MIXED = "uv"
_MARGIN = 0.1  # of a new range, on each side of its marks
_LEAST_FILL = 0.4  # a range stays until its marks leave it, or fill less of it than this


def hidden_names(result: Result, directions: Array | None) -> list[str]:
    """For each direction, the hidden one that it lies along, where k forces a choice of them."""
    hidden = metadata(result.function).directions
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
        self._range = 0.0, 0.0

    def start_run(self) -> None:
        """Forget the directions. The spectrum's scale stays, so that a setting's effect shows."""
        self._drawn = {}

    def of_spectrum(self, lowest: float, highest: float) -> tuple[float, float]:
        """The range of an axis that shows marks from `lowest` to `highest`."""
        (bottom, top), span = self._range, highest - lowest
        if lowest < bottom or highest > top or span < _LEAST_FILL * (top - bottom):
            self._range = lowest - _MARGIN * span, highest + _MARGIN * span
        return self._range

    def of_gradients(self, result: Result) -> Array:
        """Turns the first columns of `gradient_coordinates` into the plane that is drawn."""
        kept = slice(max(result.kept, 2))
        basis = _eigenvectors(result)[:, kept]
        self._drawn.setdefault("gradients", basis * uphill(result)[kept])
        return self._turn("gradients", result, basis)

    def of_link(self, result: Result) -> Array:
        """The k × k rotation from the link's coordinates to the ones that are drawn."""
        if metadata(result.function).is_model and result.subspace is not None:
            return np.eye(result.options.k)  # the picture must match `result.loadings`
        basis = result.subspace
        if basis is None:
            basis = _eigenvectors(result)[:, : len(result.axes)] @ result.axes
        turn = np.eye(result.options.k)
        used = slice(result.used)
        turn[used, used] = self._turn("link", result, basis[:, used])
        return turn

    def _turn(self, name: str, result: Result, basis: Array) -> Array:
        target = basis.copy()
        f = metadata(result.function)
        hidden = f.plane if f.directions is None and f.coordinates else f.directions
        for known in (self._drawn.get(name), None if result.subspace is None else hidden):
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
    columns = result.spectrum.gradient_coordinates
    return columns / (np.linalg.norm(columns, axis=0) + 1e-300)
