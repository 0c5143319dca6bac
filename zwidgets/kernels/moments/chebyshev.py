"""Chebyshev sums over points, and their transpose: where a large transform spends its time.

Even and odd degrees each follow T[k+2] = u T[k] - T[k-2] with u = 4 t^2 - 2, so the points t
and -t share one lane. A point and a degree cost one fused multiply-add and one addition. Three
vectors of points give six independent recurrences, as many as AVX2's registers hold.

Series are (2, terms, slots): parity, degree // 2, and a slot for each chord. Terms are taken two
at a time, so there must be a spare one.
"""

from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, subroutine
from zwidgets.kernels.simd import (
    LANES,
    as_written,
    clip_to_unit,
    four_totals,
    load,
    splat,
    splat_from,
    store,
    store_between,
)

GROUP = 3 * LANES  # points taken at once
BATCH = 4  # series whose lanes are summed at once


@inlined
def group_positions(offsets: Any, step: Any) -> Any:
    """t for three vectors of pixels, from the first one's offsets, limited to the chord."""
    second, third = offsets + splat(LANES), offsets + splat(2 * LANES)
    return clip_to_unit(offsets * step), clip_to_unit(second * step), clip_to_unit(third * step)


@inlined
def _seed(points: Any) -> Any:
    """u, then the weights times T[-2], T[0], T[-1] and T[1]."""
    t, even, odd = points
    second = splat(2.0) * t * t - splat(1.0)
    return second + second, even * second, even, odd * t, odd * t


@subroutine
def new_lanes(terms: int) -> Floats:
    """Zeroed sums (BATCH, terms, 2, LANES) for `add_points`, with a spare term."""
    return np.zeros((BATCH, terms + 1, 2, LANES))


@inlined
def add_points(lanes: Floats, i: int, first: Any, second: Any, third: Any) -> None:
    """Add weight * T_k(t) to `lanes[i]`.

    Each vector of points is (t, the weight of even degrees, the weight of odd degrees).
    """
    as_written()
    u0, a0, b0, c0, d0 = _seed(first)
    u1, a1, b1, c1, d1 = _seed(second)
    u2, a2, b2, c2, d2 = _seed(third)
    for m in range(0, lanes.shape[1] - 1, 2):
        store(lanes, (i, m, 0, 0), load(lanes, (i, m, 0, 0)) + b0 + b1 + b2)
        store(lanes, (i, m, 1, 0), load(lanes, (i, m, 1, 0)) + d0 + d1 + d2)
        a0, a1, a2 = u0 * b0 - a0, u1 * b1 - a1, u2 * b2 - a2
        c0, c1, c2 = u0 * d0 - c0, u1 * d1 - c1, u2 * d2 - c2
        store(lanes, (i, m + 1, 0, 0), load(lanes, (i, m + 1, 0, 0)) + a0 + a1 + a2)
        store(lanes, (i, m + 1, 1, 0), load(lanes, (i, m + 1, 1, 0)) + c0 + c1 + c2)
        b0, b1, b2 = u0 * a0 - b0, u1 * a1 - b1, u2 * a2 - b2
        d0, d1, d2 = u0 * c0 - d0, u1 * c1 - d1, u2 * c2 - d2


@inlined
def _take(lanes: Floats, i: int, m: int, parity: int) -> Any:
    sums = load(lanes, (i, m, parity, 0))
    store(lanes, (i, m, parity, 0), splat(0.0))
    return sums


@inlined
def collect(lanes: Floats, series: Floats, slot: int) -> None:
    """Sum `lanes` into the `BATCH` series from `slot` on, and set them to zero."""
    as_written()
    for m in range(lanes.shape[1] - 1):
        for parity in range(2):
            a, b = _take(lanes, 0, m, parity), _take(lanes, 1, m, parity)
            totals = four_totals(a, b, _take(lanes, 2, m, parity), _take(lanes, 3, m, parity))
            store_between(series, (parity, m, slot), 0, BATCH, totals)


@inlined
def series_parts(series: Floats, terms: int, slot: int, positions: Any) -> Any:
    """(even part, odd part) of the series in `slot` at three vectors of points, by Clenshaw."""
    as_written()
    t0, t1, t2 = positions
    four, two, half = splat(4.0), splat(2.0), splat(0.5)
    u0, u1, u2 = four * t0 * t0 - two, four * t1 * t1 - two, four * t2 * t2 - two
    a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = d0 = d1 = d2 = splat(0.0)
    for m in range((terms - 1) | 1, 0, -2):
        term = splat_from(series, (0, m, slot))
        a0, a1, a2 = u0 * b0 + (term - a0), u1 * b1 + (term - a1), u2 * b2 + (term - a2)
        term = splat_from(series, (1, m, slot))
        c0, c1, c2 = u0 * d0 + (term - c0), u1 * d1 + (term - c1), u2 * d2 + (term - c2)
        term = splat_from(series, (0, m - 1, slot))
        b0, b1, b2 = u0 * a0 + (term - b0), u1 * a1 + (term - b1), u2 * a2 + (term - b2)
        term = splat_from(series, (1, m - 1, slot))
        d0, d1, d2 = u0 * c0 + (term - d0), u1 * c1 + (term - d1), u2 * c2 + (term - d2)
    return (
        (b0 - half * u0 * a0, t0 * (d0 - c0)),
        (b1 - half * u1 * a1, t1 * (d1 - c1)),
        (b2 - half * u2 * a2, t2 * (d2 - c2)),
    )
