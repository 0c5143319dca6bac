"""A polar grid whose quadrature is exact for polynomials of four times an order."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.fits.polar_grid import Tables
from zwidgets.kernels.moments.chord_tables import rescale
from zwidgets.kernels.moments.multiply import STRIP_ROWS, TILE_COLUMNS
from zwidgets.moments.transforms.quadrature import gauss_rule

_NEGLIGIBLE = 1e-150  # where rho^q is below this, so are the radial functions below 1e-40


class PolarTables(NamedTuple):
    """Rings and a quadrant's spokes. The tables evaluate series of up to twice the order."""

    powers: Floats  # (q, ring): rho^q
    recurrence: Floats  # (2, q // 2, step): factor and scale of `_radial_recurrence`
    to_spokes: Floats  # (part, spoke, q // 2): the orthonormal sines and cosines
    from_spokes: Floats  # its transpose
    areas: Floats  # (ring,): of a node and its three mirror images

    @property
    def for_kernels(self) -> Tables:
        """A plain tuple, whose type Numba finds sooner."""
        return self[:4]


@lru_cache(maxsize=8)
def polar_tables(order: int) -> PolarTables:
    """The counts of rings and spokes are rounded up to the kernels' tiles and strips."""
    squares, shares = gauss_rule(math.ceil((order + 1) / TILE_COLUMNS) * TILE_COLUMNS)
    powers = np.sqrt(squares) ** np.arange(2.0 * order + 2)[:, None]
    powers[powers < _NEGLIGIBLE] = 0

    spokes = math.ceil((order + 1) / STRIP_ROWS) * STRIP_ROWS
    phi = (np.arange(spokes)[:, None] + 0.5) * (math.pi / 2 / spokes)
    q = 2 * np.arange(spokes) + np.arange(2)[:, None, None]
    cosines = np.cos(q * phi) / np.sqrt(np.where(q, 1, 2))
    waves = np.concatenate([cosines, np.sin(q * phi)]) / math.sqrt(math.pi)
    transposed = np.ascontiguousarray(waves.transpose(0, 2, 1))
    areas = shares * math.pi / spokes
    return PolarTables(powers, _radial_recurrence(2 * order), waves, transposed, areas)


def _radial_recurrence(order: int) -> Floats:
    """For even q, the orthonormal R_q,q, R_q+1,q+1, R_q+2,q, R_q+3,q+1, ... from rho^q.

    rho times one of them is a sum of its two neighbours, so one recurrence serves q and q + 1.
    """
    q, step = np.ogrid[: order + 1 : 2, : order + 4]
    degree = q + step
    rise = np.where(step % 2, step + 1, degree + q + 2) * (degree < order)
    factors, scales = rescale(rise / (2 * np.sqrt((degree + 1) * (degree + 2))))
    return np.array([factors, scales * np.sqrt(2 * q + 2)])
