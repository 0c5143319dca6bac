"""Means over boxes of pixels: `block_means` is for whole blocks and fast, `shrink` for any box."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel


@kernel
def block_means(
    picture: NDArray[Any], factor: int, out: Floats, first: int, sums: NDArray[Any]
) -> None:
    """Write each block's mean to out[:, first:], leaving NaN out. The last blocks may be short.

    `picture` is (rows, columns * channels), with the channels of a pixel side by side, and `out`
    is (channels, rows of blocks, columns of blocks). `sums` is room for a row, in a type that
    holds the sum of `factor` samples.
    """
    (rows, width), channels = picture.shape, len(out)
    gaps, nothing = np.zeros(width), picture.dtype.type(0)
    for top in range(0, rows, factor):
        height, missing = min(factor, rows - top), 0
        for place in range(width):
            sums[place] = 0.0
        for row in range(top, top + height):
            line = picture[row]
            for place in range(width):
                known = line[place] == line[place]
                sums[place] += line[place] if known else nothing
                missing += 0 if known else 1
        if missing:
            for row in range(top, top + height):
                for place in range(width):
                    gaps[place] += picture[row, place] != picture[row, place]
        for channel in range(channels):
            means = out[channel, first + top // factor]
            for block in range(len(means)):
                start = block * factor * channels + channel
                count = min(factor, width // channels - block * factor)
                total, known_count = 0.0, float(count * height)
                for step in range(count):
                    total += sums[np.uintp(start + step * channels)]
                for step in range(count if missing else 0):
                    known_count -= gaps[start + step * channels]
                    gaps[start + step * channels] = 0.0
                means[block] = total / known_count


@kernel
def shrink(band: Floats, row_spans: Floats, column_spans: Floats, out: Floats) -> bool:
    """Write the mean of `band` (rows, columns, channels) over boxes to `out`, skipping NaN.

    `out` is (rows, channels, columns). A span is (start, stop), where pixel i covers i to i + 1.
    Returns False if the band holds infinity.
    """
    rows, columns, channels = band.shape
    lines = band.reshape(rows, columns * channels)
    sums, shares = np.empty(columns * channels), np.empty(columns * channels)
    infinite = 0
    for i in range(len(row_spans)):
        top, bottom = row_spans[i, 0], row_spans[i, 1]
        for k in range(len(sums)):
            sums[k] = shares[k] = 0.0
        for row in range(max(int(top), 0), min(int(np.ceil(bottom)), rows)):
            # Shares that add up to a half keep the largest floats from overflowing.
            share = 0.5 * (min(bottom, row + 1) - max(top, row)) / (bottom - top)
            line = lines[row]
            for k in range(len(line)):
                value = line[k]
                sums[k] += share * value if value == value else 0.0
                shares[k] += share if value == value else 0.0
                infinite += abs(value) == np.inf
        for j in range(len(column_spans)):
            left, right = column_spans[j, 0], column_spans[j, 1]
            first, stop = max(int(left), 0), min(int(np.ceil(right)), columns)
            scale = 1 / (right - left)
            for channel in range(channels):
                total = known = 0.0
                for column in range(first, stop):
                    share = (min(right, column + 1) - max(left, column)) * scale
                    at = np.uintp(column * channels + channel)
                    total += share * sums[at]
                    known += share * shares[at]
                out[i, channel, j] = total / known
    return infinite == 0
