"""Which of the objects found now is the one that a row measured."""

from typing import Any

import numpy as np

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.objects.regions import Regions


def spots_of_rows(rows: Any) -> Floats:
    """(objects, 3): the row and column of each centre, and the pixels."""
    names = "center_row", "center_column", "pixels"
    return np.column_stack([np.asarray(rows[name], float) for name in names])


def spots_of_regions(regions: Regions) -> Floats:
    return np.column_stack([regions.centroids(), regions.areas()])


def successors(earlier: Floats, later: Floats) -> Integers:
    """For each earlier spot, the later one at its place, or -1.

    Each must be the other's nearest, and the smaller must have its centre within the larger.
    """
    from scipy.spatial import KDTree

    if not len(earlier) or not len(later):
        return np.full(len(earlier), -1)
    distances, nearest = KDTree(later[:, :2]).query(earlier[:, :2])
    is_mutual = KDTree(earlier[:, :2]).query(later[nearest, :2])[1] == np.arange(len(earlier))
    reach = np.sqrt(np.maximum(earlier[:, 2], later[nearest, 2]) / np.pi)
    return np.where(is_mutual & (distances <= reach), nearest, -1)


def lookalikes(earlier: Floats, later: Floats) -> Integers:
    """`successors` that differ no more than two outlines of one object do."""
    found = successors(earlier, later)
    paired = found >= 0
    found[paired] = np.where(_alike(earlier[paired], later[found[paired]]), found[paired], -1)
    return found


def _alike(first: Floats, second: Floats) -> Booleans:
    radii = np.sqrt(np.array([first[:, 2], second[:, 2]]) / np.pi)
    slack = 1.5 + 0.15 * radii.max(axis=0)  # pixels by which an outline may lie elsewhere
    shifts = np.hypot(*(first - second)[:, :2].T)
    return (np.ptp(radii, axis=0) <= slack) & (shifts <= 2 * slack)
