"""One input of a simulator: a range or a distribution, read through its quantiles."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from explorer.core import checks
from explorer.core.checks import Array

MAX_INPUTS = 5000
_TAIL = 1e-15  # shares stay this far from 0 and 1, where quantiles are infinite
_PROBES = np.linspace(0.01, 0.99, 15)  # shares at which a user's quantile function is checked


class Distribution:
    """One input. A `discrete` one comes as integers, unless some of its values are not whole."""

    def __init__(self, name: str, given: Any) -> None:
        self._scipy = _distribution(name, given)
        self._quantile = getattr(self._scipy, "ppf", None) or self._scipy.icdf
        if np.ndim(self._quantile(0.5)):
            raise ValueError(f"Input {name!r} has an array of parameters. Name each input apart.")
        probes = self._quantile(_PROBES)
        if not np.isfinite(probes).all():
            raise ValueError(
                f"Input {name!r} has a distribution with invalid parameters: its quantiles are NaN."
            )
        # SciPy's newer distributions have both a pmf and a pdf, which is infinite at an atom.
        density = getattr(self._scipy, "pdf", lambda values: np.inf)
        self.discrete = hasattr(self._scipy, "pmf") and bool(np.isinf(density(probes)).all())

    def values(self, shares: Array) -> Array:
        """The values below which these shares of the distribution lie."""
        return self.cast(self._quantile(shares.clip(_TAIL, 1 - _TAIL)))

    def shares(self, values: Array) -> Array:
        """The inverse of `values`. A discrete value goes to the middle of its step."""
        step = self._scipy.pmf(values) if self.discrete else 0
        return (self._scipy.cdf(values) - step / 2).clip(_TAIL, 1 - _TAIL)

    def cast(self, values: Array) -> Array:
        return values.astype(int) if self.discrete and (values % 1 == 0).all() else values


def distributions(inputs: Mapping[str, Any]) -> dict[str, Distribution]:
    """Each of a simulator's inputs, checked."""
    if not isinstance(inputs, Mapping) or not inputs:
        raise TypeError(f"inputs is {inputs!r}. Map each name to a range or a distribution.")
    checks.whole("The number of inputs", len(inputs), 1, MAX_INPUTS)
    if odd := [name for name in inputs if not isinstance(name, str)]:
        raise TypeError(f"Input {odd[0]!r} needs a name that is text: it is passed as a keyword.")
    return {name: Distribution(name, given) for name, given in inputs.items()}


def _distribution(name: str, given: Any) -> Any:
    if isinstance(given, type) or bool(getattr(given, "shapes", None)):
        example = "stats.norm(3, 0.2)"
        raise TypeError(f"Input {name!r} is a family. Give its parameters, as in {example}.")
    if hasattr(given, "cdf") and (hasattr(given, "ppf") or hasattr(given, "icdf")):
        return given
    if hasattr(given, "rvs"):
        raise TypeError(
            f"Input {name!r} has a joint distribution, but inputs are independent. "
            "Draw a table of rows from it, and pass that as X."
        )
    if isinstance(given, str) or not (
        isinstance(given, Sequence | np.ndarray) and np.shape(given) == (2,)
    ):
        raise TypeError(
            f"Input {name!r} is {given!r:.60}. Give a (low, high) range or a scipy.stats "
            "distribution."
        )
    low, high = (checks.number(f"The range of {name!r}", end, -1e300, 1e300) for end in given)
    if low == high:
        raise ValueError(
            f"Input {name!r} has the range {given!r}, so it never varies. Widen the range, or fix "
            "the value with functools.partial and leave the input out."
        )
    if low > high:
        raise ValueError(f"Input {name!r} has the range {given!r}. Put the lower end first.")
    return stats.uniform(low, high - low)
