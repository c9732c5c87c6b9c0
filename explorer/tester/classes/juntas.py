"""The class of all k-juntas. Its members are the protocol that every smaller class follows."""

from dataclasses import dataclass

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm
from explorer.core.words import counted
from explorer.tester.search import Fit, SubspaceSearch


@dataclass(frozen=True)
class Juntas:
    """Any function of k directions. A smaller class overrides `members` and `describe`."""

    title = "Any k-junta"  # in the app's menu
    fixed_axes = False  # whether flipping an axis of a member may leave the class
    fixed_k = False  # whether its members all read the same number of directions
    halfspaces = False  # whether they all are halfspaces, which have a net of their own
    search_is_evidence = True  # whether a failed search may back an uncertified rejection

    @property
    def smoothness(self) -> float | None:
        """An s for which every member is s-smooth, if the class sets one."""
        return None

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Fit]]:
        """The locally best members on at most k directions, in any order."""
        return [sign_of(mean) for mean in (yield from search.means(k))]

    def describe(self, k: int, member: int | None) -> str:
        """A witness from this class, in words. `member` is its place in a user's list."""
        return f"any function of at most k = {counted(k, 'direction')}"


@dataclass(frozen=True, eq=False)
class Sign:
    """±1, as `of` is above or below zero."""

    of: Link

    def __call__(self, points: Array) -> Array:
        return np.where(self.of(points) < 0, -1.0, 1.0)


def sign_of(mean: Fit) -> Fit:
    """The best witness on a frame when nothing bounds it."""
    return Fit(mean.frame, Sign(mean.link), mean.merit, mean=mean.link)
