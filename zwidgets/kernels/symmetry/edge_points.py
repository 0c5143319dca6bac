"""Points along the edges of a thumbnail, and the smoothed values and slopes there.

A thumbnail is (channels, side, side) about a disc, with NaN where pixels are missing. A field is
the same, smoothed. Points are in the thumbnail's pixels from its middle, with y up.
"""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import inlined, kernel, subroutine

MARGIN = 5  # pixels between a thumbnail's disc and its border

_RIM = 3  # pixels along the border that have no slope
_GOLDEN = (math.sqrt(5) - 1) / 2
_ABOVE_NOISE = 3.0
_FAINTEST, _LEVELLING = 0.12, 0.35  # of the typical slope


@kernel
def coverage(runs: Integers, disc: Floats, aspect: float, pitch: float, side: int) -> Floats:
    """The thumbnail of an object: how much of each square of `pitch` pixel widths it covers."""
    out = np.zeros((1, side, side))
    for run in range(len(runs)):
        top = (runs[run, 0] - 0.5 - disc[0]) * aspect / pitch + side / 2
        left = (runs[run, 1] - 0.5 - disc[1]) / pitch + side / 2
        bottom, right = top + aspect / pitch, left + (runs[run, 2] - runs[run, 1]) / pitch
        for row in range(max(int(top), 0), min(math.ceil(bottom), side)):
            height = min(bottom, row + 1) - max(top, row)
            for column in range(max(int(left), 0), min(math.ceil(right), side)):
                out[0, row, column] += height * (min(right, column + 1) - max(left, column))
    return out


@subroutine
def smoothed_field(thumbnail: Floats) -> Floats:
    """A binomial blur with a standard deviation of one pixel. The outer two pixels are left 0."""
    channels, side, _ = thumbnail.shape
    field, line = np.zeros((channels, side, side)), np.empty(side)
    for channel in range(channels):
        a = thumbnail[channel]
        for i in range(side - 4):
            for j in range(side):
                line[j] = a[i, j] + a[i + 4, j] + 4 * (a[i + 1, j] + a[i + 3, j]) + 6 * a[i + 2, j]
            out = field[channel, i + 2]
            for j in range(side - 4):
                inner = 4 * (line[j + 1] + line[j + 3]) + 6 * line[j + 2]
                out[j + 2] = (line[j] + line[j + 4] + inner) / 256
    return field


@inlined
def sample(field: Floats, x: float, y: float, channel: int) -> tuple[float, float, float]:
    """The value and the slopes along x and y at a point, interpolated linearly; zeros outside."""
    middle = (field.shape[1] - 1) / 2
    if not (abs(x) < middle - _RIM and abs(y) < middle - _RIM):
        return 0.0, 0.0, 0.0
    row, column = int(middle - y), int(middle + x)
    down, across = middle - y - row, middle + x - column
    # Unsigned indices spare the tests for negative ones.
    c, one = np.uintp(channel), np.uintp(1)
    i, j = np.uintp(row), np.uintp(column)
    k, m = i + one, j + one
    above = field[c, i - one, j] + across * (field[c, i - one, m] - field[c, i - one, j])
    below = field[c, k + one, j] + across * (field[c, k + one, m] - field[c, k + one, j])
    before = field[c, i, j - one] + down * (field[c, k, j - one] - field[c, i, j - one])
    after = field[c, i, m + one] + down * (field[c, k, m + one] - field[c, i, m + one])
    upper = field[c, i, j] + across * (field[c, i, m] - field[c, i, j])
    lower = field[c, k, j] + across * (field[c, k, m] - field[c, k, j])
    left = field[c, i, j] + down * (field[c, k, j] - field[c, i, j])
    right = field[c, i, m] + down * (field[c, k, m] - field[c, i, m])
    slope_x = right - before + across * (after - left - right + before)
    slope_y = above - lower + down * (upper - below - above + lower)
    return upper + down * (lower - upper), slope_x / 2, slope_y / 2


@subroutine
def edge_points(field: Floats, radius: float, most: int) -> tuple[Floats, Floats]:
    """Up to about `most` points within `radius` where the slope peaks.

    It returns their x, y and weight (3, points), and `sample` there (channels, 3, points).
    The weight levels off at the typical slope, so that one bold mark cannot outvote the rest.
    """
    channels, side, _ = field.shape
    middle, sizes = (side - 1) / 2, np.zeros((side, side))
    squares = total = inverses = inside = 0.0
    for i in range(_RIM, side - _RIM):
        room = radius * radius - (i - middle) ** 2
        if room < 0:
            continue
        first = max(math.ceil(middle - math.sqrt(room)), _RIM)
        line = sizes[i, first : side - first]
        for channel in range(channels):
            above, below = field[channel, i - 1, first:], field[channel, i + 1, first:]
            level = field[channel, i, first - 1 :]
            for j in range(len(line)):
                slope_x, slope_y = level[j + 2] - level[j], above[j] - below[j]
                line[j] += (slope_x * slope_x + slope_y * slope_y) / 4
        for j in range(len(line)):
            is_known = line[j] >= 0  # not NaN
            size = math.sqrt(line[j]) if is_known else 0.0
            line[j], squares, total = size, squares + size * size, total + size
            inverses += 1 / size if is_known else 0.0
            inside += 1.0 if is_known else 0.0
    typical, found, count = squares / total, np.empty((side * side, 3)), 0
    # The harmonic mean follows the flattest parts, whose slopes are noise.
    faintest = max(_FAINTEST * typical, min(_ABOVE_NOISE * inside / inverses, typical))
    for i in range(_RIM, side - _RIM):
        for j in range(_RIM, side - _RIM):
            size = sizes[i, j]
            if not size > faintest:
                continue
            along_x = 0.0
            for channel in range(channels):
                along_x += (field[channel, i, j + 1] - field[channel, i, j - 1]) ** 2
            along_x /= 4 * size * size
            right = int(along_x > 0.5)
            before, after = sizes[i + 1 - right, j - right], sizes[i - 1 + right, j + right]
            if 0 < before < size >= after > 0:
                peak = (after - before) / (2 * (2 * size - before - after))
                length = 1 / math.sqrt(max(along_x, 1 - along_x))  # of edge in this row or column
                found[count, 0] = j - middle + right * peak
                found[count, 1] = middle - i + (1 - right) * peak
                found[count, 2] = length * size**2 / (size**2 + (_LEVELLING * typical) ** 2)
                count += 1
    kept = 0
    for k in range(count):
        # Every second point could be all on one side, so thin them by the golden ratio.
        if (k * _GOLDEN - int(k * _GOLDEN)) * count < most:
            for part in range(3):
                found[kept, part] = found[k, part]
            kept += 1
    points, values = np.empty((3, kept)), np.empty((channels, 3, kept))
    for k in range(kept):
        x, y = found[k, 0], found[k, 1]
        points[0, k], points[1, k], points[2, k] = x, y, found[k, 2]
        for channel in range(channels):
            here = sample(field, x, y, channel)
            values[channel, 0, k], values[channel, 1, k], values[channel, 2, k] = here
    return points, values
