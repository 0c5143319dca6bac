"""From pictures to coefficients in the basis of `chord_tables`: O(pixels x order)."""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.moments.chebyshev import (
    BATCH,
    GROUP,
    USES_FOURTH,
    add_points,
    collect,
    group_positions,
    new_lanes,
)
from zwidgets.kernels.moments.multiply import FIRST, STRIP_ROWS, multiply_strip
from zwidgets.kernels.moments.recurrence import EVEN, ODD, X, new_state, project, restart
from zwidgets.kernels.moments.spans import (
    Grid,
    chord_powers,
    chord_step,
    column_span,
    fold,
    half_chord,
    new_series,
    row_span,
    span,
)
from zwidgets.kernels.simd import (
    CACHE_LINE,
    LANES,
    as_written,
    intrinsic,
    keep_first,
    load,
    load_between,
    prefetch,
    ramp,
    reverse,
    shift_in,
    splat,
    store,
)


@intrinsic
def _any_bit_set(_: Any, vectors: Any) -> Any:
    """False if all the lanes of a tuple of vectors are +0."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        words, whole = ir.VectorType(ir.IntType(64), LANES), ir.IntType(64 * LANES)
        parts = (builder.extract_value(values[0], i) for i in range(len(vectors)))
        bits = reduce(builder.or_, (builder.bitcast(part, words) for part in parts))
        return builder.icmp_unsigned("!=", builder.bitcast(bits, whole), whole(0))

    return types.boolean(vectors), emit


@inlined
def _read_chord(
    pictures: Floats, picture: int, row: int, grid: Grid, edges: bool, s: float, line: Floats
) -> tuple[int, int]:
    """Copy a chord's weights to `line[GROUP:]`, and return its first and last column."""
    as_written()
    _, rows, columns = pictures.shape
    if not edges:
        first, last = column_span(grid, s, columns)
        for j in range(first, last + 1, LANES):
            pixels = load_between(pictures, (picture, row, j), 0, last + 1 - j)
            store(line, (GROUP + j - first,), pixels)
        return first, last
    # The jump is a pixel minus the one above it. Integrated by parts along the line between the
    # rows, the weights are the differences of neighbouring jumps, at the pixels' corners.
    first, last = span(grid[1] - 0.5, grid[3] * s + 0.5, columns)
    below, above = (last + 1 if row < rows else 0), (last + 1 if row > 0 else 0)
    before = splat(0.0)
    for j in range(first, last + 2, LANES):
        jump = load_between(pictures, (picture, row, j), 0, below - j)
        jump = jump - load_between(pictures, (picture, row - 1, j), 0, above - j)
        store(line, (GROUP + j - first,), shift_in(before, jump) - jump)
        before = jump
    return first, last + 1


@inlined
def _with_mirror_images(line: Floats, p: int, end: int, pairs: int) -> Any:
    """A vector of weights from the chord's `p`th on, and those as far from its `end`, or zeros."""
    mirrored = reverse(load(line, (end - p - LANES,))) if pairs else splat(0.0)
    return load(line, (GROUP + p,)), mirrored


@inlined
def _sum_chord(
    line: Floats,
    ends: tuple[int, int],
    grid: Grid,
    s: float,
    lanes: Floats,
    i: int,
    pictures: Floats,
    ahead: int,
) -> None:
    """Add the Chebyshev sums of the weights in `line` to `lanes[i]`.

    Meanwhile the row of `pictures` that starts at the flat index `ahead` is fetched.
    """
    as_written()
    first, last = ends
    points, pairs = fold(first, last, grid[1])
    end, pace = GROUP + last - first + 1, 2 if pairs else 1
    offsets, step = splat(first - grid[1]) + ramp(), splat(chord_step(grid, s))
    none = splat(0.0), splat(0.0)
    for p in range(0, points, GROUP):
        a, x = _with_mirror_images(line, p, end, pairs)
        b, y = _with_mirror_images(line, p + LANES, end, pairs)
        c, z = _with_mirror_images(line, p + 2 * LANES, end, pairs)
        d, w = _with_mirror_images(line, p + 3 * LANES, end, pairs) if USES_FOURTH else none
        if p + GROUP > (pairs or points):
            a, x = keep_first(a, points - p), keep_first(x, pairs - p)
            b, y = keep_first(b, points - p - LANES), keep_first(y, pairs - p - LANES)
            c, z = keep_first(c, points - p - 2 * LANES), keep_first(z, pairs - p - 2 * LANES)
            d, w = keep_first(d, points - p - 3 * LANES), keep_first(w, pairs - p - 3 * LANES)
        if _any_bit_set((a, b, c, d, x, y, z, w)):  # with edges, a mask's inside has no weights
            q, t, u, v = group_positions(offsets, step)
            group = (q, a + x, a - x), (t, b + y, b - y), (u, c + z, c - z), (v, d + w, d - w)
            add_points(lanes, i, group)
        offsets += splat(GROUP)
        for j in range(0, 2 * GROUP, CACHE_LINE):
            prefetch(pictures, ahead + first + pace * p + j)


@kernel
def analyze_chords(
    pictures: Floats,
    mirrored: Floats,
    grid: Grid,
    order: int,
    edges: bool,
    conversion: Floats,
    gegenbauer: Floats,
) -> Floats:
    """Chord coefficients, (pictures, count), of a stack (pictures, rows, columns).

    Without `edges` they are midpoint sums, and `conversion` is `Tables.to_legendre`. With them,
    they are exact integrals along the lines between rows, of the pixel below less the pixel above,
    and `conversion` is `Tables.to_integrals`.

    `mirrored` is empty, or the band that lies as far below the disc's centre as `pictures` lies
    above it. The two are summed, and share the work across the chords.
    """
    as_written()
    count, rows, columns = pictures.shape
    shift = 1 if edges else 0
    grid = (grid[0] + shift / 2, grid[1] + shift / 2, grid[2], grid[3])
    first, last = row_span(grid, rows + shift)
    if edges:  # skip lines that only touch the disc
        first, last = first + (half_chord(grid, first) == 0), last - (half_chord(grid, last) == 0)
    points, pairs = fold(first, last, grid[0])
    if len(mirrored):
        points = pairs = max(0, last - first + 1)
        last = rows - 1 + shift - first
    powers = chord_powers(grid, first, points, order + 3)
    half, terms = powers.shape[1], (order + shift) // 2 + 1
    series = new_series(terms, 2 * half if pairs else half)
    line, lanes = aligned_empty((columns + 3 * GROUP,)), new_lanes(terms)
    state, sums = new_state(half), np.empty(order + 1 + LANES)
    factors, scales = gegenbauer[0], gegenbauer[1]
    pixel_area = splat(1 / (grid[2] * grid[3]))
    out = np.empty((count, (order + 1) * (order + 2) // 2))

    for picture in range(count):
        for side in range(2):
            band = mirrored if side and len(mirrored) else pictures
            chords, start, sense = (pairs, last, -1) if side else (points, first, 1)
            for chord in range(chords):
                row, s = start + sense * chord, powers[1, chord]
                ends = _read_chord(band, picture, row, grid, edges, s, line)
                ahead = (picture * rows + row + 2 * sense) * columns
                _sum_chord(line, ends, grid, s, lanes, chord % BATCH, band, ahead)
                if chord % BATCH == BATCH - 1 or chord == chords - 1:
                    collect(lanes, series, side * half + chord - chord % BATCH)
        # From Chebyshev sums to Legendre sums, in place. Going from the highest degree down and
        # writing row m to m + 1 leaves the rows that are still needed intact.
        for parity in range(2):
            table, block = conversion[parity ^ shift], series[parity]
            for m in range(order // 2 // STRIP_ROWS * STRIP_ROWS, -1, -STRIP_ROWS):
                depth = (FIRST, min(terms, m + STRIP_ROWS + 1))
                multiply_strip(table, block, block, m, m + 1, depth)
        for k in range(order + 1):
            parity, m = (k + shift) & 1, (k >> 1) + 1
            restart(state, points, powers, k)
            for i in range(0, points, LANES):
                upper = load(series, (parity, m, i))
                lower = load(series, (parity, m, half + i)) if pairs else splat(0.0)
                weight = load(powers, (1, i)) if edges else pixel_area
                store(state, (X, i), load(powers, (order + 3, i)))
                store(state, (EVEN, i), (upper + lower) * weight)
                store(state, (ODD, i), (upper - lower) * weight)
            project(state, points, factors, k, order + 1 - k, sums)
            for j in range(order + 1 - k):
                out[picture, ((j + k) * (j + k + 1) >> 1) + j] = sums[j] * scales[k, j]
    return out
