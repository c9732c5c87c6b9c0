"""The class of all k-juntas. Its members are the protocol that every smaller class follows."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.core.checks import Array, Link
from explorer.core.oracle import Algorithm
from explorer.core.words import counted
from explorer.learning.junta import Junta
from explorer.tester.search import SubspaceSearch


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

    def members(self, search: SubspaceSearch, k: int) -> Algorithm[list[Junta]]:
        """The locally best members on at most k directions, in any order."""
        return [witness_of(mean, search.amounts) for mean in (yield from search.means(k))]

    def describe(self, k: int, link: Link | None = None) -> str:
        """The class in words, or its member with this `link`."""
        return f"any function of at most k = {counted(k, 'direction')}"

    def parameters(self, link: Link) -> Array | None:
        """Those of a member of the user's family."""
        return None

    def is_averaged(self, link: Link) -> bool:
        """Whether `link` is no member, but an average of members."""
        return False


@dataclass(frozen=True, eq=False)
class Sign:
    """±1, as `of` is above or below zero. NaN stays NaN."""

    of: Link

    def __call__(self, points: Array) -> Array:
        return np.sign(np.sign(self.of(points)) + 0.5)


def witness_of(mean: Junta, amounts: bool) -> Junta:
    """The best function on the directions of an estimate of E[f | u], when no class bounds it."""
    return mean if amounts else replace(mean, link=Sign(mean.link))


def regression_of(link: Link) -> Link:
    """The estimate of E[f | u] behind a witness. A member of a class is its own."""
    return link.of if isinstance(link, Sign) else link
