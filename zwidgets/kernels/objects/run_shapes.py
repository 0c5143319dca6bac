"""How nearly objects are convex, rectangular or elliptical. See `run_measures` for runs."""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import inlined, kernel


@kernel
def outline_forms(runs: Integers, starts: Integers) -> Floats:
    """(5, objects): the fields of `objects.forms.Forms`.

    The hull and the rectangle are those of the pixel centres, widened by half a pixel.
    """
    out = np.empty((5, len(starts) - 1))
    x, y = np.empty(2 * len(runs) + 2), np.empty(2 * len(runs) + 2)
    for index in range(len(starts) - 1):
        first, stop = starts[index], starts[index + 1]
        top, left = runs[first, 0], runs[first, 1]
        corners = 0
        # Andrew's chain: down the points in reading order, then back up.
        for way in (1, -1):
            floor = corners + 1
            for step in range(2 * (stop - first)):
                point = 2 * first + step if way > 0 else 2 * stop - 1 - step
                run, end = point // 2, point % 2
                px, py = runs[run, 1 + end] - end - left, runs[run, 0] - top
                while corners > floor and (x[corners - 1] - x[corners - 2]) * (
                    py - y[corners - 2]
                ) >= (y[corners - 1] - y[corners - 2]) * (px - x[corners - 2]):
                    corners -= 1
                x[corners], y[corners] = px, py
                corners += 1
        hull, rectangle = 1.0, math.inf
        for i in range(corners - 1):
            dx, dy = x[i + 1] - x[i], y[i + 1] - y[i]
            hull += (x[i + 1] * y[i] - x[i] * y[i + 1] + max(abs(dx), abs(dy))) / 2
            length = math.hypot(dx, dy)
            if length:
                back = front = breadth = 0.0
                for j in range(corners):
                    along = (x[j] - x[i]) * dx + (y[j] - y[i]) * dy
                    back, front = min(back, along), max(front, along)
                    breadth = max(breadth, abs((x[j] - x[i]) * dy - (y[j] - y[i]) * dx))
                rectangle = min(rectangle, ((front - back) / length + 1) * (breadth / length + 1))
        n = sx = sy = xx = yy = xy = 0.0
        for run in range(first, stop):
            count, row = float(runs[run, 2] - runs[run, 1]), runs[run, 0] - top
            middle = (runs[run, 1] + runs[run, 2] - 1) / 2 - left
            n, sx, sy = n + count, sx + count * middle, sy + count * row
            xx += count * (middle * middle + count * count / 12)
            yy += count * (row * row + 1 / 12)
            xy += count * middle * row
        spread = (xx - sx * sx / n) * (yy - sy * sy / n) - (xy - sx * sy / n) ** 2
        edges = 2 * (stop - first + n - _stacked_pixels(runs, first, stop))
        out[0, index], out[1, index] = n, n / max(hull, n)
        out[2, index] = n / rectangle if n > 1 else 1.0
        out[3, index] = n * n / (4 * math.pi * math.sqrt(spread))
        out[4, index] = edges * edges / (16 * n)
    return out


@inlined
def _stacked_pixels(runs: Integers, first: int, stop: int) -> int:
    """How many pixels of these runs have another one below them."""
    count, upper, lower = 0, first, first
    while lower < stop:
        gap = runs[lower, 0] - runs[upper, 0]
        if gap == 1:
            count += max(
                min(runs[upper, 2], runs[lower, 2]) - max(runs[upper, 1], runs[lower, 1]), 0
            )
        if gap > 1 or (gap == 1 and runs[upper, 2] < runs[lower, 2]):
            upper += 1
        else:
            lower += 1
    return count
