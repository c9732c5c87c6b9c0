"""Results in, panels out. Each module registers its own. None of them queries a function."""

from explorer.plots import (  # noqa: F401
    correlation,
    effects,
    explanation,
    features,
    function,
    gallery,
    gradients,
    normals,
    search,
    subspace,
    sweeps,
)
from explorer.plots.registry import PANELS

__all__ = ["PANELS"]
