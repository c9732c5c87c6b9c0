"""Results in, panels out. Each module registers its own. None of them queries a function."""

from importlib import import_module
from pkgutil import iter_modules

from explorer.plots.registry import PANELS

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["PANELS"]
