"""Array types, and the checks that every entry point makes on its arguments."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function: TypeAlias = Callable[[Array], Any]
Link: TypeAlias = Callable[[Array], Array]
Seed: TypeAlias = int | np.random.Generator | None

MAX_N = 100_000


def number(name: str, value: Any, low: float, high: float) -> float:
    """`value` as a float between `low` and `high`."""
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer | np.floating):
        raise TypeError(f"{name} must be a number, but it is {value!r}.")
    if not low <= value <= min(high, sys.float_info.max):
        limits = f"at least {low:,}" if high == np.inf else f"between {low:,} and {high:,}"
        raise ValueError(f"{name} = {value} is out of range. Choose a value {limits}.")
    return float(value)


def whole(name: str, value: Any, low: int, high: float) -> int:
    """`value` as an int between `low` and `high`. Whole floats such as 1e6 pass."""
    if not number(name, value, low, high).is_integer():
        raise TypeError(f"{name} must be a whole number, but it is {value!r}.")
    return int(value)


def seed(rng: Seed) -> int:
    """The whole number that reproduces a run. A generator or None supplies a new one."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**63))
    return whole("rng", rng, 0, np.inf)


def points(rows: Any, columns: int) -> Array:
    """`rows` as an (m, columns) array of floats."""
    array = np.asarray(rows, dtype=float)
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(
            f"The points have shape {array.shape}. Pass one point per row: (m, {columns})."
        )
    return array


def values(output: Any, count: int, source: str = "f") -> Array:
    """What `source` returned for `count` points, as finite floats. Booleans mean ±1."""
    array = _numbers(output, count, source)
    if array.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"{source} returned shape {array.shape} for {count} points. Return one value per row, "
            f"with shape ({count},), or wrap a model with explorer.from_model."
        )
    return 2.0 * array.ravel() - 1 if array.dtype == bool else array.ravel().astype(float)


def gradients(output: Any, shape: tuple[int, ...]) -> Array:
    """What `gradient=` returned for points of this `shape`, as finite floats."""
    array = _numbers(output, shape[0], "gradient")
    if array.shape != shape:
        raise ValueError(
            f"gradient returned shape {array.shape}. Return a row for each point: shape {shape}."
        )
    return array.astype(float)


def _numbers(output: Any, count: int, source: str) -> Array:
    array = np.asarray(output)
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"{source} returned {array.ravel()[:3].tolist()!r} of type {array.dtype}. Return "
            "numbers or booleans, or wrap a model with explorer.from_model."
        )
    faults = {
        "masked values": np.ma.getmask(output),
        "NaN": np.isnan(array),
        "infinity": np.isinf(array),
    }
    for kind, found in faults.items():
        if np.any(found):
            rows = np.reshape(found, (len(np.atleast_1d(found)), -1)).any(axis=1).sum()
            raise ValueError(
                f"{source} returned {kind} for {rows} of {count} points. "
                "Return finite numbers for every point."
            )
    return array
