"""A picture's power in bands of frequency, from the cosine transforms of small patches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.patch_spectra import BANDS, SIDE, halved, patch_spectra

_SCALES = (1, 2, 4, 8, 16)  # the sides of the blocks that the picture is reduced by
_MOST_PATCHES = 400  # at each scale
_FEWEST_PIXELS = 150

_COSINES = np.cos(np.outer(np.arange(SIDE), np.arange(SIDE) + 0.5) * (math.pi / SIDE))
_COSINES /= np.linalg.norm(_COSINES, axis=1, keepdims=True)
_TRANSFORM = np.kron(_COSINES, _COSINES)
_RADII = np.hypot(*np.indices((SIDE, SIDE))).ravel()
# (band, cosine): half an octave each, the finest first.
_MEMBERS = np.digitize(_RADII, [8, 5.6, 4, 2.8, 2]) == np.arange(BANDS)[:, None]
_SIZES = _MEMBERS.sum(axis=1)
_SHARES = (_MEMBERS / _SIZES[:, None]).reshape(BANDS, SIDE, SIDE)
_NEIGHBOURS = (np.eye(BANDS, k=1) + np.eye(BANDS, k=-1)) * np.sqrt(_SIZES)
_OPPONENTS = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])


def _new_bands(scale: int) -> slice:
    """A reduced picture adds its two coarsest bands, which are nearly free of aliasing."""
    return slice(0 if scale == 1 else 3, None)


FREQUENCIES = np.concatenate(  # radians per pixel, falling
    [(_MEMBERS @ _RADII / _SIZES)[_new_bands(s)] * math.pi / (SIDE * s) for s in _SCALES]
)


@dataclass(frozen=True, eq=False)
class Patches:
    """An even sample of the patches of one component that are whole and not blank."""

    cosines: Floats  # (patches, 64), scaled so that white noise keeps its variance
    bands: Floats  # (BANDS, patches): their mean squares
    scale: int
    pixels: float  # how many of the reduced picture's pixels they cover

    @property
    def counts(self) -> Floats:
        """The number of independent values in each band."""
        return _SIZES[_new_bands(self.scale)] * (self.pixels / SIDE**2)

    def powers(self, share: float) -> Floats:
        """In each band, the mean square over the `share` of the patches that is flattest.

        Flatness is judged in the two neighbouring bands, so that it does not pick low noise.
        """
        count = math.ceil(share * len(self.cosines))
        return self._flattest_sums[:, count - 1] / count

    @cached_property
    def _flattest_sums(self) -> Floats:
        ranked = np.sort(self.bands)
        usual = ranked[:, len(self.cosines) // 2] + (1e-9 * ranked[:, -1].max() + 1e-300)
        new = _new_bands(self.scale)
        order = (_NEIGHBOURS[new] @ (self.bands / usual[:, None])).argsort()
        return self.bands[np.arange(BANDS)[new, None], order].cumsum(axis=1)

    def smoother_half(self) -> "Patches":
        """Those with the least slope and curvature, which leak into every band."""
        bends = np.sum(self.cosines[:, (_RADII > 0) & (_RADII < 2.8)] ** 2, axis=1)
        kept = bends.argsort()[: (len(bends) + 1) // 2]
        return Patches(self.cosines[kept], self.bands[:, kept], self.scale, self.pixels / 2)

    @property
    def layout(self) -> float:
        """The power in the patches' levels and slopes."""
        levels, across, down = (self.cosines[:, index] for index in (0, 1, SIDE))
        levels = levels - levels.mean()
        return float(levels @ levels + (across @ across + down @ down) / 2) / (2 * len(levels))

    @property
    def skewness(self) -> float:
        """The mean over the patches of that of their pixels, without level and slope."""
        detail = self.cosines * (_RADII > 1) @ _TRANSFORM
        detail /= np.sqrt(np.mean(detail * detail, axis=1, keepdims=True)) + 1e-300
        return float(np.mean(detail * detail * detail))


def patches_by_scale(channels: Sequence[Floats]) -> Iterator[list[Patches]]:
    """For each scale that has enough pixels, the patches of each component. NaN is left out.

    There are at most three channels. Three become brightness and two hues, which cameras and
    files filter differently.
    """
    mixing = _OPPONENTS if len(channels) == 3 else np.eye(len(channels))
    for scale in _SCALES:
        if scale > 1:
            channels = [halved(as_input(channel)) for channel in channels]
        rows, columns = (size - SIDE + 1 for size in channels[0].shape)
        if min(rows, columns) < 1:
            return
        step = int(math.sqrt(rows * columns / _MOST_PATCHES)) + 1 | 1  # odd, to miss JPEG's grid
        first, second, third = ([as_input(channel) for channel in channels] * 3)[:3]
        spectra, powers = patch_spectra(
            (first, second, third), mixing * scale, step, _COSINES, _SHARES
        )
        count = spectra.shape[1]
        pixels = min((math.sqrt(count) * step + SIDE - step) ** 2, count * SIDE**2)
        if pixels < _FEWEST_PIXELS:
            return
        cosines = spectra.reshape(len(channels), count, SIDE**2)
        yield [Patches(c, p, scale, pixels) for c, p in zip(cosines, powers, strict=True)]


def responses(frequencies: Floats) -> Floats:
    """(frequencies, bands): the share of each band's power that comes from near each frequency.

    `frequencies` rise by a constant factor.
    """
    waves = math.pi * ((np.arange(96) + 0.5) / 96) ** 2  # densest where the bands are narrowest
    borders = np.sqrt(frequencies[1:] * frequencies[:-1])
    places = borders.searchsorted(np.hypot(waves, waves[:, None]).ravel())
    shares = []
    for scale in _SCALES:
        phases = np.exp(1j * np.outer(np.arange(SIDE * scale), waves))
        gains = np.abs(_COSINES.repeat(scale, axis=1) @ phases) ** 2 * np.sqrt(waves)
        for members in _MEMBERS[_new_bands(scale)]:
            plane = gains.T @ members.reshape(SIDE, SIDE) @ gains
            shares.append(np.bincount(places, plane.ravel(), len(frequencies)) / plane.sum())
    return np.transpose(shares)


def at_frequencies(powers: Floats, frequencies: Floats) -> Floats:
    """Interpolate `powers`, one for each of `FREQUENCIES`."""
    return np.interp(frequencies, FREQUENCIES[::-1], powers[::-1] ** 0.25) ** 4


def per_pixel(powers: Floats) -> float:
    """The variance of a pixel under noise with `powers` at `FREQUENCIES`."""
    waves = (np.arange(32) + 0.5) * (math.pi / 32)
    return float(at_frequencies(powers, np.hypot(waves, waves[:, None])).mean())
