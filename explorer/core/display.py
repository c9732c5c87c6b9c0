"""How the library shows things: summaries, figures and progress bars."""

import sys
from collections.abc import Callable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_QUIET_SECONDS = 3  # shorter work shows no progress bar
# A summary's long lines wrap between words, and go on under their text, not under their titles.
_HANGING = (
    "margin: 0; padding-left: 15ch; text-indent: -15ch; white-space: pre-wrap; word-break: normal"
)


class Summarised:
    """Prints, and shows in a notebook, as its summary."""

    def summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary()


class Lazy(NamedTuple):
    """A part that is costly, and so is made only for a panel that draws from it."""

    make: Callable[[], Any]


def figure(panel: str, **parts: Any) -> "Figure":
    """Draw any registered panel from `parts`. plotly is loaded only now."""
    from explorer.plots import PANELS

    drawable = [name for name, entry in PANELS.items() if not entry.missing(parts)]
    if panel not in PANELS:
        raise ValueError(f"Unknown panel {panel!r}. Choose from {drawable}.")
    if missing := PANELS[panel].missing(parts):
        raise ValueError(
            f"The panel {panel!r} draws from {missing}, which this result lacks. "
            f"Choose from {drawable}."
        )
    if (drawn := PANELS[panel].draw(parts)) is None:
        others = [name for name in drawable if name != panel]
        raise ValueError(f"The panel {panel!r} has nothing to show for this result. Try {others}.")
    return drawn.figure()


def show(text: str, panels: Sequence[str], parts: dict[str, Any]) -> None:
    """In a notebook: `text`, and then each of the panels that has something to draw."""
    from IPython.display import display

    from explorer.plots import PANELS

    lines = "".join(f'<pre style="{_HANGING}">{escape(line)}</pre>' for line in text.splitlines())
    display({"text/plain": text, "text/html": lines}, raw=True)
    for drawn in filter(None, (PANELS[name].draw(parts) for name in panels)):
        display(drawn.figure()._repr_mimebundle_() | {"text/plain": drawn.title}, raw=True)


class _Bar(tqdm):
    monitor_interval = 0  # tqdm would start a thread, and a browser has none


def progress_bar(total: int, unit: str, wanted: bool) -> tqdm:
    """A bar on a terminal or in a notebook. A log file gets none."""
    notebook = "kernel" in type(sys.stderr).__module__
    stream = sys.stdout if notebook else sys.stderr  # where a bar would leave an empty red band
    seen = notebook or (stream is not None and stream.isatty())
    look = {"unit": f" {unit}", "unit_scale": total > 999, "leave": False, "file": stream}
    return _Bar(total=total, delay=_QUIET_SECONDS, disable=not (wanted and seen), **look)
