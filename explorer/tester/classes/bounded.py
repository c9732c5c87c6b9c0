"""Links of bounded smoothness (Definition 2.6) or bounded surface area (Definition 2.7).

Both start from estimates of E[f | u]. Where the bound binds, they search on a grid, and on fewer
directions too. Measuring a link costs no queries.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, Oracle
from explorer.learning.grid import Grid
from explorer.learning.junta import Junta
from explorer.learning.regression import GRID_DIMENSIONS
from explorer.tester import operators
from explorer.tester.classes.juntas import Juntas, Sign
from explorer.tester.classes.small_area import small_area
from explorer.tester.classes.smooth import Clipped, centre_for, smooth
from explorer.tester.search import SubspaceSearch

_CELLS = {1: 256, 2: 96, 3: 36, 4: 16, 5: 10}  # along each axis, by dimension
_CUTS = 1536  # where a ±1 link on a line may change its sign
_MEASURED = 30_000  # points that measure a link's area
_MARGIN = 3  # standard errors that are added to that area
_HALVINGS = 6  # of the mass that a trimmed link keeps


@dataclass(frozen=True)
class _Bounded(Juntas, ABC):
    @property
    @abstractmethod
    def smoothness(self) -> float:
        """An s for which every member is s-smooth."""

    @abstractmethod
    def _restricted(
        self, mean: Junta, excess: float, search: SubspaceSearch
    ) -> Algorithm[list[Link]]:
        """Members on the frame of `mean`, whose sign has `excess` times the area that is safe."""

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Junta]]:
        fits, seen = [], set()
        while k:
            means, binds = (yield from search.means(k)), False
            for mean in means:
                if (key := mean.directions.tobytes()) in seen:
                    continue
                seen.add(key)
                links: list[Link] = [Sign(mean.link)]
                area = yield from _most_area(links[0], mean.k, search.rng)
                if (excess := area / (self.smoothness * operators.AREA_PER_S + 1e-300)) > 1:
                    links = yield from self._restricted(mean, excess, search)
                    binds = True
                points = search.coordinates @ mean.directions
                scored = [
                    Junta(mean.directions, g, (g(points) * search.values).mean()) for g in links
                ]
                fits.append(max(scored, key=lambda fit: fit.merit))
            k = min(means[0].k - 1, GRID_DIMENSIONS) if binds else 0
        return fits


@dataclass(frozen=True)
class Smooth(_Bounded):
    s: float

    @property
    def smoothness(self) -> float:
        return self.s

    def _restricted(
        self, mean: Junta, excess: float, search: SubspaceSearch
    ) -> Algorithm[list[Link]]:
        centre = centre_for(search.values.mean(), abs(search.values).mean())
        links: list[Link] = [Clipped(Sign(mean.link), 1 / excess, centre)]
        if cells := _CELLS.get(mean.k):
            links.append((yield from smooth(_table(mean, cells), self.s, search.effort > 1)))
        return links

    def describe(self, k: int, link: Link | None = None) -> str:
        return f"{super().describe(k)} that is {self.s:g}-smooth"


@dataclass(frozen=True)
class SmallArea(_Bounded):
    area: float

    @property
    def smoothness(self) -> float:
        return self.area / operators.AREA_PER_S

    def _restricted(
        self, mean: Junta, excess: float, search: SubspaceSearch
    ) -> Algorithm[list[Link]]:
        if cells := (_CELLS | {1: _CUTS}).get(mean.k):
            return [(yield from small_area(_table(mean, cells), self.area, search.effort > 1))]
        return [(yield from self._trimmed(mean, search))]

    def _trimmed(self, mean: Junta, search: SubspaceSearch) -> Algorithm[Link]:
        """The sign of `mean` on as much of the mass as the area allows, by bisection."""
        link = _Trimmed(Sign(mean.link), 0.0, 1.0 if search.values.mean() >= 0 else -1.0)
        for halvings in range(1, _HALVINGS + 1):
            wider = replace(link, mass=link.mass + 0.5**halvings)
            if (yield from _most_area(wider, mean.k, search.rng)) <= self.area:
                link = wider
        return link

    def describe(self, k: int, link: Link | None = None) -> str:
        return f"{super().describe(k)} that is ±1, with surface area at most {self.area:g}"


@dataclass(frozen=True, eq=False)
class _Trimmed:
    """`of` on a halfspace of this Gaussian mass, and a constant outside."""

    of: Link
    mass: float
    outside: float

    def __call__(self, points: Array) -> Array:
        return np.where(points[:, 0] < ndtri(self.mass), self.of(points), self.outside)


def _table(mean: Junta, cells: int) -> Array:
    return Grid.of(mean.link, mean.k, cells).values.astype(np.float32)


def _most_area(link: Link, dimension: int, rng: np.random.Generator) -> Algorithm[float]:
    area = yield from Oracle(link).serve(operators.surface_area(dimension, _MEASURED, rng))
    return area.value + _MARGIN * area.error
