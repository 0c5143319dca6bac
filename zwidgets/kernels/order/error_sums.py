"""Sums of squares over a disc's pixels, for the error of a Zernike series at every order.

Along a chord, the terms past each order are a Legendre series. In the polynomials that are
orthonormal on the chord's own pixels, its sum of squares is that of its coefficients. So the work
does not grow with the chord's length.

On a chord that the disc's centre halves, even and odd polynomials do not mix, and form two
`groups`. Degree k is then at [k % groups, k // groups].
"""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty, aligned_zeros
from zwidgets.kernels.jit import inlined, kernel, subroutine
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
    keep_first,
    load,
    load_between,
    put,
    round_up,
    splat,
    store,
    store_between,
    total,
)


@subroutine
def _terms_on_chord(
    by_degree: Floats, powers: Floats, chord: int, work: Floats, terms: Floats
) -> None:
    """terms[group, n, m]: the coefficient of P_k along a chord, in the terms of degree n."""
    as_written()
    y, groups = splat(powers[-1, chord]), len(terms)
    work.fill(0.0)
    for n in range(len(powers) - 2):
        entry, width = n >> (groups - 1), (n >> (groups - 1)) + 1
        work[n & 1, n & (groups - 1), entry] = -powers[n, chord]  # the step below then yields s^n
        for group in range(groups):
            for m in range(0, width, LANES):
                step = load(by_degree, (0, group, n, m)) * y * load(work, (~n & 1, group, m))
                gegenbauer = step - load(work, (n & 1, group, m))
                store(work, (n & 1, group, m), gegenbauer)
                store(terms, (group, n, m), load(by_degree, (1, group, n, m)) * gegenbauer)


@subroutine
def _legendre_on_pixels(
    count: int, ends: tuple[float, float], order: int, rows: Floats, table: Floats
) -> None:
    """table[group, tile, m, i]: P_k in the orthonormal polynomials of `count` points.

    They run evenly from one of `ends` to the other. `rows` is work space, with degree j at j + 1.
    """
    as_written()
    rows.fill(0.0)
    size, shift = min(order + 1, count), len(table) - 1
    spacing, middle = (ends[1] - ends[0]) / max(count - 1, 1), splat((ends[0] + ends[1]) / 2)
    for j in range(1, size):  # t times polynomial j - 1 holds this much of polynomial j
        rows[3, j + 1] = spacing * j / 2 * math.sqrt((count * count - j * j) / (4 * j * j - 1))
    rows[0, 1], before, now, after = math.sqrt(count), 2, 0, 1
    for k in range(order + 1):
        group, m = k & shift, k >> shift
        for i in range(min(m + 1, (size - group + shift) >> shift)):
            value = rows[np.uint64(now), np.uint64((i << shift) + group + 1)]
            put(table, (group, i // TILE_COLUMNS, m, i % TILE_COLUMNS), value)
        rise, fall = splat((2 * k + 1) / (k + 1)), splat(k / (k + 1))
        for j in range(1, min(k + 2, size) + 1, LANES):
            times_t = middle * load(rows, (now, j)) + load(rows, (3, j)) * load(rows, (now, j - 1))
            times_t += load(rows, (3, j + 1)) * load(rows, (now, j + 1))
            store(rows, (after, j), rise * times_t - fall * load(rows, (before, j)))
        before, now, after = now, after, before


@inlined
def _add_squares(
    terms: Floats, table: Floats, count: int, is_paired: bool, strip: Floats, squares: Floats
) -> None:
    """Add to squares[n] the squares of the terms from degree n on.

    If `is_paired`, the mirror-image chord is added too. There every other degree changes its sign.
    """
    as_written()
    mirrored = splat(1.0 if is_paired else 0.0)
    shift, degrees = len(terms) - 1, terms.shape[1]
    for group in range(len(terms)):
        size = (min(degrees, count) - group + shift) >> shift
        for first in range(0, size, TILE_COLUMNS):
            a = b = c = d = splat(0.0)
            tile, kept = table[group, first // TILE_COLUMNS], size - first
            for n in range(degrees - STRIP_ROWS, -1, -STRIP_ROWS):
                depth = first, ((n + STRIP_ROWS - 1) >> shift) + 1
                multiply_strip(terms[group], tile, strip, n, FIRST, depth)
                for i in range(STRIP_ROWS - 1, -1, -1):
                    near = keep_first(load(strip, (i, 0)), kept)
                    far = keep_first(load(strip, (i, LANES)), kept - LANES)
                    a, b, c, d = near + a, far + b, near - c, far - d
                    sums = load(squares, (n + i, 0)) + a * a + b * b
                    store(squares, (n + i, 0), sums + mirrored * (c * c + d * d))


@kernel
def chord_squares(
    picture: Floats, painted: Floats, chords: Floats, grid: Grid, order: int, gegenbauer: Floats
) -> Floats:
    """Replace the series in `painted` by its error against `picture`, and return (order + 3,) sums.

    They are of the squares of the terms past each order, of the squared error, and of the pixels.
    """
    as_written()
    groups = 2 if 2 * grid[1] == picture.shape[1] - 1 else 1
    degrees = round_up(order + 1, STRIP_ROWS)
    width = round_up(degrees // groups + 1, TILE_COLUMNS)
    by_degree = aligned_zeros((2, groups, degrees, width))  # W_jk's factor and coefficient
    for n in range(order + 1):
        for k in range(n + 1):
            j, group, m = n - k, k % groups, k // groups
            by_degree[0, group, n, m] = gegenbauer[0, k, j - 1] if j else 0.0
            by_degree[1, group, n, m] = gegenbauer[1, k, j] * chords[n * (n + 1) // 2 + j]
    top, bottom = row_span(grid, len(picture))
    points, pairs = fold(top, bottom, grid[0])
    if groups == 1:
        points, pairs = points + pairs, 0
    powers = chord_powers(grid, top, points, order + 2)
    terms, work = aligned_zeros((groups, degrees, width)), aligned_empty((2, groups, width))
    table = aligned_zeros((groups, width // TILE_COLUMNS, width, TILE_COLUMNS))
    rows, strip = aligned_empty((4, order + 4 + LANES)), aligned_empty((STRIP_ROWS, TILE_COLUMNS))
    squares, out, errors = aligned_zeros((degrees + 1, LANES)), np.zeros(order + 3), splat(0.0)

    for row in range(top, bottom + 1):
        s = half_chord(grid, row)
        first, last = column_span(grid, s, picture.shape[1])
        count, step = last - first + 1, chord_step(grid, s)
        if count < 1:
            continue
        out[order + 2] += count
        for j in range(first, last + 1, LANES):
            error = load_between(picture, (row, j), 0, last + 1 - j)
            error = error - load_between(painted, (row, j), 0, last + 1 - j)
            store_between(painted, (row, j), 0, last + 1 - j, error)
            errors += error * error
        if row - top >= points:
            continue
        left, right = (first - grid[1]) * step, (last - grid[1]) * step
        ends = min(max(left, -1.0), 1.0), min(max(right, -1.0), 1.0)
        _terms_on_chord(by_degree, powers, row - top, work, terms)
        _legendre_on_pixels(count, ends, order, rows, table)
        _add_squares(terms, table, count, row - top < pairs, strip, squares)
    for n in range(order + 1):
        out[n] = total(load(squares, (n + 1, 0)))
    out[order + 1] = total(errors)
    return out
