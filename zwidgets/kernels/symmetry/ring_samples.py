"""A picture read along rings: about many centres, or to fill its holes from their turned images."""

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.pixels.disc_windows import Circle


@kernel
def sample_rings(pixels: Floats, centers: Floats, radii: Floats, out: NDArray[np.float32]) -> None:
    """Fill `out` (centres, channels, rings, angles) from (rows, columns, channels), linearly.

    Each of `centers` is (row, column, stretch along x, stretch along the diagonal). Angles run
    anticlockwise from +x. Past the picture's edge, its last pixels go on.
    """
    rows, columns, channels = pixels.shape
    angles = np.arange(out.shape[3]) * (2 * np.pi / out.shape[3])
    cosines, sines = np.cos(angles), np.sin(angles)
    for center in range(len(centers)):
        row, column, along, aslant = centers[center]
        xs, ys = (1 + along) * cosines + aslant * sines, (1 - along) * sines + aslant * cosines
        for ring in range(len(radii)):
            for angle in range(len(angles)):
                down, across = row - radii[ring] * ys[angle], column + radii[ring] * xs[angle]
                down = min(max(down, 0.0), rows - 1.000001)
                across = min(max(across, 0.0), columns - 1.000001)
                top, left = np.uintp(int(down)), np.uintp(int(across))  # signed converts faster
                bottom, right = top + np.uintp(1), left + np.uintp(1)
                down, across = down - int(down), across - int(across)
                for channel in range(channels):
                    upper, lower = pixels[top, left, channel], pixels[bottom, left, channel]
                    upper += across * (pixels[top, right, channel] - upper)
                    lower += across * (pixels[bottom, right, channel] - lower)
                    out[center, channel, ring, angle] = upper + down * (lower - upper)


@kernel
def fill_by_turns(
    pixels: Floats, trust: Floats, circle: Circle, turns: Floats, out: Floats
) -> None:
    """Blend each pixel of `out` in the circle, as far as its `trust` is below 1, with the mean of
    the trusted `pixels` (channels, rows, columns) at its images under `turns`; 0 if it has none."""
    channels, rows, columns = pixels.shape
    center_row, center_column, radius = circle
    cosines, sines, sums = np.cos(turns), np.sin(turns), np.empty(channels)
    for row in range(rows):
        for column in range(columns):
            x, y, own = column - center_column, center_row - row, trust[row, column]
            if own > 0.999 or x * x + y * y > radius * radius:
                continue
            sums[:], total = 0.0, 1e-6
            for turn in range(len(turns)):
                down = center_row - (x * sines[turn] + y * cosines[turn])
                across = center_column + x * cosines[turn] - y * sines[turn]
                down = min(max(down, 0.0), rows - 1.000001)
                across = min(max(across, 0.0), columns - 1.000001)
                top, left = int(down), int(across)
                for i in range(2):
                    for j in range(2):
                        weight = abs(1 - i - (down - top)) * abs(1 - j - (across - left))
                        weight *= trust[top + i, left + j]
                        total += weight
                        for channel in range(channels):
                            sums[channel] += weight * pixels[channel, top + i, left + j]
            for channel in range(channels):
                mean = sums[channel] / total
                out[channel, row, column] = mean + own * (pixels[channel, row, column] - mean)
