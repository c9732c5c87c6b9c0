"""The function on a plane, beside its smoothed version."""

from typing import NamedTuple

import numpy as np

from explorer.checks import Array, Function
from explorer.functions.planted import Planted
from explorer.plots import style
from explorer.plots.axes import uphill
from explorer.plots.style import Panel, Spec
from explorer.result import Result
from explorer.tester.frames import orthonormal
from explorer.tester.grid import centres, smoothed
from explorer.tester.operators import mixing
from explorer.tester.oracle import Algorithm, Sums


class Plane(NamedTuple):
    plain: Array
    smooth: Array
    axes: tuple[str, str]
    note: str


def sample_plane(f: Function, n: int, t: float, result: Result | None) -> Algorithm[Plane]:
    """Values on a plane through a typical point. These queries are not part of any run."""
    rng = np.random.default_rng(0)
    cells, repeats, note = 40, 1, f"Drawn with {2 * 40**2:,} extra queries."
    if isinstance(f, Planted):
        hidden = f.dimension if f.directions is not None else 0
        flat = hidden in (1, 2)  # nothing out of the plane matters, so one pass is enough
        cells, repeats, frame = 64, 1 if flat or n > 1000 else 12, f.plane
        note = "Slice: the other hidden coordinates are 1." * (hidden > 2)
        names = [f"hidden {name}" for name in "uv"[:hidden]] + ["another direction"] * 2
    elif result is not None and result.eigenvectors is not None:
        frame, names = (
            (result.eigenvectors * uphill(result))[:, :2],
            ["eigenvector 1", "eigenvector 2"],
        )
    else:
        frame, names = orthonormal(rng.standard_normal((n, min(n, 2)))), ["a random direction"] * 2
    frame = np.c_[frame, np.zeros(n)][:, :2]  # with n = 1, the second axis is idle

    def outside(count: int) -> Array:
        draws = rng.standard_normal((count, n))
        return draws - draws @ frame @ frame.T

    centre = outside(1)
    centre *= np.sqrt(max(n - 2, 0)) / (np.linalg.norm(centre) + 1e-300)
    if isinstance(f, Planted) and f.directions is not None:
        centre += (1 - centre @ f.directions[:, 2:]) @ f.directions[:, 2:].T
    across, up = (centres(cells)[:, None] * direction for direction in frame.T)
    plain = yield Sums(up + centre, across)
    # P_t splits in two: random steps out of the plane, then an exact blur within it.
    c, sigma = mixing(t)
    shaken = np.zeros_like(plain)
    for _ in range(repeats):
        steps = sigma / np.sqrt(2) * outside(2 * cells)
        shaken += yield Sums(up + c * centre + steps[:cells], across + steps[cells:])
    return Plane(plain, smoothed(shaken / repeats, t), (names[0], names[1]), note)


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


def function_panel(plane: Plane, t: float, sides: tuple[str, str]) -> Panel:
    ticks = centres(len(plane.plain))
    layout = style.square_axes(*plane.axes) | style.square_axes(plane.axes[0], "", index="2")
    layout["yaxis2"]["showticklabels"] = False
    style.side_by_side(layout, 2, gap=0.05)
    traces = [
        heatmap(plane.plain, ticks),
        *style.on("2", [heatmap(plane.smooth, ticks) | {"zsmooth": "fast"}]),
        *style.on("2", [sampled_signs(plane.smooth, ticks)]),
        *style.sign_key(*sides),
    ]
    title = f"f on a plane, and smoothed: Pₜf at t = {t:g}"
    return Panel(title, plane.note, traces, layout, columns=2)
