"""List-decoded structures, side by side."""

import numpy as np

from explorer.functions.planted import Planted
from explorer.plots import style
from explorer.plots.function import heatmap, sampled_signs
from explorer.plots.style import INK, REACH, Panel, Spec
from explorer.plots.subspace import link_picture
from explorer.result import Result

_TICKS = np.linspace(-REACH, REACH, 80)


def gallery_panel(results: list[Result], least: float) -> Panel:
    if not results:
        blank = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
        return Panel(f"No structure reaches {least:.2f}", "", [], blank, columns=3)
    traces: list[Spec] = []
    layout: Spec = {}
    for index, result in zip(style.subplot_indices(len(results)), results, strict=True):
        picture, note = _picture(result)
        layout |= style.square_axes(f"score {result.correlation:.2f}", "", index=index)
        layout[f"xaxis{index}"] |= {"side": "top", "showticklabels": False, "ticks": ""}
        layout[f"yaxis{index}"] |= {"showticklabels": False, "ticks": ""}
        if picture[0]["type"] == "scatter":
            layout[f"yaxis{index}"] |= {"range": [-1.2, 1.2], "scaleratio": REACH / 1.2}
        traces += style.on(index, picture)
    style.side_by_side(layout, len(results), gap=0.04)
    traces += style.sign_key("witness −1", "witness +1") * (picture[0]["type"] == "heatmap")
    title = f"{len(results)} structure{'s' * (len(results) > 1)} at {least:.2f} or more"
    return Panel(title, note, traces, layout, columns=3)


def _picture(result: Result) -> tuple[list[Spec], str]:
    """A witness on a test function's hidden plane if possible, so that structures compare."""
    if isinstance(result.function, Planted) and result.subspace is not None:
        mesh = np.stack(np.meshgrid(_TICKS, _TICKS), axis=-1)
        points = mesh.reshape(-1, 2) @ (result.function.plane.T @ result.subspace)
        values = result.link(points).reshape(mesh.shape[:2])
        picture = [heatmap(values, _TICKS) | {"zsmooth": "fast"}, sampled_signs(values, _TICKS)]
        return picture, "Each on the hidden plane: u across, v up."
    if result.options.k == 1:
        curve = style.line(_TICKS, result.link(_TICKS[:, None]), INK)
        return [curve], "Each link along its own direction."
    return link_picture(result, np.eye(result.options.k), 0.85), "Each link on its own plane."
