"""From chord coefficients to pictures: the transpose of `analysis`, step for step."""

from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.moments.chebyshev import GROUP, USES_FOURTH, group_positions, series_parts
from zwidgets.kernels.moments.multiply import STRIP_ROWS, multiply_strip
from zwidgets.kernels.moments.recurrence import EVEN, ODD, X, evaluate, new_state, restart
from zwidgets.kernels.moments.spans import (
    Grid,
    chord_powers,
    chord_step,
    column_span,
    fold,
    locate,
    new_series,
    row_span,
)
from zwidgets.kernels.simd import (
    LANES,
    as_written,
    load,
    ramp,
    reverse,
    splat,
    store,
    store_between,
)

Place = tuple[int, int, int]  # picture, row, and the slot of the row's series


@inlined
def _write_pair(
    out: Floats, place: Place, first: int, last: int, folded: bool, p: int, even: Any, odd: Any
) -> None:
    """Write the vector of pixels from the chord's `p`th on, and its mirror image if `folded`.

    Lanes past the chord's middle are correct too, so they are written up to the chord's end.
    """
    left = last - first + 1 - p
    if left > 0:
        store_between(out, (place[0], place[1], first + p), 0, left, even + odd)
        if folded:
            far = (place[0], place[1], last - p - LANES + 1)
            store_between(out, far, LANES - left, LANES, reverse(even - odd))


@inlined
def _paint_chord(
    out: Floats, place: Place, grid: Grid, s: float, terms: int, series: Floats
) -> None:
    """Evaluate a slot's Chebyshev series along its chord."""
    as_written()
    slot = place[2]
    first, last = column_span(grid, s, out.shape[2])
    points, pairs = fold(first, last, grid[1])
    offsets, step = splat(first - grid[1]) + ramp(), splat(chord_step(grid, s))
    for p in range(0, points, GROUP):
        (e0, o0), (e1, o1), (e2, o2), (e3, o3) = series_parts(
            series, terms, slot, group_positions(offsets, step)
        )
        offsets += splat(GROUP)
        _write_pair(out, place, first, last, pairs > 0, p, e0, o0)
        _write_pair(out, place, first, last, pairs > 0, p + LANES, e1, o1)
        _write_pair(out, place, first, last, pairs > 0, p + 2 * LANES, e2, o2)
        if USES_FOURTH:
            _write_pair(out, place, first, last, pairs > 0, p + 3 * LANES, e3, o3)


@kernel
def synthesize_chords(
    values: Floats, grid: Grid, order: int, conversion: Floats, gegenbauer: Floats, out: Floats
) -> None:
    """Write the series to the pixels of `out` (pictures, rows, columns) that are in the disc.

    `conversion` is `Tables.from_legendre`.
    """
    as_written()
    first, last = row_span(grid, out.shape[1])
    points, pairs = fold(first, last, grid[0])
    powers = chord_powers(grid, first, points, order + 2)
    half, terms = powers.shape[1], order // 2 + 1
    series = new_series(terms, 2 * half if pairs else half)
    state, sums = new_state(half), np.empty(order + 1 + LANES)
    factors, scales = gegenbauer[0], gegenbauer[1]

    for picture in range(len(out)):
        for k in range(order + 1):
            for j in range(order + 1 - k):
                sums[j] = values[picture, ((j + k) * (j + k + 1) >> 1) + j] * scales[k, j]
            restart(state, points, powers, k)
            for i in range(0, points, LANES):
                store(state, (X, i), load(powers, (order + 2, i)))
            evaluate(state, points, factors, k, order + 1 - k, sums)
            for i in range(0, points, LANES):
                even, odd = load(state, (EVEN, i)), load(state, (ODD, i))
                store(series, (k & 1, k >> 1, i), even + odd)
                if pairs:
                    store(series, (k & 1, k >> 1, half + i), even - odd)
        for parity in range(2):  # from Legendre to Chebyshev, in place
            table, block = conversion[parity], series[parity]
            for m in range(0, terms, STRIP_ROWS):
                multiply_strip(table, block, block, m, m, (m, terms))
        for row in range(first, last + 1):
            chord, slot = locate(row, first, last, points, half)
            _paint_chord(out, (picture, row, slot), grid, powers[1, chord], terms, series)
