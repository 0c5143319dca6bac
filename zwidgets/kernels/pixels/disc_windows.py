"""Weights that fade a picture out towards the rim of a disc and around its holes."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel, subroutine

Circle = tuple[float, float, float]  # row and column of the centre, and the radius
Corner = tuple[int, int]  # the first row and column
Box = tuple[float, float, float, float]  # top, bottom, left and right


@inlined
def _within_unit(depth: float) -> float:
    depth = depth if depth > 0.0 else 0.0
    return depth if depth < 1.0 else 1.0


@subroutine
def _across(columns: int, circle: Circle, width: float) -> tuple[Floats, float]:
    """How far the depth in the window's edge falls at each column, and per squared pixel."""
    across, slope = np.empty(columns), 1 / (width * (2 * circle[2] - width))
    for column in range(columns):
        across[column] = slope * (column - circle[1]) ** 2
    return across, slope


@kernel
def taper_weights(weights: Floats, circle: Circle, width: float) -> None:
    """Fill `weights`: 1 in the disc, falling smoothly to 0 over `width` pixels before its rim."""
    rows, columns = weights.shape
    across, slope = _across(columns, circle, width)
    for row in range(rows):
        room, line = slope * (circle[2] ** 2 - (row - circle[0]) ** 2), weights[row]
        for column in range(columns):
            depth = _within_unit(room - across[column])
            line[column] = depth * depth * (3 - 2 * depth)


@kernel
def apply_window(
    channels: Floats, corner: Corner, circle: Circle, width: float, out: Floats
) -> None:
    """Fill `out` with each channel from `corner` on, less its weighted mean, times the weights.

    The weights come in `out[-1]`, which spares an array. A flat channel gives exactly 0. If `out`
    has twice the channels, the second half gets the slope of `taper_weights` for a weight.
    """
    count, (_, rows, columns), (top, left) = len(channels), out.shape, corner
    across, slope = _across(columns, circle, width)
    for channel in range(count):
        level = channels[channel, top + rows // 2, left + columns // 2]
        total = weight = 0.0
        for row in range(rows):
            pixels, weights = channels[channel, top + row, left:], out[-1, row]
            for column in range(columns):
                total += weights[column] * (pixels[column] - level)
                weight += weights[column]
        mean = level + total / weight if weight > 0 else level
        for row in range(rows):
            pixels, weights = channels[channel, top + row, left:], out[-1, row]
            if channel == len(out) - 1:
                for column in range(columns):
                    weights[column] *= pixels[column] - mean
                continue
            line = out[channel, row]
            for column in range(columns):
                line[column] = weights[column] * (pixels[column] - mean)
            if len(out) > count:
                room = slope * (circle[2] ** 2 - (row - circle[0]) ** 2)
                line = out[count + channel, row]
                for column in range(columns):
                    depth = _within_unit(room - across[column])
                    line[column] = 6 * depth * (1 - depth) * (pixels[column] - mean)


@kernel
def all_below(values: Floats, limit: float) -> bool:
    """`(abs(values) < limit).all()` for a flat array, without an array of flags. NaN fails."""
    below = True
    for index in range(values.size):
        below &= abs(values[index]) < limit
    return below


@kernel
def keep_pairs(
    weights: Floats, holes: Floats, box: Box, corner: Corner, circle: Circle, angle: float
) -> None:
    """Multiply `weights` by `holes` at each pixel, and at its mirror image unless `angle` is NaN.

    `weights` starts at `corner` of `holes`, which is 1 outside `box`. `circle` is in `holes`.
    """
    center_row, center_column, _ = circle
    cosine, sine = math.cos(2 * angle), math.sin(2 * angle)
    for row in range(len(weights)):
        line, own = weights[row], holes[corner[0] + row, corner[1] :]
        for column in range(len(line)):
            line[column] *= own[column]
        if math.isnan(angle):
            continue
        x, y = corner[1] - center_column, center_row - corner[0] - row
        first_down = center_row - (x * sine - y * cosine)
        first_across = center_column + x * cosine + y * sine
        start, stop = _steps_between(first_down, -sine, box[0], box[1], (0.0, float(len(line))))
        start, stop = _steps_between(first_across, cosine, box[2], box[3], (start, stop))
        for column in range(int(start), math.ceil(stop)):
            down, across = first_down - column * sine, first_across + column * cosine
            line[np.uintp(column)] *= interpolate(holes, down, across)


@inlined
def _steps_between(
    first: float, step: float, low: float, high: float, span: tuple[float, float]
) -> tuple[float, float]:
    """The part of `span` in which first + k step lies between `low` and `high`."""
    step = step if abs(step) > 1e-12 else 1e-12
    one, other = (low - first) / step, (high - first) / step
    start = min(max(min(one, other), span[0]), span[1])
    return start, max(min(max(one, other), span[1]), start)


@inlined
def interpolate(picture: Floats, row: float, column: float) -> float:
    """Linearly, with the last pixels going on past the edge."""
    row = min(max(row, 0.0), picture.shape[0] - 1.000001)
    column = min(max(column, 0.0), picture.shape[1] - 1.000001)
    # Floats convert quickly to signed integers only, and unsigned ones index quickly.
    down, across = row - int(row), column - int(column)
    top, left = np.uintp(int(row)), np.uintp(int(column))
    bottom, right = top + np.uintp(1), left + np.uintp(1)
    upper = picture[top, left] + across * (picture[top, right] - picture[top, left])
    lower = picture[bottom, left] + across * (picture[bottom, right] - picture[bottom, left])
    return upper + down * (lower - upper)
