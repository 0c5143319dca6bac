"""The derivatives of windowed moments by the centre and the radius of their disc.

A function's derivative is a sum of functions of lower degree, so that part follows from the moments
themselves. The window depends on rho^2 alone, so its derivatives are its slope times x, y or rho^2.
Those follow from the moments under that slope, by recurrences that reach two degrees higher.

Here Z[n, m] is the integral of the picture times R_nm(rho) exp(j m phi), for m of either sign.
"""

import math

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel, subroutine


@subroutine
def _unpack(values: Floats, order: int, scale: float, out: NDArray[np.complex128]) -> None:
    """Z[n, m] at out[n + 1, m + 1], for m from -1."""
    for n in range(order + 1):
        first, factor = n * (n + 1) // 2, scale * math.sqrt(math.pi / (2 * n + 2))
        for m in range(2 - n % 2, n + 1, 2):
            cosine, sine = values[first + (n + m >> 1)], values[first + (n - m >> 1)]
            out[n + 1, m + 1] = complex(factor * cosine, factor * sine)
        if n % 2:
            out[n + 1, 0] = out[n + 1, 2].conjugate()
        else:
            out[n + 1, 1] = math.sqrt(2) * factor * values[first + n // 2]


@inlined
def _times_z(table: NDArray[np.complex128], n: int, m: int, way: int) -> complex:
    """The integral with the function multiplied by x + jy, or for `way` = -1 by x - jy."""
    above, below = table[n + 2, m + way + 1], table[n, m + way + 1]
    return ((n + way * m + 2) * above + (n - way * m) * below) * (0.5 / (n + 1))


@subroutine
def _window_moments(order: int, edge: float) -> Floats:
    """The window's own moments with q = 0, over the first. It fades over `edge` in rho^2."""
    moments, points = np.zeros(order // 2 + 1), order + 16
    for point in range(points):
        depth = (point + 0.5) / points
        lost = (1 - depth * depth * (3 - 2 * depth)) * edge / points / (1 - edge / 2)
        x, older, legendre = 1 - 2 * edge * depth, 0.0, 1.0
        for k in range(1, len(moments)):
            older, legendre = legendre, ((2 * k - 1) * x * legendre - (k - 1) * older) * (1 / k)
            moments[k] -= lost * legendre
    for k in range(len(moments)):
        moments[k] = moments[k] * math.sqrt(2 * k + 1) if k else 1.0
    return moments


@kernel
def disc_slopes(values: Floats, order: int, radius: float, taper: float) -> tuple[Floats, Floats]:
    """The moments at length 1 and their derivatives by the disc's row, column and radius, as
    (4, channels, count); and the same four for their length.

    `values` holds the moments to `order` + 2 of what `apply_window` gives with the slope. `taper`
    is the width of the window's edge in radii.
    """
    channels, count, edge = len(values) // 2, (order + 1) * (order + 2) // 2, taper * (2 - taper)
    out, lengths, largest = np.zeros((4, channels, count)), np.zeros(4), 0.0
    for channel in range(channels):
        for index in range(count):
            largest = max(largest, abs(values[channel, index]))
    if largest < 1e-300:
        return out, lengths
    tables = np.zeros((2, order + 4, order + 4), np.complex128)
    own, rim = tables[0], tables[1]
    window = _window_moments(order, edge)
    for channel in range(channels):
        _unpack(values[channel], order, 1 / largest, own)
        _unpack(values[channels + channel], order + 2, 1 / (largest * edge), rim)
        for m in range(order + 1):
            up = down = lower = 0j
            for n in range(m, order + 1, 2):
                up += n * own[n, m + 2]
                down += n * own[n, m]
                plus, minus = up - _times_z(rim, n, m, 1), down - _times_z(rim, n, m, -1)
                squared = (n + m + 2) * _times_z(rim, n + 1, m + 1, -1)
                if n > m:
                    squared += (n - m) * _times_z(rim, n - 1, m + 1, -1)
                here = own[n + 1, m + 1]
                outward = (n + 2) * here + 2 * lower - squared * (1 / (n + 1))
                lower += (n + 1) * here
                norm, first = (
                    math.sqrt((2 * n + 2 if m else n + 1) * (1 / math.pi)),
                    n * (n + 1) // 2,
                )
                step = norm * (-1 / radius)
                by_row, by_column = 1j * step * (plus - minus), step * (plus + minus)
                parts = norm * here, by_row, by_column, step * outward
                for row in range(4):
                    out[row, channel, first + (n - m) // 2] = parts[row].imag
                    out[row, channel, first + (n + m) // 2] = parts[row].real
        for row in range(1, 4):  # the mean under the window changes too
            change = out[row, channel, 0]
            for k in range(len(window)):
                out[row, channel, 2 * k * (k + 1)] -= change * window[k]
    flat = out.reshape(4, channels * count)
    for row in range(4):
        along = 0.0
        for index in range(flat.shape[1]):
            along += flat[0, index] * flat[row, index]
        if not row:
            length, along = math.sqrt(along), 0.0
        lengths[row], scale = largest * (along if row else length), 1 / length
        for index in range(flat.shape[1]):
            flat[row, index] = (flat[row, index] - along * flat[0, index]) * scale
    return out, lengths
