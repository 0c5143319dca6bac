"""Between chord and Zernike coefficients: an orthogonal map within each degree.

Both are (pictures, count). Zernike coefficients run q = -n..n within degree n, sines first.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.moments.recurrence import EVEN, ODD, X, evaluate, new_state, project, restart
from zwidgets.kernels.simd import LANES, as_written, ramp, splat, store


@subroutine
def _start_degree(state: Floats, shares: Floats, n: int) -> None:
    as_written()
    restart(state, n // 2 + 1, shares, n)
    for i in range(0, n // 2 + 1, LANES):
        store(state, (X, i), splat(n % 2 + 2 * i) + splat(2.0) * ramp())


@kernel
def chords_to_zernike(values: Floats, order: int, turning: Floats) -> None:
    """Convert in place."""
    as_written()
    factors, scales, shares = turning[0], turning[1], turning[2]
    state, sums = new_state(order // 2 + 1), np.empty(order + 1 + LANES)
    for row in values:
        for n in range(order + 1):
            block = row[n * (n + 1) // 2 :]
            for j in range(n + 1):
                sums[j] = block[j] * scales[n, j]
            _start_degree(state, shares, n)
            evaluate(state, n // 2 + 1, factors, n, n + 1, sums)
            for i in range(n // 2 + 1):
                block[n // 2 - i] = state[ODD, i]
                block[(n + 1) // 2 + i] = state[EVEN, i]


@kernel
def zernike_to_chords(values: Floats, order: int, turning: Floats) -> None:
    """Convert in place."""
    as_written()
    factors, scales, shares = turning[0], turning[1], turning[2]
    state, sums = new_state(order // 2 + 1), np.empty(order + 1 + LANES)
    for row in values:
        for n in range(order + 1):
            block = row[n * (n + 1) // 2 :]
            _start_degree(state, shares, n)
            for i in range(n // 2 + 1):  # at q = 0 the odd polynomials vanish
                state[ODD, i] = block[n // 2 - i]
                state[EVEN, i] = block[(n + 1) // 2 + i]
            project(state, n // 2 + 1, factors, n, n + 1, sums)
            for j in range(n + 1):
                block[j] = sums[j] * scales[n, j]
