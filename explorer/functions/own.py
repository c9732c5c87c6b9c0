"""Test functions from a link or a formula of your own."""

from __future__ import annotations

from functools import partial

import numpy as np

from explorer.core import checks
from explorer.core.calls import without_exit
from explorer.core.checks import Array, Function, Link, Seed
from explorer.functions.formula import Formula
from explorer.functions.noise import nodes
from explorer.functions.planted import MOST_HIDDEN, Planted

_FAR = 1.5  # times as far out as the nodes, a formula must be finite: a long run gets there


def from_link(link: Function, k: int = 2, n: int = 100, rng: Seed = 0) -> Planted:
    """Hide your own link on `k` random directions among `n`.

    Args:
        link: Maps an (m, k) array of hidden coordinates to m labels or amounts.
        k, n: How many hidden directions and how many inputs there are.
        rng: The seed of the directions.

    Returns:
        A test function like the others, with `.directions`, `.optimum` and `.with_noise`.

    >>> def disc(U):
    ...     return np.hypot(U[:, 0], U[:, 1]) < 1
    >>> explorer.functions.from_link(disc, k=2, n=100).with_noise(0.1)
    <disc in 100 dimensions, 10% random flips>
    """
    if not callable(link):
        raise TypeError(f"link is {link!r}. Pass a function of an (m, k) array of coordinates.")
    k, seed = checks.whole("k", k, 1, MOST_HIDDEN), checks.seed(rng)
    checked = partial(_checked, link)
    try:
        values = checked(nodes(k))
    except IndexError as error:
        raise ValueError(f"The link gets (m, {k}) coordinates, but: {error}. Check k.") from error
    name = getattr(link, "__name__", "")
    name = name if name.isidentifier() else "Your link"
    function = _hidden(name, checked, values, k, n, seed, flips=abs(values).max() <= 1)
    function.recipe = partial(from_link, link, k, n, seed)
    return function


def from_formula(text: str, n: int = 100, rng: Seed = 0) -> Planted:
    """Hide a formula in the coordinates u, v and w on random directions among `n`.

    A comparison gives labels, and anything else gives amounts. The text is never run as Python.

    Args:
        text: Arithmetic, comparisons, `and`, `or`, `xor`, `not`, and functions such as `abs`,
            `sin`, `exp` and `max`. Further coordinates are u_4 to u_9.
        n: How many inputs there are.
        rng: The seed of the directions.

    Returns:
        A test function with one of its `.directions` for each coordinate that the text names.

    >>> explorer.functions.from_formula("|u| + |v| < 1.5").with_noise(0.1)
    <|u| + |v| < 1.5 in 100 dimensions, 10% random flips>
    """
    formula, seed = Formula(text), checks.seed(rng)
    k = len(formula.coordinates)
    values = formula(nodes(k))
    formula(_FAR * nodes(k))
    function = _hidden(formula.text, formula, values, k, n, seed, flips=(abs(values) == 1).all())
    function.coordinates = formula.coordinates
    function.recipe = partial(from_formula, text, n, seed)
    return function


def _hidden(
    name: str, link: Link, values: Array, k: int, n: int, seed: int, flips: bool | np.bool
) -> Planted:
    """`values` are the link's at the nodes. Noise `flips` their signs, or else is added."""
    if ((values == 0) | (values == 1)).all() and not values.all():  # labels too
        return Planted(name, link, k, n, seed, middle=0.5)
    if flips:
        return Planted(name, link, k, n, seed, ceiling=float(abs(values).mean()))
    return Planted(name, link, k, n, seed, middle=None)


def _checked(link: Function, hidden: Array) -> Array:
    """The link gets a copy, as it may write into its argument."""
    return checks.values(without_exit(link, hidden.copy()), len(hidden), source="The link")
