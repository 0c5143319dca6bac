"""A picture times a few columns. BLAS would first copy the picture, which takes as long."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.moments.multiply import FIRST, STRIP_ROWS, multiply_strip
from zwidgets.kernels.simd import as_written


@kernel
def multiply_rows(rows: Floats, table: Floats) -> Floats:
    """rows @ table, for a table whose columns are a multiple of `TILE_COLUMNS`."""
    as_written()
    count, depth = len(rows), (FIRST, rows.shape[1])
    out, whole = np.empty((count + STRIP_ROWS, table.shape[1])), count - count % STRIP_ROWS
    for row in range(0, whole, STRIP_ROWS):
        multiply_strip(rows, table, out, row, row, depth)
    rest = np.zeros((STRIP_ROWS, rows.shape[1]))
    for row in range(whole, count):
        for column in range(rows.shape[1]):
            rest[row - whole, column] = rows[row, column]
    multiply_strip(rest, table, out, FIRST, whole, depth)
    return out[:count]
