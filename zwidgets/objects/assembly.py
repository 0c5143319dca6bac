"""Taking objects out of `Regions`, and putting them back."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import Booleans
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_sets import paint_runs
from zwidgets.objects.regions import Regions


def doubted(regions: Regions, reason: str, flags: ArrayLike) -> Regions:
    """With one more reason for doubt, on the objects where `flags` is True."""
    return replace(regions, doubts=regions.doubts | {reason: np.full(len(regions), flags, bool)})


def cropped(one: Regions, stride: int) -> Booleans:
    """Every `stride`-th pixel of a single object's box."""
    top, left, bottom, right = one.boxes[0].tolist()
    mask = np.zeros((-((top - bottom) // stride), -((left - right) // stride)), bool)
    paint_runs(one.runs, as_input(np.ones(len(one.runs), int), np.intp), top, left, stride, mask)
    return mask


def in_place_of(one: Regions, pieces: Regions) -> Regions:
    """The `pieces` of `cropped(one, 1)` in the picture, with the doubts about `one`."""
    top, left = one.boxes[0, :2].tolist()
    doubts = {reason: flags.repeat(len(pieces)) for reason, flags in one.doubts.items()}
    runs, boxes = (
        pieces.runs + np.array([top, left, left]),
        pieces.boxes + np.array([top, left] * 2),
    )
    return replace(pieces, shape=one.shape, runs=runs, boxes=boxes, doubts=doubts)


def joined(parts: list[Regions]) -> Regions:
    """The objects of several parts of one picture, numbered from 1 in reading order."""
    runs, boxes = (np.concatenate([getattr(p, name) for p in parts]) for name in ("runs", "boxes"))
    counts = np.concatenate([part.run_counts() for part in parts])
    firsts = counts.cumsum() - counts
    order = np.lexsort((runs[firsts, 1], runs[firsts, 0]))
    starts = np.r_[0, counts[order].cumsum()]
    runs = runs[np.arange(len(runs)) + np.repeat(firsts[order] - starts[:-1], counts[order])]
    doubts = {
        reason: np.concatenate([p.doubts.get(reason, np.zeros(len(p), bool)) for p in parts])[order]
        for reason in dict.fromkeys(reason for part in parts for reason in part.doubts)
    }
    runs, starts, boxes = (as_input(array, np.intp) for array in (runs, starts, boxes[order]))
    return Regions(parts[0].shape, np.arange(1, len(order) + 1), runs, starts, boxes, doubts)
