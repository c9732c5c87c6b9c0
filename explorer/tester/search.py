"""Search the k-dimensional subspaces of the kept directions, in place of section 5.3's net."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning.cells import Cells
from explorer.learning.frames import orthonormal, sine
from explorer.learning.junta import Junta
from explorer.learning.regression import GRID_DIMENSIONS, Mean, merit, regress

# More of each of these searches better, and takes longer.
_SCREENED = 4000  # points that rank the starting frames
_RANDOM_STARTS = 4  # for each unit of effort
_CLIMBS, _SETTLED = 8, 0.01  # the most Gauss-Newton steps, and the size that ends them

_SAME = 0.3  # the sine under which two frames are one: more merges distinct optima
_AGREE = 0.85  # the cosine over which two functions are one witness: more lists near copies
_WORTH = 0.005  # the merit that a direction below the noise floor must add: less admits noise
_FLAT = 1e-3  # an axis with less of the curvature takes no step, which would be mostly noise


@dataclass
class SubspaceSearch:
    """Values of f at Gaussian points, with the points' coordinates along the top eigenvectors.

    `effort` is how many starts a search follows to their optima.
    """

    coordinates: Array
    values: Array
    kept: int
    effort: int
    rng: np.random.Generator
    amounts: bool = False  # if so, a fit's merit is the share of variance that it explains
    polished: Junta[Mean] | None = None
    planes: tuple[Array, Array] | None = None  # normals and thresholds, that touch the boundary
    flat: bool = False  # whether they seem to be all of it
    _found: dict[int, list[Junta[Mean]]] = field(default_factory=dict)

    def means(self, k: int) -> Algorithm[list[Junta[Mean]]]:
        """Locally best estimates of E[f | at most k directions], best first."""
        known = [self._between_planes(k)] if self.planes else []
        if self.planes and self.flat and GRID_DIMENSIONS <= len(self.planes[1]) <= k:
            return known
        least = max(min(k, self.kept, GRID_DIMENSIONS), 1)
        best = yield from self._optima(least)
        for dimension in range(least + 1, min(k, GRID_DIMENSIONS) + 1):
            fits = yield from self._optima(dimension)
            if fits[0].merit > best[0].merit + _WORTH:
                best = fits
        if self.polished and self.polished.k <= k:
            score = merit(self.polished(self.coordinates), self.values, self.amounts)
            known.append(replace(self.polished, merit=score))
        # A network takes long to train, so previews do without.
        if (
            min(k, self.kept) > GRID_DIMENSIONS
            and self.effort > 1
            and not (self.polished or self.flat)
        ):
            fits = yield from self._optima(min(k, self.kept))
            if fits[0].merit > best[0].merit:
                best = fits
        return _distinct([*known, *best])

    def _between_planes(self, k: int) -> Junta[Mean]:
        """The means in the cells between k of the planes. The least useful go, one by one."""
        assert self.planes is not None
        normals, thresholds = self.planes

        def fitted(chosen: tuple[int, ...]) -> Junta[Mean]:
            frame = orthonormal(normals[:, chosen])
            inner, points = frame.T @ normals[:, chosen], self.coordinates @ frame
            cells, left_out = Cells.fitted(inner, thresholds[list(chosen)], points, self.values)
            return Junta(
                frame, replace(cells, planes=chosen), merit(left_out, self.values, self.amounts)
            )

        chosen = tuple(range(len(thresholds)))
        while len(chosen) > k:
            chosen = max(combinations(chosen, len(chosen) - 1), key=lambda c: fitted(c).merit)
        return fitted(chosen)

    def _optima(self, dimension: int) -> Algorithm[list[Junta[Mean]]]:
        if dimension not in self._found:
            starts = yield from self._starts(dimension)
            fits = []
            for frame in starts:
                fits.append((yield from self._climb(frame)))
            self._found[dimension] = _distinct(fits)
        return self._found[dimension]

    def _starts(self, dimension: int) -> Algorithm[list[Array]]:
        """The most promising among the first axes and random frames."""
        axes = np.eye(self.coordinates.shape[1])
        if self.kept <= dimension or dimension > GRID_DIMENSIONS:
            return [axes[:, :dimension]]
        frames = [axes[:, :dimension]]
        for draw in self.rng.standard_normal((_RANDOM_STARTS * self.effort, self.kept, dimension)):
            frames.append(axes[:, : self.kept] @ orthonormal(draw))
        fits = []
        for frame in frames:
            fits.append((yield from self._fit(frame, slice(_SCREENED))))
        return [fit.directions for fit in _distinct(fits)[: self.effort]]

    def _climb(self, frame: Array) -> Algorithm[Junta[Mean]]:
        """Alternate fitting the link with Gauss-Newton steps on the frame."""
        fit = yield from self._fit(frame)
        dimension = frame.shape[1]
        if self.kept <= dimension:
            return fit
        for _ in range(_CLIMBS if self.effort > 1 and dimension <= GRID_DIMENSIONS else 2):
            means, slopes = fit.link.slopes(self.coordinates @ fit.directions)
            gradient = self.coordinates.T @ (slopes * (self.values - means)[:, None])
            gradient[self.kept :] = 0
            gradient -= fit.directions @ (fit.directions.T @ gradient)
            step = gradient @ np.linalg.pinv(slopes.T @ slopes, rcond=_FLAT)
            moved = yield from self._fit(orthonormal(fit.directions + step))
            if moved.merit < fit.merit - _WORTH:
                break
            fit = moved
            if np.linalg.norm(step) < _SETTLED:
                break
        return fit

    def _fit(self, frame: Array, rows: slice = slice(None)) -> Algorithm[Junta[Mean]]:
        points, values = self.coordinates[rows] @ frame, self.values[rows]
        return Junta(frame, *(yield from regress(points, values, self.amounts, self.rng)))


def unlike(fits: list[Junta], coordinates: Array) -> list[int]:
    """The indices of the fits that do not nearly agree with an earlier one."""
    shapes: dict[int, Array] = {}
    for index, fit in enumerate(fits):
        shape = fit(coordinates)
        shape = shape / (np.linalg.norm(shape) + 1e-300)
        if all(shape @ other < _AGREE and shape.any() for other in shapes.values()):
            shapes[index] = shape
    return list(shapes)


def _distinct(fits: list[Junta[Mean]]) -> list[Junta[Mean]]:
    """Best first, without the fits that lie close to a better one."""
    chosen: list[Junta[Mean]] = []
    for fit in sorted(fits, key=lambda fit: -fit.merit):
        if all(sine(fit.directions, other.directions) > _SAME for other in chosen):
            chosen.append(fit)
    return chosen
