"""The smoothing time for t="auto", from the curve t ↦ E(f(x) − f(x_t))².

The curve starts at f's noise and ends at twice its variance. Smoothing should stop about half
way up, while gradients still see f. That point depends on neither the noise nor the amplitude.
"""

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm, blocks
from explorer.tester.bounds.noise import DETAIL_TIME

# More steadies the gradients but blurs f. This gives t near 0.08/Γ², for a surface area Γ.
_RISE = 0.55
_SHARE, _MOST_POINTS = 0.05, 1200  # of the budget, and of the points x
_FEWEST_POINTS = 20  # with fewer, the measurement would be mostly noise
_STEPS = 4.0 ** np.arange(-5, 1)  # the times that are tried, as shares of the longest


def measured_time(
    n: int, longest: float, budget: int, rng: np.random.Generator
) -> Algorithm[float | None]:
    """The time, up to `longest`, that suits f. None if f shows nothing but noise."""
    times = longest * _STEPS
    mixings = [mixing(t) for t in (0, DETAIL_TIME, *times, np.inf)]
    count = min(int(_SHARE * budget) // len(mixings), _MOST_POINTS)
    if count < _FEWEST_POINTS:
        return None
    values = np.empty((len(mixings), count))
    for rows in blocks(count, len(mixings) * n, least=1):
        x, y = rng.standard_normal((2, rows.stop - rows.start, n))
        points = np.concatenate([c * x + sigma * y for c, sigma in mixings])
        values[:, rows] = (yield points).reshape(len(mixings), -1)
    rises = (values[2:] - values[0]) ** 2 - (values[1] - values[0]) ** 2
    excess = rises[:-1] - _RISE * rises[-1]

    def clearly_positive(sample: Array) -> bool:
        return sample.mean() > 2 * sample.std() / np.sqrt(count)

    if not clearly_positive(rises[-1]):
        return None
    if not clearly_positive(excess[-1]):
        return longest
    # The curve rises, and at first as √t.
    curve = np.minimum.accumulate(excess.mean(axis=1)[::-1])[::-1]
    return float(np.interp(0, curve, np.sqrt(times)) ** 2)
