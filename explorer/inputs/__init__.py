"""What a model reads. Each kind of input is one subclass of `base.Input`, in a module here."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):  # defining a subclass registers it
    import_module(f"{__name__}.{_module.name}")
