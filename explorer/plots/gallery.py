"""The witnesses of a list, side by side."""

import numpy as np

from explorer.core.metadata import metadata
from explorer.plots import style
from explorer.plots.function import Shades, heatmap
from explorer.plots.registry import panel
from explorer.plots.style import EXTENT, INK, Panel, Spec
from explorer.plots.subspace import fitted, link_picture
from explorer.questions.result import Result
from explorer.questions.sentences import digits, of_ceiling

_TICKS = np.linspace(-EXTENT, EXTENT, 80)


@panel("gallery", columns=3)
def gallery_panel(witnesses: list[Result], rho: float, epsilon: float) -> Panel:
    least = rho - epsilon
    if not witnesses:
        blank = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
        return Panel(f"No witness was found at {least:.2f}", "", [], blank)
    traces: list[Spec] = []
    layout: Spec = {}
    for index, result in zip(style.subplot_indices(len(witnesses)), witnesses, strict=True):
        picture, note = _picture(result)
        score = f"{result.score.value:.{digits(result)}f}"
        label = f"{score}, borderline" if result.borderline else f"{result.score.name} {score}"
        layout |= style.square_axes(label, "", index=index)
        layout[f"xaxis{index}"] |= {"side": "top", "showticklabels": False, "ticks": ""}
        layout[f"yaxis{index}"] |= {"showticklabels": False, "ticks": ""}
        if picture[0]["type"] == "scatter":
            layout[f"yaxis{index}"] |= {"range": [-1.2, 1.2], "scaleratio": EXTENT / 1.2}
        traces += style.on(index, picture)
    style.side_by_side(layout, len(witnesses), gap=0.04)
    if picture[0]["type"] == "heatmap":
        traces += style.sign_key("witness low", "witness high")
    plural, sure = "es" if len(witnesses) > 1 else "", not any(r.borderline for r in witnesses)
    title = f"{len(witnesses)} witness{plural} {'at' if sure else 'that may reach'} {least:.2f}"
    title += (" or more" if sure else "") + of_ceiling(witnesses[0])
    return Panel(title, note, traces, layout)


def _picture(result: Result) -> tuple[list[Spec], str]:
    """A witness on a test function's hidden plane if possible, so that witnesses compare."""
    shades = Shades.of(result)
    if (plane := metadata(result.function).plane) is not None and result.subspace is not None:
        mesh = np.stack(np.meshgrid(_TICKS, _TICKS), axis=-1)
        points = mesh.reshape(-1, 2) @ (plane.T @ result.subspace)
        values = fitted(result)(points).reshape(mesh.shape[:2])
        picture = heatmap(values, _TICKS, shades=shades) | {"zsmooth": "fast"}
        note = "Each is drawn on the hidden directions: u across, v up."
        return [picture, shades.signs(values, _TICKS)], note
    if result.options.k == 1:
        curve = style.line(_TICKS, shades.signed(fitted(result)(_TICKS[:, None])), INK)
        return [curve], "Each is drawn along its own direction."
    return link_picture(result, np.eye(result.options.k), 0.85), "Each is drawn on its own plane."
