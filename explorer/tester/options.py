"""The options of a run, once they are checked. `explorer.estimate` declares and explains them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from explorer.core.reading import Reading
from explorer.tester.classes import Among, Juntas, class_of

if TYPE_CHECKING:
    from explorer.tester.methods import Method

MAX_K = 8
MAX_QUERIES = 10**9
T_RANGE = (0.0001, 5)
_GROWTH = 4  # from one round to the next


@dataclass(frozen=True)
class Options:
    """Everything that fixes a run."""

    n: int
    k: int
    s: float | None
    surface_area: float | None
    among: Among
    t: float
    queries: int
    method: Method
    polish: bool
    rng: int
    certify: bool
    tolerance: float | None
    has_gradient: bool  # whether the oracle answers requests for gradients
    gradient_is_given: bool  # by the user. If it is f's own, a run may do without it
    measures_t: bool  # if so, `t` is only the least that the class can need, until it is measured
    # The run's pilot finds this out.
    reading: Reading = field(default_factory=Reading, repr=False, compare=False)

    @property
    def rounds(self) -> list[int]:
        """The budget of each round. A run has several only if it may stop at a tolerance."""
        earlier: list[int] = []
        budget = self.queries * (_GROWTH - 1) // _GROWTH**2
        while self.tolerance is not None and budget >= self.method.first_round:
            earlier.insert(0, budget)
            budget //= _GROWTH
        return [*earlier, self.queries - sum(earlier)]

    @property
    def risk(self) -> float:
        """The chance of error in one round, so that 95% holds whichever round is the last."""
        return 0.05 / len(self.rounds)

    @property
    def score_risk(self) -> float:
        """The same for one look at the score. A round that adapts may add points and look again."""
        return self.risk / (2 if self.certify and self.polish else 1)

    @property
    def witnesses(self) -> Juntas:
        """The class that the witness must come from."""
        return class_of(self.s, self.surface_area, self.among, self.n)

    @property
    def restricted(self) -> bool:
        """Whether the witness must come from a class smaller than all k-juntas."""
        return self.witnesses != Juntas()
