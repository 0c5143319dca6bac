"""Zernike moments of a disc, after Pawlak, Panesar and Korytkowski (2020), section 3."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures
from zwidgets.checks import Floats, Integers, Shape, check_choice, check_order
from zwidgets.geometry import Disc, check_disc
from zwidgets.moments.radial import RadialMoments, transform_finite
from zwidgets.moments.transforms import chords
from zwidgets.moments.zernike_functions import (
    SCHEMES,
    scheme_numbers,
    zernike_indices,
    zernike_norms,
)

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("area", "midpoint", "polar")


@dataclass(frozen=True, eq=False, repr=False)
class ZernikeMoments(RadialMoments):
    """Zernike moments. `moments[p, q]` is the complex Z_pq, for q of either sign.

    Z_pq is (p + 1) / pi times the integral of f R_pq(rho) exp(-j q phi) over the unit disc, so a
    constant picture of 1 has Z_00 = 1.
    """

    @property
    def indices(self) -> tuple[Integers, Integers]:
        return zernike_indices(self.order)

    def coefficients(self, scheme: str = "noll") -> "pd.Series[float] | pd.DataFrame":
        """The real coefficients as optics numbers them. Sine terms take y upwards.

        Parameters
        ----------
        scheme
            "noll" (from 1) and "ansi" (from 0) use modes of unit RMS. "fringe" (from 1) uses modes
            of unit peak; its numbers have gaps, since it does not count degree by degree.

        Returns
        -------
        Series or DataFrame
            Indexed by the scheme's number; a column per picture and channel if there are several.
        """
        import pandas as pd

        check_choice(scheme.lower() if isinstance(scheme, str) else scheme, "scheme", SCHEMES)
        scheme = scheme.lower()
        index = pd.Index(scheme_numbers(*self.indices, scheme), name=scheme)
        values = self.values / (self._norms() if scheme == "fringe" else np.sqrt(np.pi))
        if values.ndim == 1:
            return pd.Series(values, index, name="coefficient").sort_index()
        return pd.DataFrame(values.reshape(-1, len(index)).T, index).sort_index()

    def _norms(self) -> Floats:
        return zernike_norms(*self.indices)

    def _partners(self) -> Integers:
        q = self.indices[1]
        return np.arange(len(q)) - q

    def _evaluate(self, shape: Shape) -> Floats:
        return chords.synthesize(self.values, self.disc, shape, self.order, self.shape)

    def _mean_squared_errors(self, pictures: NDArray[Any]) -> Floats:
        return chords.mean_squared_errors(self.values, pictures, self.disc, self.order)


def zernike_moments(
    image: ArrayLike,
    order: int,
    *,
    disc: Disc | None = None,
    method: str = "area",
    channel_axis: int | None = None,
) -> ZernikeMoments:
    """Zernike moments of the part of a picture that lies in a disc.

    Parameters
    ----------
    image
        (..., rows, columns); leading axes are a stack. Values are used as given. NaN is allowed
        only in pixels whose centres lie outside the disc; `fit` handles other missing pixels.
    order
        The highest degree p, up to 500.
    disc
        Default: the inscribed disc. Any part of it beyond the picture counts as zero.
    method
        "area" integrates over each pixel exactly, as a flat square. "midpoint" samples the
        functions at pixel centres, as most libraries do, and fails at high orders. "polar"
        resamples the picture on a polar tiling and integrates over its sectors.
    channel_axis
        The colour axis, if there is one.

    Examples
    --------
    >>> moments = zernike_moments(np.ones((64, 64)), 60)
    >>> round(float(moments[0, 0].real), 12), bool(moments.magnitudes[1:].max() < 1e-12)
    (1.0, True)
    """
    order = check_order(order)
    check_choice(method, "method", METHODS)
    pictures = check_pictures(image, channel_axis)
    shape = pictures.shape[-2:]
    disc = check_disc(disc, shape)
    if method == "polar":
        from zwidgets.moments.transforms import polar

        transform = partial(polar.analyze, basis=polar.ZERNIKE)
    else:
        transform = partial(chords.analyze, method=method)
    values = transform_finite(transform, pictures, disc, order)
    return ZernikeMoments(values, order, shape, method, channel_axis, disc)
