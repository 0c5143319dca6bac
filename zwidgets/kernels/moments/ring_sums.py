"""The angular half of the polar transform, and three-term recurrences for its radial half."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.simd import round_up

_ARC = 128  # sectors taken at a time, so that their work arrays stay in the L1 cache
_STRIDE = 16  # loops are rounded up to whole vectors, since a scalar remainder is slow


@subroutine
def _cubic_weights(t: float) -> tuple[float, float, float, float]:
    """Keys' interpolating cubic, at a fraction `t` of the way between the middle two of four."""
    u = 1.0 - t
    return (
        -0.5 * t * u * u,
        1.0 + t * t * (1.5 * t - 2.5),
        1.0 + u * u * (1.5 * u - 2.5),
        -0.5 * t * t * u,
    )


@subroutine
def _border_sample(picture: Floats, row: float, column: float) -> float:
    """A sample whose 4 x 4 pixels pass the border, which is repeated. Off the picture it is 0."""
    rows, columns = picture.shape
    if not (-0.5 <= row <= rows - 0.5 and -0.5 <= column <= columns - 0.5):
        return 0.0
    top, left = math.floor(row), math.floor(column)
    down, across = _cubic_weights(row - top), _cubic_weights(column - left)
    value = 0.0
    for a in range(4):
        i = min(max(top + a - 1, 0), rows - 1)
        for b in range(4):
            value += down[a] * across[b] * picture[i, min(max(left + b - 1, 0), columns - 1)]
    return value


@subroutine
def _sample_arc(
    picture: Floats,
    center: tuple[float, float],
    up: float,
    right: float,
    work: Floats,
    count: int,
    samples: Floats,
) -> None:
    """Bicubic samples at the offsets (right * cosines, up * sines) from `center`."""
    rows, columns = picture.shape
    cosines, sines = work[0], work[1]
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)  # no test for a negative index
    for n in range(count):
        row, column = center[0] - up * sines[n], center[1] + right * cosines[n]
        if 1.0 <= row < rows - 2.0 and 1.0 <= column < columns - 2.0:
            top, left = int(row), int(column)
            d0, d1, d2, d3 = _cubic_weights(row - top)
            across = _cubic_weights(column - left)
            i, value = np.uint64(top - 1), 0.0
            for b in range(4):
                j = np.uint64(left - 1 + b)
                value += across[b] * (
                    d0 * picture[i, j]
                    + d1 * picture[i + one, j]
                    + d2 * picture[i + two, j]
                    + d3 * picture[i + three, j]
                )
        else:
            value = _border_sample(picture, row, column)
        samples[n] = value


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
    work = np.zeros((8, _ARC))
    cosines, sines = work[0], work[1]
    for index in range(sums.shape[1]):
        quarter = 2 * (first + index) + 1
        radius, step = quarter * width / 2, math.pi / 2 / quarter
        step_cos, step_sin = math.cos(step), math.sin(step)
        for start in range(0, quarter, _ARC):
            count = min(_ARC, quarter - start)
            x, y = math.cos((start + 0.5) * step), math.sin((start + 0.5) * step)
            reach = count * step * radius
            if _misses(center[0], y * radius, reach, pictures.shape[1]) or _misses(
                center[1], x * radius, reach, pictures.shape[2]
            ):
                continue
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
                    _sample_arc(pictures[picture], center, up, right, work, count, samples)
                _add_harmonics(work, count, sums[picture, index])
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
