"""The squared error of a Zernike reconstruction at every order, in one pass over the picture.

Along a chord each truncated series is a Legendre series, so all orders together are one
triangular matrix product with the Legendre polynomials at the chord's pixels.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.moments.multiply import FIRST, STRIP_ROWS, TILE_COLUMNS, multiply_strip
from zwidgets.kernels.moments.spans import (
    Grid,
    chord_powers,
    chord_step,
    column_span,
    fold,
    half_chord,
    row_span,
)
from zwidgets.kernels.simd import (
    LANES,
    as_written,
    clip_to_unit,
    keep_first,
    load,
    load_between,
    ramp,
    reverse,
    round_up,
    splat,
    store,
    total,
)


@subroutine
def _partial_series(
    by_degree: Floats, powers: Floats, chord: int, order: int, work: Floats, series: Floats
) -> None:
    """series[k % 2, n, k // 2]: the coefficient of P_k along a chord in the series of order n."""
    as_written()
    y = splat(powers[-1, chord])
    work.fill(0.0)
    for n in range(order + 1):
        work[n & 1, n & 1, n >> 1] = -powers[n, chord]  # so that the step below yields s^n
        for parity in range(2):
            for m in range(0, n // 2 + 1, LANES):
                step = load(by_degree, (0, parity, n, m)) * y * load(work, (~n & 1, parity, m))
                gegenbauer = step - load(work, (n & 1, parity, m))
                store(work, (n & 1, parity, m), gegenbauer)
                term = load(by_degree, (1, parity, n, m)) * gegenbauer
                if n:
                    term += load(series, (parity, n - 1, m))
                store(series, (parity, n, m), term)


@kernel
def chord_errors(
    picture: Floats, chords: Floats, grid: Grid, order: int, gegenbauer: Floats
) -> Floats:
    """(order + 2,): the sums of squared errors over the disc by order, then its pixel count."""
    as_written()
    degrees, width = round_up(order + 1, STRIP_ROWS), round_up(order // 2 + 1, LANES)
    by_degree = np.zeros((2, 2, degrees, width))  # W_jk's recurrence factor and coefficient
    for n in range(order + 1):
        for k in range(n + 1):
            j = n - k
            by_degree[0, k & 1, n, k >> 1] = gegenbauer[0, k, j - 1] if j else 0.0
            by_degree[1, k & 1, n, k >> 1] = gegenbauer[1, k, j] * chords[n * (n + 1) // 2 + j]
    growth = np.empty(order + 1)
    for k in range(order + 1):
        growth[k] = k / (k + 1)

    top, bottom = row_span(grid, len(picture))
    powers = chord_powers(grid, top, max(0, bottom - top + 1), order + 2)
    series, work = np.zeros((2, degrees, width)), np.empty((2, 2, width))
    legendre = np.zeros((2, width, TILE_COLUMNS))
    parts = np.empty((2 * STRIP_ROWS, TILE_COLUMNS))
    squares, out = np.zeros((degrees, LANES)), np.zeros(order + 2)
    even_series, odd_series, even_basis, odd_basis = series[0], series[1], legendre[0], legendre[1]

    for row in range(top, bottom + 1):
        s = half_chord(grid, row)
        first, last = column_span(grid, s, picture.shape[1])
        points, pairs = fold(first, last, grid[1])
        out[order + 1] += points + pairs
        step = splat(chord_step(grid, s))
        _partial_series(by_degree, powers, row - top, order, work, series)
        for start in range(0, points, TILE_COLUMNS):
            t = clip_to_unit((splat(first + start - grid[1]) + ramp()) * step)
            u = clip_to_unit((splat(first + start + LANES - grid[1]) + ramp()) * step)
            a = c = splat(0.0)
            b = d = splat(1.0)
            for k in range(order + 1):
                store(legendre, (k & 1, k >> 1, 0), b)
                store(legendre, (k & 1, k >> 1, LANES), d)
                rise, fall = splat(1 + growth[k]), splat(growth[k])
                a, b, c, d = b, rise * t * b - fall * a, d, rise * u * d - fall * c
            for n in range(0, order + 1, STRIP_ROWS):
                depth = (FIRST, min(n + STRIP_ROWS - 1, order) // 2 + 1)
                multiply_strip(even_series, even_basis, parts, n, FIRST, depth)
                multiply_strip(odd_series, odd_basis, parts, n, FIRST + STRIP_ROWS, depth)
                for lane in range(0, TILE_COLUMNS, LANES):
                    p = start + lane
                    near = load_between(picture, (row, first + p), 0, points - p)
                    far = load_between(
                        picture, (row, last - p - LANES + 1), LANES + p - pairs, LANES
                    )
                    for i in range(STRIP_ROWS):
                        even, odd = load(parts, (i, lane)), load(parts, (STRIP_ROWS + i, lane))
                        here = keep_first(near - even - odd, points - p)
                        there = keep_first(reverse(far) - even + odd, pairs - p)
                        sums = load(squares, (n + i, 0)) + here * here + there * there
                        store(squares, (n + i, 0), sums)
    for n in range(order + 1):
        out[n] = total(load(squares, (n, 0)))
    return out
