"""The transform against the processor's peak rate of fused multiply-adds

The peak is that of a loop of independent multiply-adds in registers. The operations counted are
those of the midpoint rule, for the default method too, whose further work thus counts as lost time.
"""

from functools import partial

import numba
import numpy as np

import zwidgets as zw
from benchmarks.harness import Row, seconds
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.analysis import analyze_chords
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.moments.turning import chords_to_zernike
from zwidgets.kernels.simd import LANES, load, splat, total
from zwidgets.moments.transforms.chords import grid_of

ROUNDS = 100_000


@numba.njit
def twelve_chains(seeds):
    """Independent multiply-adds in registers, and nothing else."""
    x, y = load(seeds, (0, 0)), load(seeds, (1, 0))
    a, b, c, d = x, x + splat(1.0), x + splat(2.0), x + splat(3.0)
    e, f, g, h = y, y + splat(1.0), y + splat(2.0), y + splat(3.0)
    i, j, k, l = a + e, b + f, c + g, d + h
    for _ in range(ROUNDS):
        a, b, c, d, e, f = a * x + y, b * x + y, c * x + y, d * x + y, e * x + y, f * x + y
        g, h, i, j, k, l = g * x + y, h * x + y, i * x + y, j * x + y, k * x + y, l * x + y
    return total(a + b + c + d + e + f + g + h + i + j + k + l)


def useful_operations(size, order):
    """Multiply-adds and multiplies that a centred midpoint transform needs, without padding.

    The plain addition beside each Chebyshev step runs on other units, and is not counted.
    """
    moments = (order + 1) * (order + 2) / 2
    along_chords = zw.Disc.inscribed((size, size)).mask((size, size)).sum() / 2 * (order + 1)
    to_legendre = size * (order + 1) ** 2 / 4
    across_chords = size / 2 * moments * 3
    turning = sum((n + 1) * (n // 2 + 1) * 3 for n in range(order + 1))
    return along_chords + to_legendre + across_chords + turning


def kernels(image, order):
    """The two kernels of a midpoint transform, on the picture in one piece."""
    table, grid = tables(order), grid_of(zw.Disc.inscribed(image.shape))
    stack = as_input(image[None])
    values = analyze_chords(
        stack, stack[:0], grid, order, False, table.to_legendre, table.gegenbauer
    )
    chords_to_zernike(values, order, table.turning)


def share_row(work, operations, time, peak, least):
    share = operations / time / peak
    return Row(
        work,
        f"{operations / time / 1e9:.1f} G/s",
        f"peak: {peak / 1e9:.1f} G/s",
        f"{share:.0%}",
        f">= {least:.0%}" if least else "",
        share >= least if least else None,
    )


def run():
    for size, order, inner, whole in [
        (256, 20, None, None),
        (512, 100, 0.5, None),
        (1024, 300, 0.5, 0.55),
    ]:
        image = np.random.default_rng(0).random((size, size))
        routes = [
            ("", partial(kernels, image, order), inner),
            (
                ", `zernike_moments`, midpoint",
                partial(zw.zernike_moments, image, order, method="midpoint"),
                whole,
            ),
            (", `zernike_moments`, default", partial(zw.zernike_moments, image, order), whole),
        ]
        bare, *times = seconds(
            partial(twelve_chains, np.full((2, LANES), 0.5)), *(route[1] for route in routes)
        )
        operations, peak = useful_operations(size, order), 12 * LANES * ROUNDS / bare
        for (name, _, least), time in zip(routes, times, strict=True):
            yield share_row(f"{size} x {size}, order {order}{name}", operations, time, peak, least)
