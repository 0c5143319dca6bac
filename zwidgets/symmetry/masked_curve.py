"""Asymmetry where pixels are missing: how much worse a symmetric fit is than a free one."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.symmetry.mirror_curve import Series
from zwidgets.kernels.symmetry.symmetric_fits import explained_by_mirrors
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.gram import Gram
from zwidgets.symmetry.cropping import DEFAULT_ORDER, DiscCrop
from zwidgets.symmetry.pairs import unit_length

_SMOOTHING = 1e-5  # times p (p + 2): enough to bridge a hole, too little to move an axis


def masked_series(crop: DiscCrop, values: Floats, order: int) -> Series:
    """The squared index at every angle, as a Fourier series through fits at 4 x order angles.

    `values` are the moments of the crop, in which the holes' mirror images count.
    Order 20 is enough to tell the minima apart, and the cost grows as the order to the power 7.
    """
    from scipy.linalg import cholesky, solve_triangular

    order, disc = min(order, DEFAULT_ORDER), crop.disc
    p, q = zernike_indices(order)
    sides = unit_length(values[:, : len(p)])[0]
    if not sides.any():
        return np.zeros(order + 1, dtype=np.complex128)
    equations = np.vstack([Gram(crop.weights(disc), disc, order).matrix(), sides])
    equations[np.diag_indices(len(p))] += _SMOOTHING * p * (p + 2)
    factor = cholesky(equations[: len(p)].T, lower=True, check_finite=False)
    free = solve_triangular(factor, sides.T, lower=True, check_finite=False)
    cosines, count = np.flatnonzero(q >= 0), 4 * max(order, 4)
    losses = 1 - explained_by_mirrors(equations, cosines, q[cosines], count) / np.vdot(free, free)
    series = np.fft.rfft(losses).conj() / count
    series[1:-1] *= 2
    return series
