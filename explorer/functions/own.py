"""Test functions from a link of your own."""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from explorer.core import checks
from explorer.core.calls import without_exit
from explorer.core.checks import Array, Function, Seed
from explorer.functions.planted import MOST_HIDDEN, Planted

_NODES = 2**16  # of the mean that gives E|link|


def from_link(link: Function, k: int = 2, n: int = 100, rng: Seed = 0) -> Planted:
    """Hide your own link on `k` random directions among `n`.

    Args:
        link: Maps an (m, k) array of hidden coordinates to m values in [-1, 1], or to booleans.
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
    nodes = ndtri(qmc.Sobol(k, rng=0).random(_NODES).clip(1e-12))
    try:
        ceiling = float(np.abs(checked(nodes)).mean())
    except IndexError as error:
        raise ValueError(f"The link gets (m, {k}) coordinates, but: {error}. Check k.") from error
    name = getattr(link, "__name__", "")
    function = Planted(
        name if name.isidentifier() else "Your link", checked, k, n, seed, ceiling=ceiling
    )
    function.recipe = partial(from_link, link, k, n, seed)
    return function


def _checked(link: Function, hidden: Array) -> Array:
    """The link gets a copy, as it may write into its argument."""
    return checks.values(without_exit(link, hidden.copy()), len(hidden), source="The link")
