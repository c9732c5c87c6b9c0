"""Results in, plotly figures out. Only this layer compares a result with the truth."""

from plotly.graph_objects import Figure

from explorer.plots.axes import SteadyAxes
from explorer.plots.correlation import correlation_panel
from explorer.plots.function import function_panel, sample_plane
from explorer.plots.gradients import gradients_panel, spectrum_panel
from explorer.plots.style import Panel
from explorer.plots.subspace import sides, subspace_panel
from explorer.result import Result
from explorer.tester.oracle import Oracle


def _function(result: Result) -> Panel:
    f, n, t = result.function, result.options.n, result.options.t
    return function_panel(Oracle(f).finish(sample_plane(f, n, t, result)), t, sides(f))


def figure(result: Result, panel: str) -> Figure:
    panels = {
        "function": lambda: _function(result),
        "gradients": lambda: gradients_panel(result, SteadyAxes()),
        "spectrum": lambda: spectrum_panel(result),
        "subspace": lambda: subspace_panel(result, SteadyAxes()),
        "subspace3d": lambda: subspace_panel(result, SteadyAxes(), solid=True),
        "correlation": lambda: correlation_panel(result),
    }
    if panel not in panels:
        raise ValueError(f"Unknown panel {panel!r}. Choose from {list(panels)}.")
    return panels[panel]().figure()
