"""Does a black-box function depend on only a few directions of its input?"""

from explorer import functions, paper
from explorer.answers import DirectionCount, Verdict
from explorer.api import count_directions, estimate, iterate, list_decode, tolerant_test
from explorer.functions.linear import LinearFirst
from explorer.functions.models import from_model, from_simulator
from explorer.result import Result
from explorer.run import Interrupted
from explorer.tester.options import Family

__all__ = [
    "DirectionCount",
    "Family",
    "Interrupted",
    "LinearFirst",
    "Result",
    "Verdict",
    "count_directions",
    "estimate",
    "from_model",
    "from_simulator",
    "functions",
    "iterate",
    "list_decode",
    "paper",
    "tolerant_test",
]
