"""The angular half of the polar transform, and three-term recurrences for its radial half."""

import math
from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty, aligned_zeros
from zwidgets.kernels.jit import inlined, kernel, subroutine
from zwidgets.kernels.moments.multiply import FIRST
from zwidgets.kernels.simd import (
    LANES,
    as_written,
    four_totals,
    load,
    load_between,
    prefetch,
    round_up,
    splat,
    total,
)

_ARC = 128  # sectors taken at a time, so that their work arrays stay in the L1 cache
_LOOKAHEAD = 12  # rows and columns
_STRIDE = 16  # loops are rounded up to whole vectors, since a scalar remainder is slow

# Keys' interpolating cubic. Row i has the factors of t^i in the weights of four pixels, at a
# fraction t of the way between the middle two.
_CUBIC = np.zeros((4, LANES))
_CUBIC[:, :4] = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2


@inlined
def _cubic_weights(fraction: float) -> Any:
    t = splat(fraction)
    high = load(_CUBIC, (3, 0)) * t + load(_CUBIC, (2, 0))
    return (high * t + load(_CUBIC, (1, 0))) * t + load(_CUBIC, (0, 0))


@inlined
def _interpolate(pixels: Floats, top: int, left: int, down: float, right: float) -> float:
    """Between the middle four of the 4 x 4 pixels from (top, left) on."""
    across = _cubic_weights(right)
    rows = four_totals(
        across * load_between(pixels, (top, left), 0, 4),
        across * load_between(pixels, (top + 1, left), 0, 4),
        across * load_between(pixels, (top + 2, left), 0, 4),
        across * load_between(pixels, (top + 3, left), 0, 4),
    )
    return total(rows * _cubic_weights(down))


@subroutine
def _sample_arc(
    picture: Floats,
    center: tuple[float, float],
    up: float,
    right: float,
    work: Floats,
    count: int,
    samples: Floats,
    patch: Floats,
) -> None:
    """Bicubic samples at the offsets (right * cosines, up * sines) from `center`.

    The picture's border is repeated, in `patch` (4, 4). Off the picture a sample is 0.
    """
    as_written()
    rows, columns = picture.shape
    # Hardware does not foresee a walk across rows, so ask for what rings further out will read.
    ahead = _LOOKAHEAD * (int(np.sign(right)) - int(np.sign(up)) * columns)
    for n in range(count):
        row, column = center[0] - up * work[1, n], center[1] + right * work[0, n]
        low, near = np.floor(row), np.floor(column)
        top, left = int(low) - 1, int(near) - 1
        if 0 <= top < rows - 3 and 0 <= left < columns - 3:
            samples[n] = _interpolate(picture, top, left, row - low, column - near)
            prefetch(picture, top * columns + left + ahead)
        elif -0.5 <= row <= rows - 0.5 and -0.5 <= column <= columns - 0.5:
            for a in range(4):
                i = min(max(top + a, 0), rows - 1)
                for b in range(4):
                    patch[a, b] = picture[i, min(max(left + b, 0), columns - 1)]
            samples[n] = _interpolate(patch, FIRST, FIRST, row - low, column - near)
        else:
            samples[n] = 0.0


@subroutine
def _add_harmonics(work: Floats, count: int, sums: Floats) -> None:
    """Add the sums against cos(q phi) and sin(q phi) over four mirrored arcs to sums[q]."""
    cosines, sines, real, imaginary = work[0], work[1], work[2], work[3]
    even_cos, even_sin, odd_cos, odd_sin = work[4], work[5], work[6], work[7]
    for n in range(count):
        a, b, c, d = even_cos[n], even_sin[n], odd_cos[n], odd_sin[n]  # quadrants 1 to 4
        even_cos[n], even_sin[n] = a + b + c + d, a - b + c - d
        odd_cos[n], odd_sin[n] = a - b - c + d, a + b - c - d
        real[n], imaginary[n] = 1.0, 0.0
    for q in range(0, len(sums), 2):
        s0 = s1 = s2 = s3 = 0.0
        for n in range(round_up(count, _STRIDE)):
            x, y = real[n], imaginary[n]
            s0 += even_cos[n] * x
            s1 += even_sin[n] * y
            x, y = x * cosines[n] - y * sines[n], x * sines[n] + y * cosines[n]
            s2 += odd_cos[n] * x
            s3 += odd_sin[n] * y
            real[n], imaginary[n] = x * cosines[n] - y * sines[n], x * sines[n] + y * cosines[n]
        sums[q, 0] += s0
        sums[q, 1] += s1
        if q + 1 < len(sums):
            sums[q + 1, 0] += s2
            sums[q + 1, 1] += s3


@subroutine
def _misses(center: float, offset: float, reach: float, size: int) -> bool:
    """Whether center - offset and center + offset both lie over `reach` outside `size` pixels."""
    middle = (size - 1) / 2
    return abs(abs(center - middle) - offset) > size / 2 + reach


@kernel
def ring_harmonics(
    pictures: Floats, center: tuple[float, float], width: float, first: int, sums: Floats
) -> None:
    """Integrate each ring's sectors against cos(q phi) and sin(q phi), over the angle.

    `center` is (row, column) and `width` that of a ring, in pixels. `sums` is
    (pictures, rings from `first` on, q, 2), and starts at zero.
    """
    work, patch = aligned_zeros((8, _ARC)), aligned_empty((4, 4))
    cosines, sines = work[0], work[1]
    rings = sums.shape[1]
    # Arcs of neighbouring rings follow each other, since they read the same cache lines.
    for start in range(0, 2 * (first + rings), _ARC):
        for index in range(max(start // 2 - first, 0), rings):
            quarter = 2 * (first + index) + 1
            radius, step = quarter * width / 2, math.pi / 2 / quarter
            count = min(_ARC, quarter - start)
            x, y = math.cos((start + 0.5) * step), math.sin((start + 0.5) * step)
            reach = count * step * radius
            if _misses(center[0], y * radius, reach, pictures.shape[1]) or _misses(
                center[1], x * radius, reach, pictures.shape[2]
            ):
                continue
            step_cos, step_sin = math.cos(step), math.sin(step)
            for n in range(count):
                cosines[n], sines[n] = x, y
                x, y = x * step_cos - y * step_sin, x * step_sin + y * step_cos
            for n in range(count, round_up(count, _STRIDE)):
                work[2, n] = work[3, n] = 0.0
            for picture in range(len(pictures)):
                for quadrant in range(4):
                    up = radius if quadrant < 2 else -radius
                    right = radius if quadrant % 3 == 0 else -radius
                    samples = work[4 + quadrant]
                    _sample_arc(pictures[picture], center, up, right, work, count, samples, patch)
                _add_harmonics(work, count, sums[picture, index])
    for index in range(rings):
        step = math.pi / 2 / (2 * (first + index) + 1)
        for q in range(sums.shape[2]):
            # Over a sector, exp(j q phi) integrates to its central value times this.
            factor = 2 * math.sin(q * step / 2) / q if q else step
            for picture in range(len(pictures)):
                sums[picture, index, q, 0] *= factor
                sums[picture, index, q, 1] *= factor


@kernel
def fill_jacobi(beta: float, t: Floats, rows: Floats) -> None:
    """Set rows[k] to rows[0] times the Jacobi polynomial P_k^(0, beta)(t)."""
    for k in range(1, len(rows)):
        if k == 1:
            slope, shift, back = (beta + 2) / 2, -beta / 2, 0.0
        else:
            s = 2 * k + beta
            divisor = 2 * k * (k + beta) * (s - 2)
            slope, shift = (s - 1) * s * (s - 2) / divisor, -(s - 1) * beta * beta / divisor
            back = 2 * (k - 1) * (k + beta - 1) * s / divisor
        new, last, before = rows[k], rows[k - 1], rows[max(k - 2, 0)]
        for n in range(len(t)):
            new[n] = (slope * t[n] + shift) * last[n] - back * before[n]
