"""Plots of results. Each takes `ax=`, returns it and never calls `show`."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    _loaded = importlib.import_module(f"{__name__}.{_module.name}")
    globals().update({name: getattr(_loaded, name) for name in getattr(_loaded, "__all__", ())})
