"""The noise in the moments that a mirror negates, whatever its spectrum.

Differences between pixels see only the finest scale. But a symmetric picture, however textured,
leaves nothing but noise in the antisymmetric moments, so those above the tested orders sample it.
Where the low moments exceed what that gives, `mismatch` looks for noise that the sample missed.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.moments.transforms.chords import synthesize
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.noise.low_orders import extrapolated_variances, flat_parts
from zwidgets.resample import blurred
from zwidgets.symmetry.cropping import default_order
from zwidgets.symmetry.mismatch import LEAST_RADIUS, hidden_noise
from zwidgets.symmetry.pairs import from_antisymmetric, noise_gains, pair_places, unit_length
from zwidgets.symmetry.search import AxisFit
from zwidgets.symmetry.whitening import WhitenedNoise, known_pixels

TESTED_ORDER = 10  # higher orders add mostly noise, which lowers the test's power

_SAFETY_FACTOR = 2.0  # errors along edges are neither uniform nor Gaussian
_NARROW, _WIDE = 1.5, 5.0  # pixels: the widest filters on a sharp picture, and on JPEG's hues
_HUE_FACTOR = 1.5
_FAINTEST_BLEMISH = 0.5  # of the variance at the finest scale
_LEAST_INDEX = 5e-4  # the grid and the search leave this much in a picture without noise
_QUIET_SHARE = 0.8  # of the disc
_CEILING_FREEDOM = 300.0
_PATCHY = 0.7  # of the differences' mean size: a lower median shows that they lie on edges
_EXPLAINED = 1.3  # times their noise: low moments up to this need no search for more


@dataclass(frozen=True, eq=False)
class MirrorNoise:
    """The noise in each antisymmetric moment, in colour components that are uncorrelated.

    Attributes
    ----------
    mixing
        (components, channels).
    deviations
        (components, pairs): the standard deviation of the white noise that would do the same.
    freedom
        The degrees of freedom of all the deviations together.
    is_white
        Whether the finest scale was found to speak for all.
    is_smooth
        Whether the noise has passed through a wide filter.
    steps
        The root of the variance per pixel, summed over the channels, of the steps along a drawing's
        edges; or 0.
    """

    mixing: Floats
    deviations: Floats
    freedom: float
    is_white: bool
    is_smooth: bool = False
    steps: float = 0.0

    @property
    def level(self) -> float:
        """The standard deviation per channel of white noise with the same energy."""
        loadings = np.linalg.pinv(self.mixing)[..., None] * self.deviations
        return math.hypot(*loadings.ravel()) / math.sqrt(loadings[:, 0].size)


class _Band(NamedTuple):
    """Antisymmetric moments up to order `top`, of which those from `first` on are the sample."""

    part: Floats  # (channels, pairs)
    gains: Floats
    first: int
    top: int

    def sample(self, mixing: Floats) -> tuple[Floats, Floats, Integers]:
        """(Its moments in the components of `mixing`, their gains, their degrees)."""
        degrees = _pair_degrees(self.top)
        start = np.count_nonzero(degrees < self.first)
        return mixing @ self.part[:, start:], self.gains[start:], degrees[start:]


def mirror_noise(fit: AxisFit, weights: Floats, fine: WhitenedNoise, spared: int) -> MirrorNoise:
    """The noise up to the fit's order, chiefly from moments above the order `spared`."""
    radius = fit.crop.disc.radius
    first = max(spared, min(TESTED_ORDER, default_order(radius))) + 1
    top = first + int(np.clip(0.7 * radius - first, min(first, 9), 19))
    band = _band(fit, weights, fine, first, top)
    noise = _sampled_noise(fit, weights, fine, band)
    if radius < LEAST_RADIUS:
        return noise
    # An interval needs to know of steps even where the sample has allowed for their strength.
    may_have_steps = fine.finest < _PATCHY * math.hypot(*fine.levels) or not noise.is_white
    explained = 0.0 if may_have_steps and not spared else _EXPLAINED
    return _with_hidden_noise(fit, weights, band, noise, explained)


def _sampled_noise(fit: AxisFit, weights: Floats, fine: WhitenedNoise, band: _Band) -> MirrorNoise:
    radius, components, degrees = fit.crop.disc.radius, len(fine.levels), _pair_degrees(fit.order)
    sample, gains, _ = band.sample(fine.whitening)
    covariance = sample @ sample.T / gains.sum()
    excesses, directions = np.linalg.eigh(covariance)

    def floors(mixing: Floats) -> Floats:
        least = np.sum((mixing * (_LEAST_INDEX * unit_length(fit.values)[1])) ** 2, axis=1)
        return least / (gains.mean() * fit.values.size / 2)

    def white(variance: float) -> MirrorNoise:
        mixing = directions.T @ fine.whitening  # so that hidden noise is uncorrelated in them too
        deviations = np.sqrt(np.maximum(variance, floors(mixing)))[:, None].repeat(len(degrees), 1)
        return MirrorNoise(mixing, deviations, fine.freedom * components, True)

    spread = math.sqrt(2 * (gains @ gains) / gains.sum() ** 2 + 2 / fine.freedom)
    # The largest of several variances is high by chance.
    excess = excesses[-1]
    if excess <= 1 + spread * (1 + math.sqrt(components)):  # below 1 if texture raised the levels
        return white(float(np.clip(_SAFETY_FACTOR * (1 + 2 * spread) * excess, 1e-4, 1.0)))

    mixing = _brightness_and_hues(covariance, fine) @ fine.whitening
    flats = [flat_parts(each) for each in np.tensordot(mixing, known_pixels(fit.crop, weights), 1)]
    if all(flat.is_white for flat in flats):  # so the excess is asymmetry, or hidden noise
        return white(1.0)

    # A blemish would pass for noise, so the quieter part of the disc sets a limit too.
    quiet = _band(fit, _without_blemishes(fit, weights, band, mixing), fine, band.first, band.top)
    variances, freedoms = [], []
    for index, (row, flat, floor) in enumerate(zip(mixing, flats, floors(mixing), strict=True)):
        widest = _WIDE if index or flat.is_smooth else _NARROW
        (overall, freedom), (quieter, _) = (
            extrapolated_variances(*each.sample(row), fit.order, radius, widest)
            for each in (band, quiet)
        )
        found = np.minimum(overall, np.maximum(_SAFETY_FACTOR * quieter, _FAINTEST_BLEMISH))
        if index:  # JPEG's errors in the hues come in few, large blocks, and spare the flat parts
            found *= _HUE_FACTOR
        elif found[min(band.first, fit.order) // 2] > flat.ceiling:
            found, freedom = np.minimum(found, flat.ceiling), _CEILING_FREEDOM
        variances.append(np.maximum(found, floor)[degrees])
        freedoms.append(freedom)
    freedom = len(mixing) ** 2 / np.sum(1 / np.array(freedoms))
    return MirrorNoise(mixing, np.sqrt(variances), float(freedom), False, flats[0].is_smooth)


def _with_hidden_noise(
    fit: AxisFit, weights: Floats, band: _Band, noise: MirrorNoise, explained: float
) -> MirrorNoise:
    """`noise`, raised where the difference between the halves shows more.

    Components whose low moments are within `explained` times their noise are left as they are.
    """
    degrees = _pair_degrees(fit.order)
    low = slice(np.count_nonzero(degrees <= TESTED_ORDER))
    scaled = noise.mixing @ band.part[:, low] / noise.deviations[:, low]
    for index in np.flatnonzero(np.sum(scaled**2, axis=1) > explained * band.gains[low].sum()):
        assumed = float(np.mean(noise.deviations[index, low] ** 2))
        picture = np.tensordot(noise.mixing[index], fit.crop.pixels, 1)
        hidden = hidden_noise(fit, picture, weights, assumed)
        if not hidden.is_smooth:
            steps = np.linalg.pinv(noise.mixing)[:, index] * math.sqrt(hidden.variances[0])
            noise = replace(noise, steps=math.hypot(noise.steps, *steps))
        if hidden.variances[degrees[low]].mean() > assumed:
            deviations = noise.deviations.copy()
            deviations[index] = np.maximum(deviations[index], np.sqrt(hidden.variances[degrees]))
            noise = replace(
                noise,
                deviations=deviations,
                freedom=min(noise.freedom, hidden.freedom * len(deviations)),
                is_white=False,
                is_smooth=noise.is_smooth or hidden.is_smooth,
            )
    return noise


def _pair_degrees(order: int) -> Integers:
    return zernike_indices(order)[0][pair_places(order)[1]]


def _band(fit: AxisFit, weights: Floats, fine: WhitenedNoise, first: int, top: int) -> _Band:
    gains = noise_gains(weights, fit.crop.disc, top)[pair_places(top)[1]] * fine.gap_factor
    return _Band(fit.crop.antisymmetric_moments(weights, top, fit.angle), gains, first, top)


def _brightness_and_hues(covariance: Floats, fine: WhitenedNoise) -> Floats:
    """Rows that mix the whitened components into uncorrelated ones, with the brightness first."""
    brightness = np.linalg.pinv(fine.whitening / np.abs(fine.whitening).max()).sum(axis=0)
    if not (variance := brightness @ covariance @ brightness) > 1e-12 * np.trace(covariance):
        return np.linalg.eigh(covariance)[1].T[::-1]  # the channels' noise cancels in their sum
    rest = np.eye(len(covariance)) - np.outer(covariance @ brightness, brightness) / variance
    hues = np.linalg.eigh(rest @ covariance @ rest.T)[1].T[1:] @ rest
    return np.vstack([brightness / np.linalg.norm(brightness), hues])


def _without_blemishes(fit: AxisFit, weights: Floats, band: _Band, mixing: Floats) -> Floats:
    """`weights`, faded out where the antisymmetric detail is strongest."""
    disc, degrees = fit.crop.disc, _pair_degrees(band.top)
    # Ends that fall smoothly keep a blemish from ringing across the disc.
    taper = np.sin(np.pi * np.clip((degrees - 4) / (band.top - 2), 0, 1))
    sizes = np.linalg.norm(band.sample(mixing)[0], axis=1, keepdims=True) + 1e-300
    values = from_antisymmetric(mixing @ band.part / sizes * taper, band.top, fit.angle)
    detail = np.sum(synthesize(values, disc, weights.shape, band.top) ** 2, axis=0)
    detail = blurred(detail, 2 * disc.radius / band.top)
    limit = np.quantile(detail[weights > 0], _QUIET_SHARE) + 1e-300
    return weights * np.clip(2 - detail / limit, 0, 1)
