"""From pictures to coefficients in the chord basis of `tables`: O(pixels x order)."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.chebyshev import SEGMENT, STATE_SHAPE, add_sums, seed_points
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.multiply import STRIP_ROWS, multiply_strip
from zwidgets.kernels.recurrence import EVEN, ODD, X, project, restart
from zwidgets.kernels.simd import (
    LANES,
    clip_to_unit,
    keep_first,
    load,
    load_between,
    ramp,
    reverse,
    splat,
    store,
)
from zwidgets.kernels.spans import (
    Grid,
    chord_powers,
    column_span,
    fold,
    half_chord,
    new_series,
    row_span,
    span,
)


@subroutine
def _sum_chord(
    pictures: Floats,
    place: tuple[int, int, int],
    grid: Grid,
    edges: bool,
    terms: int,
    scratch: tuple[Floats, Floats, Floats],
) -> None:
    """Add the Chebyshev sums along one chord to its slot; `place` is (picture, row, slot)."""
    (picture, row, slot), (line, state, series) = place, scratch
    _, rows, columns = pictures.shape
    s = half_chord(grid, row)
    if edges:
        # Integrating by parts along the chord puts each step between pixels on their corner.
        first, last = span(grid[1] - 0.5, grid[3] * s + 0.5, columns)
        below, above = (last + 1 if row < rows else 0), (last + 1 if row > 0 else 0)
        for j in range(first, last + 2, LANES):
            jump = load_between(pictures, (picture, row, j), 0, below - j)
            jump = jump - load_between(pictures, (picture, row - 1, j), 0, above - j)
            store(line, (LANES + j - first,), jump)
        last += 1
    else:
        first, last = column_span(grid, s, columns)
        for j in range(first, last + 1, LANES):
            pixels = load_between(pictures, (picture, row, j), 0, last + 1 - j)
            store(line, (LANES + j - first,), pixels)

    points, pairs = fold(first, last, grid[1])
    step = splat(1 / (grid[3] * s) if s > 0 else 0.0)
    for start in range(0, points, SEGMENT):
        vectors = (min(points - start, SEGMENT) + LANES - 1) // LANES
        for index in range(vectors):
            p = start + index * LANES
            near, far = load(line, (LANES + p,)), load(line, (last - first - p + 1,))
            if edges:
                near = load(line, (LANES + p - 1,)) - near
                far = load(line, (last - first - p,)) - far
            near, far = keep_first(near, points - p), keep_first(reverse(far), pairs - p)
            t = clip_to_unit((splat(first + p - grid[1]) + ramp()) * step)
            seed_points(state, index, t, near + far, near - far)
        add_sums(state, vectors, terms, series, slot)


@kernel
def analyze_chords(
    pictures: Floats, grid: Grid, order: int, edges: bool, conversion: Floats, gegenbauer: Floats
) -> Floats:
    """Chord coefficients, (pictures, count), of a stack (pictures, rows, columns).

    Without `edges` they are midpoint sums, and `conversion` is `Tables.to_legendre`. With them,
    they are exact integrals along the lines between rows, of the pixel below less the pixel above,
    and `conversion` is `Tables.to_integrals`.
    """
    count, rows, columns = pictures.shape
    shift = 1 if edges else 0
    grid = (grid[0] + shift / 2, grid[1] + shift / 2, grid[2], grid[3])
    first, last = row_span(grid, rows + shift)
    points, pairs = fold(first, last, grid[0])
    powers = chord_powers(grid, first, points, order + 3)
    half, terms = powers.shape[1], (order + shift) // 2 + 1
    slots = 2 * half if pairs else half
    chebyshev, legendre = new_series(terms, slots), new_series(terms, slots)
    scratch = np.zeros(columns + 3 * LANES), np.empty(STATE_SHAPE), chebyshev
    state, sums = np.empty((5, half)), np.empty(order + 1 + LANES)
    factors, scales = gegenbauer[0], gegenbauer[1]
    pixel_area = splat(1 / (grid[2] * grid[3]))
    out = np.empty((count, (order + 1) * (order + 2) // 2))

    for picture in range(count):
        if picture:
            chebyshev.fill(0.0)
        for row in range(first, last + 1):
            slot = row - first if row - first < points else half + last - row
            _sum_chord(pictures, (picture, row, slot), grid, edges, terms, scratch)
        for parity in range(2):
            left, right, result = conversion[parity], chebyshev[parity ^ shift], legendre[parity]
            for m in range(0, order // 2 + 1, STRIP_ROWS):
                multiply_strip(left, right, result, m, m, (0, min(terms, m + STRIP_ROWS + 1)))
        for k in range(order + 1):
            restart(state, points, powers, k)
            for i in range(0, points, LANES):
                upper = load(legendre, (k & 1, k >> 1, i))
                lower = load(legendre, (k & 1, k >> 1, half + i)) if pairs else splat(0.0)
                weight = load(powers, (1, i)) if edges else pixel_area
                store(state, (X, i), load(powers, (order + 3, i)))
                store(state, (EVEN, i), (upper + lower) * weight)
                store(state, (ODD, i), (upper - lower) * weight)
            project(state, points, factors, k, order + 1 - k, sums)
            for j in range(order + 1 - k):
                out[picture, ((j + k) * (j + k + 1) >> 1) + j] = sums[j] * scales[k, j]
    return out
