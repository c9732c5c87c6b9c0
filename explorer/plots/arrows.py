"""Gradients as arrows on the function's plane, and the queries behind one of them."""

from typing import Any

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.exploratory.probe import Probe
from explorer.plots import style
from explorer.plots.style import INK, NEGATIVE, POSITIVE, TRUTH, Spec

_BARBS = 1 - 0.3 * np.exp([0.45j, -0.45j])  # the ends of an arrow's head, as shares of the arrow


def arrows(starts: Array, gradients: Array, t: float, longest: float) -> tuple[Array, Array]:
    """One line through them all, on a scale where the steepest possible slope is `longest`."""
    c, sigma = mixing(t)
    shafts = gradients @ [1, 1j] * longest / (np.sqrt(2 / np.pi) * c / sigma)
    corners = (starts @ [1, 1j])[:, None] + shafts[:, None] * [
        0,
        1,
        _BARBS[0],
        1,
        _BARBS[1],
        np.nan,
    ]
    return corners.real.ravel(), corners.imag.ravel()


def dots(points: Array, colour: str, **marker: Any) -> Spec:
    return style.markers(points[:, 0], points[:, 1], colour, "", **marker) | {"hoverinfo": "skip"}


def probe_traces(probe: Probe, t: float) -> list[Spec]:
    """The cloud on f, and the gradient on the smoothed picture beside it."""
    positive, start = probe.labels > 0, probe.point[None]
    outline = {"size": 5, "line": {"color": INK, "width": 0.5}}
    cloud = [
        dots(probe.cloud[positive], POSITIVE, **outline),
        dots(probe.cloud[~positive], NEGATIVE, symbol="x", **outline),
    ]
    slopes = [dots(start, INK, size=5)]
    for gradient, colour, name in ((probe.truth, TRUTH, "true"), (probe.estimate, INK, "estimate")):
        if gradient is not None:
            name = f"{name} ({gradient[0]:z.2f}, {gradient[1]:z.2f})"
            slopes.append(
                style.line(*arrows(start, gradient[None], t, 2.5), colour, name, width=2.5)
            )
    return [*cloud, *style.on("2", slopes)]
