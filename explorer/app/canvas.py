"""The widget that draws the words and all the panels, one snapshot at a time."""

import json
import re
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any

import anywidget
import ipywidgets as widgets
import numpy as np
import traitlets
from plotly.offline import get_plotlyjs

from explorer.app.tools.base import Gesture
from explorer.plots import PANELS
from explorer.plots.style import Panel

_REPORT_EVERY = 0.4  # seconds
_LOST = 2.0  # seconds after which a snapshot counts as drawn, even without the browser's word
_GONE = 30.0  # seconds after which a silent browser is taken to have left
_HUGE = 1e37  # near the end of 32-bit floats
_NARROW = 1e-4  # of their size: 32 bits would move values in a narrower range by a pixel or more


def _joined(pattern: str) -> str:
    files = sorted(Path(__file__).with_name("web").glob(pattern))
    return "\n".join(path.read_text(encoding="utf-8") for path in files)


def glossary() -> dict[str, str]:
    """The terms in the rows of the manual's glossary, in lower case, with their definitions."""
    package = Path(__file__).parents[1]
    places = package / "glossary.md", package.parent / "docs" / "glossary.md"  # wheel, checkout
    page = next(path for path in places if path.exists()).read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?!Term |---)(.+?) \| (.+) \|$", page, flags=re.MULTILINE)
    return {term.lower(): meaning for terms, meaning in rows for term in terms.split(", ")}


class _Script(anywidget.AnyWidget):
    """Runs `web/` in the page. anywidget takes one module, so the files share one scope."""

    _esm = f"const GLOSSARY = {json.dumps(glossary())};\n"
    _esm += re.sub(r"^import .*$", "", _joined("*.js"), flags=re.MULTILINE)
    _css = _joined("*.css")
    canvas_id = traitlets.Unicode().tag(sync=True)


class Canvas(widgets.Box):
    """The snapshot is a synced trait, so that it survives a reload.

    All state and messages belong to this plain widget. anywidget's own model drops every
    message for good if the page stalls for 2 s while it loads.
    """

    snapshot = traitlets.Dict().tag(sync=True)
    progress = traitlets.Float().tag(sync=True)
    thumbnails = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        on_news: Callable[[], None],
        on_recall: Callable[[dict[str, str], str], None],
        on_press: Callable[[str], None],
        on_gesture: Callable[[Gesture], None],
    ) -> None:
        super().__init__(_dom_classes=["junta-holder"])
        self.children = [_Script(canvas_id=self.model_id)]
        self._on_news, self._on_gesture = on_news, on_gesture
        self._on_recall, self._on_press = on_recall, on_press
        self._watchers: set[str] = set()
        self._sent_at = self._reported_at = self._drawn_at = -np.inf
        self.on_msg(self._receive)

    @property
    def watched(self) -> bool:
        """Whether it is on screen in some browser."""
        return bool(self._watchers)

    @property
    def ready(self) -> bool:
        """Whether the last snapshot is drawn. Sending sooner would build a backlog."""
        return monotonic() - self._sent_at > _LOST

    @property
    def on_screen_for(self) -> float:
        """The seconds since the browser drew the last snapshot. Negative until it has."""
        return monotonic() - self._drawn_at

    def show(self, panels: dict[str, Panel | None], progress: float, **rest: Any) -> None:
        """Send a snapshot. Each panel is its own string, so the browser can skip unchanged ones."""
        encoded = [
            [name, panel and packed(vars(panel)), PANELS[name].columns]
            for name, panel in panels.items()
        ]
        self._sent_at = self._reported_at = monotonic()
        self._drawn_at = self._sent_at + _GONE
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
                self._sent_at, self._drawn_at = -np.inf, min(self._drawn_at, monotonic())
            case {"type": "recall", "saved": dict(saved), "link": str(link)}:
                self._on_recall(saved, link)
            case {"type": "press", "name": str(name)}:
                self._on_press(name)
            case {"type": "gestures", "gestures": gestures}:
                for gesture in gestures:
                    self._on_gesture(Gesture(**gesture))
                self.send({"type": "heard"})
        self._on_news()


def packed(data: object) -> str:
    return json.dumps(data, default=_plain)


def _plain(value: np.ndarray | np.generic) -> Any:
    """NumPy data as JSON. Most arrays go as 32-bit floats, which web/plot.js unpacks."""
    if value.ndim == 0 or value.size == 0 or value.dtype.kind not in "biuf":
        return value.tolist()
    size = abs(np.nan_to_num(value.astype(float))).max()
    if not 1 / _HUGE < (size or 1) < _HUGE or np.ptp(value.astype("<f4")) < _NARROW * size:
        return np.where(np.isfinite(value), value.astype(float), np.array(None)).tolist()
    return {"bdata": b64encode(value.astype("<f4").tobytes()).decode(), "shape": value.shape}
