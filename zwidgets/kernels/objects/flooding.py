"""Watersheds: growing marked regions until they meet, and cutting a shape at its necks."""

import math

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Integers
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.objects.colour_distances import Singles
from zwidgets.kernels.objects.run_sets import root

UNMARKED, GROUND, OBJECT, WALL = 0, 1, 2, 3
_LEVELS = 512


@kernel
def flood(marks: NDArray[np.uint8], unmarked: Integers, height: Singles) -> Singles:
    """Spread GROUND and OBJECT in place over the flat places `unmarked`, lowest `height` first.

    Returns the greatest height on the way to each of those places, or 0 where none leads.
    """
    columns, flat, heights = marks.shape[1], marks.reshape(-1), height.reshape(-1)
    passes, highest = np.empty(len(flat), np.float32), 1e-30
    for place in unmarked:
        passes[place], highest = 0.0, max(highest, heights[place])
    # One first-in, first-out list per level, linked through `after`.
    after, is_queued = np.empty(len(flat), np.int32), np.zeros(len(flat), np.bool_)
    heads, tails = np.full(_LEVELS, -1), np.full(_LEVELS, -1)
    for place in unmarked:
        for other in _neighbours(place, columns, len(flat)):
            if UNMARKED < flat[other] < WALL and not is_queued[other]:
                is_queued[other], passes[other] = True, 0.0
                _push(other, heights[other] / highest, after, heads, tails)
    level = 0
    while level < _LEVELS:
        place = heads[level]
        if place < 0:
            level += 1
            continue
        heads[level] = after[place]
        for other in _neighbours(place, columns, len(flat)):
            if flat[other] == UNMARKED:
                flat[other], passes[other] = flat[place], max(passes[place], heights[other])
                level = min(level, _push(other, heights[other] / highest, after, heads, tails))
    out = np.empty(len(unmarked), np.float32)
    for index in range(len(out)):
        out[index] = passes[unmarked[index]]
    return out


@inlined
def _neighbours(place: int, columns: int, size: int) -> tuple[int, int, int, int]:
    """Above, below, left and right. Past the border, the place itself stands in."""
    column = place % columns
    return (
        place - columns if place >= columns else place,
        place + columns if place + columns < size else place,
        place - 1 if column else place,
        place + 1 if column + 1 < columns else place,
    )


@inlined
def _push(
    place: int, share: float, after: NDArray[np.int32], heads: Integers, tails: Integers
) -> int:
    level = int(math.sqrt(min(share, 1.0)) * (_LEVELS - 1))  # finer where the heights are low
    if heads[level] < 0:
        heads[level] = place
    else:
        after[tails[level]] = place
    tails[level], after[place] = place, -1
    return level


@kernel
def depths(inside: Booleans) -> Singles:
    """Each pixel's distance to the nearest one outside, to within 3%. Beyond the array is outside.

    Two sweeps with steps of one square, one diagonal and a knight's move. SciPy's exact transform
    takes five times as long.
    """
    rows, columns = inside.shape
    out = np.zeros((rows + 4, columns + 4), np.float32)
    one, diagonal, knight = np.float32(1), np.float32(math.sqrt(2)), np.float32(math.sqrt(5))
    for way in (1, -1):
        for down in range(rows):
            i = down + 2 if way > 0 else rows + 1 - down
            here, near, far = out[i], out[i - way], out[i - 2 * way]
            for across in range(columns):
                j = across + 2 if way > 0 else columns + 1 - across
                if inside[i - 2, j - 2]:
                    least = min(
                        min(here[j - way], near[j]) + one,
                        min(near[j - 1], near[j + 1]) + diagonal,
                        min(near[j - 2], near[j + 2], far[j - 1], far[j + 1]) + knight,
                    )
                    here[j] = least if way > 0 else min(least, here[j])
    return out[2:-2, 2:-2].copy()


@kernel
def hills(relief: Singles, falling: Integers, neck: float, lowest: float) -> NDArray[np.int32]:
    """Label the hills of a relief that is 0 on its border, visiting flat places `falling`.

    A hill stays apart from a higher one if it reaches `lowest`, and the saddle between them is
    under `neck` times its height. Labels rise from 1 without gaps.
    """
    columns, heights = relief.shape[1], relief.reshape(-1)
    labels = np.zeros(len(heights), np.int32)
    parents, peaks, count = np.zeros(len(falling) + 1, np.intp), np.empty(len(falling) + 1), 0
    for place in falling:
        own, steepest = 0, 0.0
        for down in range(-1, 2):
            for across in range(-1, 2):
                other = place + down * columns + across
                rise = (heights[other] - heights[place]) * (0.71 if down and across else 1.0)
                if labels[other] and (not own or rise > steepest):
                    own, steepest = labels[other], rise
        if not own:
            count += 1
            own, parents[count], peaks[count] = count, count, heights[place]
        labels[place] = own
        for down in range(-1, 2):
            for across in range(-1, 2):
                a, b = root(parents, own), root(parents, labels[place + down * columns + across])
                higher, lower = min(a, b), max(a, b)
                if higher and (peaks[lower] < lowest or heights[place] > neck * peaks[lower] - 0.3):
                    parents[lower] = higher
    numbers, kept = np.zeros(count + 1, np.int32), 0
    for label in range(1, count + 1):
        kept += parents[label] == label
        numbers[label] = kept if parents[label] == label else numbers[parents[label]]
    for place in falling:
        labels[place] = numbers[labels[place]]
    return labels.reshape(relief.shape)
