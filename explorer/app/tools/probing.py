"""Click the function for one gradient, and see where the run's own gradients were taken."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.app.gestures import Gesture
from explorer.app.scene import Scene
from explorer.app.tools.base import Hand, Panels, extended, tinted
from explorer.app.tools.painting import Painting
from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.exploratory.probe import probe
from explorer.plots import style
from explorer.plots.arrows import arrows, dots, probe_traces
from explorer.plots.gradients import gradient_tips
from explorer.plots.style import INK, PINNED, Panel, Tool

_FIRST_POINT = (0.2, 1.0)  # near an edge of most test functions
_ARROWS = 120  # that are drawn at once
_ARROW_LENGTH = 1.0  # of the steepest possible slope, in standard deviations
_REACH = 0.15  # how near the pointer must be to a gradient, as a share of their spread
_RING = {"symbol": "circle-open", "size": 12, "line": {"width": 2.5}}


class Probing(Hand):
    def __init__(self, painting: Painting) -> None:
        self._painting = painting
        self._point: tuple[float, ...] | None = None  # it stays put while the settings move
        self._lit: int | None = None  # the sampled gradient under the pointer

    def dress(self, panels: Panels, scene: Scene) -> None:
        function = panels.get("function")
        if function is None or self._painting.at_easel(scene):
            return
        hint = "See the queries behind one gradient. Click the picture, or press Enter, to move it"
        tool = Tool("probe", "Gradient", hint, self._point is not None)
        function = extended(self._with_probe(function, scene), tool, listens=["click"])
        if (sampled := _sampled(scene)) is not None:
            function = self._with_sampled(function, panels, scene, *sampled)
        panels["function"] = function

    def _with_probe(self, function: Panel, scene: Scene) -> Panel:
        plane, known = scene.session.plane, metadata(scene.session.f).plane is not None
        if self._point is None or plane is None:
            return function
        found = scene.session.extra(
            "probe", self._point, probe(plane, np.array(self._point), known)
        )
        if found is None:
            return extended(function, note="Querying the function…")
        note = f"{len(found.labels)} extra queries, outside the budget. Click to move them."
        pictures = [trace for trace in function.traces if trace.get("mode") != "text"]
        faded = tinted(replace(function, traces=pictures), 0.3)
        return extended(faded, traces=probe_traces(found, plane.t), note=note)

    def _with_sampled(
        self, function: Panel, panels: Panels, scene: Scene, starts: Array, gradients: Array
    ) -> Panel:
        assert scene.result is not None
        t, shown = scene.result.options.t, scene.values["arrows"]
        lit = [] if self._lit is None or self._lit >= len(starts) else [self._lit]
        every = arrows(starts[:_ARROWS], gradients[:_ARROWS], t, _ARROW_LENGTH)
        marks = [style.line(*every, INK, "sampled ∇Pₜf", width=1)] if shown else []
        marks.append(
            style.line(*arrows(starts[lit], gradients[lit], t, _ARROW_LENGTH), PINNED, width=3)
        )
        marks.append(dots(starts[lit], PINNED, **_RING))
        if scatter := panels.get("gradients"):
            ring = dots(gradient_tips(scene.result, scene.axes)[lit], PINNED, **_RING)
            panels["gradients"] = extended(scatter, traces=[ring], listens=["hover"])
        tool = Tool("arrows", "Arrows", "Show the run's gradients where they were taken", shown)
        return extended(
            function, tool, traces=style.on("2", marks), listens=["hover"] if shown else []
        )

    def touch(self, gesture: Gesture, scene: Scene) -> dict[str, Any] | None:
        match gesture.panel, gesture.kind, gesture.name:
            case "function", "tool", "arrows":
                return {"arrows": not scene.values["arrows"]}
            case "function", "tool", "probe":
                self._point = _FIRST_POINT if self._point is None else None
            case "function", "click", _:
                self._point = tuple(gesture.path[-1])
            case "function" | "gradients", "hover" | "leave", _:
                before, self._lit = self._lit, _pointed_at(gesture, scene)
                return None if before == self._lit else {}
            case _:
                return None
        return {}


def _sampled(scene: Scene) -> tuple[Array, Array] | None:
    """The run's anchors and their gradients, on the plane. The implicit method forms none."""
    result, plane = scene.result, scene.session.plane
    if result is None or plane is None or result.anchors is None or result.gradients is None:
        return None
    return result.anchors @ plane.frame, result.gradients @ plane.frame


def _pointed_at(gesture: Gesture, scene: Scene) -> int | None:
    sampled = _sampled(scene)
    if gesture.kind == "leave" or sampled is None or scene.result is None:
        return None
    on_plane = gesture.panel == "function"
    places = sampled[0][:_ARROWS] if on_plane else gradient_tips(scene.result, scene.axes)
    distances = np.linalg.norm(places - gesture.path[-1], axis=1)
    return int(distances.argmin()) if distances.min() < _REACH * abs(places).max() else None
