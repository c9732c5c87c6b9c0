"""The smoothing time for t="auto", from the curve t ↦ E(f(x) − f(x_t))².

The curve starts at f's noise and ends at twice its variance. Smoothing should stop about half
way up, while gradients still see f. That point depends on neither the noise nor the amplitude.
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, blocks
from explorer.tester import budget
from explorer.tester.bounds.noise import DETAIL_TIME

# More steadies the gradients but blurs f. This gives t near 0.08/Γ², for a surface area Γ.
_RISE = 0.55
_FEWEST_POINTS = 20  # with fewer, the measurement would be mostly noise
_LOOKS = 3
_STEPS = 4.0 ** np.arange(-5, 1)  # the times that are tried, as shares of the longest


def measured_time(
    known: Array, longest: float, queries: int, rng: np.random.Generator
) -> Algorithm[float]:
    """The time that suits f, from a few of the run's `queries`. It is `longest` in any doubt.

    It looks at how f varies outside the `known` directions, which are an (n, count) frame.
    """
    if not (yield from _is_too_long(known, longest, budget.NEEDS_LESS_SMOOTHING.of(queries), rng)):
        return longest
    times = longest * _STEPS
    excess = yield from _excess(known, times, budget.SMOOTHING_TIME.of(queries), rng, at_least=True)
    # The curve rises, and at first as √t.
    curve = np.minimum.accumulate(excess.mean(axis=1)[::-1])[::-1]
    return float(np.interp(0, curve, np.sqrt(times)) ** 2)


def _is_too_long(known: Array, t: float, queries: int, rng: np.random.Generator) -> Algorithm[bool]:
    """Whether that is clear. While it only seems so, this takes as many `queries` again."""
    excess = np.empty(0)
    for _ in range(_LOOKS):
        excess = np.append(excess, (yield from _excess(known, np.array([t]), queries, rng)))
        if excess.sum() <= 0:
            break
        if excess.mean() > 2 * excess.std() / np.sqrt(excess.size):
            return True
    return False


def _excess(
    known: Array, times: Array, queries: int, rng: np.random.Generator, at_least: bool = False
) -> Algorithm[Array]:
    """Samples of how far the curve is above `_RISE` of its whole rise, with a row for each time."""
    mixings = [mixing(t) for t in (0, DETAIL_TIME, *times, np.inf)]
    count = queries // len(mixings)
    if count < _FEWEST_POINTS:
        count = _FEWEST_POINTS * at_least
    values = np.empty((len(mixings), count))
    for rows in blocks(count, len(mixings) * len(known), least=1):
        x, y = rng.standard_normal((2, rows.stop - rows.start, len(known)))
        points = np.array([c * x + sigma * y for c, sigma in mixings])
        points += (x - points) @ known @ known.T
        values[:, rows] = (yield np.concatenate(points)).reshape(len(mixings), -1)
    rises = (values[2:] - values[0]) ** 2 - (values[1] - values[0]) ** 2
    return rises[:-1] - _RISE * rises[-1]
