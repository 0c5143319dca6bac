"""A picture's noise, as the choice of an order or a penalty needs it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.second_differences import variance_of_known
from zwidgets.noise.bands import at_frequencies, per_pixel
from zwidgets.noise.differences import Differences, noise_differences, robust_noise
from zwidgets.noise.shoulder import correlated_noise

# A Zernike function of degree p oscillates at p / radius times one of these equally common factors.
# They come from rays that run evenly over a hemisphere, seen from above.
_NODES = (np.arange(6) + 0.5) / 6
_ZERNIKE_STRETCHES = np.hypot(
    np.cos(_NODES * math.pi / 2) / _NODES[:, None], np.sin(_NODES * math.pi / 2)
).ravel()


class Noise(NamedTuple):
    """The result of `estimate_noise`."""

    level: float  # the standard deviation where the picture is not blank
    mean_variance: float  # of the white part, over all pixels: blank parts have none
    windows: int  # usable 3 x 3 neighbourhoods per channel
    excess: Floats | None = None  # what correlation adds to that at each of `FREQUENCIES`

    @property
    def total_variance(self) -> float:
        """`mean_variance` with the correlated part."""
        return self.mean_variance + (0.0 if self.excess is None else per_pixel(self.excess))

    def in_waves(self, frequencies: Floats) -> Floats:
        """The variance in functions that mix `frequencies` (..., count), in radians per pixel.

        White noise has its variance per pixel in every function.
        """
        if self.excess is None:
            return np.full(frequencies.shape[:-1], self.mean_variance)
        seen = np.sinc(np.minimum(frequencies / 4.6, 0.999))  # pixels average out finer waves
        excess = np.average(at_frequencies(self.excess, frequencies), axis=-1, weights=seen)
        return self.mean_variance + excess

    def in_zernike(self, order: int, radius: float) -> Floats:
        """`in_waves` for the Zernike functions of each degree, on a disc of `radius` pixels."""
        return self.in_waves(zernike_frequencies(order, radius))


def zernike_frequencies(order: int, radius: float) -> Floats:
    """(order + 1, count): the frequencies that the functions of each degree mix in equal parts."""
    return np.outer(np.arange(order + 1) / radius, _ZERNIKE_STRETCHES)


def estimate_noise(
    channels: Iterable[Floats], weights: Floats | None = None, cautious: bool = False
) -> Noise:
    """A robust estimate, averaged over channels (rows, columns) with NaN for unused pixels.

    With `weights`, the inverses of the pixels' relative variances, it is that at a weight of 1.

    `cautious` lowers `mean_variance` where coarser differences exceed the finest. Part of the
    finest may then be texture, and cutting that off costs more than keeping as much noise.
    """
    pictures = list(channels)
    variances, shares, rises, textures, windows = np.zeros((5, len(pictures)))
    for index, picture in enumerate(pictures):
        found = noise_differences(picture, weights)
        variances[index] = robust_noise(found.values, overwrite=True) ** 2
        windows[index] = found.windows
        shares[index] = found.values.size / max(found.windows, 1)
        if found.bends > 0:
            finest = max(variances[index], 1e-9 * found.bends)
            rises[index] = found.bends / finest - 1 - 5 / math.sqrt(found.values.size)
            if cautious and rises[index] > 0:
                textures[index] = _texture(picture, found, finest, rises[index])
    level, count = math.sqrt(variances.mean()), int(windows[-1])

    # In colour, white noise in the brightness can hide correlated noise in the hues.
    is_white = rises.max() <= 0 and len(pictures) != 3
    # Where most of the picture is blank, the rest may be nothing but edges.
    if is_white or shares.mean() < 0.5 or (excess := correlated_noise(pictures)) is None:
        lowering = (1 + textures) ** (1 / np.maximum(shares, 0.02))
        return Noise(level, float(np.mean(variances * shares / lowering)), count)
    if weights is not None:
        excess *= np.median(weights[weights > 0])
    level = math.hypot(level, math.sqrt(per_pixel(excess)))
    return Noise(level, float(np.mean(variances * shares)), count, excess * shares.mean())


def _texture(picture: Floats, found: Differences, finest: float, rise: float) -> float:
    """The likely ratio of texture to noise in the variance `finest`, from 0 to 2.

    `rise` is the share by which `found.bends` exceeds that, beyond chance. The factors are fitted
    to the regret of `select_order` on photographs.
    """
    # Where the rise is much of all that the picture holds, its spectrum is flat, as that of grass.
    whole = max(variance_of_known(as_input(picture)) - finest, 0.3 * finest)
    flatness = min((found.bends - finest) / whole, 1.0)
    # Texture goes on rising to the next scale, where mildly correlated noise levels off.
    next_rise = max(found.steps / found.bends - 1, 0.0)
    return min((0.8 + 8 * flatness) * rise, 5 * next_rise, 2.0)
