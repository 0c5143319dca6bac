"""Complex moments, after Pawlak, Panesar and Korytkowski (2020), equations (4) and (5).

z^p conj(z)^q is rho^(p+q) exp(j (p-q) phi), and a power of rho is a mean of Zernike polynomials
with positive weights. So converting from Zernike moments is stable, and converting back is not.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.checks import Floats, Shape, check_order, check_shape
from zwidgets.geometry import Disc
from zwidgets.moments.base import check_pair
from zwidgets.moments.families.polar_moments import disc_function
from zwidgets.moments.families.power_moments import PowerMoments
from zwidgets.moments.radial import DiscMoments
from zwidgets.moments.zernike import ZernikeMoments, zernike_moments
from zwidgets.moments.zernike_functions import zernike_norms

_ONE_PRODUCT = 20  # up to this order, one dense product is quicker than one for each frequency


@dataclass(frozen=True, eq=False, repr=False)
class ComplexMoments(DiscMoments, PowerMoments):
    """Complex moments. `moments[p, q]` is C_pq, the integral of f z^p conj(z)^q, with z = x + j y.

    C_qp is the conjugate of C_pq. For p > q, `values` holds its real part at (p, q) and its
    imaginary part at (q, p).
    """

    @property
    def complex(self) -> NDArray[np.complex128]:
        """C_pq for each of `indices`, (..., count)."""
        p, q = self.indices
        here, turn = np.arange(len(p)), p - q
        real, imaginary = here - np.minimum(turn, 0), here - np.maximum(turn, 0)
        return self.values[..., real] + 1j * np.sign(turn) * self.values[..., imaginary]

    def __getitem__(self, index: tuple[int, int]) -> Any:
        return self.complex[..., self._position(*check_pair(index, "p, q"))][()]

    def rotated(self, angle: float) -> Self:
        """The moments of the picture turned anticlockwise by `angle` radians about the centre."""
        return replace(self, values=self._in_zernike_layout(self.values).rotated(angle).values)

    def mirrored(self, angle: float) -> Self:
        """The moments of the picture mirrored in the line through the centre at `angle` radians."""
        return replace(self, values=self._in_zernike_layout(self.values).mirrored(angle).values)

    def _in_zernike_layout(self, values: Floats) -> ZernikeMoments:
        """(p, q) stands where Zernike's (p + q, p - q) does, and has the same angular factor."""
        facts = self.order, self.shape, self.method, self.channel_axis
        return ZernikeMoments(values, *facts, self.disc)

    def _condition(self, order: int) -> float:
        return _condition(order)

    def _orthogonalized(self) -> ZernikeMoments:
        return self._in_zernike_layout(_convert(self.values, self.order, to_powers=False))

    def _columns(self) -> dict[str, NDArray[Any]]:
        return self._complex_columns(*self.indices)


def complex_moments(
    image: ArrayLike,
    order: int,
    *,
    disc: Disc | None = None,
    method: str = "area",
    channel_axis: int | None = None,
) -> ComplexMoments:
    """Complex moments: the integrals of a picture against z^p conj(z)^q over the unit disc.

    Parameters
    ----------
    order
        The highest p + q.
    image, disc, method, channel_axis
        As for `zernike_moments`.

    Examples
    --------
    >>> moments = complex_moments(np.ones((16, 16)), 2)
    >>> round(float(moments[1, 1].real / np.pi), 12)
    0.5
    """
    zernike = zernike_moments(image, order, disc=disc, method=method, channel_axis=channel_axis)
    with np.errstate(over="ignore", invalid="ignore"):
        if zernike.order <= _ONE_PRODUCT:
            values = zernike.values @ _conversion(zernike.order)
        else:
            values = _convert(zernike.values, zernike.order, to_powers=True)
    if not np.isfinite(values).all():
        raise ValueError("image has values so large that its moments overflow; scale it down")
    return ComplexMoments(values, zernike.order, zernike.shape, method, channel_axis, zernike.disc)


def complex_basis(p: int, q: int, shape: Shape) -> NDArray[np.complex128]:
    """z^p conj(z)^q at the pixel centres of `shape`; zero outside the inscribed disc."""
    p, q, shape = check_order(p, "p"), check_order(q, "q"), check_shape(shape)
    return disc_function(lambda rho: rho ** (p + q), p - q, shape, Disc.inscribed(shape))


def _convert(values: Floats, order: int, to_powers: bool) -> Floats:
    """Each angular frequency m has its own triangular matrix between degrees m, m + 2, ..."""
    converted = np.empty_like(values)
    for m in range(order + 1):
        degrees = np.arange(m, order + 1, 2)
        places = (degrees * (degrees + 2) + np.array([[m], [-m]])) // 2
        table = _powers_in_zernike(m, order) if to_powers else _zernike_in_powers(m, order)
        converted[..., places] = values[..., places] @ table.T
    return converted


@lru_cache(maxsize=8)
def _conversion(order: int) -> Floats:
    """`_convert` to powers, as one matrix."""
    return _convert(np.eye((order + 1) * (order + 2) // 2), order, to_powers=True)


@lru_cache(maxsize=128)
def _powers_in_zernike(m: int, order: int) -> Floats:
    """[s, k]: the coefficient of the orthonormal R_(m+2k),m in rho^(m+2s)."""
    k = np.arange((order - m) // 2 + 1)
    s = k[:, None]
    steps = np.where(k == 0, 1 / (m + s + 1), np.maximum(s - k + 1, 0) / (m + s + k + 1))
    return np.cumprod(steps, axis=1) * (m + 2 * k + 1) * zernike_norms(m + 2 * k, m)


def _zernike_in_powers(m: int, order: int) -> Floats:
    """The inverse of `_powers_in_zernike`, built directly because inverting it is ill-posed."""
    s = np.arange((order - m) // 2 + 1)
    k = s[:, None]
    lowest = np.cumprod(np.where(k == 0, 1.0, -(m + k) / np.maximum(k, 1)), axis=0)
    steps = np.where(s == 0, lowest, -np.maximum(k - s + 1, 0) * (m + k + s))
    steps[:, 1:] /= s[1:] * (m + s[1:])
    return np.cumprod(steps, axis=1) / zernike_norms(m + 2 * k, m)


@lru_cache(maxsize=256)
def _condition(order: int) -> float:
    forth, back = (
        max(np.linalg.norm(table(m, order), 2) for m in range(order + 1))
        for table in (_powers_in_zernike, _zernike_in_powers)
    )
    return float(forth * back)
