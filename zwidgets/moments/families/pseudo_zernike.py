"""Pseudo-Zernike moments: Zernike's without the rule that p - q is even."""

from numpy.typing import ArrayLike

from zwidgets.geometry import Disc
from zwidgets.moments.families.polar_moments import PolarMoments
from zwidgets.moments.transforms.radial_tables import RadialBasis, jacobi


class PseudoZernikeMoments(PolarMoments):
    """Moments for |q| <= p, with R_pq = rho^|q| P_(p-|q|)^(0, 2|q|+1)(2 rho - 1)."""

    basis = RadialBasis(
        degrees=lambda q, order: range(q, order + 1),
        polynomials=lambda q, count, rho: jacobi(count, 2 * q + 1, 2 * rho - 1, rho**q),
    )


def pseudo_zernike_moments(
    image: ArrayLike, order: int, *, disc: Disc | None = None, channel_axis: int | None = None
) -> PseudoZernikeMoments:
    """Pseudo-Zernike moments, by exact integrals over a polar tiling.

    `moments[p, q]` is (p + 1) / pi times the integral of the picture against
    R_pq(rho) exp(-j q phi) over the unit disc.

    Parameters
    ----------
    order
        The highest p. There are (order + 1)^2 real values.
    image, disc, channel_axis
        As for `zernike_moments`.

    Examples
    --------
    >>> import numpy as np
    >>> moments = pseudo_zernike_moments(np.ones((40, 40)), 3)
    >>> moments.values.shape, round(float(moments[0, 0].real), 12)
    ((16,), 1.0)
    """
    return PseudoZernikeMoments.of(image, order, disc=disc, channel_axis=channel_axis)
