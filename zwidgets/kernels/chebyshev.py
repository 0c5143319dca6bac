"""Chebyshev sums over points, and their transpose: where a large transform spends its time.

Even and odd degrees run apart, by T[k+2] = u T[k] - T[k-2] with u = 4 t^2 - 2, so the points t
and -t share one lane. A point and a degree cost one fused multiply-add and one addition.

The points' state is an array (SEGMENT // LANES, 5, LANES) that stays in the first-level cache.
Series are (2, terms, slots): parity, degree // 2, and a slot for each chord.
"""

from typing import Any

from zwidgets.checks import Floats
from zwidgets.kernels.jit import subroutine
from zwidgets.kernels.simd import LANES, load, splat, splat_from, store, total

SEGMENT = 256
STATE_SHAPE = (SEGMENT // LANES, 5, LANES)
BLOCK = 4  # terms of each parity per pass over the points


@subroutine
def seed_points(state: Floats, index: int, t: Any, even: Any, odd: Any) -> None:
    """Set one vector of points, with the weights that multiply even and odd polynomials."""
    second = splat(2.0) * t * t - splat(1.0)
    store(state, (index, 0, 0), second + second)
    store(state, (index, 1, 0), even * second)
    store(state, (index, 2, 0), even)
    store(state, (index, 3, 0), odd * t)
    store(state, (index, 4, 0), odd * t)


@subroutine
def add_sums(state: Floats, vectors: int, terms: int, series: Floats, slot: int) -> None:
    """Add the sum of weight * T_k(t) over the seeded points to the series in `slot`."""
    for m in range(0, terms, BLOCK):
        e0 = e1 = e2 = e3 = o0 = o1 = o2 = o3 = splat(0.0)
        for i in range(vectors):
            u = load(state, (i, 0, 0))
            a, b = load(state, (i, 1, 0)), load(state, (i, 2, 0))
            c, d = load(state, (i, 3, 0)), load(state, (i, 4, 0))
            e0, o0, a, c = e0 + b, o0 + d, u * b - a, u * d - c
            e1, o1, b, d = e1 + a, o1 + c, u * a - b, u * c - d
            e2, o2, a, c = e2 + b, o2 + d, u * b - a, u * d - c
            e3, o3, b, d = e3 + a, o3 + c, u * a - b, u * c - d
            store(state, (i, 1, 0), a)
            store(state, (i, 2, 0), b)
            store(state, (i, 3, 0), c)
            store(state, (i, 4, 0), d)
        series[0, m, slot] += total(e0)
        series[0, m + 1, slot] += total(e1)
        series[0, m + 2, slot] += total(e2)
        series[0, m + 3, slot] += total(e3)
        series[1, m, slot] += total(o0)
        series[1, m + 1, slot] += total(o1)
        series[1, m + 2, slot] += total(o2)
        series[1, m + 3, slot] += total(o3)


@subroutine
def run_clenshaw(state: Floats, vectors: int, terms: int, series: Floats, slot: int) -> None:
    """Evaluate the series in `slot` at points seeded with zero weights; see `series_parts`."""
    for m in range((terms - 1) // BLOCK * BLOCK, -1, -BLOCK):
        e0, o0 = splat_from(series, (0, m, slot)), splat_from(series, (1, m, slot))
        e1, o1 = splat_from(series, (0, m + 1, slot)), splat_from(series, (1, m + 1, slot))
        e2, o2 = splat_from(series, (0, m + 2, slot)), splat_from(series, (1, m + 2, slot))
        e3, o3 = splat_from(series, (0, m + 3, slot)), splat_from(series, (1, m + 3, slot))
        for i in range(vectors):
            u = load(state, (i, 0, 0))
            a, b = load(state, (i, 1, 0)), load(state, (i, 2, 0))
            c, d = load(state, (i, 3, 0)), load(state, (i, 4, 0))
            a, c = u * b + (e3 - a), u * d + (o3 - c)
            b, d = u * a + (e2 - b), u * c + (o2 - d)
            a, c = u * b + (e1 - a), u * d + (o1 - c)
            b, d = u * a + (e0 - b), u * c + (o0 - d)
            store(state, (i, 1, 0), a)
            store(state, (i, 2, 0), b)
            store(state, (i, 3, 0), c)
            store(state, (i, 4, 0), d)


@subroutine
def series_parts(state: Floats, index: int, t: Any) -> tuple[Any, Any]:
    """The even and odd parts of the series at one vector of points, after `run_clenshaw`."""
    second = splat(0.5) * load(state, (index, 0, 0))
    even = load(state, (index, 2, 0)) - second * load(state, (index, 1, 0))
    return even, t * (load(state, (index, 4, 0)) - load(state, (index, 3, 0)))
