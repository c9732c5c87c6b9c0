"""The classes that a witness may come from, and the one place that reads the options for them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from explorer.core import checks
from explorer.core.checks import Function
from explorer.tester.classes.bounded import SmallArea, Smooth
from explorer.tester.classes.families import Family, UserClass
from explorer.tester.classes.halfspaces import Halfspaces, Intersections
from explorer.tester.classes.juntas import Juntas

Among: TypeAlias = str | Family | Sequence[Function | Family] | None

NAMED: dict[str, Juntas] = {"halfspace": Halfspaces(), "intersection": Intersections()}


def class_of(s: float | None, surface_area: float | None, among: Among, n: int) -> Juntas:
    """The class that at most one of the three options names, for a function of `n` inputs."""
    options = {"s": s, "surface_area": surface_area, "among": among}
    if len(given := [name for name, value in options.items() if value is not None]) > 1:
        raise ValueError(f"{' and '.join(given)} each name a class. Give only one of them.")
    if s is not None:
        return Smooth(checks.number("s", s, 0, np.inf))
    if surface_area is not None:
        return SmallArea(checks.number("surface_area", surface_area, 0, np.inf))
    if among is None:
        return Juntas()
    if isinstance(among, Family):
        return UserClass((among,), False, n)
    remedy = f"Choose from {tuple(NAMED)}, or pass a list of links or an explorer.Family."
    if isinstance(among, str):
        if among not in NAMED:
            raise ValueError(f"Unknown class among={among!r}. {remedy}")
        return NAMED[among]
    listed = isinstance(among, Sequence) and len(among) > 0
    if not (listed and all(callable(link) or isinstance(link, Family) for link in among)):
        raise TypeError(f"among={among!r} is no class. {remedy}")
    return UserClass(tuple(among), True, n)
