"""A small picture of each test function, to pick it by."""

from functools import cache

from explorer.app.arguments import function_of
from explorer.app.presets import FACE
from explorer.app.settings import changed, defaults
from explorer.core.oracle import Oracle
from explorer.core.reading import Reading
from explorer.functions.catalogue import CATALOGUE
from explorer.plots.function import LABELS, Shades, heatmap
from explorer.plots.style import Spec
from explorer.questions.plane import sample_plane

_N = 8  # dimensions


@cache
def thumbnails() -> list[tuple[str, Spec]]:
    """Each one's title and picture. A formula has its box instead."""
    names = [name for name in CATALOGUE if name != "formula"]
    return [(CATALOGUE[name].title, _picture(name)) for name in names]


def _picture(name: str) -> Spec:
    f = function_of(changed(defaults(), {"function": name, "n": _N, "noise": 0, "drawing": FACE}))
    plane = Oracle(f).finish(sample_plane(f, _N, t=1))
    shades = Shades.spanning(plane.plain) if Reading(plane.plain.ravel()).amounts else LABELS
    return heatmap(plane.plain[::2, ::2], plane.ticks[::2], 1, shades)
