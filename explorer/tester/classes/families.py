"""A user's own class C, searched together with its averaged class C* (Definition 5.6).

The best member may read directions outside the kept ones. f hardly depends on those, so
independent Gaussian coordinates stand in for them, and the link averages over them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from explorer.core import checks
from explorer.core.checks import Array, Function, Link
from explorer.core.oracle import Algorithm
from explorer.learning.frames import orthonormal
from explorer.tester.classes.juntas import Juntas
from explorer.tester.search import Fit, SubspaceSearch

# All fitted.
_SCREENED, _CLIMBED = 2000, 10_000  # points
_NODES = 128  # of the average
_GAIN_OUTSIDE = 0.02  # the correlation that leaving the kept directions has to add
_STARTS, _FEWEST_STARTS = 60, 8  # for each unit of effort: in all, and for each family
_CLIMBS, _MOST_EFFORT = 150, 4  # steps for each unit of effort, up to this many units
_FIRST_STRIDE, _LAST_STRIDE = 0.3, 1e-3
_GROW, _SHRINK = 1.4, 0.95  # the stride, after a better and a worse step


@dataclass(frozen=True)
class Family:
    """A parametric class of links, for `among=`.

    `link(U, parameters)` maps (m, k) coordinates to m values in [-1, 1], and `bounds` holds a
    (low, high) pair for each parameter.

    >>> slabs = explorer.Family(lambda U, p: abs(U[:, 0]) < p[0], bounds=[(0, 3)])
    >>> f = explorer.functions.slab(n=5, width=1)
    >>> explorer.estimate(f, k=1, among=slabs, queries=20_000).parameters.round(1)
    array([1.])
    """

    link: Callable[[Array, Array], Any]
    bounds: Sequence[tuple[float, float]]

    def __post_init__(self) -> None:
        if not callable(self.link):
            raise TypeError(f"A Family's link must be callable, but it is {self.link!r}.")
        box = np.asarray(self.bounds, dtype=float)
        pairs = box.ndim == 2 and box.shape[1] == 2
        if box.size and not (pairs and np.isfinite(box).all() and (box[:, 0] <= box[:, 1]).all()):
            raise ValueError(
                f"bounds is {self.bounds!r}. Give a finite (low, high) pair for each parameter."
            )


@dataclass(frozen=True, eq=False)
class Member:
    """One link of a family. `position` runs from 0 to 1 between each parameter's bounds.

    It does so evenly in asinh, so that generous bounds do not hide the values near zero.
    """

    index: int  # in the user's list
    family: Family
    position: Array

    @property
    def parameters(self) -> Array:
        bounds = np.reshape(self.family.bounds, (-1, 2)).T
        low, high = np.arcsinh(bounds)
        return np.sinh(low + self.position * (high - low)).clip(*bounds)

    def __call__(self, points: Array) -> Array:
        output = self.family.link(points.copy(), self.parameters)
        return checks.values(output, len(points), source="A link in among=")


@dataclass(frozen=True, eq=False)
class Averaged:
    """u ↦ the mean of member(u @ inside + z), over the rows z of `outside`."""

    member: Link
    inside: Array
    outside: Array

    def __call__(self, points: Array) -> Array:
        centres = points @ self.inside
        return np.mean([self.member(centres + z) for z in self.outside], axis=0)


@dataclass(frozen=True)
class Own(Juntas):
    """A user's links and families, on any k of the `n` directions."""

    links: tuple[Function | Family, ...]
    listed: bool  # whether the user gave a list
    n: int
    fixed_axes = fixed_k = True

    def describe(self, k: int, member: int | None) -> str:
        if member is None:
            return "your own"
        return f"among[{member}]" if self.listed else "a member of your class"

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Fit]]:
        families = [_as_family(link) for link in self.links]
        kept = max(search.kept, 1)
        fits: list[Fit] = []
        for extra in sorted({0, min(k, self.n - kept)}):
            if kept + extra < k:
                continue
            stand_ins = search.rng.standard_normal((len(search.values), extra))
            points = np.c_[search.coordinates[:, :kept], stand_ins]
            found = yield from _optima(families, points, k, search)
            if extra:
                least = max((fit.merit + _GAIN_OUTSIDE for fit in fits), default=-np.inf)
                found = [_averaged(fit, kept) for fit in found if fit.merit > least]
            fits += found
        axes = np.eye(search.coordinates.shape[1], kept)
        return [replace(fit, frame=axes @ fit.frame) for fit in fits]


def _as_family(link: Function | Family) -> Family:
    return link if isinstance(link, Family) else Family(partial(_fixed, link), ())


def _fixed(link: Function, points: Array, parameters: Array) -> Any:
    return link(points)


def _averaged(fit: Fit, kept: int) -> Fit:
    frame, inside = np.linalg.qr(fit.frame[:kept])
    nodes = ndtri(qmc.Sobol(len(fit.frame) - kept, scramble=False).random(_NODES) + 0.5 / _NODES)
    link = Averaged(fit.link, inside, nodes @ fit.frame[kept:])
    return replace(fit, frame=frame, link=link, averaged=True)


def _optima(
    families: list[Family], points: Array, k: int, search: SubspaceSearch
) -> Algorithm[list[Fit]]:
    """Screen random members on random frames, then climb from the best by random steps."""
    rng, values = search.rng, search.values

    def scored(frame: Array, member: Link, count: int) -> Fit:
        return Fit(frame, member, (member(points[:count] @ frame) * values[:count]).mean())

    starts = []
    for index, family in enumerate(families):
        for _ in range(max(_STARTS // len(families), _FEWEST_STARTS) * search.effort):
            member = Member(index, family, rng.random(len(family.bounds)))
            starts.append(
                scored(orthonormal(rng.normal(size=(points.shape[1], k))), member, _SCREENED)
            )
            yield
    fits = []
    for start in sorted(starts, key=lambda fit: -fit.merit)[: search.effort]:
        assert isinstance(start.link, Member)
        best, member, stride = scored(start.frame, start.link, _CLIMBED), start.link, _FIRST_STRIDE
        for _ in range(_CLIMBS * min(search.effort, _MOST_EFFORT)):
            frame = orthonormal(best.frame + stride * rng.normal(size=best.frame.shape))
            position = member.position + stride / 2 * rng.normal(size=member.position.shape)
            moved = replace(member, position=position.clip(0, 1))
            trial = scored(frame, moved, _CLIMBED)
            better = trial.merit > best.merit
            best, member = (trial, moved) if better else (best, member)
            stride = min(stride * (_GROW if better else _SHRINK), 1)
            if stride < _LAST_STRIDE:
                break
            yield
        fits.append(replace(best, member=member.index, parameters=member.parameters))
    return fits
