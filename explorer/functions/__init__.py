"""Test functions on random hidden directions. Add noise with `.with_noise(rate, model)`."""

from explorer.functions.catalogue import (
    ball,
    coin_flips,
    decoy,
    halfspace,
    intersection,
    majority,
    parity,
    slab,
    stripes,
    truth_table,
)

__all__ = [
    "ball",
    "coin_flips",
    "decoy",
    "halfspace",
    "intersection",
    "majority",
    "parity",
    "slab",
    "stripes",
    "truth_table",
]
