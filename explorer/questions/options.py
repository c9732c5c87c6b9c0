"""From the keywords of a call to the options of a run. A bad one fails before any query."""

from typing import Any

import numpy as np

from explorer.core import checks
from explorer.core.checks import Function
from explorer.core.metadata import gradient_of
from explorer.core.torch import TorchFunction, is_module
from explorer.tester.classes import class_of
from explorer.tester.methods import METHODS, Method
from explorer.tester.options import MAX_K, MAX_QUERIES, T_RANGE, Options

_KAPPA = 0.64  # Lemma 4.2's t = κ²/s². A smaller κ keeps more detail, but weakens the gradients
_LEAST_CLASS_T = 0.005  # below this, too few anchors lie near a boundary


def checked(f: Function, asked: dict[str, Any]) -> Options:
    """`asked` has every keyword of `estimate`."""
    n, k = dimension(f, asked["n"]), checks.whole("k", asked["k"], 1, np.inf)
    if k > n:
        raise ValueError(f"k = {k} is more than the n = {n} directions there are. Lower k.")
    if k > MAX_K:
        raise ValueError(f"k = {k} is past the limit of {MAX_K} directions. Lower k.")
    method = _method(asked)
    s, surface_area, among = asked["s"], asked["surface_area"], asked["among"]
    s = None if s == np.inf and surface_area is among is None else s
    smoothness = class_of(s, surface_area, among, n).smoothness
    t = "auto" if asked["t"] is None else asked["t"]
    if isinstance(t, str) and t != "auto":
        raise TypeError(f"t must be a number or 'auto', but it is {t!r}.")
    queries = method.queries if asked["queries"] is None else asked["queries"]
    tolerance = asked["tolerance"]
    return Options(
        n=n,
        k=k,
        s=s,
        surface_area=surface_area,
        among=tuple(among) if isinstance(among, list) else among,
        t=_least_time(method, smoothness) if t == "auto" else checks.number("t", t, *T_RANGE),
        queries=checks.whole("queries", queries, method.fewest_queries, MAX_QUERIES),
        method=method,
        polish=method.finds_directions if asked["polish"] is None else _switch("polish", asked),
        rng=checks.seed(asked["rng"]),
        certify=_switch("certify", asked) or tolerance is not None,
        tolerance=None if tolerance is None else checks.number("tolerance", tolerance, 0.001, 1),
        has_gradient=bool(asked["gradient"] or gradient_of(f)) and method.finds_directions,
        gradient_is_given=asked["gradient"] is not None,
        measures_t=t == "auto",
    )


def dimension(f: Function, n: int | None) -> int:
    """The number of inputs of `f`: the given `n`, or its own `.n`."""
    if not callable(f):
        raise TypeError(
            f"f must be callable, but it is a {type(f).__name__}. "
            "For a fitted model, use explain(model, X), Explorer(model, X) or from_model(model, X)."
        )
    own = None if is_module(f) else getattr(f, "n", None)
    n = TorchFunction(f).inputs if n is None and is_module(f) else n
    if n is None and own is None:
        raise TypeError("n is missing, and f has no .n. Pass n=, the number of inputs of f.")
    checked = checks.whole("n", own if n is None else n, 1, checks.MAX_N)
    if own is not None and own != checked:
        raise ValueError(f"n = {n}, but f.n = {own}. Leave n out.")
    return checked


def _method(asked: dict[str, Any]) -> Method:
    if asked["method"] not in tuple(METHODS):
        raise ValueError(f"Unknown method {asked['method']!r}. Choose from {list(METHODS)}.")
    method = METHODS[asked["method"]]
    if not (asked["gradient"] is None or callable(asked["gradient"])):
        raise TypeError(f"gradient must be callable, but it is {asked['gradient']!r}.")
    for name in ("polish", "gradient"):
        if asked[name] and not method.finds_directions:
            raise ValueError(
                f"The {method} method forms no directions, so it cannot use {name}=. Leave it out."
            )
    return method


def _switch(name: str, asked: dict[str, Any]) -> bool:
    if not isinstance(asked[name], bool | np.bool_):
        raise TypeError(f"{name} must be True or False, but it is {asked[name]!r}.")
    return bool(asked[name])


def _least_time(method: Method, s: float | None) -> float:
    """The paper's t for a class of smoothness `s`. Finer detail cannot matter to that class."""
    if s is None:
        return T_RANGE[0]
    return float(np.clip((_KAPPA / max(s, 1e-9)) ** 2, _LEAST_CLASS_T, method.longest_t))
