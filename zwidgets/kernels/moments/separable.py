"""Two-sided matrix products with functions that are even or odd about the picture's centre.

Folding the picture into four quarters, one for each pair of parities, halves the arithmetic.
A table is (2, ...): the even functions, then the odd ones, sampled on the first half of an axis,
with `PADDING` zeros after both dimensions. Coefficients are
(pictures, count), with degrees `x_degrees` and `y_degrees`; y points up.
"""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.aligned import aligned_empty, aligned_zeros
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.moments.multiply import (
    FIRST,
    STRIP_ROWS,
    TILE_COLUMNS,
    multiply_columns,
    multiply_strip,
)
from zwidgets.kernels.simd import (
    LANES,
    as_written,
    load,
    load_between,
    reverse,
    round_up,
    store,
    store_between,
)

PADDING = max(STRIP_ROWS, TILE_COLUMNS)


@kernel
def analyze_separable(
    halves: tuple[Floats, Floats],
    height: int,
    across: Floats,
    down: Floats,
    x_degrees: Integers,
    y_degrees: Integers,
) -> Floats:
    """Coefficients from the first `height` rows of `halves[0]` and the last of `halves[1]`.

    Those rows mirror each other, and the two stacks may be the same. `across` is (2, column,
    k // 2) and `down` is (2, l // 2, row). A middle row or column is read twice: halve its weights.
    """
    as_written()
    upper, lower = halves
    count, rows, columns = lower.shape
    width = (columns + 1) // 2
    terms = max(x_degrees[-1], y_degrees[-1]) // 2 + 1
    padded = round_up(terms, TILE_COLUMNS)
    quarters = aligned_zeros((4 * STRIP_ROWS, (width // TILE_COLUMNS + 1 | 1) * TILE_COLUMNS))
    partial = aligned_empty((4, height + STRIP_ROWS, padded))
    moments = aligned_empty((4, terms + STRIP_ROWS, padded))
    out = np.empty((count, len(x_degrees)))
    is_square = len(x_degrees) == (max(x_degrees[-1], y_degrees[-1]) + 1) ** 2

    for picture in range(count):
        for strip in range(0, height, STRIP_ROWS):
            for i in range(min(STRIP_ROWS, height - strip)):
                top, bottom = strip + i, rows - 1 - strip - i
                for j in range(0, width, LANES):
                    used, far = width - j, columns - j - LANES
                    a = load_between(lower, (picture, bottom, j), 0, used)
                    b = reverse(load_between(lower, (picture, bottom, far), LANES - used, LANES))
                    c = load_between(upper, (picture, top, j), 0, used)
                    d = reverse(load_between(upper, (picture, top, far), LANES - used, LANES))
                    store(quarters, (i, j), (a + b) + (c + d))
                    store(quarters, (STRIP_ROWS + i, j), (a - b) + (c - d))
                    store(quarters, (2 * STRIP_ROWS + i, j), (a + b) - (c + d))
                    store(quarters, (3 * STRIP_ROWS + i, j), (a - b) - (c - d))
            for part in range(4):  # bit 0 is the parity in x, and bit 1 that in y
                row = part * STRIP_ROWS
                multiply_strip(
                    quarters, across[part & 1], partial[part], row, strip, (FIRST, width)
                )
        for part in range(4):
            for l in range(0, terms, STRIP_ROWS):
                wanted, depth = terms if is_square else terms - l, (FIRST, height)
                multiply_columns(down[part >> 1], partial[part], moments[part], l, l, depth, wanted)
        for index in range(len(x_degrees)):
            k, l = x_degrees[index], y_degrees[index]
            out[picture, index] = moments[
                (k & 1) + 2 * (l & 1), np.uint64(l >> 1), np.uint64(k >> 1)
            ]
    return out


@kernel
def synthesize_separable(
    values: Floats,
    across: Floats,
    down: Floats,
    x_degrees: Integers,
    y_degrees: Integers,
    strips: tuple[int, int],
    out: Floats,
) -> None:
    """Write the series to the rows `strips[0]` up to `strips[1]` of `out`, and to their mirrors.

    `across` is (2, k // 2, column) and `down` is (2, row, l // 2).
    """
    as_written()
    count, rows, columns = out.shape
    width = (columns + 1) // 2
    terms = max(x_degrees[-1], y_degrees[-1]) // 2 + 1
    padded = round_up(terms, TILE_COLUMNS)
    moments, partial = aligned_zeros((4, terms, padded)), aligned_empty((STRIP_ROWS, padded))
    quarters = aligned_empty((4 * STRIP_ROWS, round_up(width, TILE_COLUMNS)))

    for picture in range(count):
        for index in range(len(x_degrees)):
            k, l = x_degrees[index], y_degrees[index]
            moments[(k & 1) + 2 * (l & 1), l >> 1, k >> 1] = values[picture, index]
        for strip in range(strips[0], strips[1], STRIP_ROWS):
            for part in range(4):
                row = part * STRIP_ROWS
                multiply_strip(
                    down[part >> 1], moments[part], partial, strip, FIRST, (FIRST, terms)
                )
                multiply_strip(partial, across[part & 1], quarters, FIRST, row, (FIRST, terms))
            for i in range(min(STRIP_ROWS, strips[1] - strip)):
                top, bottom = strip + i, rows - 1 - strip - i
                for j in range(0, width, LANES):
                    used, far = width - j, columns - j - LANES
                    a, b = load(quarters, (i, j)), load(quarters, (STRIP_ROWS + i, j))
                    c = load(quarters, (2 * STRIP_ROWS + i, j))
                    d = load(quarters, (3 * STRIP_ROWS + i, j))
                    for row, even, odd in ((bottom, a + c, b + d), (top, a - c, b - d)):
                        store_between(out, (picture, row, j), 0, used, even + odd)
                        mirror = reverse(even - odd)
                        store_between(out, (picture, row, far), LANES - used, LANES, mirror)


@kernel
def legendre_integrals(size: int, order: int) -> Floats:
    """(k, pixel): the integrals of the orthonormal P_k over `size` pixels that span [-1, 1].

    P_k is the derivative of (P_k+1 - P_k-1) / (2k + 1). Differences across a pixel would cancel, so
    their quotients, the slopes, follow a recurrence of their own.
    """
    out = np.empty((order + 1, size))
    for i in range(size):
        left, right = (2 * i - size) / size, (2 * i + 2 - size) / size
        value, earlier_value, slope, earlier_slope = 1.0, 0.0, 0.0, 0.0
        for k in range(order + 1):
            rise, fall = (2 * k + 1) / (k + 1), k / (k + 1)
            next_slope = rise * (value + left * slope) - fall * earlier_slope
            out[k, i] = (next_slope - earlier_slope) / (size * math.sqrt(k + 0.5))
            value, earlier_value = rise * right * value - fall * earlier_value, value
            slope, earlier_slope = next_slope, slope
    return out


@kernel
def series_energies(
    values: Floats, x_degrees: Integers, y_degrees: Integers, degrees: Integers, grams: Floats
) -> Floats:
    """The sum of squares over the pixels of one series, truncated at each degree.

    `grams` is (2, k, k'): sums over the columns, then the rows, of products of functions.
    """
    size = grams.shape[1]
    mixed_x, mixed_y = np.zeros((size, size)), np.zeros((size, size))
    out = np.zeros(size)
    for index in range(len(values)):
        k, l, value = x_degrees[index], y_degrees[index], values[index]
        for j in range(0, size):
            mixed_x[l, j] += value * grams[0, k, j]
            mixed_y[k, j] += value * grams[1, l, j]
        if index + 1 == len(values) or degrees[index + 1] > degrees[index]:
            energy = 0.0
            for k in range(degrees[index] + 1):
                for l in range(degrees[index] + 1):
                    energy += mixed_x[l, k] * mixed_y[k, l]
            out[degrees[index]] = energy
    return out
