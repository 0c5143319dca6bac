"""Exact integrals of Zernike functions over flat pixels, by Green's theorem.

For a picture f and any polynomial F,

    the integral of f dF/dy over the disc = lines(F) + the integral of f F sin(phi) along the rim,

where lines(F) integrates F times the jump of f along the lines between pixel rows. `analysis`
gives that for every Zernike function V at the cost of one midpoint transform, and

    d/dy (V[n+1, q] - V[n-1, q]) = j (n + 1) (V[n, q-1] - V[n, q+1])

turns it into the moments of degree n, from q = n down. V[n+1, q] - V[n-1, q] is 0 on the rim, so
the rim integral is needed only for q = n + 1, where V[n-1, q] does not exist.
"""

import math
from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.moments.chebyshev import (
    BATCH,
    GROUP,
    USES_FOURTH,
    add_points,
    collect,
    new_lanes,
)
from zwidgets.kernels.moments.multiply import FIRST
from zwidgets.kernels.moments.spans import Grid
from zwidgets.kernels.simd import LANES, as_written, load

_COSINE, _SINE, _ARC, _SENSE, _PIXEL = range(5)


@kernel
def trace_rim(grid: Grid, rows: int, columns: int) -> Floats:
    """(5, points): where the rim passes from one pixel into another, a quadrant at a time.

    The rows are the cosine and sine there; then the angle spanned by the arc that follows, its
    sense (1 for anticlockwise) and its pixel's flat index, which is -1 off the picture.
    """
    as_written()
    radius, width = grid[2], grid[2] / grid[3]  # lengths are in rows, and so is a column's width
    rim = np.zeros((5, 4 * (min(rows, int(radius)) + min(columns, int(grid[3])) + 6) + GROUP))
    count = 0
    for quadrant in range(4):
        right, up = 1 - 2 * (quadrant & 1), 1 - (quadrant & 2)
        # Mirrored into the first quadrant, x falls from the radius to 0 as y rises.
        x_origin, y_origin = right * (grid[1] + 0.5), -up * (grid[0] + 0.5)
        x_cell, y_cell = math.ceil(x_origin + grid[3]) - 1, math.floor(y_origin)
        x, y, pixel, finished = radius, 0.0, -1, False
        while True:
            row, column = (~y_cell if up > 0 else y_cell), (x_cell if right > 0 else ~x_cell)
            inside = not finished and 0 <= row < rows and 0 <= column < columns
            if inside or pixel >= 0:
                pixel = row * columns + column if inside else -1
                rim[_COSINE, count], rim[_SINE, count] = right * x / radius, up * y / radius
                rim[_SENSE, count], rim[_PIXEL, count] = right * up, pixel
                count += 1
            if finished:
                break
            from_x, from_y = x, y
            x, y = (x_cell - x_origin) * width, y_cell + 1 - y_origin
            if x > 0 and x * x + y * y > radius * radius:
                y, x_cell = math.sqrt(max(0.0, (radius - x) * (radius + x))), x_cell - 1
            elif y < radius:
                x, y_cell = math.sqrt((radius - y) * (radius + y)), y_cell + 1
            else:
                x, y, finished = 0.0, radius, True
            if inside:
                chord = math.sqrt((x - from_x) ** 2 + (y - from_y) ** 2)
                rim[_ARC, count - 1] = 2 * math.asin(chord / (2 * radius))
    for unused in range(count, rim.shape[1]):
        rim[_PIXEL, unused] = -1
    return rim


@inlined
def _crossings(rim: Floats, steps: Floats, slot: int, p: int) -> Any:
    return load(rim, (_COSINE, p)), load(steps, (slot, p)), load(steps, (slot, p))


@kernel
def rim_spectrum(pictures: Floats, rim: Floats, top: int) -> Floats:
    """(pictures, top + 1, 2): the integrals of f cos(q phi) and f sin(q phi) along the rim."""
    as_written()
    out = np.zeros((len(pictures), top + 1, 2))
    flat = pictures.reshape(len(pictures), -1)
    points, terms = rim.shape[1] // GROUP * GROUP, top // 2 + 1
    steps, lanes = np.empty((2, points)), new_lanes(terms)
    series = np.empty((2, terms, BATCH))
    for picture in range(len(pictures)):
        before = whole = 0.0
        for p in range(points):
            pixel = int(rim[_PIXEL, p])
            value = flat[picture, pixel] if pixel >= 0 else 0.0
            step, before = (before - value) * rim[_SENSE, p], value
            steps[0, p], steps[1, p] = step, step * rim[_SINE, p]
            whole += value * rim[_ARC, p]
        # cos(q phi) is T_q(cos phi), and sin(phi) T_q is half of sin((q+1) phi) - sin((q-1) phi).
        for slot in range(2):
            for p in range(0, points, GROUP):
                a, b = _crossings(rim, steps, slot, p), _crossings(rim, steps, slot, p + LANES)
                c = _crossings(rim, steps, slot, p + 2 * LANES)
                d = _crossings(rim, steps, slot, p + 3 * LANES) if USES_FOURTH else c
                add_points(lanes, slot, (a, b, c, d))
        collect(lanes, series, FIRST)
        out[picture, 0, 0] = whole
        earlier, sines = 0.0, series[0, 0, 1]
        for q in range(1, top + 1):
            out[picture, q, 0], out[picture, q, 1] = sines / q, -series[q & 1, q >> 1, 0] / q
            earlier, sines = sines, earlier + 2 * series[q & 1, q >> 1, 1]
    return out


@kernel
def integrate_lines(lines: Floats, spectrum: Floats, order: int) -> Floats:
    """Orthonormal moments from the line integrals to `order + 1` and the rim to `order + 2`."""
    as_written()
    out = np.empty((len(lines), (order + 1) * (order + 2) // 2))
    for picture in range(len(lines)):
        rim = spectrum[picture]
        for n in range(order + 1):
            # Twice the position of (degree, q) is degree * (degree + 2) + q.
            above, here, below = (n + 1) * (n + 3), n * (n + 2), (n - 1) * (n + 1)
            to_plain = math.sqrt(math.pi / (2 * n + 4))
            below_to_plain = math.sqrt(math.pi / (2 * n)) if n else 0.0
            normalise = math.sqrt(2 / (math.pi * (n + 1)))
            cosine = (rim[n, 0] - rim[n + 2, 0]) / 2
            sine = (rim[n, 1] - rim[n + 2, 1]) / 2
            for q in range(n + 1, 0, -2):
                cosine += lines[picture, (above - q) >> 1] * to_plain
                sine -= lines[picture, (above + q) >> 1] * to_plain
                if q < n:
                    cosine -= lines[picture, (below - q) >> 1] * below_to_plain
                    sine += lines[picture, (below + q) >> 1] * below_to_plain
                out[picture, (here - q + 1) >> 1] = sine * normalise
                out[picture, (here + q - 1) >> 1] = cosine * normalise
            if n % 2 == 0:
                out[picture, here >> 1] *= math.sqrt(0.5)
    return out
