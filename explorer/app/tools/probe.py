"""Click the function for one gradient, and see where the run's own gradients were taken."""

from dataclasses import replace

import numpy as np

from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.app.tools.base import Gesture, Tool, extended, tinted
from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.exploratory.probe import probe
from explorer.plots import style
from explorer.plots.arrows import RING, arrows, dots, probe_traces, steepest
from explorer.plots.axes import SteadyAxes
from explorer.plots.gradients import gradient_tips
from explorer.plots.style import INK, PINNED, Button, Panel
from explorer.questions.plane import Plane
from explorer.questions.result import Result

_FIRST_POINT = (0.2, 1.0)  # near the boundary of most test functions
_ARROWS = 120  # that are drawn at once
_REACH = 0.15  # how near the pointer must be to a gradient, as a share of their spread


class ProbeTool(Tool):
    def __init__(self, axes: SteadyAxes) -> None:
        self._axes = axes
        self._point: tuple[float, ...] | None = None  # it stays put while the settings move
        self._lit: int | None = None  # the sampled gradient under the pointer

    def put_down(self) -> None:
        self._point = self._lit = None

    def annotate(self, scene: Scene) -> None:
        panel, result = scene.panels.get("function"), scene.result
        if panel is None or result is None or (plane := scene.plane()) is None:
            return
        if self._point is not None:
            known = metadata(result.function).is_test_function
            algorithm = result.options.reading.as_signs(probe(plane, np.array(self._point), known))
            if found := scene.session.extra("probe", self._point, result.function, algorithm):
                pictures = [trace for trace in panel.traces if trace.get("mode") != "text"]
                faded = tinted(replace(panel, traces=pictures), 0.3)
                caption = f"{len(found.labels)} extra queries give one gradient. Click to move it."
                panel = extended(faded, traces=probe_traces(found, result), caption=caption)
        hint = "See the queries behind one gradient. Click the picture, or press Enter, to move it"
        button = Button("probe", "Gradient", hint, self._point is not None)
        panel = extended(panel, button, listens=["click"])
        scene.panels["function"] = self._with_arrows(panel, scene, result, plane)

    def _with_arrows(self, panel: Panel, scene: Scene, result: Result, plane: Plane) -> Panel:
        anchors, gradients = result.spectrum.anchors, result.spectrum.gradients
        if anchors is None or gradients is None:  # the implicit method forms none
            return panel
        starts, shown = anchors @ plane.frame, scene.values["arrows"]
        shafts = gradients @ plane.frame / steepest(result)
        lit = [] if self._lit is None or self._lit >= len(starts) else [self._lit]
        every = arrows(starts[:_ARROWS], shafts[:_ARROWS])
        marks = [style.line(*every, INK, "sampled gradients", width=1)] if shown else []
        marks.append(style.line(*arrows(starts[lit], shafts[lit]), PINNED, width=3))
        marks.append(dots(starts[lit], PINNED, **RING))
        if scatter := scene.panels.get("gradients"):
            ring = dots(gradient_tips(result, self._axes)[lit], PINNED, **RING)
            scene.panels["gradients"] = extended(scatter, traces=[ring], listens=["hover"])
        button = Button("arrows", "Arrows", "Show the run's gradients where they were taken", shown)
        listens = ["hover"] if shown else []
        return extended(panel, button, traces=style.on("2", marks), listens=listens)

    def handle(self, gesture: Gesture, scene: Scene) -> Values | None:
        match gesture.panel, gesture.kind, gesture.name:
            case "function", "button", "arrows":
                return {"arrows": not scene.values["arrows"]}
            case "function", "button", "probe":
                self._point = _FIRST_POINT if self._point is None else None
            case "function", "click", _:
                self._point = tuple(gesture.path[-1])
            case "function" | "gradients", "hover" | "leave", _:
                before, self._lit = self._lit, self._pointed_at(gesture, scene)
                return None if before == self._lit else {}
            case _:
                return None
        return {}

    def _pointed_at(self, gesture: Gesture, scene: Scene) -> int | None:
        result, plane = scene.result, scene.plane()
        anchors = None if result is None else result.spectrum.anchors
        if gesture.kind == "leave" or result is None or anchors is None or plane is None:
            return None
        places: Array = anchors[:_ARROWS] @ plane.frame
        if gesture.panel == "gradients":
            places = gradient_tips(result, self._axes)
        distances = np.linalg.norm(places - gesture.path[-1], axis=1)
        return int(distances.argmin()) if distances.min() < _REACH * abs(places).max() else None
