"""Search a user's families for the parameters and the frame that score best.

Wide bounds may hold only a sliver of members that are not constant. So the search bisects along
each parameter wherever the link's values change, which needs no knowledge of their scale.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning.frames import orthonormal

# Each of these buys a better search with more time. Counts are for each unit of effort.
_SCREENED, _CLIMBED = 1000, 10_000  # points that rank the starts, and that refine the best
_STARTS, _FEWEST_STARTS = 60, 8  # in all, and for each family
_POOL, _ROUNDS = 3, 3  # the starts that are improved, and how often
_STEPS = 150  # of a climb
_MOST_EFFORT = 4  # past this, effort adds starts but does not lengthen a climb
_GRID, _BISECTIONS = 6, 40  # along a parameter
_ALIKE = 0.1  # the mean difference of two links between which there is no bisection
_FIRST_STRIDE, _LAST_STRIDE = 0.3, 1e-3  # of a climb: a smaller last one is finer, and slower
_GROW, _SHRINK = 1.4, 0.95  # the stride, after a better and a worse step


@dataclass(frozen=True, eq=False)
class Member:
    """The link of a family at some parameters."""

    index: int  # of the family, in the user's list
    link: Callable[[Array, Array], Array]
    bounds: Array  # the low ones, and the high ones
    parameters: Array

    def __call__(self, points: Array) -> Array:
        return self.link(points, self.parameters)

    def moved(self, step: Array) -> "Member":
        return replace(self, parameters=(self.parameters + step).clip(*self.bounds))

    def drawn(self, rng: np.random.Generator) -> "Member":
        """Half of the draws are even in asinh, so that wide bounds do not hide small values."""
        drawn = np.sinh(rng.uniform(*np.arcsinh(self.bounds)))
        drawn = drawn if rng.random() < 0.5 else rng.uniform(*self.bounds)
        return replace(self, parameters=np.clip(drawn, *self.bounds))


class ScoredMember(NamedTuple):
    merit: float
    frame: Array
    member: Member


def local_optima(
    families: list[Member],
    points: Array,
    values: Array,
    k: int,
    effort: int,
    rng: np.random.Generator,
) -> Algorithm[list[ScoredMember]]:
    """Screen random members on random frames, improve a pool of the best, and refine a few."""
    # Against centred values no constant scores, so none can hide a member that is partly right.
    rough = _Objective(points[:_SCREENED], values[:_SCREENED] - values.mean(), rng)
    pool = []
    for family in families * max(_STARTS // len(families), _FEWEST_STARTS) * effort:
        frame = orthonormal(rng.standard_normal((points.shape[1], k)))
        pool.append(rough.scored(frame, family.drawn(rng)))
        yield
    # One member of each family goes on whatever it scored, since a near constant may be best.
    each_family = pool[: len(families)]
    pool = _best(pool, max(_POOL * min(effort, _MOST_EFFORT), effort))
    for index in list(range(len(pool))) * _ROUNDS:
        candidate = yield from rough.along_axes(pool[index])
        pool[index] = yield from rough.climb(candidate, _STEPS // 5)
    fine, found = _Objective(points[:_CLIMBED], values[:_CLIMBED], rng), []
    finalists = [fine.scored(frame, member) for _, frame, member in pool + each_family]
    for candidate in _best(finalists, effort):
        candidate = yield from fine.along_axes(candidate)
        found.append((yield from fine.climb(candidate, _STEPS * min(effort, _MOST_EFFORT))))
    return found


def _best(candidates: list[ScoredMember], count: int) -> list[ScoredMember]:
    return sorted(candidates, key=lambda candidate: -candidate.merit)[:count]


@dataclass
class _Objective:
    """The correlation with `values` at `points`, and two ways to raise it."""

    points: Array
    values: Array
    rng: np.random.Generator

    def scored(self, frame: Array, member: Member) -> ScoredMember:
        return ScoredMember(
            member(self.points @ frame) @ self.values / len(self.values), frame, member
        )

    def along_axes(self, best: ScoredMember) -> Algorithm[ScoredMember]:
        """Search along each parameter in turn."""
        for index in self.rng.permutation(len(best.member.parameters)):
            best = self._along(best, index)
            yield
        return best

    def _along(self, start: ScoredMember, index: int) -> ScoredMember:
        """The best value of one parameter. It bisects where neighbouring members differ most."""
        _, frame, member = start
        axis, points = np.eye(len(member.parameters))[index], self.points @ frame
        low, high = (member.bounds - member.parameters)[:, index]
        steps = sorted([0.0, *np.linspace(low, high, _GRID)])
        outputs = [member.moved(step * axis)(points) for step in steps]
        gaps = list(abs(np.diff(outputs, axis=0)).mean(axis=1))
        for _ in range(_BISECTIONS):
            if gaps[at := int(np.argmax(gaps))] < _ALIKE:
                break
            steps.insert(at + 1, (steps[at] + steps[at + 1]) / 2)
            outputs.insert(at + 1, member.moved(steps[at + 1] * axis)(points))
            gaps[at : at + 1] = abs(np.diff(outputs[at : at + 3], axis=0)).mean(axis=1)
        step = steps[np.argmax(outputs @ self.values)]
        return _best([start, self.scored(frame, member.moved(step * axis))], 1)[0]

    def climb(self, best: ScoredMember, steps: int) -> Algorithm[ScoredMember]:
        """Random steps of the frame and the parameters together, with an adaptive stride."""
        stride, scales = _FIRST_STRIDE, self._scales(best)
        for _ in range(steps):
            frame = orthonormal(best.frame + stride * self.rng.standard_normal(best.frame.shape))
            trial = self.scored(frame, best.member.moved(self.rng.normal(0, stride * scales)))
            stride = min(stride * (_GROW if trial.merit > best.merit else _SHRINK), 1)
            best = trial if trial.merit > best.merit else best
            if stride < _LAST_STRIDE:
                break
            yield
        return best

    def _scales(self, candidate: ScoredMember) -> Array:
        """For each parameter, a step that changes the link by less than the link varies."""
        member, points = candidate.member, self.points[:_SCREENED] @ candidate.frame
        here, steps = member(points), np.diag(np.ptp(member.bounds, axis=0) / 2)
        for step in steps:
            for _ in range(_BISECTIONS):
                change = max(abs(member.moved(way)(points) - here).mean() for way in (step, -step))
                if change <= here.var() / 2:
                    break
                step /= 3
        return steps.diagonal()
