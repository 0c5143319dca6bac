"""Recurrence coefficients of the chord transform. They take O(order^2) memory.

Polynomials of degree <= T on the disc have, besides Zernike's, an orthonormal basis that separates
along horizontal chords. With s = sqrt(1 - y^2) and degree n = j + k,

    W_jk(x, y) = G_jk(y) s^k p_k(x / s),

where p_k is the orthonormal Legendre polynomial and G_jk the orthonormal Gegenbauer polynomial of
degree j for the weight (1 - y^2)^(k + 1/2). Chord coefficients are stored at n (n + 1) / 2 + j.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats

_SPARE = 32  # entries past the order, since kernels round their loops up to whole vectors


class Tables(NamedTuple):
    """The tables that the chord kernels take. They serve every lower order too."""

    gegenbauer: Floats  # (2, k, j): recurrence factor, and the scale that makes W_jk orthonormal
    turning: Floats  # (3, n, j): factor, scale, and per q the share of W_0n in a Zernike function
    to_legendre: Floats  # (2, k // 2, m // 2): P_k in the T_m of the same parity
    to_integrals: Floats  # the same for an antiderivative of P_k, whose parity is the other one
    from_legendre: Floats  # the transpose of `to_legendre`


def tables(order: int) -> Tables:
    """The tables for `order`. Their size is a power of two, so that many orders share them."""
    return _tables(1 << max(5, (order + 1).bit_length()))


@cache
def _tables(capacity: int) -> Tables:
    size = capacity + _SPARE
    legendre = _legendre_in_chebyshev(size + 2)
    integrals = legendre[1:].copy()
    integrals[1:] = (legendre[2:] - legendre[:-2]) / (2 * np.arange(1, size + 1)[:, None] + 1)
    to_legendre = np.array([legendre[p:size:2, p:size:2] for p in (0, 1)])
    to_integrals = np.array([integrals[p:size:2, 1 - p : size : 2] for p in (0, 1)])
    from_legendre = np.ascontiguousarray(to_legendre.transpose(0, 2, 1))
    return Tables(_gegenbauer(size), _turning(size), to_legendre, to_integrals, from_legendre)


def _legendre_in_chebyshev(size: int) -> Floats:
    """[k, m]: P_k(cos a) is the sum over i of c_i c_(k-i) cos((k - 2i) a), with every c > 0."""
    i = np.arange(1, size)
    c = np.cumprod(np.r_[1.0, (2 * i - 1) / (2 * i)])
    k, m = np.ogrid[:size, :size]
    present = (m <= k) & ((k - m) % 2 == 0)
    return present * np.where(m == 0, 1, 2) * c[np.abs(k - m) // 2] * c[(k + m) // 2]


def rescale(couplings: Floats) -> tuple[Floats, Floats]:
    """Turn x p[j] = c[j] p[j+1] + c[j-1] p[j-1] into the form that `recurrence` runs.

    Returns its factors, and the scales with p[j] = scale[j] q[j]. A coupling of 0 ends a row.
    """
    alive = couplings > 0
    couplings = np.where(alive, couplings, 1.0)
    steps = np.ones((len(couplings), couplings.shape[1] + 1))
    steps[:, 2:] = couplings[:, :-1] / couplings[:, 1:]
    scales = np.empty_like(steps)
    for parity in (0, 1):
        scales[:, parity::2] = np.cumprod(steps[:, parity::2], axis=1)
    return alive * scales[:, :-1] / (scales[:, 1:] * couplings), scales[:, :-1]


def _gegenbauer(size: int) -> Floats:
    k, j = np.ogrid[:size, 1 : size + 1]
    factors, scales = rescale(0.5 * np.sqrt(j * (j + 2 * k + 1) / ((j + k + 1) * (j + k))))
    weight_integrals = np.pi * np.cumprod((2 * k + 1) / (2 * k + 2), axis=0)
    return np.array([factors, scales * np.sqrt((k + 0.5) / weight_integrals)])


def _turning(size: int) -> Floats:
    """Within a degree, d/dphi is tridiagonal in the W and Zernike functions are its eigenvectors.

    So their entries obey a recurrence in j with x = q. It starts from W_0n, which on the rim is
    a multiple of cos(phi)^n. The entries grow from there, so the recurrence is stable.
    """
    n, j = np.ogrid[:size, :size]
    k = np.maximum(n - j, 0)
    factors, scales = rescale(k * np.sqrt(((n + 1) ** 2 - k**2) / np.abs(4 * k**2 - 1)))
    q = n % 2 + 2 * j
    binomial_steps = np.where(j == 0, 1.0, np.maximum(n - q + 2, 0) / np.maximum(n + q, 1))
    shares = np.cumprod(binomial_steps, axis=1) * np.where(q == 0, 1.0, np.sqrt(2))
    lengths = np.linalg.norm(shares, axis=1, keepdims=True)
    return np.array([factors, scales * (-1.0) ** (j // 2), shares / lengths])
