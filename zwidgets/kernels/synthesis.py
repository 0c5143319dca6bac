"""From chord coefficients to pictures: the transpose of `analysis`, step for step."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.chebyshev import (
    SEGMENT,
    STATE_SHAPE,
    run_clenshaw,
    seed_points,
    series_parts,
)
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.multiply import STRIP_ROWS, multiply_strip
from zwidgets.kernels.recurrence import EVEN, ODD, X, evaluate, restart
from zwidgets.kernels.simd import (
    LANES,
    clip_to_unit,
    load,
    ramp,
    reverse,
    splat,
    store,
    store_between,
)
from zwidgets.kernels.spans import (
    Grid,
    chord_powers,
    column_span,
    fold,
    half_chord,
    new_series,
    row_span,
)


@subroutine
def _paint_chord(
    out: Floats, place: tuple[int, int, int], grid: Grid, terms: int, state: Floats, series: Floats
) -> None:
    """Evaluate a slot's Chebyshev series along its chord; `place` is (picture, row, slot)."""
    picture, row, slot = place
    s = half_chord(grid, row)
    first, last = column_span(grid, s, out.shape[2])
    points, pairs = fold(first, last, grid[1])
    step, zero = splat(1 / (grid[3] * s) if s > 0 else 0.0), splat(0.0)
    for start in range(0, points, SEGMENT):
        vectors = (min(points - start, SEGMENT) + LANES - 1) // LANES
        for index in range(vectors):
            t = clip_to_unit((splat(first + start + index * LANES - grid[1]) + ramp()) * step)
            seed_points(state, index, t, zero, zero)
        run_clenshaw(state, vectors, terms, series, slot)
        for index in range(vectors):
            p = start + index * LANES
            t = clip_to_unit((splat(first + p - grid[1]) + ramp()) * step)
            even, odd = series_parts(state, index, t)
            store_between(out, (picture, row, first + p), 0, points - p, even + odd)
            if pairs:
                far = (picture, row, last - p - LANES + 1)
                store_between(out, far, LANES + p - pairs, LANES, reverse(even - odd))


@kernel
def synthesize_chords(
    values: Floats, grid: Grid, order: int, conversion: Floats, gegenbauer: Floats, out: Floats
) -> None:
    """Write the series to the pixels of `out` (pictures, rows, columns) that are in the disc.

    `conversion` is `Tables.from_legendre`.
    """
    first, last = row_span(grid, out.shape[1])
    points, pairs = fold(first, last, grid[0])
    powers = chord_powers(grid, first, points, order + 2)
    half, terms = powers.shape[1], order // 2 + 1
    slots = 2 * half if pairs else half
    chebyshev, legendre = new_series(terms, slots), new_series(terms, slots)
    chord_state = np.empty(STATE_SHAPE)
    state, sums = np.empty((5, half)), np.empty(order + 1 + LANES)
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
                store(legendre, (k & 1, k >> 1, i), even + odd)
                if pairs:
                    store(legendre, (k & 1, k >> 1, half + i), even - odd)
        for parity in range(2):
            left, right, result = conversion[parity], legendre[parity], chebyshev[parity]
            for m in range(0, terms, STRIP_ROWS):
                multiply_strip(left, right, result, m, m, (m, terms))
        for row in range(first, last + 1):
            slot = row - first if row - first < points else half + last - row
            _paint_chord(out, (picture, row, slot), grid, terms, chord_state, chebyshev)
