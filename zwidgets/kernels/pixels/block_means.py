"""Means over square blocks of pixels."""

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
