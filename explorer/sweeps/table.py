"""The table that a sweep fills. Scripts and the app fill the same one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from math import isnan, nan, prod
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from explorer.core.checks import Array
from explorer.core.display import Summarised, figure
from explorer.questions.answers import DirectionCount
from explorer.questions.result import Result, known_optimum
from explorer.questions.verdict import Verdict

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Answer: TypeAlias = Result | Verdict | DirectionCount | list[Result]
Trial: TypeAlias = tuple[int, ...]  # a place in each keyword's list, and then in the seeds
_LISTED = 20  # combinations in a summary


class Outcome(NamedTuple):
    """What is kept of one run. A number that it lacks is NaN."""

    correlation: float = nan
    low: float = nan
    high: float = nan
    upper: float = nan
    baseline: float = nan
    exact: float = nan
    queries: float = nan
    explained: float = nan
    explained_upper: float = nan
    amounts: bool = False
    verdict: str | None = None
    error: str | None = None

    @classmethod
    def of(cls, answer: Answer) -> Outcome:
        if isinstance(answer, Verdict):
            return cls.of(answer.estimate)._replace(verdict=answer.verdict)
        if isinstance(answer, DirectionCount):
            return cls.of(answer.chosen)
        if isinstance(answer, list):
            return cls.of(answer[0]) if answer else cls()
        if not isinstance(answer, Result):
            raise TypeError(f"It returned a {type(answer).__name__}. Return a Result or a Verdict.")
        known = known_optimum(answer)
        numbers = (
            answer.correlation,
            *(answer.interval or (None, None)),
            answer.upper,
            answer.baseline,
            known.value if known and known.exact else None,
            answer.queries,
            answer.variance.explained,
            answer.variance.upper,
        )
        found = dict(zip(MEASURES, numbers, strict=True))
        known_numbers: Any = {name: value for name, value in found.items() if value is not None}
        return cls(**known_numbers, amounts=answer.amounts)

    @classmethod
    def failed(cls, error: BaseException) -> Outcome:
        return cls(error=f"{type(error).__name__}: {error}")


MEASURES = Outcome._fields[:-3]


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Summarised):
    """The runs of `sweep`, with the values of its `keywords` and its `seeds`."""

    keywords: dict[str, list[Any]]
    seeds: list[int]
    outcomes: dict[Trial, Outcome] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """How many runs there are, once it is complete."""
        return prod(self._shape)

    @property
    def errors(self) -> list[str]:
        """Why each failed run failed."""
        return [run.error for run in list(self.outcomes.values()) if run.error]

    @property
    def empty(self) -> int:
        """How many runs of `list_decode` listed nothing, and so have no score."""
        return sum(isnan(run.queries) and not run.error for run in list(self.outcomes.values()))

    @property
    def measure(self) -> str:
        """The column that holds the runs' score."""
        amounts = any(run.amounts for run in list(self.outcomes.values()))
        return "explained" if amounts else "correlation"

    def trials(self) -> Iterator[Trial]:
        """Every combination gets its first seed before any gets its second."""
        *lengths, seeds = map(range, self._shape)
        return ((*places, seed) for seed, *places in product(seeds, *lengths))

    def arguments(self, trial: Trial) -> dict[str, Any]:
        lists = {**self.keywords, "rng": self.seeds}
        return {name: lists[name][place] for name, place in zip(lists, trial, strict=True)}

    def measured(self, measure: str) -> np.ma.MaskedArray:
        """An axis for each keyword and one for the seeds. Missing numbers are masked."""
        values: Array = np.full(self._shape, nan)
        for trial, outcome in list(self.outcomes.items()):  # the app may be adding one
            values[trial] = getattr(outcome, measure)
        return np.ma.masked_invalid(values)

    def to_pandas(self) -> Any:
        """A row for each run: its keywords, its `rng`, and these columns.

        correlation, low, high: The correlation, and its 95% interval.
        upper: The upper bound on the best possible correlation, if the run certified one.
        baseline: The best constant's correlation.
        exact: A test function's best possible score, if it is known.
        explained, explained_upper: The share of variance, and the upper bound on the best possible.
        amounts: Whether the function gave amounts, so that the share is the score that counts.
        queries, verdict, error: What the run spent, what it decided, and why it failed.

        A column that shares a keyword's name gets a prefix, as in `result_queries`.
        """
        import pandas

        measures = [f"result_{name}" if name in self.keywords else name for name in Outcome._fields]
        rows = [[*self.arguments(t).values(), *self.outcomes[t]] for t in sorted(self.outcomes)]
        return pandas.DataFrame(rows, columns=[*self.keywords, "rng", *measures])

    def figure(self, measure: str | None = None, *, by: str | None = None) -> Figure:
        """The mean over the seeds: curves with bands for one keyword, and a map for two.

        Args:
            measure: A numeric column of `to_pandas`, such as "queries". By default it is the
                correlation, or for amounts the share of variance, "explained".
            by: One of two keywords, to draw a curve for each of its values in place of the map.
        """
        if (measure := measure or self.measure) not in MEASURES:
            raise ValueError(f"Unknown measure {measure!r}. Choose from {list(MEASURES)}.")
        if by is not None and by not in self.keywords:
            raise ValueError(f"by={by!r} was not swept. Choose from {list(self.keywords)}.")
        return figure("sweep", table=self, measure=measure, by=by)

    def summary(self) -> str:
        name = {"explained": "share of variance"}.get(self.measure, self.measure)
        lines = [f"{len(self.outcomes):,} of {self.size:,} runs. The mean {name} of each:"]
        means = self.measured(self.measure).mean(axis=-1, keepdims=True).filled(nan)
        for trial in islice(np.ndindex(means.shape), _LISTED):
            *named, _ = (f"{name} = {value}" for name, value in self.arguments(trial).items())
            lines.append(f"  {means[trial]:6.3f}  {', '.join(named)}")
        if means.size > _LISTED:
            lines.append(f"  and {means.size - _LISTED:,} more: see .to_pandas()")
        if self.empty:
            lines.append(f"{self.empty:,} listed no witness, and so have no score.")
        if errors := self.errors:
            lines.append(f"{len(errors):,} failed. The first: {errors[0]}")
        return "\n".join(lines)

    @property
    def _shape(self) -> tuple[int, ...]:
        return (*map(len, self.keywords.values()), len(self.seeds))
