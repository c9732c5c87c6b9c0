"""The best correlation with a known function h of up to 3 coordinates, bounded from above.

This is section 5.3's net, refined only where the best subspace may still lie. It costs no queries.
"""

from dataclasses import dataclass
from functools import cache, cached_property, reduce
from heapq import heapify, heappop, heappush
from itertools import combinations, product
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm, blocks

_CELLS = {1: 4096, 2: 384, 3: 80}  # along each axis
_REACH = {1: 5.0, 2: 3.6, 3: 2.6}  # the outermost cells go on for ever
MOST_DIRECTIONS = max(_CELLS)

_LEVELS = 10  # how often a patch of directions may be halved
_LOOKUPS = 80_000_000  # the most work for one bound: about a second
_SETTLED = 0.02  # the margin, as a share of h's height, at which the refining stops
_LINES = (16, 40_000)  # the fewest and the most that measure a patch
# Points on a line, which average h over the other directions, by (h's dimension, k).
_ALONG = {(1, 1): 1, (2, 1): 34, (3, 1): 89, (3, 2): 13}
_LATTICE = (1, 55)  # Fibonacci's, for those 89 points in a plane
_SHIFTS = 128  # between two points of a lattice


@dataclass(frozen=True, eq=False)
class StepFunction:
    """A function that is constant on each cell of a cube."""

    values: Array

    @classmethod
    def of(cls, link: Link, dimension: int) -> Algorithm[Self]:
        cells = _CELLS[dimension]
        centres = (2 * (np.arange(cells) + 0.5) / cells - 1) * _REACH[dimension]
        values = np.empty((cells,) * dimension, dtype=np.float32)
        for rows in blocks(values.size, dimension):
            index = np.unravel_index(np.arange(rows.start, rows.stop), values.shape)
            values.flat[rows] = link(centres[np.column_stack(index)])
            yield
        return cls(values.clip(-1, 1))

    def __call__(self, points: Array) -> Array:
        return self.at(points.T.copy())

    def at(self, coordinates: Array) -> Array:
        """The values at points whose first axis is the coordinate. It overwrites them."""
        cells, reach = len(self.values), _REACH[self.values.ndim]
        coordinates += reach
        coordinates *= cells / (2 * reach)
        index = coordinates.clip(0, cells - 1, out=coordinates).astype(np.int32)
        return self.values.take(reduce(lambda flat, axis: flat * cells + axis, index))

    @cached_property
    def height(self) -> float:
        return float(abs(self.values).max())

    @cached_property
    def rotation_rate(self) -> float:
        """The most that E|h(Rx) − h(x)| can be, for each radian of a rotation R in a plane.

        It sums the jump across each face, times the Gaussian flow through that face.
        """
        cells, dimension = len(self.values), self.values.ndim
        edges = np.linspace(-1, 1, cells + 1)[1:-1] * _REACH[dimension]
        density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        mass = np.diff(ndtr(edges), prepend=0, append=1)
        moment = abs(np.diff(density, prepend=0, append=0))  # E[|x|; x in the cell]

        def flow(across: int, along: int) -> float:
            factors = [{across: density, along: moment}.get(i, mass) for i in range(dimension)]
            jumps = abs(np.diff(self.values, axis=across))
            return (jumps * reduce(np.multiply.outer, factors)).sum()

        planes = combinations(range(dimension), 2)
        return float(np.linalg.norm([flow(i, j) + flow(j, i) for i, j in planes]))


class _Patch(NamedTuple):
    """A square on a face of the cube. It stands for the directions that pass through it."""

    rank: float  # minus the bound on every subspace in it
    margin: float  # how much of that bound is allowance
    level: int  # its sides are 2^(1 − level) long
    face: int
    centre: list[float]


def best_correlation(
    h: StepFunction, k: int, halfspace: bool, risk: float, rng: np.random.Generator
) -> Algorithm[float]:
    """A bound on E[h·g] over the halfspaces g, or the k-juntas for a k below h's dimension.

    One direction names a subspace E: its axis if k = 1, and otherwise its normal. A patch's bound
    is an estimate of E|A_E h| at its centre, plus Hoeffding's margin, plus what turning within
    the patch can change. Only the patches that hold the best E, one a level, share the risk.
    """
    free, work, k = h.values.ndim - 1, 0, 1 if halfspace else k
    width = h.height * (2 if halfspace else 1)  # of the range of what each line adds
    hoeffding = width * np.sqrt(np.log((_LEVELS + 1) / risk) / 2)

    def measured(level: int, face: int, centres: Array, cap: float) -> list[_Patch]:
        nonlocal work
        nearest = np.hypot(1, np.linalg.norm((abs(centres) - 0.5**level).clip(0), axis=1))
        turns = h.rotation_rate * 0.5**level * np.sqrt(free) / nearest
        lines = int(np.clip((hoeffding / (turns.mean() + 1e-9)) ** 2, *_LINES))
        work += len(centres) * lines * _ALONG[free + 1, k]
        means = _line_means(h, np.insert(centres, face, 1, axis=1), k, lines, rng)
        # Lines come in order along the axis, so a halfspace is a cut in their list.
        cuts = abs(means.sum(axis=1, keepdims=True) - 2 * means.cumsum(axis=1))
        sums = cuts.max(axis=1) if halfspace else abs(means).sum(axis=1)
        margins = turns + hoeffding / np.sqrt(lines)
        bounds = np.minimum(sums / lines + margins, cap)
        rows = zip(bounds.tolist(), margins.tolist(), centres.tolist(), strict=True)
        return [_Patch(-bound, margin, level, face, centre) for bound, margin, centre in rows]

    patches = [measured(0, face, np.zeros((1, free)), np.inf)[0] for face in range(free + 1)]
    heapify(patches)
    corners = np.array(list(product((-0.5, 0.5), repeat=free)))
    while free and work < _LOOKUPS:
        if patches[0].margin <= _SETTLED * width or patches[0].level == _LEVELS:
            break
        rank, _, level, face, centre = heappop(patches)
        for patch in measured(level + 1, face, centre + corners * 0.5**level, -rank):
            heappush(patches, patch)
        yield
    return min(-patches[0].rank, h.height)


def _line_means(
    h: StepFunction, directions: Array, k: int, lines: int, rng: np.random.Generator
) -> Array:
    """For each direction's E, independent and unbiased estimates of A_E h at Gaussian points."""
    dimension = directions.shape[1]
    frames = np.linalg.qr(directions[..., None], mode="complete")[0].astype(np.float32)
    frames = frames if k == 1 else frames[..., ::-1]  # E's axes come first
    quantiles = rng.random((k, lines))
    quantiles[0] = (np.arange(lines) + quantiles[0]) / lines
    count = _ALONG[dimension, k]
    mesh = np.empty((dimension, count, lines), dtype=np.float32)
    mesh[:k] = ndtri(quantiles)[:, None]
    for row, step in zip(mesh[k:], _LATTICE, strict=False):
        row[:] = _shifted_lattices(count, step)[rng.integers(count * _SHIFTS, size=lines)].T
    means = [h.at(np.tensordot(frame, mesh, 1)).mean(axis=0) for frame in frames]
    return np.array(means, dtype=float)


@cache
def _shifted_lattices(count: int, step: int) -> Array:
    """One coordinate of a lattice of Gaussian quantiles, with a row for each shift."""
    shifts = (np.arange(count * _SHIFTS)[:, None] + 0.5) / (count * _SHIFTS)
    return ndtri((shifts + step * np.arange(count) / count) % 1).astype(np.float32)
