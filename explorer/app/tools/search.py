"""Try other directions than the run's: drag one round the top PCA plane, or move the cut."""

from dataclasses import replace

import numpy as np

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.settings import Values
from explorer.app.tools.base import Gesture, Tool, add_panel, extended
from explorer.exploratory.alternatives import ANGLES, Alternatives, alternatives
from explorer.plots.search import wrapped
from explorer.plots.style import Button
from explorer.plots.subspace import subspace_panel
from explorer.questions.result import hidden_by_cut
from explorer.questions.sentences import limits

_ARROW_KEYS = {"ArrowLeft": -1, "ArrowRight": 1}
_TURN = int(ANGLES[1] - ANGLES[0])  # degrees, for one press of an arrow


class SearchTool(Tool):
    """The subspace panel shows whichever of the two was moved last, until Back or a new run."""

    def __init__(self) -> None:
        self._angle: float | None = None
        self._kept: int | None = None
        self._session: Session | None = None  # that those two belong to

    def put_down(self) -> None:
        self._angle = self._kept = None

    def prepare(self, scene: Scene) -> None:
        if scene.session is not self._session:
            self.put_down()
        if scene.values["search"] and "search" not in scene.names and scene.lit is None:
            add_panel(scene, "search")
        if "search" in scene.names:
            scene.parts |= {"alternatives": _alternatives(scene), "dragged": self._angle}
        scene.parts["kept"] = self._kept

    def annotate(self, scene: Scene) -> None:
        result, panels = scene.result, scene.panels
        if result is None or result.eigenvectors is None or len(result.eigenvalues) < 2:
            return
        if search := panels.get("search"):
            panels["search"] = extended(search, listens=["drag", "arrows"])
        if spectrum := panels.get("spectrum"):
            hint = "Try keeping fewer or more directions: drag the cut, or press ← →"
            button = Button("cut", "Move cut", hint, self._kept is not None)
            panels["spectrum"] = extended(
                spectrum, button, listens=["drag", "arrows"], caption=self._about_cut(scene)
            )
        if not (subspace := panels.get("subspace")):
            return
        if (self._kept or self._angle is not None) and (tried := _alternatives(scene)):
            other = tried.within(self._kept) if self._kept else tried.along(self._angle or 0)
            where = f"within PCA's top {self._kept}" if self._kept else f"along {self._angle:.0f}°"
            caption = (
                f"Exploratory: {other.score.name} {other.score.value:z.2f} {where}. {tried.cost}"
            )
            back = Button("back", "Back", "Show the run's own witness again")
            drawn = replace(subspace_panel(other), title=f"{subspace.title} again")
            subspace = extended(drawn, back, caption=caption)
        if scene.values["search"] or "search" not in panels:  # a lesson's own panel stays
            hint = "Try a witness of one direction, at every angle of PCA's top plane"
            subspace = extended(subspace, Button("search", "Search", hint, scene.values["search"]))
        panels["subspace"] = subspace

    def _about_cut(self, scene: Scene) -> str:
        if self._kept is None or (tried := _alternatives(scene)) is None:
            return ""
        result, score = tried.result, tried.within(self._kept).score.value
        caption = f"With {self._kept} kept, PCA's raw directions give {score:z.2f}."
        caption += f" The run's own witness has {result.score.value:z.2f}."
        hidden = hidden_by_cut(result, self._kept)
        if result.amounts or hidden >= limits(result)[1]:  # then it does not limit the score
            return caption
        return f"{caption} The dropped ones hold at most {hidden:.2f} of a correlation with Pₜf."

    def handle(self, gesture: Gesture, scene: Scene) -> Values | None:
        result, step = scene.result, _ARROW_KEYS.get(gesture.name, 0)
        if result is None:
            return None
        if gesture.name in ("back", "search") or (gesture.name == "cut" and self._kept):
            self.put_down()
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


def _alternatives(scene: Scene) -> Alternatives | None:
    """None until the run is over and the extra queries are in."""
    result = scene.result
    if result is None or result.eigenvectors is None or result.stage != "score":
        return None
    searched = "search" in scene.names  # then every angle is fitted, which takes a while
    key, work = (result.options.k, searched), alternatives(result, searched)
    return scene.session.extra("search", key, result.function, work, long=searched)
