"""Zernike coefficients as cosine and sine pairs, and their noise."""

import math
from functools import lru_cache

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.misfits import mirror_misfit
from zwidgets.kernels.symmetry.window_gains import radial_square_sums
from zwidgets.moments.zernike_functions import zernike_indices

MAX_MATRIX_ORDER = 40  # a covariance matrix grows as the fourth power of the order

_NO_PARAMETERS = np.empty((0, 3))


@lru_cache(maxsize=16)
def pair_places(order: int) -> tuple[Integers, Integers, Integers]:
    """For each pair with q > 0: q, and the indices of its cosine and its sine coefficient."""
    q = zernike_indices(order)[1]
    cosines = np.flatnonzero(q > 0)
    return q[cosines], cosines, cosines - q[cosines]


def antisymmetric_part(values: Floats, order: int, angle: float) -> Floats:
    """(..., pairs): the coefficients v of the part that a mirror at `angle` negates."""
    stack = np.ascontiguousarray(values).reshape(1, -1, values.shape[-1])
    return mirror_misfit(stack, order, float(angle), _NO_PARAMETERS).reshape(*values.shape[:-1], -1)


def from_antisymmetric(part: Floats, order: int, angle: float) -> Floats:
    """(..., count): the transpose of `antisymmetric_part`."""
    q, cosines, sines = pair_places(order)
    values = np.zeros((*part.shape[:-1], (order + 1) * (order + 2) // 2))
    values[..., sines], values[..., cosines] = part * np.cos(q * angle), -part * np.sin(q * angle)
    return values


def unit_length(values: Floats) -> tuple[Floats, float]:
    """`values` over their norm, and the norm, without overflow. Zeros stay zeros."""
    norm = math.sqrt(np.vdot(values, values))
    if not 1e-100 < norm < 1e100:
        largest = float(np.abs(values).max())
        if largest < 1e-300:
            return np.zeros_like(values), 0.0
        norm = largest * float(np.linalg.norm(values / largest))
    return values / norm, norm


def noise_gains(weights: Floats, disc: Disc, order: int) -> Floats:
    """(count,): the variance of each windowed moment under white noise of variance 1.

    A cosine and its sine get their mean, which depends on the window's radial profile alone.
    """
    squares = radial_square_sums(weights, (*disc.center, disc.radius), order)
    return squares * (zernike_indices(order)[0] + 1) / (math.pi * disc.radius**4)
