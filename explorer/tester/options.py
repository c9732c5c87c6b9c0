"""The options of a run, checked once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from explorer import checks
from explorer.checks import Array, Function, Seed

MAX_K = 8
MAX_QUERIES = 10**9
MIN_QUERIES = {"explicit": 100, "implicit": 1_000}
DEFAULT_QUERIES = {"explicit": 200_000, "implicit": 4_000_000}
DEFAULT_T = {"explicit": 0.15, "implicit": 0.2}
T_RANGE = (0.0001, 5)
NAMED_CLASSES = ("halfspace", "intersection")


@dataclass(frozen=True)
class Family:
    """A parametric class of links, for `among=`.

    `link(U, parameters)` maps (m, k) coordinates to m values in [-1, 1], and `bounds` holds a
    (low, high) pair for each parameter.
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


Among: TypeAlias = str | Family | Sequence[Function | Family] | None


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
        classes = {"s": s, "surface_area": surface_area, "among": among}
        if len(given := [name for name, value in classes.items() if value is not None]) > 1:
            raise ValueError(f"{' and '.join(given)} each name a class. Give only one of them.")
        if s is not None:
            s = None if s == np.inf else checks.number("s", s, 0, np.inf)
        if surface_area is not None:
            surface_area = checks.number("surface_area", surface_area, 0, np.inf)
        t = checks.number("t", DEFAULT_T[method] if t is None else t, *T_RANGE)
        budget = DEFAULT_QUERIES[method] if queries is None else queries
        budget = checks.whole("queries", budget, MIN_QUERIES[method], MAX_QUERIES)
        polish = bool(polish) and method == "explicit"
        return cls(
            n,
            k,
            s,
            surface_area,
            _checked_class(among),
            t,
            budget,
            method,
            polish,
            checks.seed(rng),
        )

    @property
    def restricted(self) -> bool:
        """Whether the witness must come from a class smaller than all k-juntas."""
        return any(bound is not None for bound in (self.s, self.surface_area, self.among))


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


def _checked_class(among: Among) -> Among:
    if among is None or isinstance(among, Family):
        return among
    remedy = f"Choose from {NAMED_CLASSES}, or pass a list of links or an explorer.Family."
    if isinstance(among, str):
        if among not in NAMED_CLASSES:
            raise ValueError(f"Unknown class among={among!r}. {remedy}")
        return among
    listed = isinstance(among, Sequence) and len(among) > 0
    if not (listed and all(callable(link) or isinstance(link, Family) for link in among)):
        raise TypeError(f"among={among!r} is no class. {remedy}")
    return tuple(among)
