"""Means over square blocks of pixels."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel


@kernel
def block_means(picture: Floats, factor: int, out: Floats) -> None:
    """Fill `out` with each block's mean, leaving NaN out. The last blocks may be short."""
    rows, columns = picture.shape
    sums, counts = np.empty(columns), np.empty(columns)
    for block_row in range(out.shape[0]):
        for column in range(columns):
            sums[column] = counts[column] = 0.0
        for row in range(block_row * factor, min(rows, (block_row + 1) * factor)):
            line = picture[row]
            for column in range(columns):
                known = line[column] == line[column]
                sums[column] += line[column] if known else 0.0
                counts[column] += 1.0 if known else 0.0
        for block in range(out.shape[1]):
            total = count = 0.0
            for column in range(block * factor, min(columns, (block + 1) * factor)):
                total += sums[column]
                count += counts[column]
            out[block_row, block] = total / count
