"""Tests for randomness that the rows of one call to f share, such as a dropout mask."""

import numpy as np
from scipy.special import bdtrc, chdtrc, rel_entr

from explorer.core.checks import Array

CALLS = 32  # at least, for a score, so that what a call's rows share can show, and averages out
_SECOND_TEST = 5  # its p-value is multiplied by this, so that it seldom raises a doubt by chance
_ROUNDING = 1e-4  # of f's range: answers that differ by less are equal, as in another batch size
_UNEVEN = 1e-6  # a p-value. It is small, since a run takes many


def chance_of_repeats(pairs: Array, later: Array, size: int) -> float:
    """A p-value, for points that were asked twice in a call of `size` points, and once in the next.

    If rows are independent, the three answers are exchangeable, so the first two are the closest
    pair in a third of the cases. Nor do the points of one call tend to rise or fall together.
    """
    answers = np.c_[pairs, later] / (abs(pairs).max(initial=0) or 1)
    rounding = _ROUNDING * (np.ptp(answers) if answers.size else 0)
    gaps = abs(answers[:, [0, 0, 1]] - answers[:, [1, 2, 2]])
    closest, next_closest, _ = np.sort(gaps, axis=1).T
    decided = next_closest - closest > rounding
    pairing = bdtrc((gaps.argmin(axis=1)[decided] == 0).sum() - 1, decided.sum(), 1 / 3)
    rises = (np.sign(answers[:, 2] - answers[:, 0]) * (gaps[:, 1] > rounding)).reshape(-1, size)
    rises = rises[rises.any(axis=1)]
    squares = (rises.sum(axis=1) ** 2 / abs(rises).sum(axis=1)).sum()
    return float(min(pairing, _SECOND_TEST * chdtrc(max(len(rises), 1), squares)))


def calls_differ(squared_errors: Array, size: int) -> bool:
    """Whether a fit's large errors gather in one call or several. Each has `size` random points."""
    calls = len(squared_errors) // size
    large = squared_errors[: calls * size] > max(squared_errors.mean(), _ROUNDING)
    if min(calls, size) < 2 or not 0 < large.sum() < large.size:
        return False
    counts, share = large.reshape(calls, size).sum(axis=1), large.mean()
    deviance = 2 * rel_entr([counts, size - counts], [[size * share], [size * (1 - share)]]).sum()
    in_one_call = calls * bdtrc(counts.max() - 1, large.sum(), 1 / calls)
    return bool(min(chdtrc(calls - 1, deviance), in_one_call) < _UNEVEN)
