"""A lesson's own panel, from a function in its notebook."""

from collections.abc import Callable
from typing import Any

from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, Panel, axis, line
from explorer.questions.result import Result


def chart(curves: Callable[[Result], Any], title: str, x: str, y: str, bars: bool = False) -> str:
    """A panel's name, for `Explorer`. `curves(result)` gives x values, and two lists by name."""

    @panel(name := f"chart-{curves.__name__}")
    def draw(result: Result) -> Panel:
        places, lists = curves(result)
        traces = []
        for (label, values), colour in zip(lists.items(), (MUTED, INK), strict=True):
            bar = {"type": "bar", "x": places, "y": values, "marker": {"color": colour}}
            traces.append(bar | {"name": label} if bars else line(places, values, colour, label))
        across = axis(x, type="category" if bars else "linear")
        return Panel(title, "", traces, {"xaxis": across, "yaxis": axis(y, rangemode="tozero")})

    return name
