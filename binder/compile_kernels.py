"""Fill Numba's cache, so that no student waits for the compiler.

It fails if a kernel is left out: add a call that reaches it to `zwidgets/warmup/first_calls.py`.
"""

import importlib
import pkgutil
import sys

from numba.core.dispatcher import Dispatcher

import zwidgets.kernels
from zwidgets.warmup import first_calls


def uncompiled() -> list[str]:
    """The kernels that this process has neither compiled nor loaded from the cache."""
    modules = pkgutil.walk_packages(zwidgets.kernels.__path__, "zwidgets.kernels.")
    return sorted(
        {
            f"{function.__module__}.{function.__name__}"
            for module in modules
            for function in vars(importlib.import_module(module.name)).values()
            if isinstance(function, Dispatcher)
            and not function.targetoptions.get("no_cpython_wrapper")
            and not function.signatures
        }
    )


if __name__ == "__main__":
    for group in first_calls.GROUPS:
        group()
    if missed := uncompiled():
        sys.exit(f"{first_calls.__file__} does not reach {', '.join(missed)}")
