"""Which of the objects found now is the one that a row measured."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.objects.regions import Regions

Rows = Mapping[str, Any] | Any  # columns by name: a DataFrame will do

_MOST_GROWTH = 2  # how many times larger or smaller version 1 may have found the same object


def numbers_in(rows: Rows, name: str, default: float = np.nan) -> Floats:
    return np.asarray(rows[name], float) if name in rows else np.full(len(rows["label"]), default)


def spots_of_rows(rows: Rows) -> Floats:
    """(objects, 3): the row and column of each centre, and the pixels."""
    return np.column_stack([numbers_in(rows, n) for n in ("center_row", "center_column", "pixels")])


def spots_of_regions(regions: Regions) -> Floats:
    return np.column_stack([regions.centroids(), regions.areas()])


def match_rows(regions: Regions | None, rows: Rows) -> Integers:
    """Each row's region, known by its size and centre, or -1. Its label may have changed.

    Version 1 of the table had another segmenter, so for its rows a similar object will do.
    """
    if not regions:
        return np.full(len(rows["label"]), -1)
    wanted, spots = spots_of_rows(rows), spots_of_regions(regions)
    is_old = numbers_in(rows, "table_version") == 1
    found = np.searchsorted(regions.labels, numbers_in(rows, "label")).clip(max=len(regions) - 1)
    for n in np.flatnonzero(~_are_same(spots[found], wanted)):
        near = np.flatnonzero(_are_same(spots, wanted[n]))
        if not len(near) and is_old[n]:
            near = np.flatnonzero(abs(np.log(spots[:, 2] / wanted[n, 2])) <= np.log(_MOST_GROWTH))
        nearest = successors(wanted[n, None], spots[near])[0]
        found[n] = near[nearest] if nearest >= 0 else -1
    return found


def _are_same(first: Floats, second: Floats) -> Booleans:
    """The centres may have been rounded, and the pixels may be unknown."""
    gaps = np.abs(first - second)
    return (gaps[:, :2].max(axis=1) < 0.51) & ~(gaps[:, 2] > 0)


def successors(earlier: Floats, later: Floats) -> Integers:
    """For each earlier spot, the later one at its place, or -1.

    Each must be the other's nearest, and the smaller must have its centre within the larger.
    """
    from scipy.spatial import KDTree

    if not len(earlier) or not len(later):
        return np.full(len(earlier), -1)
    distances, nearest = KDTree(later[:, :2]).query(earlier[:, :2])
    is_mutual = KDTree(earlier[:, :2]).query(later[nearest, :2])[1] == np.arange(len(earlier))
    reach = np.sqrt(np.fmax(earlier[:, 2], later[nearest, 2]) / np.pi)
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
