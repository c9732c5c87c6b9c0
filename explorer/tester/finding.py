"""What the tester knows at one checkpoint of a run."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from explorer.checks import Array, Link
from explorer.tester.options import Options

Stage: TypeAlias = Literal["gradients", "search", "polish", "score"]


class Checkpoint(NamedTuple):
    """One honest score: the witness of that moment, on points that it had not seen."""

    queries: int
    correlation: float
    low: float
    high: float
    stage: Stage


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    """The numbers of a result. `docs/library.md` describes each field."""

    options: Options
    stage: Stage  # in the order of `Stage`; the last result of a run, and no other, is "score"
    queries: int
    history: tuple[Checkpoint, ...]  # ends with this checkpoint

    correlation: float
    interval: tuple[float, float]
    baseline: float  # |E f|
    ceiling: float  # E|f|

    eigenvalues: Array
    eigenvalue_errors: Array  # standard errors
    noise_floor: float
    kept: int  # how many eigenvalues clear the floor
    resolved: bool
    blur: float  # a direction of eigenvalue λ is known to an angle of atan(sqrt(blur / λ))

    link: Link  # on R^k
    regression: Link  # the estimate of E[f | u] whose sign is the link; in a class, the link
    used: int  # the link reads only its first `used` coordinates
    averaged: bool  # the link is an average of members of the class (Definition 5.6)
    member: int | None  # the link's place in the user's list
    parameters: Array | None  # the link's, in the user's family
    points: Array  # some scored points, in the link's k coordinates
    labels: Array  # f at those points
    gradient_coordinates: Array  # some gradients, along the eigenvectors

    subspace: Array | None = None  # n × k; explicit method only, like the next two
    eigenvectors: Array | None = None  # n × len(eigenvalues)
    gradients: Array | None = None  # the rows of `gradient_coordinates`, in R^n
    gram: Array | None = None  # the gradients' inner products; implicit method only, like the next
    link_axes: Array | None = None  # the link's k axes, along the first eigenvectors
