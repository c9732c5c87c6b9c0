"""Points on the function's boundary, and its normals there."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.plots import style
from explorer.plots.arrows import arrows, dots, segments
from explorer.plots.function import Shades, heatmap
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, Panel
from explorer.plots.subspace import degrees_from
from explorer.questions.plane import Plane
from explorer.questions.result import Result

_DRAWN = 8  # points; more would hide each other's arrows


@panel("normals", columns=2)
def normals_panel(plane: Plane, result: Result) -> Panel | None:
    if result.boundary_points is None or result.normals is None:
        return None
    points, normals = result.boundary_points @ plane.frame, result.normals @ plane.frame
    # With more hidden directions, a point's own boundary is not the one in the slice.
    hidden = metadata(result.function).directions
    in_slice = hidden is not None and hidden.shape[1] <= 2
    shown = np.argsort(-np.linalg.norm(normals, axis=1).round(1), kind="stable")[:_DRAWN]
    starts, shafts = points[shown], normals[shown]
    if in_slice or not len(points):
        shades = Shades.of(result)
        traces = [heatmap(plane.plain, plane.ticks, 0.45, shades), *style.sign_key(*shades.sides)]
    else:
        along = 0.6 * shafts[:, ::-1] * [1, -1]
        pieces = segments(starts - along, starts + along)
        traces = [style.line(*pieces, MUTED, "boundary, near the point")]
    traces += [
        dots(starts, INK, "boundary point", size=7),
        style.line(*arrows(starts, shafts), INK, "normal"),
    ]
    caption = _caption(result, result.normals, hidden)
    shadows = " A short arrow points out of this plane." if len(points) and not in_slice else ""
    return Panel("Find boundary normals", caption + shadows, traces, style.square_axes(*plane.axes))


def _caption(result: Result, normals: Array, hidden: Array | None) -> str:
    if not len(normals):
        return "No sharp boundary was found, so the fit starts from PCA's directions alone."
    across = "a level of f" if result.amounts else "the boundary"
    said = f"{len(normals)} found. Each points straight across {across}, to where f is higher."
    if hidden is None or result.eigenvectors is None:
        return said
    ours = max(degrees_from(normal[:, None], hidden) for normal in normals)
    theirs = degrees_from(result.eigenvectors[:, : hidden.shape[1]], hidden)
    return f"{said} Angle to the hidden directions: {ours:.2g}°, against PCA's {theirs:.2g}°."
