"""Blends: the new rows that a model is asked about, each made of two real rows.

A blend starts at a `base` row and goes a `share` of the way to a `donor` row. In a table, that
share of the cells come from the donor, so every value is a real one. They move in an order that
the blend's `seed` sets, and only within the `subset` of columns that it names.
"""

from typing import Any

import numpy as np

from explorer.core.checks import Array

BLEND = np.dtype(
    [("base", "i4"), ("donor", "i4"), ("seed", "u4"), ("subset", "i4"), ("share", "f8")]
)


def real(rows: Array) -> Array:
    """The blends that are these real rows: their share is 0."""
    blends = np.zeros(len(rows), BLEND)
    blends["base"] = blends["donor"] = rows
    return blends


def blend(
    bases: Array, donors: Array, shares: Any, rng: np.random.Generator, subsets: Any = 0
) -> Array:
    blends = real(bases)
    blends["donor"], blends["share"], blends["subset"] = donors, shares, subsets
    blends["seed"] = rng.integers(2**32, size=len(blends))
    return blends


class Blender:
    """Says which cells a blend takes from its donor. The columns of a group move together."""

    def __init__(self, groups: Array, rng: np.random.Generator) -> None:
        self.groups, self.count = groups, int(groups.max()) + 1
        self._keys = rng.integers(2**32, size=self.count, dtype=np.uint32) | 1
        self._subsets = np.ones((1, self.count), bool)  # number 0 lets every group move

    def subsets(self, masks: Array) -> Array:
        """A number for each row of `masks`, which marks the groups that may move."""
        self._subsets = np.vstack([self._subsets, masks])
        return np.arange(len(self._subsets) - len(masks), len(self._subsets))

    def turns(self, seeds: Array, groups: Array) -> Array:
        """The share at which a group moves: a multiplicative hash of the seed."""
        return seeds * self._keys[groups] / 2**32

    def moved(self, blends: Array, columns: Array) -> Array:
        """Whether each blend takes each of these columns from its donor."""
        groups = self.groups[columns]
        due = self.turns(blends["seed"][:, None], groups) < blends["share"][:, None]
        return due & self._subsets[:, groups][blends["subset"]]
