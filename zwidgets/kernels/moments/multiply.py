"""A matrix product in strips, for operands that are triangular or made on the fly."""

from typing import cast

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, subroutine
from zwidgets.kernels.simd import LANES, as_written, load, prefetch, splat, splat_from, store

# Twelve sums, two loads and a factor fill AVX2's sixteen registers.
STRIP_ROWS = 6
TILE_COLUMNS = 2 * LANES

# Pass this in place of a literal 0, for which Numba would compile the callee once more.
FIRST = cast(int, np.intp(0))


@inlined
def multiply_strip(
    left: Floats, right: Floats, out: Floats, row: int, out_row: int, depth: tuple[int, int]
) -> None:
    """out[out_row:][:6] = left[row:][:6, a:b] @ right[a:b], for depth = (a, b).

    `out` has a multiple of `TILE_COLUMNS` columns, and `right` has at least as many. They may be
    the same array: each tile is read whole before it is written.
    """
    multiply_columns(left, right, out, row, out_row, depth, out.shape[1])


@subroutine
def multiply_columns(
    left: Floats,
    right: Floats,
    out: Floats,
    row: int,
    out_row: int,
    depth: tuple[int, int],
    columns: int,
) -> None:
    """`multiply_strip` for the tiles that cover the first `columns` columns."""
    as_written()
    next_strip = (row + STRIP_ROWS) * left.shape[1]
    for j in range(0, columns, TILE_COLUMNS):
        a0 = a1 = a2 = a3 = a4 = a5 = b0 = b1 = b2 = b3 = b4 = b5 = splat(0.0)
        for k in range(depth[0], depth[1]):
            prefetch(left, next_strip + STRIP_ROWS * k)
            a, b = load(right, (k, j)), load(right, (k, j + LANES))
            factor = splat_from(left, (row, k))
            a0, b0 = a0 + factor * a, b0 + factor * b
            factor = splat_from(left, (row + 1, k))
            a1, b1 = a1 + factor * a, b1 + factor * b
            factor = splat_from(left, (row + 2, k))
            a2, b2 = a2 + factor * a, b2 + factor * b
            factor = splat_from(left, (row + 3, k))
            a3, b3 = a3 + factor * a, b3 + factor * b
            factor = splat_from(left, (row + 4, k))
            a4, b4 = a4 + factor * a, b4 + factor * b
            factor = splat_from(left, (row + 5, k))
            a5, b5 = a5 + factor * a, b5 + factor * b
        store(out, (out_row, j), a0)
        store(out, (out_row, j + LANES), b0)
        store(out, (out_row + 1, j), a1)
        store(out, (out_row + 1, j + LANES), b1)
        store(out, (out_row + 2, j), a2)
        store(out, (out_row + 2, j + LANES), b2)
        store(out, (out_row + 3, j), a3)
        store(out, (out_row + 3, j + LANES), b3)
        store(out, (out_row + 4, j), a4)
        store(out, (out_row + 4, j + LANES), b4)
        store(out, (out_row + 5, j), a5)
        store(out, (out_row + 5, j + LANES), b5)
