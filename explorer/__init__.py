"""Does a black-box function depend on only a few directions of its input?"""

from typing import TYPE_CHECKING, Any

from explorer import functions, paper
from explorer.core.linear import LinearFirst
from explorer.core.run import Interrupted
from explorer.models.explain.api import explain
from explorer.models.explain.explanation import Explanation, load
from explorer.models.gaussian.adapters import from_model, from_simulator
from explorer.questions.answers import DirectionCount
from explorer.questions.api import count_directions, estimate, iterate, list_decode, tolerant_test
from explorer.questions.result import Result
from explorer.questions.verdict import Verdict
from explorer.sweeps.running import sweep
from explorer.sweeps.table import Sweep
from explorer.tester.classes.families import Family

if TYPE_CHECKING:
    from explorer.app.explorer import Explorer

__version__ = "0.4.0"
__all__ = [
    "DirectionCount",
    "Explanation",
    "Explorer",
    "Family",
    "Interrupted",
    "LinearFirst",
    "Result",
    "Sweep",
    "Verdict",
    "count_directions",
    "estimate",
    "explain",
    "from_model",
    "from_simulator",
    "functions",
    "iterate",
    "list_decode",
    "load",
    "paper",
    "sweep",
    "tolerant_test",
]


def __getattr__(name: str) -> Any:
    """Load the app on first use, so that the mathematics loads without ipywidgets or plotly."""
    if name == "Explorer":
        from explorer.app.explorer import Explorer

        return Explorer
    raise AttributeError(f"module 'explorer' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
