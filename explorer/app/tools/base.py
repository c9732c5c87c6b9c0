"""The protocol of a tool, and the gestures that it hears."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.plots import PANELS
from explorer.plots.style import Button, Panel, Spec, signed_scale

_ON_SCREEN = 6  # columns of panels that a laptop shows at once


class Gesture(NamedTuple):
    """One act by mouse, finger, pen or keyboard, on a panel that `listens` for it.

    | It listens for | It gets these kinds |
    | "click"  | "click" |
    | "drag"   | "down", any number of "move", and "up" |
    | "hover"  | "hover" and "leave" |
    | "keys"   | "key", for Delete, Backspace or Ctrl+z |
    | "arrows" | "key", for an arrow. Otherwise the arrows move a crosshair, which points |

    A press of one of its buttons is a "button".
    """

    panel: str
    kind: str
    path: Sequence[Sequence[float]] = ()  # the (x, y) since the last gesture, in data coordinates
    name: str = ""  # of the key or the button


class Tool:
    """It changes what a scene shows, and can change a run only through a setting."""

    in_pages = True  # whether a downloaded page shows its work

    def prepare(self, scene: Scene) -> None:
        """Before the panels are drawn: change the scene's `names`, `parts` or `words`."""

    def annotate(self, scene: Scene) -> None:
        """After they are drawn: add buttons and marks to the scene's `panels`."""

    def put_down(self) -> None:
        """Go back to how it opened, for a preset that says where to look."""

    def handle(self, gesture: Gesture, scene: Scene) -> Values | None:
        """The settings to change, which may be none. Returns None if nothing needs redrawing."""
        return None


def add_panel(scene: Scene, new: str) -> None:
    """Others make way for it, where it would be off the screen."""
    names = [*scene.names, new]
    for name in ("gradients", "correlation", "function"):
        if name in names and sum(PANELS[name].columns for name in names) > _ON_SCREEN:
            names.remove(name)
    if len(names) <= len(scene.names) and "subspace" in names:  # it shows what the new one chooses
        names.append(names.pop(names.index("subspace")))
    scene.names = names


def extended(
    panel: Panel,
    *buttons: Button,
    traces: Sequence[Spec] = (),
    listens: Sequence[str] = (),
    caption: str = "",
) -> Panel:
    """`panel`, with these after its own. A caption takes the place of its own."""
    return replace(
        panel,
        buttons=(*panel.buttons, *buttons),
        traces=[*panel.traces, *traces],
        listens=(*panel.listens, *listens),
        caption=caption or panel.caption,
    )


def tinted(panel: Panel, opacity: float) -> Panel:
    """`panel`, with its pictures this strong."""
    scale = {"colorscale": signed_scale(opacity)}
    traces = [trace | scale if trace["type"] == "heatmap" else trace for trace in panel.traces]
    return replace(panel, traces=traces)
