"""Gradients as arrows on the function's plane, and the queries behind one of them."""

from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.exploratory.probe import Probe
from explorer.plots import style
from explorer.plots.function import Shades
from explorer.plots.style import INK, NEGATIVE, POSITIVE, TRUTH, Spec
from explorer.questions.result import Result

RING: Spec = {"symbol": "circle-open", "size": 13, "line": {"width": 2.5}}  # around a chosen mark
_BARBS = 1 - 0.3 * np.exp([0.45j, -0.45j])  # the ends of an arrow's head, as shares of the arrow


def steepest(result: Result) -> float:
    """The longest gradient that P_t f can have. Amounts set no limit, so for them one that fits."""
    if result.amounts:
        longest = abs(result.spectrum.gradient_coordinates[:, :2]).max() or 1
        return float(2 ** (np.ceil(2 * np.log2(longest)) / 2))  # in steps, so that it holds still
    c, sigma = mixing(result.options.t)
    return float(np.sqrt(2 / np.pi) * c / sigma)


def arrows(starts: Array, shafts: Array) -> tuple[Array, Array]:
    """One line through them all. As complex numbers, each corner is a multiple of its shaft."""
    outline = [0, 1, _BARBS[0], 1, _BARBS[1], np.nan]
    corners = (starts @ [1, 1j])[:, None] + (shafts @ [1, 1j])[:, None] * outline
    return corners.real.ravel(), corners.imag.ravel()


def segments(starts: Array, ends: Array) -> tuple[Array, Array]:
    """One line through them all, with gaps between them."""
    across, up = np.stack([starts, ends, np.full_like(ends, np.nan)], axis=1).reshape(-1, 2).T
    return across, up


def dots(points: Array, colour: str, name: str = "", **marker: Any) -> Spec:
    return style.markers(points[:, 0], points[:, 1], colour, name, **marker) | {"hoverinfo": "skip"}


def probe_traces(probe: Probe, result: Result) -> list[Spec]:
    """The cloud on f, and the gradient on the smoothed picture beside it."""
    positive, start = Shades.of(result).signed(probe.labels) > 0, probe.point[None]
    outline: Spec = {"size": 5, "line": {"color": INK, "width": 0.5}}
    cloud = [
        dots(probe.cloud[positive], POSITIVE, **outline),
        dots(probe.cloud[~positive], NEGATIVE, symbol="x", **outline),
    ]
    slopes = [dots(start, INK, size=5)]
    for gradient, colour, name in ((probe.truth, TRUTH, "true"), (probe.estimate, INK, "estimate")):
        if gradient is not None:
            name = f"{name} ({gradient[0]:z.2f}, {gradient[1]:z.2f})"
            shaft = 2.5 * gradient[None] / steepest(result)
            slopes.append(style.line(*arrows(start, shaft), colour, name, width=2.5))
    return [*cloud, *style.on("2", slopes)]
