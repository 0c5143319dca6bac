"""Weighted sums over the pixels of products of Zernike functions, at a cost free of their number.

A product of two functions is a polynomial of twice the order, so its sum depends only on the
weights' moments up to that order. One transform takes those, and an exact quadrature on a small
polar grid does the rest.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.kernels.fits.gram_entries import gram_entries
from zwidgets.kernels.fits.polar_grid import series_at_nodes, weighted_sums
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.radial import Turn
from zwidgets.moments.transforms.chords import analyze
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.polar_tables import polar_tables

MAX_GRAM_ORDER = MAX_ORDER // 2


class Gram:
    """The sums over the pixels of weight x function x function, divided by the radius squared.

    The functions are turned anticlockwise by `angle`.
    """

    def __init__(self, weights: NDArray[Any], disc: Disc, order: int, angle: float = 0.0) -> None:
        moments, grid = analyze(weights, disc, 2 * order, "midpoint"), polar_tables(order)
        if angle:
            moments = zernike_turn(2 * order, angle).undo(moments)
        self.order, self.tables = order, grid.for_kernels
        self.node_weights = series_at_nodes(moments, 2 * order, self.tables)
        self.node_weights *= grid.areas.reshape(len(self.node_weights), 1, 1, -1)

    def apply(self, values: Floats, sines: bool = True) -> Floats:
        """The matrix times each row of `values`, (n, count); without `sines`, its cosines alone."""
        out = np.zeros(values.shape)
        values = np.ascontiguousarray(values)
        weighted_sums(values, self.order, 4 if sines else 2, self.node_weights, self.tables, out)
        return out

    def matrix(self, kept: Integers | slice = slice(None)) -> Floats:
        """The rows and columns `kept`."""
        radial, q = _radial_table(self.order)[kept], np.array(zernike_indices(self.order)[1][kept])
        matrix = np.empty((len(q), len(q)))
        gram_entries(radial, q, polar_tables(self.order).to_spokes, self.node_weights, matrix)
        return matrix


def zernike_turn(order: int, angle: float) -> Turn:
    q = zernike_indices(order)[1]
    return Turn(q, np.arange(len(q)) - q, angle)


def radial_rows(order: int, rho: Floats) -> Iterator[Floats]:
    """For each degree p, R_pq at the radii `rho` as (p + 1, radii), over q = -p, -p + 2, ..., p."""
    older, newer = np.zeros((0, len(rho))), np.ones((1, len(rho)))
    yield newer
    for p in range(1, order + 1):
        # R_pq = rho (R_p-1,q-1 + R_p-1,q+1) - R_p-2,q, with zeros beyond |q| = p.
        raised, current = rho * newer, np.zeros((p + 1, len(rho)))
        current[1:] = raised
        current[:-1] += raised
        current[1:-1] -= older
        older, newer = newer, current
        yield current


@lru_cache(maxsize=3)
def _radial_table(order: int) -> Floats:
    """(count, ring): the orthonormal radial functions."""
    rows = np.concatenate([*radial_rows(order, polar_tables(order).powers[1])])
    return rows * np.sqrt(2 * zernike_indices(order)[0][:, None] + 2)
