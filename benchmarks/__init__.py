"""Timings of zwidgets beside its peers: `python -m benchmarks`."""

import os

# These hold NumPy to older instructions, which slows the peers. It reads them when it loads.
for _name in "OPENBLAS_CORETYPE", "NPY_DISABLE_CPU_FEATURES":
    os.environ.pop(_name, None)
