"""A user's own class C, searched together with its averaged class C* (Definition 5.6).

The best member may read directions outside the kept ones. f hardly depends on those, so
independent Gaussian coordinates stand in for them, and the link averages over them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from explorer.core import checks
from explorer.core.calls import without_exit
from explorer.core.checks import Array, Function, Link
from explorer.core.oracle import Algorithm
from explorer.core.reading import Reading
from explorer.learning.junta import Junta
from explorer.tester.classes.family_search import Member, local_optima
from explorer.tester.classes.juntas import Juntas
from explorer.tester.search import SubspaceSearch

_NODES = 128  # of the average; more make it truer, and slower
_PROBES, _PROBED = 16, 500  # members and points that show whether a family gives labels
_SOURCE = "A link in among="
_GAIN_OUTSIDE = 0.02  # the correlation that leaving the kept directions must add, to beat chance


@dataclass(frozen=True)
class Family:
    """A parametric class of links, for `among=`.

    `link(U, parameters)` maps (m, k) coordinates to m labels or values in [-1, 1], and
    `bounds` holds a (low, high) pair for each parameter.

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
class Averaged:
    """u ↦ the mean of member(u @ inside + z), over the rows z of `outside`."""

    member: Link
    inside: Array
    outside: Array

    def __call__(self, points: Array) -> Array:
        centres = points @ self.inside
        return np.mean([self.member(centres + z) for z in self.outside], axis=0)


@dataclass(frozen=True)
class UserClass(Juntas):
    """A user's links and families, on any k of the `n` directions."""

    links: tuple[Function | Family, ...]
    listed: bool  # whether the user gave a list
    n: int
    fixed_axes = fixed_k = True
    search_is_evidence = False  # it climbs from a few starts, and can miss a rare class

    def describe(self, k: int, link: Link | None = None) -> str:
        if link is None:
            return "your own"
        return f"among[{_member_in(link).index}]" if self.listed else "a member of your class"

    def parameters(self, link: Link) -> Array:
        return _member_in(link).parameters

    def is_averaged(self, link: Link) -> bool:
        return isinstance(link, Averaged)

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Junta]]:
        families = [_member(index, link, k) for index, link in enumerate(self.links)]
        kept = max(search.kept, 1)
        fits: list[Junta] = []
        for extra in sorted({0, min(k, self.n - kept)}):
            if kept + extra < k:
                continue
            outside = search.rng.standard_normal((len(search.values), extra))
            points = np.c_[search.coordinates[:, :kept], outside]
            best = yield from local_optima(
                families, points, search.values, k, search.effort, search.rng
            )
            found = [Junta(frame, link, merit) for merit, frame, link in best]
            if extra:
                least = max((fit.merit + _GAIN_OUTSIDE for fit in fits), default=-np.inf)
                found = [_averaged(fit, kept) for fit in found if fit.merit > least]
            fits += found
        axes = np.eye(search.coordinates.shape[1], kept)
        return [replace(fit, directions=axes @ fit.directions) for fit in fits]


def _member_in(link: Link) -> Member:
    return cast(Member, link.member if isinstance(link, Averaged) else link)


def _member(index: int, link: Function | Family, k: int) -> Member:
    """Any one member. A plain link is a family without parameters."""
    bounds = np.reshape(link.bounds if isinstance(link, Family) else (), (-1, 2)).T.astype(float)
    member, rng = (
        Member(index, partial(_checked, link), bounds, bounds[0]),
        np.random.default_rng(0),
    )
    points = rng.standard_normal((_PROBED, k))
    seen = np.concatenate([member.drawn(rng)(points) for _ in range(_PROBES)])
    if not (reading := Reading(seen, literally=True, source=_SOURCE)).bounded:
        raise ValueError(f"{_SOURCE} returned {seen[abs(seen).argmax()]:.7g}, outside [-1, 1].")
    return replace(member, link=partial(_read, reading, member.link))


def _checked(link: Function | Family, points: Array, parameters: Array) -> Array:
    points, parameters = points.copy(), parameters.copy()  # the link may write into them
    call = (link.link, points, parameters) if isinstance(link, Family) else (link, points)
    return checks.values(without_exit(*call), len(points), _SOURCE)


def _read(
    reading: Reading, link: Callable[[Array, Array], Array], points: Array, parameters: Array
) -> Array:
    return reading.read(link(points, parameters))


def _averaged(fit: Junta, kept: int) -> Junta:
    frame, inside = np.linalg.qr(fit.directions[:kept])
    nodes = ndtri(
        qmc.Sobol(len(fit.directions) - kept, scramble=False).random(_NODES) + 0.5 / _NODES
    )
    link = Averaged(fit.link, inside, nodes @ fit.directions[kept:])
    return replace(fit, directions=frame, link=link)
