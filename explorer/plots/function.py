"""The function on a plane, beside its smoothed version."""

from typing import NamedTuple, Self

import numpy as np

from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.functions.noise import NOISE_MODELS
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import Panel, Spec
from explorer.questions.plane import Plane
from explorer.questions.result import Result


class Shades(NamedTuple):
    """The values of f that get the full blue and the full orange, and what those two mean."""

    low: float = -1.0
    high: float = 1.0
    sides: tuple[str, str] = ("f < 0", "f > 0")
    halves: tuple[str, str] | None = None  # for amounts: what any blue and any orange mean

    @classmethod
    def of(cls, result: Result) -> Self:
        if not result.amounts:
            return cls(sides=metadata(result.function).sides)
        return cls.spanning(result.labels)

    @classmethod
    def spanning(cls, values: Array) -> Self:
        """Round ends that hold most of the values, so that a rare huge one pales nothing."""
        low, high = np.quantile(values, [0.03, 0.97]).tolist()
        if low == high:
            low, high = float(values.min()), float(values.max())
        if 0 < high / 2 < -low < 2 * high:  # then the colours can be the signs
            low, high = -max(-low, high), max(-low, high)
        places = -int(np.floor(np.log10((high - low or 1) / 4)))
        low, high = round(low, places), round(high if high > low else low + 1 + abs(low), places)
        sides, middle = (f"f ≤ {low:z.12g}", f"f ≥ {high:z.12g}"), f"{(low + high) / 2:z.12g}"
        return cls(low, high, sides, (f"f ≤ {middle}", f"f > {middle}"))

    def signed(self, values: Array) -> Array:
        """From −1 at `low` to 1 at `high`."""
        return 2 * (values - self.low) / (self.high - self.low) - 1

    def signs(self, values: Array, ticks: Array) -> Spec:
        """A few + and − marks for a picture of these values."""
        places = abs(ticks[:, None] - [-2.4, -1.2, 0, 1.2, 2.4]).argmin(axis=0)
        row, column = np.reshape(np.meshgrid(places, places), (2, -1))
        signed = self.signed(values[row, column])
        clear = abs(signed) > 0.2
        return style.signs(ticks[column[clear]], ticks[row[clear]], signed[clear])


LABELS = Shades()


def heatmap(values: Array, ticks: Array, opacity: float = 0.85, shades: Shades = LABELS) -> Spec:
    return {
        "type": "heatmap",
        "z": values,
        "x": ticks,
        "y": ticks,
        "zmin": shades.low,
        "zmax": shades.high,
        "colorscale": style.signed_scale(opacity),
        "showscale": False,
        "hovertemplate": "%{z:.3g}<extra></extra>",
    }


@panel("function", columns=2)
def function_panel(plane: Plane, result: Result) -> Panel:
    ticks, shades, f = plane.ticks, Shades.of(result), metadata(result.function)
    layout = style.square_axes(*plane.axes) | style.square_axes(plane.axes[0], "", index="2")
    layout["yaxis2"]["showticklabels"] = False
    style.side_by_side(layout, 2, gap=0.05)
    smooth = heatmap(plane.smooth, ticks, shades=shades) | {"zsmooth": "fast"}
    traces = [
        heatmap(plane.plain, ticks, shades=shades),
        *style.on("2", [smooth, shades.signs(plane.smooth, ticks)]),
        *style.sign_key(*shades.sides),
    ]
    noise = NOISE_MODELS[f.noise_model].look if f.noise else ""
    said = [f"A slice of f, and the same smoothed with t = {plane.t:.3g}.", noise, plane.note]
    return Panel("Smooth f", " ".join(filter(None, said)), traces, layout)
