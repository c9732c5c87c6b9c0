"""The options of a run, checked once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer import checks
from explorer.checks import Function, Seed
from explorer.tester.classes import Among, Juntas, class_of

MAX_K = 8
MAX_QUERIES = 10**9
MIN_QUERIES = {"explicit": 100, "implicit": 1_000}
DEFAULT_QUERIES = {"explicit": 200_000, "implicit": 4_000_000}
DEFAULT_T = {"explicit": 0.15, "implicit": 0.2}
T_RANGE = (0.0001, 5)


@dataclass(frozen=True)
class Options:
    """Everything that fixes a run, with the defaults filled in. See `explorer.estimate`."""

    n: int
    k: int
    s: float | None
    surface_area: float | None
    among: Among
    t: float
    queries: int
    method: str
    polish: bool
    rng: int

    @classmethod
    def checked(
        cls,
        f: Function,
        *,
        n: int | None = None,
        k: int = 2,
        s: float | None = None,
        surface_area: float | None = None,
        among: Among = None,
        t: float | None = None,
        queries: int | None = None,
        method: str = "explicit",
        polish: bool = True,
        rng: Seed = 0,
    ) -> Self:
        n = dimension(f, n)
        k = checks.whole("k", k, 1, np.inf)
        if k > n:
            raise ValueError(f"k = {k} is more than the n = {n} directions there are. Lower k.")
        if k > MAX_K:
            raise ValueError(f"k = {k} is past the limit of {MAX_K} directions. Lower k.")
        if method not in tuple(DEFAULT_T):
            raise ValueError(f"Unknown method {method!r}. Choose 'explicit' or 'implicit'.")
        if not isinstance(polish, bool | np.bool_):
            raise TypeError(f"polish must be True or False, but it is {polish!r}.")
        s = None if s == np.inf and surface_area is among is None else s
        class_of(s, surface_area, among, n)
        t = checks.number("t", DEFAULT_T[method] if t is None else t, *T_RANGE)
        budget = DEFAULT_QUERIES[method] if queries is None else queries
        budget = checks.whole("queries", budget, MIN_QUERIES[method], MAX_QUERIES)
        polish = bool(polish) and method == "explicit"
        among = tuple(among) if isinstance(among, list) else among
        return cls(n, k, s, surface_area, among, t, budget, method, polish, checks.seed(rng))

    @property
    def witnesses(self) -> Juntas:
        """The class that the witness must come from."""
        return class_of(self.s, self.surface_area, self.among, self.n)

    @property
    def restricted(self) -> bool:
        """Whether the witness must come from a class smaller than all k-juntas."""
        return self.witnesses != Juntas()


def dimension(f: Function, n: int | None) -> int:
    """The number of inputs of `f`: the given `n`, or its own `.n`."""
    if not callable(f):
        raise TypeError(
            f"f must be callable, but it is a {type(f).__name__}. "
            "Wrap a fitted model with explorer.from_model(model, X)."
        )
    own = getattr(f, "n", None)
    if n is None and own is None:
        raise TypeError("n is missing, and f has no .n. Pass n=, the number of inputs of f.")
    checked = checks.whole("n", own if n is None else n, 1, checks.MAX_N)
    if own is not None and own != checked:
        raise ValueError(f"n = {n}, but f.n = {own}. Leave n out.")
    return checked
