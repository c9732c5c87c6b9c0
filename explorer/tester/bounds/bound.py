"""What the bounds have shown so far."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Name: TypeAlias = Literal["noise", "spread", "stand-in", "ceiling"]


@dataclass(frozen=True)
class Bound:
    """Bounds on the best possible score in a class. They all hold with 95% confidence.

    The score is the correlation for labels, and the share of variance for amounts.

    Attributes:
        correlation, variance: The lower and upper bound on each. One that is withheld is None.
        shares: Upper bounds on the share of variance, for k = 1, 2, … up to 8 or n. Each holds
            at 95% on its own.
        withheld: Why the score's bounds are withheld, if they are. They are then 0 and 1.
        covers: The members that the upper bound holds for, in words, if that is not all of them.
        value, name: The upper bound, and the argument that gave it.
        assumes: What that argument takes for granted, in words.
        lower: The lower bound, from the witness's score.
        distance: The same two bounds as distances from f: (1 − correlation/E|f|)/2, or the
            unexplained share of variance.
        constant: No constant scores more than this.
        proved: Whether `lower` holds at any sample size, and its witness is in the class.
        signal, measured: What any smooth function could score, and whether that is an estimate.
            Where an estimate may be mostly chance, it is the noise bound instead.
        suggested: No bound, but a guess at one: the best member that a search of the stand-in
            found, plus what the stand-in leaves unexplained. None unless that is next to nothing.
    """

    correlation: tuple[float | None, float | None]
    variance: tuple[float | None, float | None]
    shares: tuple[float, ...]
    covers: str
    value: float
    name: Name
    assumes: str
    lower: float
    distance: tuple[float, float]
    constant: float
    proved: bool
    signal: float
    measured: bool
    suggested: float | None = None
    withheld: str = ""
