"""Weights that fade a picture out towards the rim of a disc and around its holes."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel

Circle = tuple[float, float, float]  # row and column of the centre, and the radius


@kernel
def taper_weights(weights: Floats, circle: Circle, width: float) -> None:
    """Fill `weights`: 1 in the disc, falling smoothly to 0 over `width` pixels before its rim."""
    rows, columns = weights.shape
    center_row, center_column, radius = circle
    slope = 1 / (width * (2 * radius - width))
    across = np.empty(columns)
    for column in range(columns):
        across[column] = slope * (column - center_column) ** 2
    for row in range(rows):
        room, line = slope * (radius * radius - (row - center_row) ** 2), weights[row]
        for column in range(columns):
            depth = room - across[column]
            depth = depth if depth > 0.0 else 0.0
            depth = depth if depth < 1.0 else 1.0
            line[column] = depth * depth * (3 - 2 * depth)


@kernel
def apply_window(channels: Floats, out: Floats) -> None:
    """Fill `out` with each channel less its weighted mean, times the weights.

    The weights come in `out[-1]`, which spares an array. A flat channel gives exactly 0.
    """
    count, rows, columns = channels.shape
    weights = out[-1].reshape(-1)
    for channel in range(count):
        pixels = channels[channel].reshape(-1)
        level = pixels[rows // 2 * columns + columns // 2]
        total = weight = 0.0
        for index in range(pixels.size):
            total += weights[index] * (pixels[index] - level)
            weight += weights[index]
        mean = level + total / weight if weight > 0 else level
        if channel == count - 1:
            for index in range(pixels.size):
                weights[index] *= pixels[index] - mean
        else:
            windowed = out[channel].reshape(-1)
            for index in range(pixels.size):
                windowed[index] = weights[index] * (pixels[index] - mean)


@kernel
def all_below(values: Floats, limit: float) -> bool:
    """`(abs(values) < limit).all()` for a flat array, without an array of flags. NaN fails."""
    below = True
    for index in range(values.size):
        below &= abs(values[index]) < limit
    return below


@kernel
def keep_pairs(weights: Floats, holes: Floats, circle: Circle, angle: float) -> None:
    """Multiply `weights` by `holes` at each pixel and at its mirror image."""
    rows, columns = weights.shape
    center_row, center_column, _ = circle
    cosine, sine = math.cos(2 * angle), math.sin(2 * angle)
    for row in range(rows):
        y = center_row - row
        for column in range(columns):
            if weights[row, column] == 0:
                continue
            x = column - center_column
            down = min(max(center_row - (x * sine - y * cosine), 0.0), rows - 1.000001)
            across = min(max(center_column + x * cosine + y * sine, 0.0), columns - 1.000001)
            top, left = int(down), int(across)
            down, across = down - top, across - left
            upper = holes[top, left] + across * (holes[top, left + 1] - holes[top, left])
            below = holes[top + 1]
            lower = below[left] + across * (below[left + 1] - below[left])
            weights[row, column] *= holes[row, column] * (upper + down * (lower - upper))
