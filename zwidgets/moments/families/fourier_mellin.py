"""Orthogonal Fourier-Mellin moments: one set of radial polynomials for every q."""

from numpy.typing import ArrayLike

from zwidgets.geometry import Disc
from zwidgets.moments.families.polar_moments import PolarMoments
from zwidgets.moments.transforms.radial_tables import RadialBasis, jacobi


class FourierMellinMoments(PolarMoments):
    """Moments for any p and q, with R_pq = P_p^(0, 1)(2 rho - 1)."""

    basis = RadialBasis(
        degrees=lambda q, order: range(order + 1),
        polynomials=lambda q, count, rho: jacobi(count, 1, 2 * rho - 1),
    )


def fourier_mellin_moments(
    image: ArrayLike, order: int, *, disc: Disc | None = None, channel_axis: int | None = None
) -> FourierMellinMoments:
    """Orthogonal Fourier-Mellin moments, by exact integrals over a polar tiling.

    `moments[p, q]` is (p + 1) / pi times the integral of the picture against
    R_p(rho) exp(-j q phi) over the unit disc.

    Parameters
    ----------
    order
        The highest p and the highest |q|. There are (order + 1) (2 order + 1) real values.
    image, disc, channel_axis
        As for `zernike_moments`.

    Examples
    --------
    >>> import numpy as np
    >>> moments = fourier_mellin_moments(np.ones((40, 40)), 3)
    >>> moments.values.shape, round(float(abs(moments[0, 3])), 12)
    ((28,), 0.0)
    """
    return FourierMellinMoments.of(image, order, disc=disc, channel_axis=channel_axis)
