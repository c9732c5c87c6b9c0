"""The widget that draws the words and all the panels, one snapshot at a time."""

import json
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any

import anywidget
import numpy as np
import traitlets
from plotly.offline import get_plotlyjs

from explorer.plots import PANELS
from explorer.plots.style import Panel

_REPORT_EVERY = 0.4  # seconds
_LOST = 2.0  # seconds after which a snapshot counts as drawn, even without the browser's word


class Canvas(anywidget.AnyWidget):
    """The snapshot is a synced trait, so that it survives a reload."""

    _esm = Path(__file__).with_name("canvas.js")
    _css = Path(__file__).with_name("canvas.css")
    snapshot = traitlets.Dict().tag(sync=True)
    progress = traitlets.Float().tag(sync=True)

    def __init__(self, on_news: Callable[[], None]) -> None:
        super().__init__()
        self._on_news = on_news
        self._watchers: set[str] = set()
        self._sent_at = self._reported_at = -np.inf
        self.on_msg(self._receive)

    @property
    def watched(self) -> bool:
        """Whether it is on screen in some browser."""
        return bool(self._watchers)

    @property
    def ready(self) -> bool:
        """Whether the last snapshot is drawn. Sending sooner would build a backlog."""
        return monotonic() - self._sent_at > _LOST

    def show(self, panels: dict[str, Panel | None], progress: float, **rest: Any) -> None:
        """Send a snapshot. Each panel is its own string, so the browser can skip unchanged ones."""
        encoded = [
            [name, panel and json.dumps(vars(panel), default=_plain), PANELS[name].columns]
            for name, panel in panels.items()
        ]
        self._sent_at = self._reported_at = monotonic()
        with self.hold_sync():
            self.snapshot = rest | {"id": self.snapshot.get("id", 0) + 1, "panels": encoded}
            self.progress = progress

    def report(self, progress: float) -> None:
        """Move the progress bar between snapshots. Every message costs the browser a repaint."""
        if monotonic() - self._reported_at > _REPORT_EVERY:
            self.progress, self._reported_at = progress, monotonic()

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        match message:
            case {"type": "plotly"}:
                self.send({"type": "plotly"}, [get_plotlyjs().encode()])
            case {"type": "seen", "view": str(view), "visible": visible}:
                (self._watchers.add if visible else self._watchers.discard)(view)
            case {"type": "drawn", "id": drawn} if drawn == self.snapshot.get("id"):
                self._sent_at = -np.inf
        self._on_news()


def _plain(value: np.ndarray | np.generic) -> Any:
    """NumPy data as JSON. Arrays take plotly.js's own binary form."""
    if value.ndim == 0 or value.size == 0:
        return value.tolist()
    data = b64encode(value.astype("<f4").tobytes()).decode()
    return {"dtype": "f4", "bdata": data, "shape": ",".join(map(str, value.shape))}
