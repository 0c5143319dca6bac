"""Which pixels a disc's chords cover, and how mirror-image rows and columns pair up."""

import math

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_zeros
from zwidgets.kernels.jit import subroutine
from zwidgets.kernels.moments.multiply import STRIP_ROWS, TILE_COLUMNS
from zwidgets.kernels.simd import round_up
from zwidgets.limits import RIM_TOLERANCE

# Centre row, centre column, radius in rows, radius in columns.
Grid = tuple[float, float, float, float]

# Where s^k is below this, W_jk is negligible at any order within the limit.
_NEGLIGIBLE = 1e-150


@subroutine
def span(center: float, reach: float, size: int) -> tuple[int, int]:
    """First and last index in range(size) within `reach` of `center`."""
    return max(0, math.ceil(center - reach)), min(size - 1, math.floor(center + reach))


@subroutine
def row_span(grid: Grid, rows: int) -> tuple[int, int]:
    """First and last row with its centre line through the disc."""
    return span(grid[0], grid[2] * (1 + RIM_TOLERANCE / 2), rows)


@subroutine
def half_chord(grid: Grid, row: int) -> float:
    """s = sqrt(1 - y^2) at a row."""
    radius, height = grid[2], grid[0] - row
    return math.sqrt(max(0.0, (radius - height) * (radius + height))) / radius


@subroutine
def column_span(grid: Grid, s: float, columns: int) -> tuple[int, int]:
    """First and last column with its centre on a chord."""
    return span(grid[1], grid[3] * math.sqrt(s * s + RIM_TOLERANCE), columns)


@subroutine
def fold(first: int, last: int, center: float) -> tuple[int, int]:
    """How many of first..last to compute, and how many of those also serve their mirror image.

    Point p is first + p. If the range is symmetric about `center`, its mirror image is last - p.
    """
    count = max(0, last - first + 1)
    return ((count + 1) // 2, count // 2) if first + last == 2 * center else (count, 0)


@subroutine
def locate(row: int, first: int, last: int, points: int, half: int) -> tuple[int, int]:
    """A row's point as `fold` counts it, and its series' slot. Mirrored rows start at `half`."""
    return (row - first, row - first) if row - first < points else (last - row, half + last - row)


@subroutine
def chord_step(grid: Grid, s: float) -> float:
    """The change in t = x / s from one column to the next."""
    return 1 / (grid[3] * s) if s > 0 else 0.0


@subroutine
def chord_powers(grid: Grid, first: int, points: int, exponents: int) -> Floats:
    """(exponents + 1, padded points): s^k for the rows from `first` on, and then their y."""
    table = aligned_zeros((exponents + 1, round_up(points, TILE_COLUMNS)))
    for i in range(points):
        table[0, i], table[1, i] = 1.0, half_chord(grid, first + i)
        table[exponents, i] = (grid[0] - first - i) / grid[2]
    for k in range(2, exponents):
        for i in range(table.shape[1]):
            power = table[k - 1, i] * table[1, i]
            table[k, i] = power if power > _NEGLIGIBLE else 0.0
    return table


@subroutine
def new_series(terms: int, slots: int) -> Floats:
    """Zeroed series for `chebyshev`, with spare terms for `multiply_strip`."""
    padding = TILE_COLUMNS if slots % 128 == 0 else 0  # spreads rows over the cache sets
    return aligned_zeros((2, terms + STRIP_ROWS, slots + padding))
