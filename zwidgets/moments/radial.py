"""Moments on a disc whose functions are R(rho) exp(j q phi): turning and mirroring are exact."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Integers, check_number
from zwidgets.geometry import Disc
from zwidgets.moments.base import Moments, check_pair, refuse_non_finite


@dataclass(frozen=True, eq=False, repr=False)
class RadialMoments(Moments):
    """Moments of a radial family.

    In `indices`, (p, q) with q >= 0 is the cosine term and (p, -q) the sine term.

    Attributes
    ----------
    disc
        Where the unit disc lies in the picture.
    """

    disc: Disc

    @property
    def pairs(self) -> tuple[Integers, Integers]:
        """(p, q) with q >= 0: the index of `complex`, `magnitudes`, `phases` and `real_form`."""
        p, q = self.indices
        return p[q >= 0], q[q >= 0]

    @property
    def real_form(self) -> tuple[Floats, Floats]:
        """(A, B) such that the picture is the sum of (A cos(q phi) + B sin(q phi)) R_pq(rho)."""
        q = self.indices[1]
        plain = self.values / self._norms()
        sines = np.where(q > 0, plain[..., self._partners()], 0.0)
        return plain[..., q >= 0], sines[..., q >= 0]

    @property
    def complex(self) -> NDArray[np.complex128]:
        """Z_pq for q >= 0, (..., pairs). Z_p,-q is its conjugate."""
        return _complex_form(*self.real_form, self.pairs[1])

    @property
    def magnitudes(self) -> Floats:
        """|Z_pq| for q >= 0, (..., pairs): unchanged when the picture is turned or mirrored."""
        return np.abs(self.complex)

    @property
    def phases(self) -> Floats:
        """arg Z_pq in radians for q >= 0, (..., pairs); 0 or pi where q = 0."""
        return np.angle(self.complex)

    @property
    def support(self) -> Booleans:
        return self.disc.mask(self.shape)

    def __getitem__(self, index: tuple[int, int]) -> Any:
        p, q = check_pair(index, "p, q")
        degrees, repetitions = self.indices
        found = np.flatnonzero((degrees == p) & (repetitions == abs(q)))
        if not found.size:
            raise IndexError(f"{type(self).__name__} of order {self.order} has no moment {index}")
        place = found[0]
        cosine, sine = self.values[..., place], self.values[..., self._partners()[place]]
        return (_complex_form(cosine, np.sign(q) * sine, np.array(q)) / self._norms()[place])[()]

    def rotated(self, angle: float) -> Self:
        """The moments of the picture turned anticlockwise by `angle` radians about the centre."""
        turn = self.indices[1] * check_number(angle, "angle")
        partners = self.values[..., self._partners()]
        return replace(self, values=self.values * np.cos(turn) - partners * np.sin(turn))

    def mirrored(self, angle: float) -> Self:
        """The moments of the picture mirrored in the line through the centre at `angle` radians."""
        flipped = replace(self, values=np.where(self.indices[1] < 0, -self.values, self.values))
        return flipped.rotated(2 * check_number(angle, "angle"))

    def _norms(self) -> Floats:
        """The norm on the unit disc of R_pq cos(q phi) or R_pq sin(q phi), per entry."""
        raise NotImplementedError

    def _partners(self) -> Integers:
        """For each entry (p, q), the position of (p, -q)."""
        p, q = self.indices
        partners = np.empty_like(p)
        partners[np.lexsort((q, p))] = np.lexsort((-q, p))
        return partners

    def _columns(self) -> dict[str, NDArray[Any]]:
        (p, q), (cosine, sine), moments = self.pairs, self.real_form, self.complex
        return {
            "p": p,
            "q": q,
            "real": moments.real,
            "imag": moments.imag,
            "magnitude": np.abs(moments),
            "phase_degrees": np.angle(moments, deg=True),
            "A": cosine,
            "B": sine,
        }

    def _summary(self) -> dict[str, object]:
        return super()._summary() | {"disc": self.disc}


def transform_finite(
    transform: Callable[[NDArray[Any], Disc, int], Floats],
    pictures: NDArray[Any],
    disc: Disc,
    order: int,
) -> Floats:
    """`transform(pictures, disc, order)`, or an error if a pixel in the disc is not finite.

    A pixel can overlap the disc while its centre lies outside. If it is missing, it takes the value
    of the nearest pixel inside. Looking at the result first spares clean pictures a scan.
    """
    values = transform(pictures, disc, order)
    if np.isfinite(values).all():
        return values
    from scipy.ndimage import distance_transform_edt

    window, disc = disc.crop(pictures.shape[-2:], margin=2)
    pictures = pictures[..., *window]
    inside = disc.mask(pictures.shape[-2:])
    nearest = distance_transform_edt(~inside, return_distances=False, return_indices=True)
    values = transform(
        np.where(np.isfinite(pictures), pictures, pictures[..., *nearest]), disc, order
    )
    if not np.isfinite(values).all():
        refuse_non_finite(pictures[..., inside])
    return values


def _complex_form(cosine: Floats, sine: Floats, q: Integers) -> NDArray[np.complex128]:
    return np.where(q == 0, cosine, (cosine - 1j * sine) / 2)
