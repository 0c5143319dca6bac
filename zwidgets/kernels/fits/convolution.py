"""Correlation with a small kernel: by Fourier transforms down the columns, and taps along the rows.

Lanes then run along the rows throughout, so nothing is transposed. Two blocks of rows go through
as the real and imaginary parts of one, and frequencies stay in bit-reversed order.
"""

from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty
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
def _read(strip: Floats, row: int, j: int) -> Any:
    return load(strip, (row, 0, j)), load(strip, (row, 1, j))


@inlined
def _write(strip: Floats, row: int, j: int, z: Any) -> None:
    store(strip, (row, 0, j), z[0])
    store(strip, (row, 1, j), z[1])


@inlined
def _turned(z: Any, turns: Floats, k: int) -> Any:
    cosine, sine = splat_from(turns, (k, 0)), splat_from(turns, (k, 1))
    return z[0] * cosine - z[1] * sine, z[1] * cosine + z[0] * sine


@inlined
def _butterfly(z: Any, w: Any) -> Any:
    return (z[0] + w[0], z[1] + w[1]), (z[0] - w[0], z[1] - w[1])


@inlined
def _pair_rows(strip: Floats) -> None:
    """The one pass of radix 2 that is left where the length is no power of 4."""
    as_written()
    for i in range(0, len(strip) >> 1):
        for j in range(0, _STRIP, LANES):
            a, b = _butterfly(_read(strip, 2 * i, j), _read(strip, 2 * i + 1, j))
            _write(strip, 2 * i, j, a)
            _write(strip, 2 * i + 1, j, b)


@inlined
def _transform(strip: Floats, turns: Floats) -> None:
    """The sums of the columns times exp(2 pi j k n / length), in place."""
    as_written()
    gap, groups = len(strip) >> 2, 1
    while gap:
        for group in range(groups):
            for k in range(gap):
                i, turn = k + 4 * gap * group, k * groups
                for j in range(0, _STRIP, LANES):
                    a, c = _butterfly(_read(strip, i, j), _read(strip, i + 2 * gap, j))
                    b, d = _butterfly(_read(strip, i + gap, j), _read(strip, i + 3 * gap, j))
                    a, b = _butterfly(a, b)
                    c, d = (c[0] - d[1], c[1] + d[0]), (c[0] + d[1], c[1] - d[0])
                    _write(strip, i, j, a)
                    _write(strip, i + gap, j, _turned(b, turns, 2 * turn))
                    _write(strip, i + 2 * gap, j, _turned(c, turns, turn))
                    _write(strip, i + 3 * gap, j, _turned(d, turns, 3 * turn))
        gap, groups = gap >> 2, groups << 2
    if groups < len(strip):
        _pair_rows(strip)


@inlined
def _transform_back(strip: Floats, turns: Floats) -> None:
    """The transpose of `_transform`: the same sums, of rows in bit-reversed order."""
    as_written()
    gap = 1 if len(strip) & 0x55555555 else 2
    if gap == 2:
        _pair_rows(strip)
    while 4 * gap <= len(strip):
        groups = len(strip) // (4 * gap)
        for group in range(groups):
            for k in range(gap):
                i, turn = k + 4 * gap * group, k * groups
                for j in range(0, _STRIP, LANES):
                    b = _turned(_read(strip, i + gap, j), turns, 2 * turn)
                    c = _turned(_read(strip, i + 2 * gap, j), turns, turn)
                    d = _turned(_read(strip, i + 3 * gap, j), turns, 3 * turn)
                    (a, b), (c, d) = _butterfly(_read(strip, i, j), b), _butterfly(c, d)
                    a, c = _butterfly(a, c)
                    _write(strip, i, j, a)
                    _write(strip, i + gap, j, (b[0] - d[1], b[1] + d[0]))
                    _write(strip, i + 2 * gap, j, c)
                    _write(strip, i + 3 * gap, j, (b[0] + d[1], b[1] - d[0]))
        gap <<= 2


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


@inlined
def _read_rows(
    source: Floats, top: int, left: int, strip: Floats, part: int, span: tuple[int, int]
) -> None:
    """For i in `span`, strip[i, part] = source[top + i, left:], with zeros beyond the source."""
    as_written()
    for i in range(span[0], span[1]):
        stop = source.shape[1] - left if top + i < len(source) else 0
        for j in range(0, _STRIP, LANES):
            pixels = load_between(source, (top + i, left + j), -left - j, stop - j)
            store(strip, (i, part, j), pixels)


@kernel
def correlate_blocks(
    picture: Floats, taps: Floats, turns: Floats, height: int, origin: tuple[int, int]
) -> None:
    """Set picture[i, j] to the sum of kernel[a, b] picture[(i + a, j + b) - origin], or 0 beyond.

    The kernel has `height` rows. `taps` (length, columns, 2) is the Fourier transform of its
    columns over the length, which is 2^n and at least 5 / 4 of the height. `turns` (length, 2) is
    exp(2 pi j k / length).
    """
    as_written()
    (rows, columns), length, width = picture.shape, len(taps), taps.shape[1]
    kept, lead = length - height + 1, round_up(width - 1, _STRIP)
    spectrum = aligned_empty((length, 2, (round_up(columns, _STRIP) + lead) | LANES))
    strip = aligned_empty((length, 2, _STRIP))
    # The rows above a pair of blocks are overwritten by then, so they are read from a copy.
    above, next_above = np.zeros((origin[0], columns)), np.zeros((origin[0], columns))
    for top in range(0, rows, 2 * kept):
        if top + 2 * kept < rows:
            for i in range(origin[0]):
                for j in range(columns):
                    next_above[i, j] = picture[top + 2 * kept - origin[0] + i, j]
        for first in range(0, columns + lead, _STRIP):  # the output follows `lead` behind
            for part in range(2):
                shift = part * kept - origin[0]
                _read_rows(above, part * kept, first - origin[1], strip, part, (0, -shift))
                span = max(-shift, 0), length
                _read_rows(picture, top + shift, first - origin[1], strip, part, span)
            _transform(strip, turns)
            for i in range(length):
                for j in range(0, _STRIP, LANES):
                    _write(spectrum, i, first + j, _read(strip, i, j))
            if first < lead:
                continue
            _sum_taps(spectrum, first - lead, taps, strip)
            _transform_back(strip, turns)
            for part in range(2):
                for i in range(min(kept, rows - top - part * kept)):
                    for j in range(0, _STRIP, LANES):
                        place = top + part * kept + i, first - lead + j
                        pixels = load(strip, (-i & length - 1, part, j))  # two transforms reverse
                        store_between(picture, place, 0, columns - place[1], pixels)
        above, next_above = next_above, above
