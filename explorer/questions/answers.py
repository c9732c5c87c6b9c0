"""Answers that are read off results: the best one, a list of witnesses, a number of directions."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from explorer.core.display import Summarised, figure
from explorer.questions import sentences
from explorer.questions.result import Result
from explorer.questions.scores import Score, Variance

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_NOISY = 0.98  # of the ceiling: a weaker signal than this is put down to noise


def best(results: list[Result]) -> Result:
    return max(results, key=lambda result: result.score.value)


def reaching(results: list[Result], rho: float, epsilon: float) -> list[Result]:
    """The results that may reach `rho` − `epsilon`, best first. Doubtful ones are borderline.

    One whose score falls short must at least be known to correlate with f.
    """
    least, listed = rho - epsilon, []
    for result in sorted(results, key=lambda result: -result.score.value):
        low, high = result.score.interval
        if result.score.value >= least or (high >= least and low > 0):
            listed.append(replace(result, borderline=low < least))
    return listed


@dataclass(frozen=True, eq=False, repr=False)
class DirectionCount(Summarised):
    """The outcome of `count_directions`. `results[k - 1]` uses at most k directions."""

    results: list[Result]
    target: float

    @property
    def scores(self) -> list[Score]:
        """The score for each k, from 0 for the best constant."""
        first = self.results[0]
        signs = sentences.correlations(first)
        constant = signs.baseline if signs else Variance(0.0, (0.0, 0.0))
        if first.bound:
            constant = replace(constant, lower=constant.interval[0], upper=first.bound.constant)
        return [constant, *(result.score for result in self.results)]

    @property
    def enough(self) -> int | None:
        """The fewest directions that reach `level`: 0 if a constant does, and None if none did.

        A direction is not counted if it adds no more than the score's sampling error.
        """
        if not self.results[0].scores.varies:
            return 0
        scores = self.scores
        if not (first := next((k for k, s in enumerate(scores) if s.value >= self.level), None)):
            return first
        return next(k for k in range(1, first + 1) if scores[k].interval[1] >= scores[first].value)

    @property
    def chosen(self) -> Result:
        """The result for the number of directions that is `enough`, or else for the largest."""
        return self.results[-1 if self.enough is None else max(self.enough - 1, 0)]

    @property
    def level(self) -> float:
        """The score that is enough: `target` of what f's noise allows."""
        return self.target * self._most

    @property
    def ruled_out(self) -> list[int]:
        """Each k that cannot reach `level`, and 0 for a constant. All hold at 95% together."""
        if not self._measured or self.enough == 0:
            return []
        uppers = [(k, score.upper) for k, score in enumerate(self.scores)]
        below = [k for k, upper in uppers if upper is not None and upper < self.level]
        return list(range(max(below, default=-1) + 1))

    @property
    def sentence(self) -> str:
        first, enough = self.results[0], self.enough
        if not first.scores.varies:
            return f"0 directions seem enough: {sentences.headline(first)}"
        places, ceiling = sentences.digits(first), sentences.limits(first)[1]
        level = f"a {first.score.name} of {self.level:.{places}f}"
        if self._most < ceiling:
            level += f", which is {self.target:.0%} of the {self._most:.{places}f}"
            level += " that noise allows" + " at most" * (not self._measured)
        elif ceiling < 1:
            level += f", which is {self.target:.0%} of the ceiling, {ceiling:.{places}f}"
        if enough is None:
            tried = len(self.results)
            return f"None: no k up to {tried} was found to reach {level}. {self._fewer(tried + 1)}"
        shown = (self.scores[enough].lower or 0) >= self.level
        verb = ("is" if shown else "seems") if enough == 1 else ("are" if shown else "seem")
        if enough == 0:
            advice = " Raise the target." if self.target < 1 else ""
            return f"0 directions {verb} enough: a constant scored {level}, or more.{advice}"
        return (
            f"{sentences.directions(enough)} {verb} enough to reach {level}. {self._fewer(enough)}"
        )

    def summary(self) -> str:
        first, rows = self.results[0], []
        places = sentences.digits(first) + 1
        for k, score in enumerate(self.scores):
            note = "" if score.upper is None else f", and at most {score.upper:.{places}f}"
            note = note + sentences.of_ceiling(first) if k else ", the best constant"
            rows.append(f"  k = {k}  {sentences.estimated(score, places)}{note}")
        rows.append(f"  after {first.queries:,} shared queries")
        if first.bound is not None:
            rows.append(f"  assumes {first.bound.assumes}")
        return "\n".join([self.sentence, *first.caveats, *rows])

    def figure(self) -> "Figure":
        """The score that was reached, and the most that is possible, against k."""
        return figure("count", count=self)

    @property
    def _most(self) -> float:
        first = self.results[0]
        ceiling = sentences.limits(first)[1]
        if first.bound is None or first.bound.signal >= _NOISY * ceiling:
            return ceiling
        return max(first.bound.signal, best(self.results).score.value)

    @property
    def _measured(self) -> bool:
        """Whether `level` rests on an estimate. Falling short of a mere bound shows nothing."""
        first = self.results[0]
        return first.bound is None or first.bound.measured

    def _fewer(self, count: int) -> str:
        """What is known of each k below `count`."""
        first = self.results[0]
        if reason := sentences.why_no_bound(first):
            return reason
        if not self._measured:
            return "Too little signal shows to rule out any k."
        excluded = min(len(self.ruled_out), count)
        rest = f"k = {excluded}" + (f" to {count - 1}" if excluded < count - 1 else "")
        if not excluded:
            return f"{rest} is not ruled out."
        said = "A constant is ruled out"
        if excluded > 1 and first.bound:
            said = f"Up to k = {excluded - 1} is ruled out"
            said += " by an approximate bound" if first.amounts else ""
            said += f", among functions {first.bound.covers}" if first.bound.covers else ""
        return said + ("." if excluded == count else f"; {rest} is not.")
