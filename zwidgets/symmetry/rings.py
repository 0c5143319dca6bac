"""A picture read on concentric rings, and the energy in each of their angular frequencies q."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.ring_samples import sample_rings
from zwidgets.resample import binned, blurred

MOST_PETALS = 24
_BLUR = 0.22  # of the spacing of the rings


class Count(NamedTuple):
    """A number of repeats, or 1, with their disc in the picture and their likeness."""

    folds: int
    disc: Disc
    likeness: float
    is_toothed: bool = False


@dataclass(frozen=True, eq=False)
class Rings:
    """Pixels (rows, columns, channels) to read on rings. With holes, the last channel is trust."""

    pixels: Floats
    has_holes: bool
    origin: Floats
    factor: float

    def series(self, centers: Floats, radii: Floats, angles: int) -> NDArray[np.complex64]:
        """(centres, channels, rings, q): each ring's Fourier series. Holes take its mean."""
        from scipy.fft import rfft

        values = np.empty((len(centers), self.pixels.shape[2], len(radii), angles), np.float32)
        places = np.zeros((len(centers), 4))
        places[:, : centers.shape[1]] = centers
        places[:, :2] = (places[:, :2] - self.origin) / self.factor
        sample_rings(self.pixels, as_input(places), as_input(radii / self.factor), values)
        if self.has_holes:
            values, trust = values[:, :-1], values[:, -1:]
            means = (values * trust).sum(-1, keepdims=True) / (trust.sum(-1, keepdims=True) + 1e-9)
            values = means + trust * (values - means)
        return rfft(values, norm="forward")


def rings_of(
    pixels: Floats, trust: Floats | None, origin: tuple[float, float], factor: int
) -> Rings:
    """From (channels, rows, columns), brought to a scale that single precision holds."""
    pixels = pixels - pixels.mean(axis=(1, 2), keepdims=True)
    pixels /= max(float(np.abs(pixels).max()), 1e-300)
    if trust is not None:
        pixels = np.concatenate([pixels, trust[None]])
    return Rings(as_input(pixels.transpose(1, 2, 0)), trust is not None, np.array(origin), factor)


def smoothed(rings: Rings, spacing: float) -> Rings:
    """For rings `spacing` pixels apart, between which a sharp edge would make waves of its own."""
    step = max(1, int(spacing / 2 / rings.factor))
    pixels, factor = binned(rings.pixels.transpose(2, 0, 1), None, step), rings.factor * step
    pixels = blurred(pixels, _BLUR * spacing / factor)
    origin = rings.origin + (factor - rings.factor) / 2
    return replace(rings, pixels=as_input(pixels.transpose(1, 2, 0)), origin=origin, factor=factor)


def ring_energies(series: NDArray[np.complex64], radii: Floats) -> Floats:
    """(centres, rings, q), each ring by its length. Those of q = 0 still hold the mean."""
    energies = np.square(series.real).sum(axis=1) + np.square(series.imag).sum(axis=1)
    energies[..., 1:] *= 2
    return energies * radii[:, None].astype(np.float32)


def disc_spectra(series: NDArray[np.complex64], radii: Floats) -> Floats:
    """(centres, rings, q): the energy within each ring, without the mean there."""
    spectra = ring_energies(series, radii).cumsum(axis=1)
    sums = (series[..., 0].real * radii).cumsum(axis=-1)
    spectra[..., 0] = np.maximum(spectra[..., 0] - np.square(sums).sum(axis=1) / radii.cumsum(), 0)
    return spectra
