"""Second-guess the run: drag a direction round the top plane, or drag the spectrum's cut."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.app.gestures import Gesture
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.settings import Values
from explorer.app.tools.base import Hand, Panels, extended, joined
from explorer.app.tools.painting import Painting
from explorer.exploratory.survey import ANGLES, Survey, hidden_by_cut, survey
from explorer.plots import PANELS, style
from explorer.plots.search import cost, wrapped
from explorer.plots.style import PINNED, Panel, Tool
from explorer.questions.result import Result

_ARROW_KEYS = {"ArrowLeft": -1, "ArrowRight": 1}
_TURN = int(ANGLES[1] - ANGLES[0])  # degrees, for one press of an arrow


class Searching(Hand):
    """The subspace panel shows whichever of the two was moved last, until Back or a new run."""

    def __init__(self, painting: Painting) -> None:
        self._painting = painting
        self._angle: float | None = None
        self._kept: int | None = None
        self._session: Session | None = None  # that those two belong to

    def arrange(self, names: Sequence[str], values: Values) -> Sequence[str]:
        return joined(names, "search") if values["search"] and "search" not in names else names

    def dress(self, panels: Panels, scene: Scene) -> None:
        result = scene.result
        if scene.session is not self._session:
            self._angle = self._kept = None
        if result is None:
            return
        kept = None if self._kept is None else min(self._kept, len(result.eigenvalues))
        found = _survey(scene) if "search" in panels or kept is not None else None
        other = None
        if "search" in panels:
            panels["search"] = self._search_panel(result, found)
            if panels["search"] and found and self._angle is not None:
                other = found.along(self._angle), f"along {self._angle:.0f}°"
        if found and kept is not None:
            other = found.within(kept), f"within the top {kept}"
        if spectrum := panels.get("spectrum"):
            panels["spectrum"] = _with_cut(spectrum, result, kept, found)
        if subspace := panels.get("subspace"):
            if found and other:
                title = f"Exploratory: {other[0].correlation:z.2f} {other[1]}"
                drawn = replace(PANELS["subspace"].draw({"result": other[0]}), title=title)
                back = Tool("back", "Back", "Show the run's own witness again")
                subspace = extended(drawn, back, note="" if "search" in panels else cost(found))
            if _searchable(result) and self._switchable(panels, scene.values):
                hint = "Score one direction at every angle of the top plane"
                subspace = extended(
                    subspace, Tool("search", "Search", hint, scene.values["search"])
                )
            panels["subspace"] = subspace

    def _switchable(self, panels: Panels, values: Values) -> bool:
        """Not where a lesson chose the panel, nor beside the easel."""
        return values["search"] or not ("search" in panels or self._painting.active(values))

    def _search_panel(self, result: Result, found: Survey | None) -> Panel | None:
        if not _searchable(result):
            blank = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
            return Panel(
                "No plane to search", "It needs the explicit method, and n ≥ 2.", [], blank
            )
        if found is None:
            return None
        drawn = PANELS["search"].draw({"survey": found, "dragged": self._angle})
        return extended(drawn, listens=["drag", "arrows"], note="Drag a direction, or press ← →.")

    def touch(self, gesture: Gesture, scene: Scene) -> dict[str, Any] | None:
        result, step = scene.result, _ARROW_KEYS.get(gesture.name, 0)
        if result is None:
            return None
        if gesture.name in ("back", "search") or (gesture.name == "cut" and self._kept is not None):
            self._angle = self._kept = None
            return {"search": not scene.values["search"]} if gesture.name == "search" else {}
        if gesture.panel == "search" and (gesture.path or step):
            angle = gesture.path[-1][0] if gesture.path else (self._angle or 0) + _TURN * step
            self._angle, self._kept = float(wrapped(_TURN * round(angle / _TURN))), None
        elif gesture.panel == "spectrum":
            kept = gesture.path[-1][0] if gesture.path else (self._kept or result.kept) + step
            self._angle, self._kept = None, int(np.clip(kept, 1, len(result.eigenvalues)))
        else:
            return None
        self._session = scene.session
        return {}


def _searchable(result: Result) -> bool:
    return result.eigenvectors is not None and len(result.eigenvalues) > 1


def _survey(scene: Scene) -> Survey | None:
    """None until the run is over and the extra queries are in."""
    result = scene.result
    if result is None or result.eigenvectors is None or result.stage != "score":
        return None
    return scene.session.extra("survey", result.options.k, survey(result))


def _with_cut(spectrum: Panel, result: Result, kept: int | None, found: Survey | None) -> Panel:
    hint = "Try keeping fewer or more directions: drag the cut, or press ← →"
    tool = Tool("cut", "Move cut", hint, kept is not None)
    spectrum = extended(spectrum, tool, listens=["drag", "arrows"])
    if kept is None:
        return spectrum
    note = f"Lemma 3.2: the rest hide at most {hidden_by_cut(result, kept):.2f}, on Pₜf."
    if found is not None:
        note = f"Keeping {kept} scores {found.within(kept).correlation:z.2f}. {note}"
    cut = style.line([kept + 0.5] * 2, spectrum.layout["yaxis"]["range"], PINNED, "yours", width=3)
    return extended(spectrum, traces=[cut], note=note)
