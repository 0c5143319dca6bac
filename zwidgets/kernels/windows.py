"""Weights that fade a picture out towards the rim of a disc and around its holes."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel

Circle = tuple[float, float, float]  # row and column of the centre, and the radius


@kernel
def taper_weights(rows: int, columns: int, circle: Circle, width: float) -> Floats:
    """1 inside the disc, falling smoothly to 0 over the last `width` pixels before its rim."""
    center_row, center_column, radius = circle
    slope = 1 / (width * (2 * radius - width))
    across = np.empty(columns)
    for column in range(columns):
        across[column] = slope * (column - center_column) ** 2
    weights = np.empty((rows, columns))
    for row in range(rows):
        room, line = slope * (radius * radius - (row - center_row) ** 2), weights[row]
        for column in range(columns):
            depth = room - across[column]
            depth = depth if depth > 0.0 else 0.0
            depth = depth if depth < 1.0 else 1.0
            line[column] = depth * depth * (3 - 2 * depth)
    return weights


@kernel
def apply_window(channels: Floats, weights: Floats) -> Floats:
    """Each channel less its weighted mean, times the weights. A flat channel gives exactly 0."""
    count, rows, columns = channels.shape
    out = np.empty((count, rows, columns))
    flat_weights = weights.reshape(-1)
    start = rows // 2 * columns + columns // 2
    for channel in range(count):
        pixels, windowed = channels[channel].reshape(-1), out[channel].reshape(-1)
        level = pixels[start]
        total = weight = 0.0
        for index in range(pixels.size):
            windowed[index] = pixels[index] - level
            total += flat_weights[index] * windowed[index]
            weight += flat_weights[index]
        mean = total / weight if weight > 0 else 0.0
        for index in range(pixels.size):
            windowed[index] = flat_weights[index] * (windowed[index] - mean)
    return out


@kernel
def keep_pairs(weights: Floats, trust: Floats, circle: Circle, angle: float) -> None:
    """Multiply `weights` by the trust in each pixel and in its mirror image."""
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
            upper = trust[top, left] + across * (trust[top, left + 1] - trust[top, left])
            lower = trust[top + 1, left] + across * (
                trust[top + 1, left + 1] - trust[top + 1, left]
            )
            weights[row, column] *= trust[row, column] * (upper + down * (lower - upper))
