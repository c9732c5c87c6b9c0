"""Black boxes for students to open by queries. Whoever reads this file can cheat."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.linalg import orth, svdvals
from scipy.stats import chi2

from explorer import functions
from explorer.core import checks
from explorer.core.checks import Array, Link
from explorer.course.feedback import Feedback, marked
from explorer.course.marking import Hint, numbers
from explorer.functions.noise import hashed

_N, _FLIPPED = 100, 0.1
_FREE, _BUDGET = 50_000, 500_000  # queries: between these, a score falls from 1 to 1/2
_DEGREES = 15  # by which a right subspace may miss
_TRAPS = {
    "none": "It had no trap.",
    "stripes": "One direction holds thin stripes, which too much smoothing erases.",
    "ball": "It hides a ball, so every direction matters, even if a few stand out.",
}


@lru_cache
def _secret(seed: str) -> tuple[Link, Array, str]:
    """A rule on the signs of some waves, its directions, and the trap in place of one wave."""
    rng = np.random.default_rng(list(f"mystery {seed}".encode()))
    trap, k = str(rng.choice(list(_TRAPS), p=[0.5, 0.25, 0.25])), int(rng.integers(1, 4))
    rule = functions.truth_table(_N, k=k, rng=rng)
    phases, key = rng.uniform(0, 2 * np.pi, k), rng.standard_normal(_N)
    frequencies = np.r_[6 if trap == "stripes" else 2, np.full(k - 1, 2)]

    def f(points: Array) -> Array:
        waves = np.sin(points @ rule.directions * frequencies + phases)
        if trap == "ball":
            waves[:, 0] = np.vecdot(points, points) - chi2.median(_N)
        return np.where(hashed(points @ key) < _FLIPPED, -1, 1) * rule.link(waves)

    return f, np.eye(_N) if trap == "ball" else np.asarray(rule.directions), trap


class Mystery:
    """A function of `n` inputs that counts its `queries`, and refuses any past its `budget`."""

    n, budget = _N, _BUDGET

    def __init__(self, seed: str) -> None:
        self.seed, self.name, self.queries = seed, f"Mystery {seed}", 0

    def __call__(self, points: Any) -> Array:
        points = checks.points(points, self.n)
        if len(points) > (left := self.budget - self.queries):
            raise RuntimeError(f"{self.name} has only {left:,} of {self.budget:,} queries left.")
        self.queries += len(points)
        return _secret(self.seed)[0](points)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.n} inputs, {self.queries:,} of {self.budget:,} queries spent>"

    def check(self, answer: object, queries: int | None = None) -> Feedback:
        """Score a number of directions, a subspace or "no junta", and the `queries` that it took.

        Those are this box's own by default. A wrong subspace scores its overlap with the right one.
        """
        spent = checks.whole("queries", self.queries if queries is None else queries, 0, _BUDGET)
        worth = float(np.interp(spent, [_FREE, _BUDGET], [1, 0.5]))
        outcome = marked(self.name, self._mark, answer)
        score = worth * outcome.score
        return Feedback(outcome.right, f"{outcome} Score {score:.2f}, at {spent:,} queries.", score)

    def _mark(self, answer: Any) -> str:
        _, directions, trap = _secret(self.seed)
        if isinstance(answer, str):
            word = answer.strip().lower()
            answer = int(word) if word.isdecimal() else {"no junta": _N}.get(word, word)
        wanted = f'a number of directions, a subspace with {_N} rows, or "no junta"'
        given = numbers(answer, None, wanted)
        if given.ndim == 0:
            if given != directions.shape[1]:
                raise Hint("Lesson 6 ends with a table of what can mislead a run.")
            return _TRAPS[trap]
        if given.ndim > 2 or _N not in given.shape or not given.any():
            raise Hint(f"The answer should be {wanted}.")
        frame = orth(np.c_[given if len(given) == _N else given.T])
        cosines, size = svdvals(directions.T @ frame), max(frame.shape[1], directions.shape[1])
        if np.sum(cosines > np.cos(np.radians(_DEGREES))) < size:
            hint = f"A direction is missing, or spare, or more than {_DEGREES} degrees off."
            raise Hint(hint, credit=float(np.sum(cosines**2) / size))
        return _TRAPS[trap]


def mystery(seed: int | str) -> Mystery:
    """The black box of this `seed`, a whole number or any text, with a fresh budget.

    Returns:
        Labels of 100 inputs, a tenth of them flipped: a junta of 1 to 3 directions, or no junta.

    >>> mystery(7)
    <Mystery 7: 100 inputs, 0 of 500,000 queries spent>
    """
    return Mystery(seed if isinstance(seed, str) else str(checks.whole("seed", seed, 0, np.inf)))
