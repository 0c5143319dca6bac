"""Runs of equal pixels along rows: (count, 3) of row, first column and the one after the last."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_sets import connect_runs, runs_at

_BAND = 1 << 18  # pixels scanned at once


def scan(image: NDArray[Any]) -> tuple[Integers, NDArray[Any]]:
    """Runs of one non-zero value in reading order, and their values."""
    width = image.shape[1]
    step = max(1, _BAND // width)
    runs, found = [], []
    for top in range(0, len(image), step):
        flat = image[top : top + step].ravel()
        begins = np.empty(flat.size + 1, bool)
        np.not_equal(flat[1:], flat[:-1], out=begins[1:-1])
        begins[::width] = True
        places = begins.nonzero()[0]
        values = flat.take(places[:-1])
        kept = values.nonzero()[0]
        runs.append(runs_at(places, kept, width, top))
        found.append(values.take(kept))
    return (runs[0], found[0]) if len(runs) == 1 else (np.concatenate(runs), np.concatenate(found))


def connect(
    runs: Integers, values: NDArray[Any] | None = None, *, diagonal: bool = True
) -> NDArray[np.int64]:
    """Number each run's connected piece from 1. With `values`, only equal runs are joined."""
    kinds = (
        np.zeros(len(runs), int) if values is None else np.unique(values, return_inverse=True)[1]
    )
    return connect_runs(as_input(runs, np.intp), as_input(kinds, np.intp), diagonal)
