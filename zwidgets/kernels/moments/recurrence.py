"""Sums against polynomials with q[j+1] = factor[j] x q[j] - q[j-1], and their transpose.

The points' state is an array (5, points) with the rows named below. Even polynomials take the
weights in EVEN and odd ones those in ODD, so x and -x can share a lane. `project` and `evaluate`
work on four terms at a time, so `factors` and `sums` need three spare entries.
"""

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty
from zwidgets.kernels.jit import subroutine
from zwidgets.kernels.simd import (
    CACHE_LINE,
    LANES,
    as_written,
    four_totals,
    load,
    splat,
    splat_from,
    store,
    store_between,
)

X, PREVIOUS, CURRENT, EVEN, ODD = range(5)


@subroutine
def new_state(points: int) -> Floats:
    """Rows are an odd number of cache lines long, so that no two compete for the same sets."""
    return aligned_empty((5, (points // CACHE_LINE + 1 | 1) * CACHE_LINE))


@subroutine
def project(
    state: Floats, points: int, factors: Floats, row: int, terms: int, sums: Floats
) -> None:
    """sums[j] = the sum over the points of q[j] times its weight."""
    as_written()
    for j in range(0, terms, 4):
        f0, f1 = splat_from(factors, (row, j)), splat_from(factors, (row, j + 1))
        f2, f3 = splat_from(factors, (row, j + 2)), splat_from(factors, (row, j + 3))
        s0 = s1 = s2 = s3 = splat(0.0)
        for i in range(0, points, LANES):
            x, even, odd = load(state, (X, i)), load(state, (EVEN, i)), load(state, (ODD, i))
            a, b = load(state, (PREVIOUS, i)), load(state, (CURRENT, i))
            s0, a = s0 + b * even, f0 * x * b - a
            s1, b = s1 + a * odd, f1 * x * a - b
            s2, a = s2 + b * even, f2 * x * b - a
            s3, b = s3 + a * odd, f3 * x * a - b
            store(state, (PREVIOUS, i), a)
            store(state, (CURRENT, i), b)
        store_between(sums, (j,), 0, 4, four_totals(s0, s1, s2, s3))


@subroutine
def evaluate(
    state: Floats, points: int, factors: Floats, row: int, terms: int, sums: Floats
) -> None:
    """Add the even and odd parts of the sum of sums[j] q[j] to the points' weights."""
    as_written()
    store(sums, (terms,), splat(0.0))
    for j in range(0, terms, 4):
        f0, f1 = splat_from(factors, (row, j)), splat_from(factors, (row, j + 1))
        f2, f3 = splat_from(factors, (row, j + 2)), splat_from(factors, (row, j + 3))
        s0, s1 = splat_from(sums, (j,)), splat_from(sums, (j + 1,))
        s2, s3 = splat_from(sums, (j + 2,)), splat_from(sums, (j + 3,))
        for i in range(0, points, LANES):
            x, even, odd = load(state, (X, i)), load(state, (EVEN, i)), load(state, (ODD, i))
            a, b = load(state, (PREVIOUS, i)), load(state, (CURRENT, i))
            even, a = even + s0 * b, f0 * x * b - a
            odd, b = odd + s1 * a, f1 * x * a - b
            even, a = even + s2 * b, f2 * x * b - a
            odd, b = odd + s3 * a, f3 * x * a - b
            store(state, (PREVIOUS, i), a)
            store(state, (CURRENT, i), b)
            store(state, (EVEN, i), even)
            store(state, (ODD, i), odd)


@subroutine
def restart(state: Floats, points: int, starts: Floats, row: int) -> None:
    """Set q[0] to `starts[row]`, and clear q[-1] and the weights."""
    as_written()
    for i in range(0, points, LANES):
        store(state, (CURRENT, i), load(starts, (row, i)))
        store(state, (PREVIOUS, i), splat(0.0))
        store(state, (EVEN, i), splat(0.0))
        store(state, (ODD, i), splat(0.0))
