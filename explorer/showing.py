"""How the library shows things: summaries, figures and progress bars."""

import sys
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_QUIET_SECONDS = 3  # shorter work shows no progress bar


class Summarised:
    """Prints, and shows in a notebook, as its summary."""

    def summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary()


def figure(panel: str, **parts: Any) -> "Figure":
    """The one door to `explorer.plots`, so that the mathematics loads without plotly."""
    from explorer.plots import PANELS

    return PANELS[panel].draw(parts).figure()


def progress_bar(total: int, unit: str, wanted: bool) -> tqdm:
    """A bar on a terminal or in a notebook. A log file gets none."""
    notebook = "ipykernel" in type(sys.stderr).__module__
    stream = sys.stdout if notebook else sys.stderr  # where a bar would leave an empty red band
    seen = notebook or (stream is not None and stream.isatty())
    look = {"unit": f" {unit}", "unit_scale": total > 999, "leave": False, "file": stream}
    return tqdm(total=total, delay=_QUIET_SECONDS, disable=not (wanted and seen), **look)
