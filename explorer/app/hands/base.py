"""The protocol of a hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from explorer.app.gestures import Gesture
from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.plots.style import Panel, Spec, Tool, signed_scale
from explorer.questions import PIPELINE

Panels: TypeAlias = dict[str, Panel | None]


class Hand:
    """It adds to the panels, hears their gestures, and can change a run only through a setting."""

    def arrange(self, names: Sequence[str], values: Values) -> Sequence[str]:
        """The panels to show, in place of `names`."""
        return names

    def dress(self, panels: Panels, scene: Scene) -> None:
        """Add tools and marks to `panels`."""
        raise NotImplementedError

    def touch(self, gesture: Gesture, scene: Scene) -> dict[str, Any] | None:
        """The settings to change, which may be none. Returns None if nothing needs redrawing."""
        raise NotImplementedError


def with_room(names: Sequence[str]) -> list[str]:
    """`names`, with space for one more wide panel, which would otherwise be off the screen."""
    crowded = len(names) >= len(PIPELINE)
    return [name for name in names if not (crowded and name in ("gradients", "correlation"))]


def extended(
    panel: Panel,
    *tools: Tool,
    traces: Sequence[Spec] = (),
    listens: Sequence[str] = (),
    note: str = "",
) -> Panel:
    """`panel`, with these after its own."""
    return replace(
        panel,
        tools=(*panel.tools, *tools),
        traces=[*panel.traces, *traces],
        listens=(*panel.listens, *listens),
        note=f"{panel.note} {note}".strip(),
    )


def tinted(panel: Panel, opacity: float) -> Panel:
    """`panel`, with its pictures this strong."""
    scale = {"colorscale": signed_scale(opacity)}
    traces = [trace | scale if trace["type"] == "heatmap" else trace for trace in panel.traces]
    return replace(panel, traces=traces)
