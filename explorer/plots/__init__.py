"""Results in, panels out. Each module registers its own. None of them queries a function."""

from explorer.plots import correlation, features, function, gallery, gradients, subspace, sweeps  # noqa: F401
from explorer.plots.registry import PANELS

__all__ = ["PANELS"]
