"""What an explanation keeps of the rows that the model answered. Answers are encoded."""

from typing import NamedTuple

from explorer.core.checks import Array


class ScoredRows(NamedTuple):
    """The held-out rows. A saved file has only the first rows' `coordinates`."""

    positions: Array | None
    answers: Array
    predicted: Array
    coordinates: Array


class KnownRows(NamedTuple):
    """The model's answers to real rows, each under a hash of its row."""

    fingerprints: Array
    answers: Array
