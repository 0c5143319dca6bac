"""Tables of a family's radial polynomials, for the polar transform.

A polynomial is fixed by its values at a few Gauss nodes, so a family is only ever evaluated
there. Integrals over rings and values between nodes come from matrices that all families share.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.ring_sums import fill_jacobi
from zwidgets.kernels.moments.series_at_pixels import TAPS
from zwidgets.moments.transforms.quadrature import gauss_rule

_BLOCK_ENTRIES = 2**19
_OVERSAMPLING = 16  # table rows per degree; with TAPS points, interpolation is good to 1e-13


@dataclass(frozen=True)
class RadialBasis:
    """Radial polynomials R_pq of degree p, for each q orthogonal on [0, 1] with weight rho.

    Attributes
    ----------
    degrees
        `degrees(q, order)`: the rising p up to `order` that go with q >= 0.
    polynomials
        `polynomials(q, count, rho)`: the first `count` of those at radii `rho`, (count, radii).
    """

    degrees: Callable[[int, int], range]
    polynomials: Callable[[int, int, Floats], Floats]


def jacobi(count: int, beta: float, t: Floats, factor: Floats | float = 1.0) -> Floats:
    """`factor` times the Jacobi polynomials P_k^(0, beta)(t) for k < count, (count, len(t))."""
    rows = np.empty((count, len(t)))
    rows[:1] = factor
    fill_jacobi(float(beta), as_input(t), rows)
    return rows


class Layout(NamedTuple):
    """A family's (p, q) in the order of `values`, and their flat indices in (q, p, cos or sin)."""

    p: Integers
    q: Integers
    places: Integers


@lru_cache(maxsize=16)
def layout(basis: RadialBasis, order: int) -> Layout:
    """Sorted by max(p, |q|), then p, then q, which for Zernike is the ANSI order."""
    repetitions = range(-order, order + 1)
    degrees = [np.array(basis.degrees(abs(q), order), dtype=np.intp) for q in repetitions]
    p, q = np.concatenate(degrees), np.repeat(repetitions, [len(d) for d in degrees])
    sorting = np.lexsort((q, p, np.maximum(p, np.abs(q))))
    p, q = p[sorting], q[sorting]
    p.flags.writeable = q.flags.writeable = False
    return Layout(p, q, (np.abs(q) * (order + 1) + p) * 2 + (q < 0))


def node_tables(basis: RadialBasis, order: int) -> Iterator[tuple[slice, Floats, Floats]]:
    """For a few q at a time: their slice, R_pq / norm at the nodes (q, p, node), and the norms.

    A norm is that of R_pq cos(q phi) on the unit disc. Absent p have rows of zeros.
    """
    size = max(1, _BLOCK_ENTRIES // (order + 2) ** 2)
    for start in range(0, order + 1, size):
        stop = min(start + size, order + 1)
        yield slice(start, stop), *_node_table(basis, order, start, stop)


@lru_cache(maxsize=12)
def _node_table(basis: RadialBasis, order: int, start: int, stop: int) -> tuple[Floats, Floats]:
    rho, weights, _ = _nodes(order)
    table = np.zeros((stop - start, order + 1, len(rho)))
    norms = np.zeros(table.shape[:2])
    for index, q in enumerate(range(start, stop)):
        if p := basis.degrees(q, order):
            rows, where = basis.polynomials(q, len(p), rho), slice(p.start, p.stop, p.step)
            norms[index, where] = np.sqrt(rows**2 @ (weights * rho) * np.pi * (1 if q else 2))
            table[index, where] = rows / norms[index, where, None]
    return table, norms


@lru_cache(maxsize=16)
def norms(basis: RadialBasis, order: int) -> Floats:
    """The norm on the unit disc of each function of the layout."""
    box = np.concatenate([block for _, _, block in node_tables(basis, order)])
    return box.ravel()[layout(basis, order).places // 2]


@lru_cache(maxsize=16)
def _nodes(order: int) -> tuple[Floats, Floats, Floats]:
    """Gauss nodes and weights on [0, 1], and the matrix from values there to Legendre terms."""
    rho, weights = gauss_rule(order + 2)
    scaled = jacobi(order + 2, 0, 2 * rho - 1) * (2 * np.arange(order + 2) + 1)[:, None]
    return rho, weights, scaled * weights


@lru_cache(maxsize=32)
def ring_weights(order: int, rings: int, start: int, stop: int) -> Floats:
    """(node, ring): weights that integrate R(rho) rho over a ring, exactly up to degree `order`."""
    rho, _, to_legendre = _nodes(order)
    edges = 2 * np.arange(start, stop + 1) / rings - 1
    legendre = jacobi(order + 3, 0, edges)
    primitives = legendre[1:]
    primitives[1:] -= legendre[:-2].copy()
    integrals = np.diff(primitives) / (4 * np.arange(order + 2) + 2)[:, None]
    return rho[:, None] * (to_legendre.T @ integrals)


@lru_cache(maxsize=2)
def node_interpolation(order: int) -> Floats:
    """(radius, node): interpolates from the nodes to the radii of `paint_harmonics`' table."""
    steps = _OVERSAMPLING * (order + 1)
    angles = np.arange(-TAPS // 2, steps + TAPS // 2 + 1) * (np.pi / steps)
    return jacobi(order + 2, 0, -np.cos(angles)).T @ _nodes(order)[2]
