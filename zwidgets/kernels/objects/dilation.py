"""Growing a mask: by a square, or across its gaps."""

import numpy as np
from numpy.typing import NDArray

from zwidgets.kernels.jit import kernel


@kernel
def dilate(mask: NDArray[np.uint8], steps: int, flip: int) -> NDArray[np.uint8]:
    """1 within `steps` of a 1, along rows and columns. With `flip` at 1, it is the 0s that grow."""
    rows, columns = mask.shape
    out, line, bit = np.empty_like(mask), np.zeros(columns + 2 * steps, np.uint8), np.uint8(flip)
    middle = line[steps : steps + columns]
    for row in range(rows):
        target = out[row]
        for column in range(columns):
            middle[column] = target[column] = 0
        for other in range(max(row - steps, 0), min(row + steps + 1, rows)):
            source = mask[other]
            for column in range(columns):
                middle[column] |= source[column] ^ bit
        for shift in range(2 * steps + 1):
            shifted = line[shift : shift + columns]
            for column in range(columns):
                target[column] |= shifted[column]
        for column in range(columns):
            target[column] ^= bit
    return out


@kernel
def span(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """1 between any two 1s of a row or a column."""
    rows, columns = mask.shape
    out, seen = np.empty_like(mask), np.zeros((2, columns), np.uint8)
    above, below = seen[0], seen[1]
    for row in range(rows):
        source, target = mask[row], out[row]
        for column in range(columns):
            above[column] |= source[column]
            target[column] = above[column]
    for row in range(rows - 1, -1, -1):
        source, target, is_any = mask[row], out[row], np.uint8(0)
        for column in range(columns):
            below[column] |= source[column]
            target[column] &= below[column]
            is_any |= source[column]
        if is_any:
            first, stop = 0, columns
            while not source[first]:
                first += 1
            while not source[stop - 1]:
                stop -= 1
            between = target[first:stop]
            for column in range(len(between)):
                between[column] = 1
    return out
