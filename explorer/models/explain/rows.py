"""All that an explanation keeps of single rows, and the averages that it can keep without them."""

from typing import Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import coarse
from explorer.inputs import tables
from explorer.inputs.tables import Table
from explorer.models.explain.effects import Effect
from explorer.models.explain.surrogate import Surrogate
from explorer.models.explain.targets import Target

FEW = 12  # a coordinate with no more values than this is drawn at those values
_BINS, _ROWS_IN_A_BIN = 12, 10  # at most, and on average: more bins are finer, and noisier
_FEWEST = 3  # rows in a bin, so that its mean is nobody's own
_STEPS = 200  # along an axis, that a plot can tell apart


class Rows(NamedTuple):
    """The held-out rows, and the answers to all real rows under a hash of each.

    Answers are encoded. A saved file has no `table`, and only the first rows' `coordinates`.
    """

    positions: Array | None
    answers: Array
    predicted: Array
    coordinates: Array
    known_fingerprints: Array
    known_answers: Array
    table: Table | None = None

    def label(self, place: int) -> Any:
        """What the user's table calls a held-out row."""
        labels = None if self.table is None else tables.row_labels(self.table)
        return np.asarray(self.positions)[place] if labels is None else labels.to_list()[place]


class Profile(NamedTuple):
    """The mean of both answers, for one `side` of the target, in bins along a coordinate."""

    across: Array
    counts: Array
    model: Array
    explanation: Array
    side: int

    @classmethod
    def of(cls, along: Array, rows: Rows, target: Target, side: int) -> "Profile":
        count = np.clip(len(along) // _ROWS_IN_A_BIN, 2, _BINS)
        # The outer bins are halved, since a model often acts in a tail.
        shares = np.r_[0.5, 1:count, count - 0.5] / count
        shares = shares[np.minimum(shares, 1 - shares) * len(along) >= _FEWEST]
        few = len(distinct := np.unique(along)) <= min(FEW, len(along) / _FEWEST)
        bins = np.searchsorted(distinct if few else np.quantile(along, shares), along)
        members = [np.flatnonzero(bins == place) for place in np.unique(bins)]
        members = [some for some in members if len(some) >= min(_FEWEST, len(along))]
        middles = np.array([np.median(along[some]) for some in members])
        heights = [target.heights(answers, side) for answers in (rows.answers, rows.predicted)]
        model, ours = (np.array([each[some].mean() for some in members]) for each in heights)
        across = middles if few else blurred(middles, along)
        return cls(across, np.array([*map(len, members)]), model, ours, side)


def profiles(
    surrogate: Surrogate, rows: Rows, target: Target, effects: list[Effect]
) -> list[Profile]:
    """Two sides share one axis. Of more, a direction shows the one that it moves most."""
    last, alongs = len(target.sides) - 1, surrogate.shown(rows.coordinates).T[: surrogate.used]
    sides = [effect.side for effect in effects if last > 1] + [last] * len(alongs)
    pairs = zip(alongs, sides, strict=False)
    return [Profile.of(along, rows, target, side) for along, side in pairs]


def blurred(values: Array, among: Array) -> Array:
    """Only as precise as a dot on an axis that shows the values `among`, but for outliers."""
    low, high = np.quantile(among, [0.005, 0.995])
    return coarse(values, (high - low or np.ptp(among)) / _STEPS)
