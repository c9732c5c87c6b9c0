"""Does a black-box function depend on only a few directions of its input?"""

from typing import TYPE_CHECKING, Any

from explorer import functions, paper
from explorer.answers import DirectionCount, Verdict
from explorer.api import count_directions, estimate, iterate, list_decode, tolerant_test
from explorer.functions.linear import LinearFirst
from explorer.functions.models import from_model, from_simulator
from explorer.result import Result
from explorer.run import Interrupted
from explorer.tester.options import Family

if TYPE_CHECKING:
    from explorer.app.explorer import Explorer

__all__ = [
    "DirectionCount",
    "Explorer",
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


def __getattr__(name: str) -> Any:
    """Load the app on first use, so that the mathematics loads without ipywidgets or plotly."""
    if name == "Explorer":
        from explorer.app.explorer import Explorer

        return Explorer
    raise AttributeError(f"module 'explorer' has no attribute {name!r}")
