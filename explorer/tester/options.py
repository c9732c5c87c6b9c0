"""The options of a run, checked once."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from explorer.core import checks
from explorer.core.checks import Function, Seed
from explorer.tester.classes import Among, Juntas, class_of

MAX_K = 8
MAX_QUERIES = 10**9
MIN_QUERIES = {"explicit": 100, "implicit": 1_000}
DEFAULT_QUERIES = {"explicit": 200_000, "implicit": 4_000_000}
DEFAULT_T = {"explicit": 0.15, "implicit": 0.2}
T_RANGE = (0.0001, 5)
_KAPPA = 0.64  # Lemma 4.2's t = κ²/s². A smaller κ keeps more detail, but weakens the gradients
_LEAST_CLASS_T = 0.005  # below this, too few anchors lie near a boundary
_FIRST_ROUND = {"explicit": 4000, "implicit": 100_000}  # the fewest queries, under a tolerance
_GROWTH = 4  # from one round to the next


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
    certify: bool = False
    tolerance: float | None = None
    measures_t: bool = field(default=False, repr=False)  # if so, `t` is only the fallback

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
        t: float | Literal["auto"] | None = None,
        queries: int | None = None,
        method: str = "explicit",
        polish: bool = True,
        certify: bool = False,
        tolerance: float | None = None,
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
        for name, switch in (("polish", polish), ("certify", certify)):
            if not isinstance(switch, bool | np.bool_):
                raise TypeError(f"{name} must be True or False, but it is {switch!r}.")
        if tolerance is not None:
            tolerance = checks.number("tolerance", tolerance, 0.001, 1)
        s = None if s == np.inf and surface_area is among is None else s
        time = _time(t, method, class_of(s, surface_area, among, n).smoothness)
        budget = DEFAULT_QUERIES[method] if queries is None else queries
        budget = checks.whole("queries", budget, MIN_QUERIES[method], MAX_QUERIES)
        polish = bool(polish) and method == "explicit"
        among = tuple(among) if isinstance(among, list) else among
        asked = cls(n, k, s, surface_area, among, time, budget, method, polish, checks.seed(rng))
        certify = bool(certify) or tolerance is not None
        measures_t = t == "auto" and method == "explicit"
        return replace(asked, certify=certify, tolerance=tolerance, measures_t=measures_t)

    @property
    def rounds(self) -> list[int]:
        """The budget of each round. A run has several only if it may stop at a tolerance."""
        earlier: list[int] = []
        budget = self.queries * (_GROWTH - 1) // _GROWTH**2
        while self.tolerance is not None and budget >= _FIRST_ROUND[self.method]:
            earlier.insert(0, budget)
            budget //= _GROWTH
        return [*earlier, self.queries - sum(earlier)]

    @property
    def risk(self) -> float:
        """The chance of error in one round, so that 95% holds whichever round is the last."""
        return 0.05 / len(self.rounds)

    @property
    def score_risk(self) -> float:
        """The same for one look at the score. A round that adapts may add points and look again."""
        return self.risk / (2 if self.certify and self.polish else 1)

    @property
    def witnesses(self) -> Juntas:
        """The class that the witness must come from."""
        return class_of(self.s, self.surface_area, self.among, self.n)

    @property
    def restricted(self) -> bool:
        """Whether the witness must come from a class smaller than all k-juntas."""
        return self.witnesses != Juntas()


def _time(t: float | str | None, method: str, s: float | None) -> float:
    """The smoothing time. For "auto" it is the paper's, if the class sets a smoothness `s`."""
    if not isinstance(t, str):
        return checks.number("t", DEFAULT_T[method] if t is None else t, *T_RANGE)
    if t != "auto":
        raise TypeError(f"t must be a number or 'auto', but it is {t!r}.")
    if s is None or s * DEFAULT_T[method] ** 0.5 <= _KAPPA:
        return DEFAULT_T[method]
    return max((_KAPPA / s) ** 2, _LEAST_CLASS_T)


def dimension(f: Function, n: int | None) -> int:
    """The number of inputs of `f`: the given `n`, or its own `.n`."""
    if not callable(f):
        raise TypeError(
            f"f must be callable, but it is a {type(f).__name__}. "
            "For a fitted model, use explain(model, X), Explorer(model, X) or from_model(model, X)."
        )
    own = getattr(f, "n", None)
    if n is None and own is None:
        raise TypeError("n is missing, and f has no .n. Pass n=, the number of inputs of f.")
    checked = checks.whole("n", own if n is None else n, 1, checks.MAX_N)
    if own is not None and own != checked:
        raise ValueError(f"n = {n}, but f.n = {own}. Leave n out.")
    return checked
