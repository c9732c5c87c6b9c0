"""Test functions on random hidden directions. Add noise with `.with_noise(rate, model)`."""

from explorer.functions.catalogue import (
    ball,
    bowl,
    coin_flips,
    decoy,
    drawn,
    halfspace,
    intersection,
    majority,
    parity,
    product,
    slab,
    stripes,
    trained_network,
    truth_table,
    waves,
)
from explorer.functions.own import from_formula, from_link

__all__ = [
    "ball",
    "bowl",
    "coin_flips",
    "decoy",
    "drawn",
    "from_formula",
    "from_link",
    "halfspace",
    "intersection",
    "majority",
    "parity",
    "product",
    "slab",
    "stripes",
    "trained_network",
    "truth_table",
    "waves",
]
