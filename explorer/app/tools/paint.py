"""Paint a function on the function panel, and watch the subspace panel recover it."""

from collections.abc import Sequence
from dataclasses import replace

from explorer.app.arguments import function_of
from explorer.app.scene import Scene
from explorer.app.settings import Values, keyword_names
from explorer.app.tools.base import Gesture, Tool, extended, tinted
from explorer.functions.drawing import BLANK, TICKS, Drawing
from explorer.plots import style
from explorer.plots.function import LABELS, Shades, heatmap
from explorer.plots.style import MUTED, NEGATIVE, POSITIVE, Button, Panel
from explorer.questions.plane import Plane
from explorer.questions.registry import PIPELINE

_RADIUS = 0.3  # of the brush, in standard deviations
_BRUSHES = {  # each one's label, hint and colour
    "plus": ("Paint +", "Drag, or hold Shift with the arrows, to paint +1", POSITIVE),
    "minus": ("Paint −", "Drag, or hold Shift with the arrows, to paint −1", NEGATIVE),
    "eraser": ("Eraser", "Bring back the picture that you started from", MUTED),
}
_KEYS = {"Ctrl+z": "undo", "Delete": "clear", "Backspace": "clear"}
_MOST_UNDONE = 200  # strokes, each of which keeps a copy of the drawing


class Paint(Tool):
    """While a brush is in hand, the drawing and its recovery have the room to themselves."""

    def __init__(self, may_change_function: bool) -> None:
        self._may_change_function = may_change_function
        self._brush: str | None = "plus"
        self._start = self._latest = BLANK  # what the eraser restores, and what was last painted
        self._history: list[tuple[str, Values]] = []  # that start, and the settings to go back to
        self._pen: list[Sequence[float]] = []  # where the stroke is, during a drag

    def put_down(self) -> None:
        self._brush = "plus"

    def _active(self, scene: Scene) -> bool:
        return scene.values["function"] == "drawn" and bool(self._brush) and scene.lit is None

    def prepare(self, scene: Scene) -> None:
        usual = tuple(scene.names) == PIPELINE and scene.values["question"] == "estimate"
        if usual and self._active(scene):
            scene.names = ["function", "subspace"]

    def annotate(self, scene: Scene) -> None:
        panels, function = scene.panels, scene.values["function"]
        if not (panel := panels.get("function")) or not (plane := scene.plane()):
            return
        if self._active(scene):
            panels["function"] = self._drawing_panel(plane, scene.values)
            if subspace := panels.get("subspace"):
                panels["subspace"] = replace(tinted(subspace, 0.7), buttons=())
        elif scene.lit is None and (function == "drawn" or function and self._may_change_function):
            panels["function"] = extended(panel, Button("draw", "Draw", "Paint on this function"))

    def _drawing_panel(self, plane: Plane, values: Values) -> Panel:
        assert self._brush is not None
        traces = [heatmap(plane.plain, plane.ticks), *style.sign_key(*LABELS.sides)]
        if values["drawing"] == BLANK:
            traces.append(style.texts([0], [0], ["Drag here to paint"], size=18))
        buttons = (
            *(Button(name, *words[:2], name == self._brush) for name, words in _BRUSHES.items()),
            Button("undo", "Undo", "Take back the last change (Ctrl+Z)"),
            Button("clear", "Clear", "Start from a blank (Delete)"),
            Button("done", "Done", "Put the brush down, and show every panel"),
        )
        return Panel(
            "Your drawing",
            f"It is hidden in {values['n']:,} dimensions. Detail comes back best in the middle.",
            traces,
            style.square_axes(*plane.axes),
            listens=("drag", "keys"),
            buttons=buttons,
            stroke=(_BRUSHES[self._brush][-1], 2 * _RADIUS),
        )

    def handle(self, gesture: Gesture, scene: Scene) -> Values | None:
        values, name = scene.values, _KEYS.get(gesture.name, gesture.name)
        if gesture.panel != "function" or not (name == "draw" or self._active(scene)):
            return None
        if values["drawing"] != self._latest:  # a link or a preset brought another
            self._begin({"drawing": self._latest}, values["drawing"], values["drawing"])
        now = {"drawing": self._latest}
        if name == "draw":
            self._brush = "plus"
            if values["function"] != "drawn" and scene.result and (plane := scene.plane()):
                kept = ("function", "k", "t", *keyword_names(values["function"]))
                traced = _traced(plane, values, Shades.of(scene.result))
                self._begin(now | {name: values[name] for name in kept}, traced, traced)
        elif name in (*_BRUSHES, "done"):
            self._brush = name if name in _BRUSHES else None
        elif name == "clear":
            self._begin(now, BLANK, BLANK)
        elif name == "undo" and self._history:
            self._start, earlier = self._history.pop()
            self._latest = earlier["drawing"]
            return earlier
        elif gesture.kind in ("down", "move") and gesture.path:
            if gesture.kind == "down":
                self._begin(now, self._start, self._latest)
            self._stroke([*self._pen, *gesture.path])
        return {"function": "drawn", "drawing": self._latest}

    def _begin(self, earlier: Values, start: str, latest: str) -> None:
        """Make a change that Undo can take back, to the `earlier` settings."""
        self._history = [*self._history[-_MOST_UNDONE:], (self._start, earlier)]
        self._start, self._latest, self._pen = start, latest, []

    def _stroke(self, path: list[Sequence[float]]) -> None:
        erasing = self._brush == "eraser"
        ink = Drawing.from_text(self._start).cells if erasing else self._brush == "plus"
        self._latest = Drawing.from_text(self._latest).painted(path, _RADIUS, ink).to_text()
        self._pen = path[-1:]


def _traced(plane: Plane, values: Values, shades: Shades) -> str:
    """The function on show as a drawing, without its noise."""
    across, up = (TICKS[:, None] * direction for direction in plane.frame.T)
    clean = function_of({**values, "noise": 0}).all_sums(up + plane.centre, across)
    return Drawing(shades.signed(clean).reshape(len(up), -1) > 0).to_text()
