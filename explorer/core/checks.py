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
_ROUNDING = 1e-6  # how far past ±1 a float32 computation may land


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
    """What `source` returned for `count` points, as floats in [-1, 1]. Booleans mean ±1."""
    if np.ma.is_masked(output):
        raise ValueError(
            f"{source} returned masked values for {np.ma.count_masked(output)} of {count} points. "
            "Return a number in [-1, 1] for every point."
        )
    array = np.asarray(output)
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"{source} returned {array.ravel()[:3].tolist()!r} of type {array.dtype}. Return "
            "numbers in [-1, 1] or booleans, or wrap a model with explorer.from_model."
        )
    if array.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"{source} returned shape {array.shape} for {count} points. "
            f"Return one value per row: shape ({count},)."
        )
    if array.dtype == bool:
        return 2.0 * array.ravel() - 1
    array = array.ravel().astype(float)
    size = np.abs(array).max(initial=0)
    if np.isnan(size):
        raise ValueError(
            f"{source} returned NaN for {np.isnan(array).sum()} of {count} points. "
            "Return a number in [-1, 1] for every point."
        )
    if size > 1 + _ROUNDING:
        raise ValueError(
            f"{source} returned {array[np.abs(array).argmax()]:.7g}, outside [-1, 1]. "
            "Rescale its output, or apply np.sign or np.tanh to it."
        )
    return array.clip(-1, 1) if size > 1 else array
