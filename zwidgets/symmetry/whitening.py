"""The noise under a window, whitened across colours."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.noise import (
    difference_map,
    estimate_noise,
    noise_differences,
    rms_noise,
    robust_noise,
)
from zwidgets.symmetry.cropping import DiscCrop, default_order

NOISELESS = "The picture shows no noise to compare with."


@dataclass(frozen=True, eq=False)
class WhitenedNoise:
    """The noise under a window, split into colour components that are uncorrelated.

    Attributes
    ----------
    whitening
        (components, channels): gives each component noise of variance 1 per pixel.
    levels
        (components,): their standard deviations, by the mean square. Texture raises them.
    finest
        The root of the variance per pixel, summed over the channels, by the median.
    differences, is_sampled
        (channels, rows, columns): a sample of each pixel's noise, or 0; and where there is one.
    freedom
        The degrees of freedom of each level.
    gap_factor
        The factor by which filled gaps raise the variance of a moment.
    crop, weights
        What all that was estimated from.
    """

    whitening: Floats
    levels: Floats
    finest: float
    differences: Floats
    is_sampled: Booleans
    freedom: float
    gap_factor: float
    crop: DiscCrop
    weights: Floats

    @cached_property
    def typical(self) -> float:
        """`finest`; for correlated noise, the white noise that disturbs the low moments as much."""
        if not self.levels.size:
            return 0.0
        scale, known = _largest(self.differences), known_pixels(self.crop, self.weights)
        known *= 1 / scale
        return math.hypot(self.finest, scale * _correlated_level(known, self.crop.disc.radius))


def whiten_noise(crop: DiscCrop, weights: Floats) -> WhitenedNoise:
    """Estimate the noise from second differences, where `weights` are not negligible."""
    known, gap_factor = known_pixels(crop, weights), 1.0
    if crop.observed is not None:
        seen = float(np.vdot(weights * crop.observed, weights))
        gap_factor = float(np.vdot(weights, weights)) / max(seen, 1e-300)
    differences = np.full(crop.pixels.shape, np.nan)
    differences[:, 1:-1, 1:-1] = difference_map(known)
    is_sampled = ~np.isnan(differences[0])
    np.copyto(differences, 0.0, where=~is_sampled)
    sampled, largest = (differences, is_sampled), _largest(differences)
    # Below this, differences are the rounding of the pixels themselves.
    if largest <= max(1e-13 * _largest(crop.pixels), 1e-300):
        nothing = np.zeros((0, len(known))), np.zeros(0), 0.0
        return WhitenedNoise(*nothing, *sampled, 0.0, gap_factor, crop, weights)
    mixing, components = np.ones((1, 1)), known
    if len(known) > 1:
        samples = differences.reshape(len(known), -1) / largest
        variances, mixing = np.linalg.eigh(samples @ samples.T)
        mixing = mixing.T[variances > 1e-10 * variances[-1]]
        components = np.tensordot(mixing, known, 1)
    varying = [noise_differences(each).values for each in components]
    count = np.count_nonzero(is_sampled)
    levels = np.array([rms_noise(values) for values in varying])
    # The median skips blank neighbourhoods. They hold no noise, so scale by the share of the rest.
    finest = math.hypot(
        *(robust_noise(values) * math.sqrt(values.size / count) for values in varying)
    )
    # Neighbouring differences share pixels: 3.78 of them are worth one independent sample.
    freedom = min(values.size for values in varying) / 3.78
    whitening = mixing / levels[:, None]
    return WhitenedNoise(whitening, levels, finest, *sampled, freedom, gap_factor, crop, weights)


def known_pixels(crop: DiscCrop, weights: Floats) -> Floats:
    """The crop's pixels, with NaN where they were filled in or `weights` are negligible."""
    usable = weights > 0.05 if crop.observed is None else (weights > 0.05) & crop.observed
    return np.where(usable, crop.pixels, np.nan)


def _largest(values: Floats) -> float:
    return float(max(values.max(), -values.min()))


def _correlated_level(known: Floats, radius: float) -> float:
    """What correlation adds to `typical`, in quadrature, in the moments of the usual orders."""
    noise, order = estimate_noise(known), default_order(radius)
    added = noise.in_zernike(order, radius) - noise.mean_variance
    return math.sqrt(len(known) * max(np.average(added, weights=np.arange(order + 1) + 1), 0))
