"""Growing a mask by a square."""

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
