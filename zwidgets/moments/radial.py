"""Moments on a disc whose functions are R(rho) exp(j q phi): turning and mirroring are exact."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Integers, check_integer, check_number
from zwidgets.geometry import Disc
from zwidgets.moments.base import Moments, check_pair, refuse_non_finite

_ROUNDING = 1e-24  # a flat picture's energy without its mean is below this, relative to its peak


class Turn:
    """Turns real coefficients anticlockwise. `partners[i]` is the place of entry i's (p, -q)."""

    def __init__(self, q: Integers, partners: Integers, angle: float) -> None:
        self.cosines, self.sines, self.partners = np.cos(q * angle), np.sin(q * angle), partners

    def apply(self, values: Floats) -> Floats:
        return values * self.cosines - values.take(self.partners, axis=-1) * self.sines

    def undo(self, values: Floats) -> Floats:
        return values * self.cosines + values.take(self.partners, axis=-1) * self.sines


@dataclass(frozen=True, eq=False, repr=False)
class DiscMoments(Moments):
    """Complex-valued moments on a disc.

    Attributes
    ----------
    disc
        Where the unit disc lies in the picture.
    """

    disc: Disc

    @property
    def complex(self) -> NDArray[np.complex128]:
        raise NotImplementedError

    @property
    def magnitudes(self) -> Floats:
        """The absolute values of `complex`: unchanged when the picture is turned or mirrored."""
        return np.abs(self.complex)

    @property
    def support(self) -> Booleans:
        return self.disc.mask(self.shape)

    def _complex_columns(self, p: Integers, q: Integers) -> dict[str, NDArray[Any]]:
        moments = self.complex
        columns = {"p": p, "q": q, "real": moments.real, "imag": moments.imag}
        return columns | {"magnitude": abs(moments), "phase_degrees": np.angle(moments, deg=True)}

    def _summary(self) -> dict[str, object]:
        return super()._summary() | {"disc": self.disc}


@dataclass(frozen=True, eq=False, repr=False)
class RadialMoments(DiscMoments):
    """Moments of a radial family.

    In `indices`, (p, q) with q >= 0 is the cosine term and (p, -q) the sine term.
    """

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
    def phases(self) -> Floats:
        """arg Z_pq in radians for q >= 0, (..., pairs); 0 or pi where q = 0."""
        return np.angle(self.complex)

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
        turn = Turn(self.indices[1], self._partners(), check_number(angle, "angle"))
        return replace(self, values=turn.apply(self.values))

    def mirrored(self, angle: float) -> Self:
        """The moments of the picture mirrored in the line through the centre at `angle` radians."""
        flipped = replace(self, values=np.where(self.indices[1] < 0, -self.values, self.values))
        return flipped.rotated(2 * check_number(angle, "angle"))

    def symmetrized(
        self, angle: float | None = None, *, folds: int | None = None, strength: float = 1.0
    ) -> Self:
        """The nearest symmetric moments, or a blend with them. `fit` also fills holes.

        Parameters
        ----------
        angle
            The mirror axis in radians, if there is one.
        folds
            The order of rotational symmetry, if there is one. Give this, `angle` or both.
        strength
            The share of the asymmetric part that is removed, from 0 to 1.
        """
        strength = check_number(strength, "strength", 0, 1)
        if angle is None and folds is None:
            raise ValueError(
                "name the symmetry: a mirror's angle, folds= or both; "
                "zwidgets.symmetry_axis finds the angle"
            )
        folds = 1 if folds is None else check_integer(folds, "folds", 1)
        kept = self.values * (self.indices[1] % folds == 0)
        if angle is not None:
            kept = (kept + replace(self, values=kept).mirrored(angle).values) / 2
        return replace(self, values=strength * kept + (1 - strength) * self.values)

    def asymmetry(self, angle: float | None = None, *, folds: int | None = None) -> Any:
        """The distance to `symmetrized(angle, folds=folds)`, over the norm without the mean.

        It runs from 0 (symmetric, or flat) to 1, is not corrected for noise, and has one value per
        picture of a stack; colour channels count together.
        """
        axes = -1 if self.channel_axis is None else (-2, -1)
        largest = np.abs(self.values).max(axis=axes, keepdims=True)
        unit = replace(self, values=self.values / np.where(largest > 0, largest, 1))
        distance = np.sum((unit.values - unit.symmetrized(angle, folds=folds).values) ** 2, axes)
        energy = np.sum(unit.values[..., 1:] ** 2, axes)
        return np.sqrt(np.where(energy > _ROUNDING, distance / (energy + _ROUNDING**2), 0))[()]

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
        cosine, sine = self.real_form
        return self._complex_columns(*self.pairs) | {"A": cosine, "B": sine}


def transform_finite(
    transform: Callable[[NDArray[Any], Disc, int], Floats],
    pictures: NDArray[Any],
    disc: Disc,
    order: int,
) -> Floats:
    """`transform(pictures, disc, order)`, or an error if a pixel in the disc is not finite.

    A pixel can overlap the disc while its centre lies outside. If it is missing, it takes the value
    of the nearest pixel inside. Pixels are only scanned if the result is not finite.
    """
    values = transform(pictures, disc, order)
    if np.count_nonzero(np.isfinite(values)) == values.size:  # a microsecond quicker than `all`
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
