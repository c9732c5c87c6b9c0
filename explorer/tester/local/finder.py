"""Collect local gradients until they span the directions that f reads.

Every gradient of a junta lies in its hidden subspace, and so does every normal of its boundary.
If two points differ only outside the directions known so far and still have different labels,
then the boundary between them has a normal that is new.
"""

from collections.abc import Sequence

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm, Budget
from explorer.tester.local.gradients import (
    STALLED,
    Gradient,
    SmoothedGradient,
    batch_size,
    principal_axes,
)
from explorer.tester.local.tangent import TangentPlane, normal_cost, normals_and_thresholds
from explorer.tester.local.votes import (
    RADIUS,
    Segment,
    Voter,
    pair_across,
    pairs_in_a_cell,
    pairs_off,
)
from explorer.tester.samples import at_most
from explorer.tester.spectrum import Spectrum, spectrum_size

# An error is about the tangent of the angle to the truth. A smaller one costs more queries.
_ROUGH = 0.12  # of a normal, before the next is sought
_CORNER = 0.012  # at which a normal that a corner has bent is seen to stall
FINEST = 6e-4  # past this, the score can no longer tell
_LINK_COST = 30  # over the budget, the error at which queries are better spent on the link
_USABLE = 0.7  # the most for a direction that a learner can start from
_NEW = 0.4  # the most for a direction to count as new: more admits mere errors
_MARGIN, _WIDEST = 4, 0.4  # errors around a known plane: more hide it better, and new ones too
_SLIGHT = 0.02  # a boundary this near to planes is flat: less is fooled by their own errors

# Shares of the budget. More makes a step surer, and is lost where that step finds nothing.
_NOISE = 0.05  # to measure the flip rate
_CHECK, _FEWEST_VOTES = 0.025, 50  # to look for a pair of points with different labels
_CHECKS_BELOW_K = 4  # times as much, while fewer than k directions are known
_FLAT_VOTES = 2500  # at most, to look for a curve in the boundary
_ONE_MORE, _FURTHER = 0.9, 0.3  # spent, at most, after direction k + 1, and after any later one
_REFINING = 0.75  # of what is left: the rest fits the link
_SOFT = 0.45  # of what is left, for gradients on a soft boundary: the rest is the learner's
_SECOND_LOOK = 0.5  # of what is left, to measure the planes again, away from their corners

# A wider radius sees past coarser rounding, but more of f's curvature.
_RADII = RADIUS * 10.0 ** np.arange(-1, 3)  # of finite differences, tried in turn
_REPEATS = 4  # of a rough one, at most, before normals are tried in its place
_EXACT = 0.005  # a larger error, that more queries do not lower, is left to the learner
_CLEARANCE, _WIDE = 3, 0.8  # of a second look: from other planes, and its radius × their count
_UNCROSSED = 0.9  # of the signal that it keeps, since a few of its queries cross another plane

_MISSES = 3  # points without a normal that show a soft boundary: fewer can happen by chance
_SOFT_BATCHES = 2  # for a gradient on a soft boundary: more make it clearer, but leave fewer
_SOFT_POINTS = 8  # such gradients for each direction, at most
_SOFT_COST = 30  # batches for each direction in the budget, past which more of them are taken
_CELL = 15  # points × signal² for each cell: with fewer, some cells get the wrong label


class DirectionFinder:
    """The local gradients of a run, from at most this many `queries`."""

    def __init__(self, n: int, k: int, queries: int, rng: np.random.Generator) -> None:
        self._n, self._k, self._queries, self._rng = n, k, queries, rng
        self.batch = batch_size(n) + 1  # the most queries that one step of `refine` takes
        self._error = float(np.clip(_LINK_COST / max(queries, 1), FINEST, _ROUGH))  # to aim for
        self.voter = Voter(n, rng)
        self.gradients: list[Gradient] = []
        self.complete = False  # whether no label was seen to depend on any other direction
        self._undecided: list[TangentPlane] = []  # too rough to tell whether they are new
        self._earlier: list[tuple[Array, float]] = []  # directions from PCA, and their errors

    @property
    def planes(self) -> list[TangentPlane]:
        return [gradient for gradient in self.gradients if isinstance(gradient, TangentPlane)]

    @property
    def reliable(self) -> bool:
        """Whether the gradients are complete, and no ripple, corner or rounding has turned one."""
        stuck = [each for each in self.gradients if each.stalled or each not in self.planes]
        return self.complete and all(each.error < _EXACT for each in stuck)

    @property
    def axes(self) -> tuple[Array, Array]:
        """The directions found, as columns from the clearest down, and their errors."""
        estimates = [*self._earlier, *((each.direction, each.error) for each in self.gradients)]
        directions = np.reshape([direction for direction, _ in estimates], (-1, self._n)).T
        return principal_axes(directions, np.array([error for _, error in estimates]))

    @property
    def cuts(self) -> tuple[Array, Array]:
        """The planes' normals as columns, and their thresholds."""
        return normals_and_thresholds(self.planes)

    @property
    def cells_cost(self) -> int:
        """The Gaussian points that tell the label of each cell between the planes."""
        return int(_CELL * 2 ** len(self.planes) / self.voter.signal**2)

    @property
    def shown(self) -> tuple[Array, Array]:
        """Where the gradients of f itself were taken, and their directions, as rows."""
        sharp = [each for each in self.gradients if not isinstance(each, SmoothedGradient)]
        points, directions = [each.point for each in sharp], [each.direction for each in sharp]
        return np.reshape(points, (-1, self._n)), np.reshape(directions, (-1, self._n))

    def find_sharp(self, least_signal: float = 0) -> Algorithm[None]:
        """Gradients of f itself: finite differences of smooth values, then boundary normals.

        If f's signs have less than the `least_signal`, neither this nor `find_soft` goes on.
        """
        self._budget = yield from Budget.of(self._queries)
        yield from self.voter.measure(int(_NOISE * self._queries))
        if self.voter.signal < least_signal:
            self._budget = yield from Budget.of(0)
        elif self.voter.smooth:
            yield from at_most(self._budget.left, self._add_differences())
        yield from self._add_normals(_ROUGH, self._k)
        if not (self.complete and self.planes):
            return
        refining = yield from Budget.of(int(_REFINING * (self._budget.left - self.cells_cost)))
        error = max(self._error, _CORNER)
        yield from self.refine(refining.left, error, self.planes + self._undecided)
        if len(bent := [plane for plane in self.planes if plane.stalled]) < len(self.planes) / 2:
            yield from at_most(refining.left, self._look_again(bent, error))
        yield from self.refine(refining.left, self._error, self.planes + self._undecided)
        # Another search finds normals that are so nearly parallel that rough ones hid them.
        error = max(plane.expected_error for plane in self.planes)
        for plane in self._undecided:
            self._add_if_new(plane)
        self._undecided = []
        if 2 * self._cost(error) < self._budget.left:
            yield from self._add_normals(error, 1)
            self.complete = bool(self.gradients)

    def find_soft(self, spectrum: Spectrum, radius: float) -> Algorithm[None]:
        """Add gradients of a smoothed f to the spectrum's vectors, until k directions are clear."""
        self._earlier = list(zip(spectrum.vectors.T, spectrum.vector_errors, strict=False))
        yield from at_most(_SOFT * self._budget.left, self._add_smoothed(radius))

    def refine(self, queries: int, error: float, gradients: Sequence[Gradient]) -> Algorithm[None]:
        """Spend up to `queries` on the roughest of `gradients`, until all reach this `error`."""
        for _ in range(queries // self.batch):
            rough = [each for each in gradients if each.expected_error > error and not each.stalled]
            if not rough:
                break
            yield from max(rough, key=lambda each: each.expected_error).refine()

    def is_flat(self) -> Algorithm[bool]:
        """Whether the planes seem to be the whole boundary. Doubtful ones get a second look."""
        if not self.complete or len(self.planes) < len(self.gradients):
            return False
        flat, bent = (yield from self._cells_are_pure()), not self.reliable
        queries = _SECOND_LOOK * (self._budget.left - self.cells_cost)
        doubtful = bent or (not flat and len(self.planes) > 1)
        if doubtful and len(self.planes) * self._cost(self._error) < queries:
            yield from at_most(queries, self._look_again(self.planes, self._error))
            # Bent planes may be all that made a cell impure.
            return self.reliable and (flat or (bent and (yield from self._cells_are_pure())))
        return flat

    def _look_again(self, planes: list[TangentPlane], error: float) -> Algorithm[None]:
        """Measure each plane far from the others, where no corner bends it, and over a radius
        that rounding cannot disturb. A curved boundary stalls there, and keeps its old planes."""
        misses = 0
        for old in sorted(planes, key=lambda plane: -plane.error):
            index = self.gradients.index(old)
            pair = pair_across(old.point, *self.cuts, self.planes.index(old), _CLEARANCE)
            plane, radius = old, _WIDE / len(self.planes)
            if segment := (yield from at_most(self._check(), self.voter.differing(pair))):
                point = yield from self.voter.bisect(segment, radius / (4 * _CLEARANCE))
                plane = TangentPlane(point, _UNCROSSED * self.voter.signal, self._rng, radius)
                yield from self.refine(self._budget.left, error, [plane])
            if plane.error < max(old.error, STALLED * error):
                self.gradients[index] = plane
            misses += self.gradients[index] is old
            if misses > len(self.planes) // _MISSES:
                return

    def _cells_are_pure(self) -> Algorithm[bool]:
        """Whether no cell between the planes is seen to hold both labels."""
        margin = min(_MARGIN * max(plane.error for plane in self.planes) + _SLIGHT, _WIDEST)
        pairs = self.voter.differing(pairs_in_a_cell(*self.cuts, margin, self._rng))
        spare = self._budget.left - self.cells_cost
        queries = max(min(spare / 2, _FLAT_VOTES * self.voter.size), self._check())
        return (yield from at_most(min(queries, self._budget.left), pairs)) is None

    def _add_differences(self) -> Algorithm[None]:
        """Each is taken where f is steepest outside the known directions, among a few points."""
        radii = _RADII
        while self._affords(self.batch):
            count = int(np.clip(self._check() / 4, 1, 2**19 // self._n))
            points, others = pairs_off(self.axes[0], self._rng)(count)
            rises = (yield points + _RADII[-1] * (others - points)) - (yield points.copy())
            tried = []
            for radius in radii:
                tried.append(Gradient(points[abs(rises).argmax()].copy(), radius, self._rng))
                yield from tried[-1].refine()
                if tried[-1].error < _EXACT:
                    break
            best = np.argmin([gradient.error for gradient in tried])
            radii = radii[best : best + 1]
            yield from self.refine(_REPEATS * self.batch, _SLIGHT, [tried[best]])
            if tried[best].error > _ROUGH / 2 or not self._add_if_new(tried[best]):
                break
        yield from self.refine(self._budget.left // 2, _EXACT / 2, self.gradients)

    def _add_normals(self, error: float, count: int) -> Algorithm[None]:
        """Find new normals to this `error`, or to the least that leaves room for `count`."""
        left = self._budget.left
        error = max(error, np.exp(-_REFINING * left / count / self._cost(np.exp(-1))))
        if error < _USABLE:
            yield from at_most(left, self._collect_normals(error))

    def _collect_normals(self, error: float) -> Algorithm[None]:
        self.complete, misses = False, 0
        while len(self.gradients) < self._n:
            queries = self._check() * (_CHECKS_BELOW_K if len(self.gradients) < self._k else 1)
            segment = yield from at_most(queries, self._crossing(*self.axes))
            if segment is None:
                break
            if not self._affords(self._cost(error)):
                return
            point = yield from self.voter.bisect(segment, RADIUS)
            plane = TangentPlane(point, self.voter.signal, self._rng)
            if (yield from self.voter.is_sharp(point, segment)):
                queries = min(2 * (self._cost(error) + self.batch), self._budget.left)
                yield from self.refine(queries, error, [plane])
            if plane.error > STALLED * min(error, plane.expected_error):
                misses += 1
                if misses >= _MISSES + len(self.gradients):
                    return
            elif not self._add_if_new(plane):
                if len(self.gradients) >= self._k or len(self._undecided) >= _MISSES:
                    break
                # A known plane may be so rough that it was found again. Refine, and try again.
                self._undecided.append(plane)
                yield from self.refine(self._budget.left // 4, error / 3, self.planes)
        self.complete = bool(self.gradients)

    def _add_smoothed(self, radius: float) -> Algorithm[None]:
        """The learner needs a start within the link's detail, and a better one if that is cheap."""
        cheapness = min(np.sqrt(_SOFT_COST * self.batch * self._k / self._queries), 1)
        for _ in range(_SOFT_POINTS * self._k):
            axes, errors = self.axes
            if (clear := (errors <= min(2 * radius, _USABLE) * cheapness).sum()) >= self._k:
                return
            segment = yield from self._crossing(axes[:, :clear], errors[:clear])
            point = yield from self.voter.bisect(segment, radius / 4)
            gradient = SmoothedGradient(point, radius, self._rng)
            for _ in range(_SOFT_BATCHES):
                yield from gradient.refine()
            self.gradients.append(gradient)

    def _add_if_new(self, gradient: Gradient) -> bool:
        """Keep `gradient` if it leaves the span of the others by more than errors explain."""
        self.gradients.append(gradient)
        most = max(_NEW, 1.5 * max(each.error for each in self.gradients))
        if not (new := (self.axes[1] < most).sum() == len(self.gradients)):
            self.gradients.pop()
        return new

    def _crossing(self, axes: Array, errors: Array) -> Algorithm[Segment]:
        """A segment across the boundary, and orthogonal to `axes`."""
        moves = (axes * np.minimum(_MARGIN * errors, _WIDEST)).T
        return self.voter.differing(pairs_off(axes, self._rng), moves)

    def _check(self) -> int:
        return int(max(_CHECK * self._queries, _FEWEST_VOTES * self.voter.size))

    def _cost(self, error: float) -> int:
        return normal_cost(self._n, self.voter.signal, error)

    def _affords(self, cost: int) -> bool:
        count, left = len(self.gradients), self._budget.left
        if count < self._k:
            return left > cost / 2
        share = _ONE_MORE if count == self._k else _FURTHER
        return count < spectrum_size(self._n, self._k) and left - cost > (1 - share) * self._queries
