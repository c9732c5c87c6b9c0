"""Paint a function on the function panel, and watch the subspace panel recover it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from explorer.app.gestures import Gesture
from explorer.app.scene import Scene
from explorer.app.session import planted_function
from explorer.app.settings import Values
from explorer.app.tools.base import Hand, Panels, extended, tinted
from explorer.functions.drawing import BLANK, TICKS, Drawing
from explorer.plots import style
from explorer.plots.function import heatmap
from explorer.plots.style import INK, MUTED, NEGATIVE, POSITIVE, Panel, Tool
from explorer.questions.plane import Plane
from explorer.questions.registry import PIPELINE

_RADIUS = 0.3  # of the brush, in standard deviations
_BRUSHES = {  # each one's label, hint and colour
    "plus": ("Paint +", "Drag, or hold Shift with the arrows, to paint +1", POSITIVE),
    "minus": ("Paint −", "Drag, or hold Shift with the arrows, to paint −1", NEGATIVE),
    "eraser": ("Eraser", "Bring back the picture that you started from", MUTED),
}
_KEYS = {"Ctrl+z": "undo", "Delete": "clear", "Backspace": "clear"}
_MOST_UNDONE = 200


class Painting(Hand):
    """While a brush is in hand, the drawing and its recovery have the room to themselves."""

    def __init__(self, may_change_function: bool) -> None:
        self._may_change_function = may_change_function
        self._brush: str | None = "plus"
        self._start = self._latest = BLANK  # what the eraser restores, and what was last painted
        self._history: list[tuple[str, str]] = []  # of those two
        self._pen: list[Sequence[float]] = []  # where the stroke is, during a drag

    def active(self, values: Values) -> bool:
        return values["function"] == "drawn" and self._brush is not None

    def at_easel(self, scene: Scene) -> bool:
        """Step shows the usual panels, brush or no brush."""
        return self.active(scene.values) and scene.step is None

    def arrange(self, names: Sequence[str], values: Values) -> Sequence[str]:
        usual = (
            self.active(values) and tuple(names) == PIPELINE and values["question"] == "estimate"
        )
        return ("function", "subspace") if usual else names

    def dress(self, panels: Panels, scene: Scene) -> None:
        function, plane = panels.get("function"), scene.session.plane
        if function is None or plane is None or scene.values["function"] is None:
            return
        if not self.at_easel(scene):
            drawable = self._may_change_function or scene.values["function"] == "drawn"
            if drawable and scene.step is None:
                panels["function"] = extended(
                    function, Tool("draw", "Draw", "Paint on this function")
                )
            return
        panels["function"] = self._easel(plane, scene.values)
        if (subspace := panels.get("subspace")) and scene.result:
            title = f"Recovered from {scene.result.queries:,} queries"
            faint = [
                t | {"opacity": 0.45} if t.get("mode") == "markers" else t for t in subspace.traces
            ]
            recovered = replace(subspace, title=title, traces=faint)
            panels["subspace"] = extended(tinted(recovered, 0.7), note=f"{subspace.title}.")

    def _easel(self, plane: Plane, values: Values) -> Panel:
        assert self._brush is not None
        traces = [heatmap(plane.plain, plane.ticks), *style.sign_key(*plane.sides)]
        if values["drawing"] == BLANK:
            invitation = {"mode": "text", "text": ["Drag here to paint"], "textfont": {"size": 18}}
            traces.append(style.markers([0], [0], INK) | invitation)
        tools = (
            *(
                Tool(name, label, hint, name == self._brush)
                for name, (label, hint, _) in _BRUSHES.items()
            ),
            Tool("undo", "Undo", "Take back the last change (Ctrl+Z)"),
            Tool("clear", "Clear", "Start from a blank (Delete)"),
            Tool("done", "Done", "Put the brush down, and show every panel"),
        )
        return Panel(
            f"Your drawing, hidden in {values['n']:,} dimensions",
            "Few queries land near the frame, so detail comes back best in the middle.",
            traces,
            style.square_axes(*plane.axes),
            listens=("drag", "keys"),
            tools=tools,
            ink=(_BRUSHES[self._brush][-1], 2 * _RADIUS),
        )

    def touch(self, gesture: Gesture, scene: Scene) -> dict[str, Any] | None:
        if gesture.panel != "function":
            return None
        values, name = scene.values, _KEYS.get(gesture.name, gesture.name)
        if values["drawing"] != self._latest:  # a link or a preset brought another
            self._begin(values["drawing"], values["drawing"])
        if name == "draw":
            self._brush = "plus"
            if values["function"] != "drawn" and scene.session.plane is not None:
                traced = _traced(scene.session.plane, values)
                self._begin(traced, traced)
        elif not self.at_easel(scene):
            return None
        elif name in (*_BRUSHES, "done"):
            self._brush = name if name in _BRUSHES else None
        elif name == "clear":
            self._begin(BLANK, BLANK)
        elif name == "undo" and self._history:
            self._start, self._latest = self._history.pop()
        elif gesture.kind in ("down", "move") and gesture.path:
            self._stroke(gesture)
        return {"function": "drawn", "drawing": self._latest}

    def _begin(self, start: str, latest: str) -> None:
        """Make a change that Undo can take back."""
        self._history = [*self._history[-_MOST_UNDONE:], (self._start, self._latest)]
        self._start, self._latest = start, latest

    def _stroke(self, gesture: Gesture) -> None:
        if gesture.kind == "down":
            self._begin(self._start, self._latest)
            self._pen = []
        erasing = self._brush == "eraser"
        ink = Drawing.from_text(self._start).cells if erasing else self._brush == "plus"
        path = [*self._pen, *gesture.path]
        self._latest = Drawing.from_text(self._latest).painted(path, _RADIUS, ink).to_text()
        self._pen = path[-1:]


def _traced(plane: Plane, values: Values) -> str:
    """The function on show as a drawing, without its noise."""
    across, up = (TICKS[:, None] * direction for direction in plane.frame.T)
    clean = planted_function({**values, "noise": 0})
    return Drawing(clean.all_sums(up + plane.centre, across).reshape(len(up), -1) > 0).to_text()
