"""Runs of equal pixels along rows: (count, 3) of row, first column and the one after the last."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers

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
        places = np.flatnonzero(begins)
        values = flat[places[:-1]]
        kept = np.flatnonzero(values)
        begin = places[kept]
        row = begin // width
        runs.append(
            np.column_stack([row + top, begin - row * width, places[kept + 1] - row * width])
        )
        found.append(values[kept])
    return np.concatenate(runs), np.concatenate(found)


def connect(runs: Integers, values: NDArray[Any] | None = None) -> NDArray[np.int64]:
    """Number each run's 8-connected piece from 1. With `values`, only equal runs are joined."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if not len(runs):
        return np.empty(0, np.int64)
    pitch = runs[:, 2].max() + 1
    first, stop = (runs[:, 0] * pitch + runs[:, end] for end in (1, 2))
    low = np.searchsorted(stop, first + pitch)  # the runs in the next row that each touches
    counts = np.searchsorted(first, stop + pitch, side="right") - low
    offsets = np.concatenate([[0], np.cumsum(counts)])
    neighbours = np.arange(offsets[-1]) + np.repeat(low - offsets[:-1], counts)
    graph = csr_array((np.ones(len(neighbours)), neighbours, offsets), (len(runs),) * 2)
    if values is not None:
        graph.data[values[neighbours] != np.repeat(values, counts)] = 0
        graph.eliminate_zeros()
    return connected_components(graph, directed=False)[1].astype(np.int64) + 1
