"""The protocol of a hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from explorer.app.gestures import Gesture
from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.plots import PANELS
from explorer.plots.style import Panel, Spec, Tool, signed_scale

Panels: TypeAlias = dict[str, Panel | None]
_ON_SCREEN = 6  # columns of panels that a laptop shows at once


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


def joined(names: Sequence[str], new: str) -> list[str]:
    """`names` and one more panel. Others make way where it would be off the screen."""
    kept = [*names, new]
    for name in ("gradients", "correlation", "function"):
        if name in kept and sum(PANELS[name].columns for name in kept) > _ON_SCREEN:
            kept.remove(name)
    if len(kept) <= len(names) and "subspace" in kept:  # it shows what the new panel chooses
        kept.append(kept.pop(kept.index("subspace")))
    return kept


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
