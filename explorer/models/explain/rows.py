"""All that an explanation keeps of single rows, and the averages that it can keep without them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import coarse
from explorer.inputs import tables
from explorer.inputs.tables import Table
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


class Effect(NamedTuple):
    """What a direction does: in words, and as the mean of both answers in bins along it."""

    sentence: str  # empty if the model's answers bear out none
    side: int  # of the target, that the means are for
    across: Array
    counts: Array
    model: Array
    explanation: Array


def binned(
    said: Sequence[tuple[str, int]], surrogate: Surrogate, rows: Rows, target: Target
) -> list[Effect]:
    """`said` has each direction's sentence, and the side that it moves most."""
    effects = []
    for (sentence, side), along in zip(said, surrogate.shown(rows.coordinates).T, strict=False):
        side = side if target.sides[2:] else 1  # two sides share one axis
        across, members = _bins(along)
        heights = [target.heights(answers, side) for answers in (rows.answers, rows.predicted)]
        means = [np.array([each[some].mean() for some in members]) for each in heights]
        effects.append(Effect(sentence, side, across, np.array([*map(len, members)]), *means))
    return effects


def _bins(along: Array) -> tuple[Array, list[Array]]:
    """Their middles, and the rows in each."""
    count = np.clip(len(along) // _ROWS_IN_A_BIN, 2, _BINS)
    # The outer bins are halved, since a model often acts in a tail.
    shares = np.r_[0.5, 1:count, count - 0.5] / count
    shares = shares[np.minimum(shares, 1 - shares) * len(along) >= _FEWEST]
    few = len(distinct := np.unique(along)) <= min(FEW, len(along) / _FEWEST)
    bins = np.searchsorted(distinct if few else np.quantile(along, shares), along)
    members = [np.flatnonzero(bins == place) for place in np.unique(bins)]
    members = [some for some in members if len(some) >= min(_FEWEST, len(along))]
    middles = np.array([np.median(along[some]) for some in members])
    return middles if few else blurred(middles, along), members


def blurred(values: Array, among: Array) -> Array:
    """Only as precise as a dot on an axis that shows the values `among`, but for outliers."""
    low, high = np.quantile(among, [0.005, 0.995])
    return coarse(values, (high - low or np.ptp(among)) / _STEPS)
