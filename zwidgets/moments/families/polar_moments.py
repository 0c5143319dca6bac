"""The base of the radial families that the polar transform computes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures, check_real
from zwidgets.checks import Floats, Integers, Shape, check_integer, check_order, check_shape
from zwidgets.geometry import Disc, check_disc
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.families import polar_series
from zwidgets.moments.radial import RadialMoments, transform_finite
from zwidgets.moments.transforms import polar, radial_tables
from zwidgets.moments.transforms.radial_tables import RadialBasis

_RADII_AT_A_TIME = 2048


@dataclass(frozen=True, eq=False, repr=False)
class PolarMoments(RadialMoments):
    """Moments of a family R_pq(rho) exp(j q phi). A subclass sets `basis` and nothing else."""

    basis: ClassVar[RadialBasis]

    @classmethod
    def of(
        cls,
        image: ArrayLike,
        order: int,
        *,
        disc: Disc | None = None,
        channel_axis: int | None = None,
    ) -> Self:
        """The moments of `image` in this family; the arguments are those of `zernike_moments`."""
        order, pictures = check_order(order), check_pictures(image, channel_axis)
        shape = pictures.shape[-2], pictures.shape[-1]
        disc = check_disc(disc, shape)
        values = transform_finite(partial(polar.analyze, basis=cls.basis), pictures, disc, order)
        return cls(values, order, shape, "polar", channel_axis, disc)

    @classmethod
    def radial(cls, p: int, q: int, rho: ArrayLike) -> Floats:
        """The radial polynomial R_pq at radii `rho` between 0 and 1, in the shape of `rho`."""
        count = cls._rank(p, q) + 1
        radii = check_real(rho, "rho").astype(np.float64)
        if not ((radii >= 0) & (radii <= 1)).all():
            raise ValueError(f"rho must lie between 0 and 1, got {radii.min()} to {radii.max()}")
        flat, values = radii.ravel(), np.empty(radii.size)
        for start in range(0, flat.size, _RADII_AT_A_TIME):
            part = slice(start, start + _RADII_AT_A_TIME)
            values[part] = cls.basis.polynomials(abs(q), count, flat[part])[-1]
        return values.reshape(radii.shape)[()]

    @classmethod
    def function(
        cls, p: int, q: int, shape: Shape, *, disc: Disc | None = None
    ) -> NDArray[np.complex128]:
        """R_pq(rho) exp(j q phi) at the pixel centres of `shape`; zero outside the disc."""
        shape = check_shape(shape)
        return disc_function(partial(cls.radial, p, q), q, shape, check_disc(disc, shape))

    @classmethod
    def _rank(cls, p: int, q: int) -> int:
        """The place of R_pq among the polynomials of its q."""
        p, q = check_order(p, "p"), check_integer(q, "q", -MAX_ORDER, MAX_ORDER)
        degrees = cls.basis.degrees(abs(q), p)
        if p not in degrees:
            raise ValueError(f"{cls.__name__} has no function with p={p} and q={q}")
        return degrees.index(p)

    @property
    def indices(self) -> tuple[Integers, Integers]:
        return radial_tables.layout(self.basis, self.order)[:2]

    @property
    def degrees(self) -> Integers:
        p, q = self.indices
        return np.maximum(p, np.abs(q))

    def _norms(self) -> Floats:
        return radial_tables.norms(self.basis, self.order)

    def _evaluate(self, shape: Shape) -> Floats:
        return polar_series.synthesize(self.values, *self._grid(shape), self.order, self.basis)

    def _mean_squared_errors(self, pictures: NDArray[Any]) -> Floats:
        errors = np.empty((*self.values.shape[:-1], self.order + 1))
        for index in np.ndindex(errors.shape[:-1]):
            errors[index] = polar_series.mean_squared_errors(
                self.values[index], pictures[index], *self._grid(self.shape), self.order, self.basis
            )
        return errors

    def _grid(self, shape: Shape) -> tuple[Floats, Floats]:
        """x and y of `shape`, written so that mirrored pixels get exactly opposite ones."""
        down, across = (
            ((np.arange(new) - (new - 1) / 2) * (old / new) + ((old - 1) / 2 - middle))
            / self.disc.radius
            for new, old, middle in zip(shape, self.shape, self.disc.center, strict=True)
        )
        return across, -down


def disc_function(
    radial: Callable[[Floats], Floats], q: int, shape: Shape, disc: Disc
) -> NDArray[np.complex128]:
    """radial(rho) exp(j q phi) on a disc. The centre has no angle; it gets 0 unless q is 0."""
    (x, y), inside = disc.coordinates(shape), disc.mask(shape)
    z = (x + 1j * y)[inside]
    radii, which = np.unique(np.minimum(np.abs(z), 1), return_inverse=True)
    picture = np.zeros(shape, dtype=np.complex128)
    picture[inside] = radial(radii)[which] * np.exp(1j * q * np.angle(z)) * ((z != 0) | (q == 0))
    return picture
