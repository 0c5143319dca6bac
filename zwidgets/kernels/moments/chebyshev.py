"""Chebyshev sums over points, and their transpose: where a large transform spends its time.

Even and odd degrees each follow T[k+2] = u T[k] - T[k-2] with u = 4 t^2 - 2, so the points t
and -t share one lane. A point and a degree cost one fused multiply-add and one addition. Four
vectors of points give eight independent recurrences, enough to keep two multipliers busy. AVX2's
registers hold only six: there the fourth vector's results go unused, so LLVM leaves it out.

Series are (2, terms, slots): parity, degree // 2, and a slot for each chord. Terms are taken two
at a time, so there must be a spare one.
"""

from typing import Any

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_zeros
from zwidgets.kernels.jit import inlined, subroutine
from zwidgets.kernels.moments.multiply import FIRST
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

USES_FOURTH = LANES == 8
GROUP = (4 if USES_FOURTH else 3) * LANES  # points taken at once
BATCH = 4  # series whose lanes are summed at once


@inlined
def group_positions(offsets: Any, step: Any) -> Any:
    """t for four vectors of pixels, from the first one's offsets, limited to the chord."""
    return (
        clip_to_unit(offsets * step),
        clip_to_unit((offsets + splat(LANES)) * step),
        clip_to_unit((offsets + splat(2 * LANES)) * step),
        clip_to_unit((offsets + splat(3 * LANES)) * step),
    )


@inlined
def _seed(points: Any) -> Any:
    """u, then the weights times T[-2], T[0], T[-1] and T[1]."""
    t, even, odd = points
    second = splat(2.0) * t * t - splat(1.0)
    return second + second, even * second, even, odd * t, odd * t


@subroutine
def new_lanes(terms: int) -> Floats:
    """Zeroed sums (BATCH, terms, 2, LANES) for `add_points`, with a spare term."""
    return aligned_zeros((BATCH, terms + 1, 2, LANES))


@inlined
def _add_terms(lanes: Floats, index: Any, a: Any, b: Any, c: Any, d: Any) -> None:
    sums = load(lanes, index) + a + b + c
    store(lanes, index, sums + d if USES_FOURTH else sums)


@inlined
def add_points(lanes: Floats, i: int, points: Any) -> None:
    """Add weight * T_k(t) to `lanes[i]`.

    Each of the four `points` has the vectors (t, weight of even degrees, weight of odd degrees).
    """
    as_written()
    u0, a0, b0, c0, d0 = _seed(points[0])
    u1, a1, b1, c1, d1 = _seed(points[1])
    u2, a2, b2, c2, d2 = _seed(points[2])
    u3, a3, b3, c3, d3 = _seed(points[3])
    for m in range(0, lanes.shape[1] - 1, 2):
        _add_terms(lanes, (i, m, FIRST, FIRST), b0, b1, b2, b3)
        _add_terms(lanes, (i, m, FIRST + 1, FIRST), d0, d1, d2, d3)
        a0, a1, a2, a3 = u0 * b0 - a0, u1 * b1 - a1, u2 * b2 - a2, u3 * b3 - a3
        c0, c1, c2, c3 = u0 * d0 - c0, u1 * d1 - c1, u2 * d2 - c2, u3 * d3 - c3
        _add_terms(lanes, (i, m + 1, FIRST, FIRST), a0, a1, a2, a3)
        _add_terms(lanes, (i, m + 1, FIRST + 1, FIRST), c0, c1, c2, c3)
        b0, b1, b2, b3 = u0 * a0 - b0, u1 * a1 - b1, u2 * a2 - b2, u3 * a3 - b3
        d0, d1, d2, d3 = u0 * c0 - d0, u1 * c1 - d1, u2 * c2 - d2, u3 * c3 - d3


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
    """(even part, odd part) of the series in `slot` at four vectors of points, by Clenshaw."""
    as_written()
    t0, t1, t2, t3 = positions
    four, two, half = splat(4.0), splat(2.0), splat(0.5)
    u0, u1 = four * t0 * t0 - two, four * t1 * t1 - two
    u2, u3 = four * t2 * t2 - two, four * t3 * t3 - two
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = d0 = d1 = d2 = d3 = splat(0.0)
    for m in range((terms - 1) | 1, 0, -2):
        term = splat_from(series, (0, m, slot))
        a0, a1 = u0 * b0 + (term - a0), u1 * b1 + (term - a1)
        a2, a3 = u2 * b2 + (term - a2), u3 * b3 + (term - a3)
        term = splat_from(series, (1, m, slot))
        c0, c1 = u0 * d0 + (term - c0), u1 * d1 + (term - c1)
        c2, c3 = u2 * d2 + (term - c2), u3 * d3 + (term - c3)
        term = splat_from(series, (0, m - 1, slot))
        b0, b1 = u0 * a0 + (term - b0), u1 * a1 + (term - b1)
        b2, b3 = u2 * a2 + (term - b2), u3 * a3 + (term - b3)
        term = splat_from(series, (1, m - 1, slot))
        d0, d1 = u0 * c0 + (term - d0), u1 * c1 + (term - d1)
        d2, d3 = u2 * c2 + (term - d2), u3 * c3 + (term - d3)
    return (
        (b0 - half * u0 * a0, t0 * (d0 - c0)),
        (b1 - half * u1 * a1, t1 * (d1 - c1)),
        (b2 - half * u2 * a2, t2 * (d2 - c2)),
        (b3 - half * u3 * a3, t3 * (d3 - c3)),
    )
