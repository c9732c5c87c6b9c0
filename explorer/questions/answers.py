"""Answers that are read off results: the best one, a list of witnesses, a number of directions."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from explorer.core.display import Summarised, figure
from explorer.questions.result import Result
from explorer.questions.sentences import digits, directions, of_ceiling

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_NOISY = 0.98  # of the ceiling: a weaker signal than this is put down to noise


def best(results: list[Result]) -> Result:
    return max(results, key=lambda result: result.correlation)


def reaching(results: list[Result], rho: float, epsilon: float) -> list[Result]:
    """The results that may reach `rho` − `epsilon`, best first. Doubtful ones are borderline.

    One whose score falls short must at least be known to correlate with f.
    """
    least = rho - epsilon
    listed = [
        replace(result, borderline=result.interval[0] < least)
        for result in results
        if result.correlation >= least or (result.interval[1] >= least and result.interval[0] > 0)
    ]
    return sorted(listed, key=lambda result: -result.correlation)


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
        """The fewest directions that reach `target` of the ceiling; 0 if a constant does."""
        return self._fewest(self.target * self.results[0].ceiling)

    @property
    def enough(self) -> int | None:
        """The fewest directions that reach `target` of what any smooth function could."""
        return self._fewest(self.level)

    @property
    def chosen(self) -> Result:
        """The result for the number of directions that is `enough`, or else for the largest."""
        return self.results[-1 if self.enough is None else max(self.enough - 1, 0)]

    @property
    def level(self) -> float:
        """The correlation that is enough: `target` of what any smooth function could score."""
        return self.target * self._most

    @property
    def ruled_out(self) -> list[int]:
        """Each k that cannot reach `level`, and 0 for a constant. All hold at 95% together."""
        bounds = [result.bound for result in self.results if result.bound]
        if not bounds or not self._measured:
            return []
        uppers = [bounds[0].constant, *(bound.value for bound in bounds)]
        below = [k for k, upper in enumerate(uppers) if upper < self.level]
        return list(range(max(below, default=-1) + 1))

    @property
    def sentence(self) -> str:
        first, enough, places = self.results[0], self.enough, digits(self.results[0])
        level = f"a correlation of {self.level:.{places}f}"
        if self._most < first.ceiling:
            level += f", which is {self.target:.0%} of the {self._most:.{places}f}"
            level += " that noise allows at most"
        elif first.ceiling < 1:
            level += f", which is {self.target:.0%} of the ceiling, {first.ceiling:.{places}f}"
        if enough == 0:
            verb = "are" if first.baseline_interval[0] >= self.level else "seem"
            advice = " Raise the target." if self.target < 1 else ""
            return f"0 directions {verb} enough: a constant scored {level}, or more.{advice}"
        if enough is None:
            tried = len(self.results)
            return f"None: no k up to {tried} was found to reach {level}. {self._fewer(tried + 1)}"
        verb = "is" if enough == 1 else "are"
        if (self.chosen.lower or 0) < self.level:
            verb = "seems" if enough == 1 else "seem"
        return f"{directions(enough)} {verb} enough to reach {level}. {self._fewer(enough)}"

    def summary(self) -> str:
        first, places = self.results[0], digits(self.results[0]) + 1

        def row(k: int, score: float, interval: tuple[float, float], note: str) -> str:
            low, high = (f"{end:z.{places}f}" for end in interval)
            return f"  k = {k}  {score:z.{places}f}  ({low} to {high}){note}"

        rows = [row(0, first.baseline, first.baseline_interval, ", the best constant")]
        for k, result in enumerate(self.results, start=1):
            note = "" if result.upper is None else f", and at most {result.upper:.{places}f}"
            rows.append(row(k, result.correlation, result.interval, note + of_ceiling(result)))
        rows.append(f"  after {first.queries:,} shared queries")
        if first.bound is not None:
            rows.append(f"  assumes {first.bound.assumes}")
        return "\n".join([self.sentence, *first.caveats, *rows])

    @property
    def _most(self) -> float:
        first = self.results[0]
        if first.bound is None or first.bound.signal >= _NOISY * first.ceiling:
            return first.ceiling
        return max(first.bound.signal, *self.correlations)

    @property
    def _measured(self) -> bool:
        """Whether `level` rests on an estimate. Falling short of a mere bound shows nothing."""
        first = self.results[0]
        return first.bound is None or first.bound.measured

    def _fewest(self, level: float) -> int | None:
        scores = enumerate([self.results[0].baseline, *self.correlations])
        return next((k for k, score in scores if score >= level), None)

    def _fewer(self, count: int) -> str:
        """What is known of each k below `count`."""
        if not self._measured:
            return "Too little signal shows to rule out any k."
        excluded = min(len(self.ruled_out), count)
        rest = f"k = {excluded}" + (f" to {count - 1}" if excluded < count - 1 else "")
        if not excluded:
            return f"{rest} is not ruled out."
        fewest = f"k ≤ {excluded - 1}" if excluded > 1 else "A constant"
        return f"{fewest} is ruled out" + ("." if excluded == count else f"; {rest} is not.")

    def figure(self) -> "Figure":
        """The correlation against k."""
        return figure("count", count=self)
