"""The function on a plane, beside its smoothed version."""

import numpy as np

from explorer.core.checks import Array
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import Panel, Spec
from explorer.questions.plane import Plane
from explorer.questions.result import Result


def heatmap(values: Array, ticks: Array, opacity: float = 0.85) -> Spec:
    return {
        "type": "heatmap",
        "z": values,
        "x": ticks,
        "y": ticks,
        "zmin": -1,
        "zmax": 1,
        "colorscale": style.signed_scale(opacity),
        "showscale": False,
        "hovertemplate": "%{z:.2f}<extra></extra>",
    }


def sampled_signs(values: Array, ticks: Array) -> Spec:
    places = abs(ticks[:, None] - [-2.4, -1.2, 0, 1.2, 2.4]).argmin(axis=0)
    row, column = np.reshape(np.meshgrid(places, places), (2, -1))
    clear = abs(values[row, column]) > 0.2
    return style.signs(ticks[column[clear]], ticks[row[clear]], values[row, column][clear])


@panel("function", columns=2)
def function_panel(plane: Plane, result: Result) -> Panel:
    ticks = plane.ticks
    layout = style.square_axes(*plane.axes) | style.square_axes(plane.axes[0], "", index="2")
    layout["yaxis2"]["showticklabels"] = False
    style.side_by_side(layout, 2, gap=0.05)
    traces = [
        heatmap(plane.plain, ticks),
        *style.on("2", [heatmap(plane.smooth, ticks) | {"zsmooth": "fast"}]),
        *style.on("2", [sampled_signs(plane.smooth, ticks)]),
        *style.sign_key(*plane.sides),
    ]
    specks = " (specks are noise)" if getattr(result.function, "noise", 0) else ""
    caption = (
        f"Left: a flat slice of f{specks}. "
        f"Right: smoothed with t = {plane.t:g}, it has gradients. {plane.note}"
    )
    return Panel("Smooth f", caption.strip(), traces, layout)
