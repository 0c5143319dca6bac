"""Fill Numba's cache, so that no student waits for the compiler.

It fails if a kernel is left out: add a call that reaches it to `zwidgets/warmup/first_calls.py`.
"""

import sys

from zwidgets.warmup import first_calls
from zwidgets.warmup.inventory import all_kernels


def uncompiled() -> list[str]:
    """The kernels that this process has neither compiled nor loaded from the cache."""
    return sorted(name for name, kernel in all_kernels().items() if not kernel.signatures)


if __name__ == "__main__":
    for group in first_calls.GROUPS:
        group()
    if missed := uncompiled():
        sys.exit(f"{first_calls.__file__} does not reach {', '.join(missed)}")
