"""Click a point of a sweep to load its run."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.app.gestures import Gesture
from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.app.sweeping import Sweeping, swept
from explorer.app.tools.base import Hand, Panels, extended, joined
from explorer.plots import style
from explorer.plots.style import INK
from explorer.plots.sweeps import placed

_NAMES = ("sweep", "scaling")  # of the one panel
_ARROW_KEYS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowDown": (0, -1), "ArrowUp": (0, 1)}


class Loading(Hand):
    def arrange(self, names: Sequence[str], values: Values) -> Sequence[str]:
        return joined(names, "sweep") if swept(values) and not set(_NAMES) & set(names) else names

    def dress(self, panels: Panels, scene: Scene) -> None:
        sweeping = scene.session.sweeping
        for name in _NAMES:
            if sweeping and (panel := panels.get(name)):
                places, scores = _points(sweeping)
                on_show = _loaded(sweeping, scene.values)
                x, y = np.array([[places[on_show[0]]], [scores[on_show]]] if on_show else [[], []])
                ring = style.markers(x, y, INK, "on show", symbol="circle-open", size=17)
                note = f"Click a point, or press the arrows, to load its run. {sweeping.gaps}"
                panels[name] = extended(
                    panel, traces=[ring], listens=["click", "arrows"], note=note
                )

    def touch(self, gesture: Gesture, scene: Scene) -> dict[str, Any] | None:
        sweeping = scene.session.sweeping
        if gesture.panel not in _NAMES or sweeping is None:
            return None
        places, scores = _points(sweeping)
        if gesture.path:
            x, y = gesture.path[-1]
            logarithmic = placed(next(iter(sweeping.table.keywords.values())))[1]["type"] == "log"
            column = abs(np.log(places / x) if logarithmic else places - x).argmin()
            chosen = column, np.nan_to_num(abs(scores[column] - y), nan=np.inf).argmin()
        else:
            moved = np.add(_loaded(sweeping, scene.values) or (0, 0), _ARROW_KEYS[gesture.name])
            chosen = tuple(moved.clip(0, np.subtract(scores.shape, 1)))
        return sweeping.changes(chosen)


def _points(sweeping: Sweeping) -> tuple[Any, Any]:
    """Where each column of points is, and their scores: (column, curve)."""
    places = placed(next(iter(sweeping.table.keywords.values())))[0]
    return places, sweeping.table.measured("correlation").filled(np.nan).reshape(len(places), -1)


def _loaded(sweeping: Sweeping, values: Values) -> tuple[int, int] | None:
    """The point whose run is on show."""
    points = np.ndindex(_points(sweeping)[1].shape)
    return next((p for p in points if sweeping.changes(p).items() <= values.items()), None)  # type: ignore[return-value]
