"""Correlation with a small kernel: by Fourier transforms down the columns, and taps along the rows.

Lanes then run along the rows throughout, so nothing is transposed. Two blocks of rows go through
as the real and imaginary parts of one, and frequencies stay in bit-reversed order.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.simd import (
    LANES,
    as_written,
    load,
    load_between,
    round_up,
    splat,
    splat_from,
    store,
    store_between,
)

_STRIP = 4 * LANES  # columns that are transformed together, as an array (rows, 2, _STRIP)


@inlined
def _transform(strip: Floats, turns: Floats, inverse: bool) -> None:
    """The discrete Fourier transform of the columns, in place and unscaled."""
    as_written()
    length = len(strip)
    half = 1 if inverse else length >> 1
    while 0 < half < length:
        step = length // (2 * half)
        for k in range(half):
            cosine, sine = splat_from(turns, (k * step, 0)), splat_from(turns, (k * step, 1))
            for group in range(step):
                i = k + 2 * half * group
                for j in range(0, _STRIP, LANES):
                    a, b = load(strip, (i, 0, j)), load(strip, (i, 1, j))
                    c, d = load(strip, (i + half, 0, j)), load(strip, (i + half, 1, j))
                    if inverse:
                        c, d = c * cosine - d * sine, d * cosine + c * sine
                    a, b, c, d = a + c, b + d, a - c, b - d
                    if not inverse:
                        c, d = c * cosine + d * sine, d * cosine - c * sine
                    store(strip, (i, 0, j), a)
                    store(strip, (i, 1, j), b)
                    store(strip, (i + half, 0, j), c)
                    store(strip, (i + half, 1, j), d)
        half = half << 1 if inverse else half >> 1


@inlined
def _sum_taps(spectrum: Floats, first: int, taps: Floats, strip: Floats) -> None:
    """strip[i, :, j] = the sum over t of taps[i, t] spectrum[i, :, first + j + t], all complex."""
    as_written()
    for i in range(len(strip)):
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0.0)
        for t in range(taps.shape[1]):
            u, v, j = splat_from(taps, (i, t, 0)), splat_from(taps, (i, t, 1)), first + t
            x, y = load(spectrum, (i, 0, j)), load(spectrum, (i, 1, j))
            a0, b0 = a0 + u * x - v * y, b0 + u * y + v * x
            x, y = load(spectrum, (i, 0, j + LANES)), load(spectrum, (i, 1, j + LANES))
            a1, b1 = a1 + u * x - v * y, b1 + u * y + v * x
            x, y = load(spectrum, (i, 0, j + 2 * LANES)), load(spectrum, (i, 1, j + 2 * LANES))
            a2, b2 = a2 + u * x - v * y, b2 + u * y + v * x
            x, y = load(spectrum, (i, 0, j + 3 * LANES)), load(spectrum, (i, 1, j + 3 * LANES))
            a3, b3 = a3 + u * x - v * y, b3 + u * y + v * x
        store(strip, (i, 0, 0), a0)
        store(strip, (i, 0, LANES), a1)
        store(strip, (i, 0, 2 * LANES), a2)
        store(strip, (i, 0, 3 * LANES), a3)
        store(strip, (i, 1, 0), b0)
        store(strip, (i, 1, LANES), b1)
        store(strip, (i, 1, 2 * LANES), b2)
        store(strip, (i, 1, 3 * LANES), b3)


@kernel
def correlate_blocks(
    picture: Floats, taps: Floats, turns: Floats, height: int, origin: tuple[int, int], out: Floats
) -> None:
    """out[i, j] = the sum of kernel[a, b] picture[(i + a, j + b) - origin], with zeros beyond.

    The kernel has `height` rows. `taps` (length, columns, 2) is the inverse transform of its
    columns, and `turns` (length / 2, 2) is exp(2 pi j k / length), for a length that is 2^n.
    """
    as_written()
    (rows, columns), length, width = picture.shape, len(taps), taps.shape[1]
    kept, lead = length - height + 1, round_up(width - 1, _STRIP)
    spectrum = np.empty((length, 2, (round_up(columns, _STRIP) + lead) | LANES))
    strip = np.empty((length, 2, _STRIP))
    for top in range(0, rows, 2 * kept):
        for first in range(0, columns + lead, _STRIP):  # the output follows `lead` behind
            for i in range(length):
                for part in range(2):
                    row = top + part * kept + i - origin[0]
                    stop = columns if 0 <= row < rows else -width
                    for j in range(0, _STRIP, LANES):
                        at = first + j - origin[1]
                        pixels = load_between(picture, (row, at), -at, stop - at)
                        store(strip, (i, part, j), pixels)
            _transform(strip, turns, False)
            for i in range(length):
                for part in range(2):
                    for j in range(0, _STRIP, LANES):
                        store(spectrum, (i, part, first + j), load(strip, (i, part, j)))
            if first < lead:
                continue
            _sum_taps(spectrum, first - lead, taps, strip)
            _transform(strip, turns, True)
            for part in range(2):
                for i in range(min(kept, rows - top - part * kept)):
                    for j in range(0, _STRIP, LANES):
                        place = top + part * kept + i, first - lead + j
                        store_between(out, place, 0, columns - place[1], load(strip, (i, part, j)))
