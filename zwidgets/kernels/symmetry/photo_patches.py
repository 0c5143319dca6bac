"""From a photograph to the moments of its edges in a small disc about every node of a lattice."""

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers
from zwidgets.kernels.jit import kernel

Singles = NDArray[np.float32]

# The planes that `edge_fields` writes. A complex field is its real part, then its imaginary part.
STRENGTH, SLOPE, ORIENTATION, FIELD_COUNT = 0, 1, 3, 5

_BLOCK = 512  # nodes whose moments stay in the first-level cache together


@kernel
def edge_fields(colours: Singles, out: Singles) -> None:
    """Write a picture's edge fields, given its channels (lightness first) with a rim of one pixel.

    Strength is m / (m + mean m) for the gradient's size m over all channels, so that faint and bold
    edges count alike. Slope is the gradient of lightness, and orientation the doubled gradient
    angle of all channels, each scaled to that strength. Next to a NaN, all are zero.
    """
    zero, centre, side = np.float32(0), np.float32(10), np.float32(3)  # Scharr's weights
    rows, columns = out.shape[1:]
    total = 0.0
    for i in range(rows):
        size, slope_x, slope_y = out[STRENGTH, i], out[SLOPE, i], out[SLOPE + 1, i]
        real, imaginary = out[ORIENTATION, i], out[ORIENTATION + 1, i]
        for channel in range(len(colours) - 1, -1, -1):
            plane = colours[channel]
            above, level, below = plane[i], plane[i + 1], plane[i + 2]
            for j in range(columns):
                rising, falling = above[j + 2] - below[j], below[j + 2] - above[j]
                x = centre * (level[j + 2] - level[j]) + side * (rising + falling)
                y = centre * (above[j + 1] - below[j + 1]) + side * (rising - falling)
                is_known = x == x and y == y
                slope_x[j], slope_y[j] = (x if is_known else zero), (y if is_known else zero)
            for j in range(columns):
                x, y = slope_x[j], slope_y[j]
                size[j] += x * x + y * y
                real[j] += x * x - y * y
                imaginary[j] += x * y + x * y
        for j in range(columns):
            size[j] = np.sqrt(size[j])
            total += size[j]

    tiny = np.float32(1e-12)
    typical = np.float32(total / (rows * columns)) + tiny
    for i in range(rows):
        size, slope_x, slope_y = out[STRENGTH, i], out[SLOPE, i], out[SLOPE + 1, i]
        real, imaginary = out[ORIENTATION, i], out[ORIENTATION + 1, i]
        for j in range(columns):
            gain = np.float32(1) / (size[j] + typical)
            squared_gain = gain / (size[j] + tiny)
            size[j] *= gain
            slope_x[j] *= gain
            slope_y[j] *= gain
            real[j] *= squared_gain
            imaginary[j] *= squared_gain


@kernel
def slide(
    values: Singles, taps: Integers, weights: Singles, parities: Integers, out: Singles
) -> None:
    """Correlate flattened planes with filters that are even or odd in x and in y.

    `taps` (count, 4) holds the offsets of a pixel and of its mirror images in x, in y and in both.
    `weights` is (count, filters); a parity is 1 if odd in x, plus 2 if odd in y. Folding the four
    pixels first leaves a quarter of the products. `out` (filters, nodes) starts at zero.
    """
    folded = np.empty((4, _BLOCK), np.float32)
    even, odd_x, odd_y, odd_both = folded[0], folded[1], folded[2], folded[3]
    for start in range(0, out.shape[1], _BLOCK):
        count = min(_BLOCK, out.shape[1] - start)
        for tap in range(len(taps)):
            a, b = values[start + taps[tap, 0] :], values[start + taps[tap, 1] :]
            c, d = values[start + taps[tap, 2] :], values[start + taps[tap, 3] :]
            for k in range(count):
                even[k], odd_y[k] = (a[k] + b[k]) + (c[k] + d[k]), (a[k] + b[k]) - (c[k] + d[k])
            for k in range(count):
                odd_x[k], odd_both[k] = (a[k] - b[k]) + (c[k] - d[k]), (a[k] - b[k]) - (c[k] - d[k])
            for index in range(len(parities)):
                weight, source = weights[tap, index], folded[parities[index]]
                target = out[index, start:]
                for k in range(count):
                    target[k] += weight * source[k]
