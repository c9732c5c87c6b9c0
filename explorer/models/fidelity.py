"""How well a junta follows the model, on real rows that no fit saw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from explorer.core.checks import Array
from explorer.models.juntas import Junta
from explorer.models.targets import Amounts, Labels

RISK = 0.05
_SKEW = 6  # assumed of squared errors: twice that of normal ones
_NEARLY, _NEARLY_BY_CLASS = 0.01, 0.03  # what a smaller k may lose, and still be chosen


@dataclass(frozen=True)
class Score:
    """Agreement, or R². `hits` and `counts` have an entry for each class."""

    value: float
    interval: tuple[float, float]
    rows: int
    hits: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()
    plain: float | None = None  # R² on the amounts as they are, if `value` is on their asinh

    @property
    def constant(self) -> float:
        """What the best constant scores."""
        return max(self.counts) / self.rows if self.counts else 0.0

    def nearly(self, other: "Score") -> bool:
        """Whether this does nearly as well as `other`, overall and in the mean of the classes."""
        classes = zip(self.hits, other.hits, self.counts, strict=True)
        losses = [(theirs - mine) / count for mine, theirs, count in classes if count] or [0]
        # About one standard error of the difference, if the two share half of their mistakes.
        chance = np.sqrt((1 - other.value) / 2 / self.rows) if self.counts else 0
        close = self.value >= other.value - _NEARLY - chance
        return close and sum(losses) / len(losses) <= _NEARLY_BY_CLASS


def score(
    junta: Junta, points: Any, answers: Array, target: Labels | Amounts, risk: float = RISK
) -> Score:
    rows = len(answers)
    if isinstance(target, Labels):
        truth = target.encode(answers)
        right = target.encode(junta.predict(points)) == truth
        hits, counts = (
            np.bincount(part, minlength=len(target.classes)) for part in (truth[right], truth)
        )
        low, high = stats.binomtest(int(right.sum()), rows).proportion_ci(1 - risk)
        return Score(
            float(right.mean()),
            (float(low), float(high)),
            rows,
            tuple(hits.tolist()),
            tuple(counts.tolist()),
        )
    predicted = junta.predict(points)
    value, interval = r_squared(target.encode(answers), target.encode(predicted), risk)
    plain = r_squared(answers, predicted, risk)[0] if target.heavy else None
    return Score(value, interval, rows, plain=plain)


def r_squared(truth: Array, predicted: Array, risk: float) -> tuple[float, tuple[float, float]]:
    """R², and Student's interval for log(1 − R²) by the delta method.

    Squared errors are skewed, so a sample that misses the largest is both too hopeful and too sure.
    The interval therefore reaches further down, by Hall's correction for skewness.
    """
    errors, spreads = (predicted - truth) ** 2, (truth - truth.mean()) ** 2
    if not errors.any() or not spreads.any():
        return float(not errors.any()), (1.0 if spreads.any() else -np.inf, 1.0)
    rows, unexplained = len(truth), errors.mean() / spreads.mean()
    influence = errors / errors.mean() - spreads / spreads.mean()
    # No narrower than for normal errors that are independent of the prediction.
    error = max(influence.std(ddof=1), 2 * np.sqrt(max(1 - unexplained, 0))) / np.sqrt(rows)
    reach = stats.t.ppf(1 - risk / 2, rows - 1)
    skew = _SKEW * (2 * reach**2 + 1) / 6 / np.sqrt(rows)
    low, high = 1 - unexplained * np.exp(
        np.minimum(error * np.array([reach + skew, -reach - skew / 3]), 50)
    )
    useless = low < min(1 - unexplained, 0) - 1
    return float(1 - unexplained), (-np.inf if useless else float(low), float(high))
