"""What the bounds have shown so far."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Name: TypeAlias = Literal["noise", "spread", "stand-in", "ceiling"]


@dataclass(frozen=True)
class Bound:
    """An upper bound on the best correlation in a class, with 95% confidence.

    Attributes:
        value, name: The least of the three bounds, and which one that is. It is the ceiling
            if f is seen to break their assumption.
        assumes: What it takes for granted, in words.
        signal, measured: What any smooth function could score, and whether that is an estimate.
            Where an estimate may be mostly chance, it is the noise bound instead.
        least_ceiling: E|f| is at least this.
        suggested: No bound, but a guess at one: the best member that a search of the stand-in
            found, plus what the stand-in leaves unexplained. None unless that is next to nothing.
    """

    value: float
    name: Name
    assumes: str
    signal: float
    measured: bool
    least_ceiling: float
    suggested: float | None = None
