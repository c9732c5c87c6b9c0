"""A witness's scores, as they stood at one checkpoint."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from explorer.core.checks import Array
from explorer.tester.bounds.bound import Bound
from explorer.tester.scoring import CEILING, MEAN, RunningScore


@dataclass(frozen=True)
class Score:
    """A `value` on fresh points, and its 95% `interval`.

    Under `certify`, the best possible value lies between `lower` and `upper`. They are None
    otherwise, and where a bound was withheld.
    """

    name: ClassVar[str] = "correlation"
    value: float
    interval: tuple[float, float]
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True)
class Variance(Score):
    """The score that is a share of f's variance. Its interval and bounds are approximate."""

    name: ClassVar[str] = "share of variance"

    @property
    def explained(self) -> float:
        """The share that the fitted function explains on fresh points."""
        return self.value


class Correlations(NamedTuple):
    """What is measured of a function whose values lie in [-1, 1].

    Attributes:
        witness: The mean of f × witness.
        baseline, ceiling: |E f|, which the best constant scores, and E|f|, which nothing passes.
        agreement, baseline_agreement: Where f is not 0, how often the witness has its sign, and
            how often the best constant has.
    """

    witness: Score
    baseline: Score
    ceiling: Score
    agreement: float
    baseline_agreement: float


@dataclass(frozen=True, eq=False)
class Scores:
    """All that was measured of one fit.

    Attributes:
        correlations: None if f has values outside [-1, 1].
        varies: Whether f had more than one value at the scored points.
        coordinates, values: Some of those points, along the run's span, and f at them.
    """

    variance: Variance
    correlations: Correlations | None
    varies: bool
    coordinates: Array
    values: Array

    @classmethod
    def of(cls, score: RunningScore, index: int, risk: float, bound: Bound | None) -> Self:
        """Those of the fit at `index`."""
        shares = score.variance
        limits = bound.variance if bound else ()
        variance = Variance(shares.explained(index), shares.interval(index, risk), *limits)
        correlations = None
        if score.reading.bounded:
            limits = bound.correlation if bound else ()
            correlations = Correlations(
                Score(score.means[index], score.interval(index, risk), *limits),
                _size(score.means[MEAN], *score.interval(MEAN, risk)),
                _size(score.means[CEILING], *score.interval(CEILING, risk)),
                score.agreements[index],
                score.agreements[-1],
            )
        return cls(variance, correlations, shares.total > 0, *score.shown)


def _size(mean: float, low: float, high: float) -> Score:
    """|x|, from x and its interval."""
    return Score(abs(mean), (max(low, -high, 0.0), max(high, -low)))
