"""The sum of squares over the pixels of a triangular Legendre series, at every order.

It is the sum over pairs of terms of c_kl c_k'l' X_kk' Y_ll', for the Gram matrices X and Y of the
two axes. Functions of unlike parity are orthogonal on the pixels too, which leaves a quarter of the
pairs. For one k, the sums over k' grow by one diagonal k' + l' = n with each order.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty, aligned_zeros
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.simd import LANES, as_written, load, splat, splat_from, store, total

_WIDTH = 2 * LANES


@kernel
def triangular_energies(values: Floats, across: Floats, down: Floats) -> Floats:
    """(order + 1,), for `values` sorted by k + l and then by l, and the Gram matrices X and Y."""
    as_written()
    size = len(across)
    half = (size + 1) // 2
    # The l' of one parity are taken two vectors at a time, whose sums stay in registers.
    diagonals, rows = aligned_empty((size, _WIDTH)), aligned_empty((half, _WIDTH))
    backwards, terms = aligned_zeros((size, half + _WIDTH)), aligned_empty((size, half))
    sums, out = aligned_zeros((size, LANES)), np.empty(size)
    for k in range(size):
        for other in range(k & 1, size, 2):
            backwards[k, half - 1 - (other >> 1)] = across[k, other]
    for parity in range(2):
        for n in range(size):
            for l in range(parity, n + 1, 2):
                terms[n - l, l >> 1] = values[n * (n + 1) // 2 + l]
        for first in range(parity, size, 2 * _WIDTH):
            for j in range(_WIDTH):
                other = first + 2 * j
                for n in range(first, size):
                    diagonals[n, j] = values[n * (n + 1) // 2 + other] if other <= n else 0.0
                for l in range(parity, size, 2):
                    rows[l >> 1, j] = down[l, other] if other < size else 0.0
            for k in range(size - parity):
                a = b = splat(0.0)
                n, at = first + (k & 1), half - 1
                while n < k:
                    a += load(backwards, (k, at)) * load(diagonals, (n, 0))
                    b += load(backwards, (k, at + LANES)) * load(diagonals, (n, LANES))
                    n, at = n + 2, at - 1
                row = (n - k) >> 1
                while n < size:
                    c = a + load(backwards, (k, at)) * load(diagonals, (n, 0))
                    d = b + load(backwards, (k, at + LANES)) * load(diagonals, (n, LANES))
                    both = load(rows, (row, 0)) * (a + c) + load(rows, (row, LANES)) * (b + d)
                    store(sums, (n, 0), load(sums, (n, 0)) + splat_from(terms, (k, row)) * both)
                    a, b, n, at, row = c, d, n + 2, at - 1, row + 1
    energy = 0.0
    for n in range(size):
        energy += total(load(sums, (n, 0)))
        out[n] = energy
    return out
