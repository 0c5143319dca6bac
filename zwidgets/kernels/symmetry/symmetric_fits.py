"""Least-squares fits of mirror-symmetric series about many angles, one angle in each lane."""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.simd import LANES, as_written, load, round_up, splat, splat_from, store

_PANEL = 6  # rows that are eliminated together, so that each load serves several sums


@subroutine
def _eliminate(lower: Floats, inverses: Floats) -> None:
    """Cholesky's method in place on (rows, size, LANES). Rows past the size are right sides."""
    as_written()
    rows, size, _ = lower.shape
    for top in range(0, rows, _PANEL):
        for j in range(min(top + _PANEL, size)):
            a = b = c = d = e = f = splat(0.0)
            for k in range(j):
                factor = load(lower, (j, k, 0))
                a += factor * load(lower, (top, k, 0))
                b += factor * load(lower, (top + 1, k, 0))
                c += factor * load(lower, (top + 2, k, 0))
                d += factor * load(lower, (top + 3, k, 0))
                e += factor * load(lower, (top + 4, k, 0))
                f += factor * load(lower, (top + 5, k, 0))
            for row, sums in enumerate((a, b, c, d, e, f)):
                store(lower, (top + row, j, 0), load(lower, (top + row, j, 0)) - sums)
            for lane in range(LANES if j >= top else 0):
                inverses[j, lane] = 1 / math.sqrt(lower[j, j, lane])
            for row in range(top, top + _PANEL):
                store(lower, (row, j, 0), load(lower, (row, j, 0)) * load(inverses, (j, 0)))


@kernel
def explained_by_mirrors(equations: Floats, cosines: Integers, q: Integers, count: int) -> Floats:
    """The energy that a symmetric fit explains, for `count` angles evenly over [0, pi).

    `equations` is the matrix of the free fit, with its right sides as further rows. Each symmetric
    function mixes the one at a place in `cosines` with its sine, which stands `q` places before.
    """
    as_written()
    size, functions = len(q), equations.shape[1]
    rows = size + len(equations) - functions
    lower = np.zeros((round_up(rows, _PANEL), size, LANES))
    waves, inverses = np.empty((size, 2, LANES)), np.empty((size, LANES))
    explained, circle = np.zeros(round_up(count, LANES)), np.empty((2 * count, 2))
    for k in range(2 * count):
        circle[k, 0], circle[k, 1] = math.cos(math.pi * k / count), math.sin(math.pi * k / count)
    for first in range(0, count, LANES):
        for j in range(size):
            for lane in range(LANES):
                k = q[j] * (first + lane) % (2 * count)
                waves[j, 0, lane], waves[j, 1, lane] = circle[k, 0], circle[k, 1]
        for i in range(rows):
            one = other = functions + i - size
            own_cos, own_sin = splat(1.0), splat(0.0)
            if i < size:
                one, other = cosines[i], cosines[i] - q[i]
                own_cos, own_sin = load(waves, (i, 0, 0)), load(waves, (i, 1, 0))
            for j in range(min(round_up(i + 1, _PANEL), size)):
                cosine, sine = cosines[j], cosines[j] - q[j]
                with_cos = own_cos * splat_from(equations, (one, cosine))
                with_cos += own_sin * splat_from(equations, (other, cosine))
                with_sin = own_cos * splat_from(equations, (one, sine))
                with_sin += own_sin * splat_from(equations, (other, sine))
                entry = with_cos * load(waves, (j, 0, 0)) + with_sin * load(waves, (j, 1, 0))
                store(lower, (i, j, 0), entry)
        _eliminate(lower, inverses)
        for i in range(size, rows):
            for j in range(size):
                for lane in range(LANES):
                    explained[first + lane] += lower[i, j, lane] ** 2
    return explained[:count]
