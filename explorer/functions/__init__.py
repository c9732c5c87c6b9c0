"""Test functions on random hidden directions. Add noise with `.with_noise(rate, model)`."""

from explorer.functions.catalogue import (
    ball,
    coin_flips,
    decoy,
    drawn,
    halfspace,
    intersection,
    majority,
    parity,
    slab,
    stripes,
    truth_table,
)
from explorer.functions.own import from_link

__all__ = [
    "ball",
    "coin_flips",
    "decoy",
    "drawn",
    "from_link",
    "halfspace",
    "intersection",
    "majority",
    "parity",
    "slab",
    "stripes",
    "truth_table",
]
