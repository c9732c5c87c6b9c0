"""The two methods. Each owns its defaults and its limits, so that nothing else asks which runs."""

from dataclasses import dataclass, field

from explorer.tester import budget
from explorer.tester.explicit import Explicit
from explorer.tester.implicit import Implicit


@dataclass(frozen=True)
class Method:
    """A way to run the tester.

    Attributes:
        early_round, last_round: How a round that certifies divides its queries.
        longest_t: The smoothing time for a function without fine detail.
        queries, fewest_queries: The default budget, and the smallest.
        first_round: The fewest queries in a round, under a tolerance.
        finds_directions: Whether it forms gradients as vectors. Only then can it name directions,
            polish them, or use a gradient that the user supplies.
    """

    name: str
    run: type[Explicit | Implicit] = field(repr=False)
    early_round: budget.Certifying = field(repr=False)
    last_round: budget.Certifying = field(repr=False)
    longest_t: float
    queries: int
    fewest_queries: int
    first_round: int
    finds_directions: bool

    def __str__(self) -> str:
        return self.name


EXPLICIT = Method(
    "explicit",
    Explicit,
    early_round=budget.CERTIFYING_EARLY,
    last_round=budget.CERTIFYING_EXPLICIT,
    longest_t=0.15,
    queries=200_000,
    fewest_queries=100,
    first_round=4000,
    finds_directions=True,
)
IMPLICIT = Method(
    "implicit",
    Implicit,
    early_round=budget.CERTIFYING_IMPLICIT,
    last_round=budget.CERTIFYING_IMPLICIT,
    longest_t=0.2,
    queries=4_000_000,
    fewest_queries=1000,
    first_round=100_000,
    finds_directions=False,
)
METHODS = {method.name: method for method in (EXPLICIT, IMPLICIT)}
