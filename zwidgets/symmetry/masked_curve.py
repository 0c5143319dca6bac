"""Asymmetry where pixels are missing: how much worse a symmetric fit is than a free one."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.mirror_curve import Series
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.gram import Gram
from zwidgets.symmetry.cropping import DEFAULT_ORDER, DiscCrop
from zwidgets.symmetry.pairs import unit_length

_SMOOTHING = 1e-5  # times p (p + 2): enough to bridge a hole, too little to move an axis


def normal_equations(crop: DiscCrop, disc: Disc, order: int) -> tuple[Floats, Floats, float]:
    """The matrix and the right sides (channels, count) of a weighted fit, and their scale.

    The sides are divided by the scale, so that the free fit explains an energy of 1.
    """
    from scipy.linalg import cho_factor, cho_solve

    p = zernike_indices(order)[0]
    matrix = Gram(crop.weights(disc), disc, order).matrix() + np.diag(_SMOOTHING * p * (p + 2))
    sides, norm = unit_length(crop.moments(disc, order))
    explained = math.sqrt(np.vdot(sides.T, cho_solve(cho_factor(matrix), sides.T)))
    return matrix, sides / (explained or 1.0), norm * explained


def masked_series(crop: DiscCrop, order: int) -> Series:
    """The squared index at every angle, as a Fourier series through fits at 4 x order angles.

    Order 20 is enough to tell the minima apart, and the cost grows as the order to the power 7.
    """
    from scipy.linalg import cholesky, solve_triangular

    order = min(order, DEFAULT_ORDER)
    matrix, sides, _ = normal_equations(crop, crop.disc, order)
    if not sides.any():
        return np.zeros(order + 1, dtype=np.complex128)
    q = zernike_indices(order)[1]
    cosines = np.flatnonzero(q >= 0)
    q = q[cosines]
    sines = cosines - q
    count = 4 * max(order, 4)
    losses = np.empty(count)
    cos_cos, cos_sin, sin_sin = (
        matrix[np.ix_(*places)] for places in ((cosines, cosines), (cosines, sines), (sines, sines))
    )
    for index in range(count):
        cos, sin = np.cos(q * (math.pi * index / count)), np.sin(q * (math.pi * index / count))
        symmetric = cos[:, None] * (cos_cos * cos + cos_sin * sin)
        symmetric += sin[:, None] * (cos_sin.T * cos + sin_sin * sin)
        factor = cholesky(symmetric, lower=True, check_finite=False)
        side = sides[:, cosines] * cos + sides[:, sines] * sin
        fitted = solve_triangular(factor, side.T, lower=True, check_finite=False)
        losses[index] = 1 - np.vdot(fitted, fitted)
    series = np.fft.rfft(losses).conj() / count
    series[1:-1] *= 2
    return series
