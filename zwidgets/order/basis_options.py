"""What every error curve shares: a basis, its options and the range of orders."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers, Shape, check_choice, check_order
from zwidgets.geometry import Disc, check_disc
from zwidgets.limits import MAX_ORDER
from zwidgets.moments import legendre
from zwidgets.moments.base import Moments, sum_to_orders
from zwidgets.moments.zernike import zernike_moments

DEFAULT_MAX_ORDER = 100
# The squares of values, and of their rounding errors, must be representable.
_SMALLEST, MAX_VALUE = 1e-120, 1e120


@dataclass(frozen=True)
class BasisOptions:
    """Checked options. `disc` is None for Legendre moments."""

    shape: Shape
    order: int
    summation: str
    method: str
    disc: Disc | None

    @staticmethod
    def checked(
        shape: Shape, basis: str, max_order: int | None, summation: str, method: str, disc: Any
    ) -> "BasisOptions":
        check_choice(summation, "summation", legendre.SUMMATIONS)
        if check_choice(basis, "basis", ("legendre", "zernike")) == "legendre":
            check_choice(method, "method", legendre.METHODS)
            if disc is not None:
                raise ValueError(f'disc={disc!r} needs basis="zernike"; Legendre moments have none')
            width = min(shape)
        else:
            check_choice(method, "method", ("area", "midpoint"))
            if summation != "triangular":
                raise ValueError(f'summation={summation!r} needs basis="legendre"')
            disc = check_disc(disc, shape)
            width = math.ceil(2 * disc.radius)
        if max_order is None:
            max_order = min(width - 1, DEFAULT_MAX_ORDER)
        return BasisOptions(shape, check_order(max_order, "max_order"), summation, method, disc)

    @property
    def pixel_area(self) -> float:
        """dx dy, on the square [-1, 1] x [-1, 1] or the unit disc."""
        return 4 / math.prod(self.shape) if self.disc is None else self.disc.radius**-2

    @property
    def finest_order(self) -> int:
        """The order that resolves single pixels everywhere, or the highest that there is."""
        width = max(self.shape) if self.disc is None else math.ceil(2 * self.disc.radius)
        return min(2 * width, MAX_ORDER)

    def moments(self, pictures: NDArray[Any], channel_axis: int | None = None) -> Moments:
        options: dict[str, Any] = {"method": self.method, "channel_axis": channel_axis}
        if self.disc is None:
            options["summation"] = self.summation
            return legendre.legendre_moments(pictures, self.order, **options)
        return zernike_moments(pictures, self.order, disc=self.disc, **options)


def running_sums(terms: Floats, moments: Moments) -> Floats:
    """Sum `terms`, one per moment, up to each order; colour channels are averaged."""
    sums = sum_to_orders(terms, moments.degrees)
    return sums if sums.ndim == 1 else sums.reshape(-1, sums.shape[-1]).mean(axis=0)


def running_counts(moments: Moments) -> Integers:
    """The number of moments up to each order."""
    return moments.degrees.searchsorted(np.arange(moments.order + 1), side="right")


def running_energies(moments: Moments) -> Floats:
    """The sum of the squared moments up to each order, without the one that holds the mean."""
    terms = moments.values**2
    terms[..., 0] = 0
    return running_sums(terms, moments)


def check_scale(values: NDArray[Any], name: str) -> float:
    """Return the largest magnitude, if squared errors of that size can be represented."""
    peak = max(abs(float(values.max())), abs(float(values.min())))
    if not math.isfinite(peak):
        raise ValueError(f"{name} holds NaN or infinity where errors are measured; fill them in")
    if peak and not _SMALLEST <= peak <= MAX_VALUE:
        raise ValueError(
            f"{name} has values of size {peak:.0e}, whose squared errors cannot be represented; "
            f"scale it to between {_SMALLEST:.0e} and {MAX_VALUE:.0e}"
        )
    return peak
