"""The values of a map over objects, read at a few places on each of their runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.objects.regions import Regions

_ALONG = np.array([[0.125], [0.375], [0.625], [0.875]])


def means_inside(regions: Regions, blocks: NDArray[Any], factor: int = 1) -> Floats:
    """Each object's mean of a map in blocks of `factor` pixels."""
    row, first, stop = regions.runs.T
    columns = (first + _ALONG * (stop - first)).astype(np.intp)
    sums = blocks[row // factor, columns // factor].sum(axis=0) * ((stop - first) / len(_ALONG))
    return np.add.reduceat(sums, regions.starts[:-1]) / regions.areas()


def at_ends(regions: Regions, blocks: NDArray[Any], factor: int = 1) -> NDArray[Any]:
    """(2, runs): the map at both ends of each run, and 0 where that is the picture's border."""
    ends = regions.runs[:, 1:].T - np.array([[0], [1]])
    is_outline = (ends > 0) & (ends < regions.shape[1] - 1)
    return blocks[regions.runs[:, 0] // factor, ends // factor] * is_outline


def sums_by_object(regions: Regions, values: NDArray[Any]) -> NDArray[Any]:
    """Of values shaped as `at_ends` gives them."""
    return np.add.reduceat(values.sum(axis=0), regions.starts[:-1])
