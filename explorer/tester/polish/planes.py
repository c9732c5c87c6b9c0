"""Polish a boundary that is made of planes, by refining their normals."""

from dataclasses import replace

from explorer.core.oracle import Algorithm
from explorer.learning.cells import Cells
from explorer.learning.frames import orthonormal
from explorer.learning.junta import Junta
from explorer.learning.regression import Mean
from explorer.tester.local.finder import FINEST, DirectionFinder
from explorer.tester.local.tangent import normals_and_thresholds


class HyperplanePolisher:
    """Refines the planes of `finder` that `cells` uses. The mean in each cell stays as it is."""

    def __init__(self, finder: DirectionFinder, cells: Cells) -> None:
        self._finder, self._cells = finder, cells
        self._planes = [finder.planes[index] for index in cells.planes]

    @property
    def best(self) -> Junta[Mean]:
        normals, thresholds = normals_and_thresholds(self._planes)
        frame = orthonormal(normals)
        cells = replace(self._cells, normals=frame.T @ normals, thresholds=thresholds)
        return Junta(frame, cells, 0.0)

    def rounds(self, queries: int) -> list[int]:
        return [queries]

    def improve(self, queries: int) -> Algorithm[None]:
        return self._finder.refine(queries, FINEST, self._planes)
