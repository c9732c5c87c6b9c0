"""Answers that are read off results: the best one, a list of structures, a number of directions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from explorer.result import Result
from explorer.showing import Summarised, figure

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def best(results: list[Result]) -> Result:
    return max(results, key=lambda result: result.correlation)


def structures(results: list[Result], rho: float, epsilon: float) -> list[Result]:
    """The results whose correlation is at least `rho` − `epsilon`, best first."""
    good = [result for result in results if result.correlation >= rho - epsilon]
    return sorted(good, key=lambda result: -result.correlation)


@dataclass(frozen=True, eq=False, repr=False)
class DirectionCount(Summarised):
    """The outcome of `count_directions`. `results[k - 1]` uses at most k directions."""

    results: list[Result]
    target: float

    @property
    def correlations(self) -> list[float]:
        return [result.correlation for result in self.results]

    @property
    def k(self) -> int | None:
        """The fewest directions that reach the target; 0 if a constant does, None if none do."""
        first = self.results[0]
        scores = enumerate([first.baseline, *self.correlations])
        return next((k for k, score in scores if score >= self.target * first.ceiling), None)

    @property
    def sentence(self) -> str:
        last = self.results[-1]
        target = f"a correlation of {self.target * last.ceiling:.2f}"
        if self.k is None:
            caveat = "" if last.resolved else " The spectrum is unresolved, so raise the budget."
            return f"None: no k up to {len(self.results)} reaches {target}.{caveat}"
        if self.k == 0:
            return f"A constant already reaches {target}. Raise the target."
        return f"k = {self.k} is the smallest that reaches {target}."

    def summary(self) -> str:
        first = self.results[0]
        rows = [f"  k = 0  {first.baseline:.3f}  (the baseline: the best constant)"]
        for k, result in enumerate(self.results, start=1):
            low, high = result.interval
            rows.append(f"  k = {k}  {result.correlation:.3f}  ({low:.3f} to {high:.3f})")
        return "\n".join([self.sentence, *rows, f"  after {first.queries:,} shared queries"])

    def figure(self) -> "Figure":
        """The correlation against k."""
        return figure("count", count=self)
