"""The noise in the moments that a mirror negates, whatever its spectrum.

Differences between pixels see only the finest scale. But a symmetric picture, however textured,
leaves nothing but noise in the antisymmetric moments, so those above the tested orders sample it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.moments.transforms.chords import synthesize
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.noise.low_orders import extrapolated_variances, flat_parts
from zwidgets.symmetry.cropping import default_order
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
        Whether the noise in the brightness has passed through a wide filter.
    """

    mixing: Floats
    deviations: Floats
    freedom: float
    is_white: bool
    is_smooth: bool = False

    @property
    def level(self) -> float:
        """The standard deviation per channel of white noise with the same energy."""
        loadings = np.linalg.pinv(self.mixing)[..., None] * self.deviations
        return math.hypot(*loadings.ravel()) / math.sqrt(loadings[:, 0].size)


class _Band(NamedTuple):
    """Antisymmetric moments up to `top`, of which the last `len(degrees)` are the sample."""

    part: Floats  # (components, pairs)
    gains: Floats  # of the sample
    degrees: Integers
    top: int

    @property
    def sample(self) -> Floats:
        return self.part[:, -len(self.degrees) :]


def mirror_noise(fit: AxisFit, weights: Floats, fine: WhitenedNoise, spared: int) -> MirrorNoise:
    """The noise up to the fit's order, from moments above the order `spared`."""
    radius, components = fit.crop.disc.radius, len(fine.levels)
    first = max(spared, min(TESTED_ORDER, default_order(radius))) + 1
    top = first + int(np.clip(0.7 * radius - first, min(first, 9), 19))
    band = _band(fit, weights, fine, first, top)

    def white(variance: float) -> MirrorNoise:
        deviations = np.full((components, len(pair_places(fit.order)[0])), math.sqrt(variance))
        return MirrorNoise(fine.whitening, deviations, fine.freedom * components, True)

    covariance = band.sample @ band.sample.T / band.gains.sum()
    spread = math.sqrt(2 * (band.gains @ band.gains) / band.gains.sum() ** 2 + 2 / fine.freedom)
    # The largest of several variances is high by chance.
    excess = np.linalg.eigvalsh(covariance)[-1]
    if excess <= 1 + spread * (1 + math.sqrt(components)):  # below 1 if texture raised the levels
        return white(float(np.clip(_SAFETY_FACTOR * (1 + 2 * spread) * excess, 1e-4, 1.0)))

    turn = _brightness_and_hues(covariance, fine)
    flats = [
        flat_parts(picture)
        for picture in np.tensordot(turn @ fine.whitening, known_pixels(fit.crop, weights), 1)
    ]
    if all(flat.is_white for flat in flats):  # so the excess is asymmetry
        return white(1.0)

    # A blemish would pass for noise, so the quieter part of the disc sets a limit too.
    quiet = _band(fit, _without_blemishes(fit, weights, band, turn), fine, first, top)
    floors = np.sum((turn @ fine.whitening * (_LEAST_INDEX * unit_length(fit.values)[1])) ** 2, 1)
    floors /= band.gains.mean() * fit.values.size / 2
    variances, freedoms = [], []
    for index, (row, flat) in enumerate(zip(turn, flats, strict=True)):
        widest = _WIDE if index or flat.is_smooth else _NARROW
        (overall, freedom), (quieter, _) = (
            extrapolated_variances(
                row @ each.sample, each.gains, each.degrees, fit.order, radius, widest
            )
            for each in (band, quiet)
        )
        found = np.minimum(overall, np.maximum(_SAFETY_FACTOR * quieter, _FAINTEST_BLEMISH))
        if index:  # JPEG's errors in the hues come in few, large blocks, and spare the flat parts
            found *= _HUE_FACTOR
        elif found[min(first, fit.order) // 2] > flat.ceiling:
            found, freedom = np.minimum(found, flat.ceiling), _CEILING_FREEDOM
        variances.append(np.maximum(found, floors[index])[_pair_degrees(fit.order)])
        freedoms.append(freedom)
    freedom = len(turn) ** 2 / np.sum(1 / np.array(freedoms))
    return MirrorNoise(
        turn @ fine.whitening, np.sqrt(variances), float(freedom), False, flats[0].is_smooth
    )


def _pair_degrees(order: int) -> Integers:
    return zernike_indices(order)[0][pair_places(order)[1]]


def _band(fit: AxisFit, weights: Floats, fine: WhitenedNoise, first: int, top: int) -> _Band:
    part = fine.whitening @ fit.crop.antisymmetric_moments(weights, top, fit.angle)
    gains = noise_gains(weights, fit.crop.disc, top)[pair_places(top)[1]] * fine.gap_factor
    degrees = _pair_degrees(top)
    return _Band(part, gains[degrees >= first], degrees[degrees >= first], top)


def _brightness_and_hues(covariance: Floats, fine: WhitenedNoise) -> Floats:
    """Rows that mix the whitened components into uncorrelated ones, with the brightness first."""
    brightness = np.linalg.pinv(fine.whitening / np.abs(fine.whitening).max()).sum(axis=0)
    if not (variance := brightness @ covariance @ brightness) > 1e-12 * np.trace(covariance):
        return np.linalg.eigh(covariance)[1].T[::-1]  # the channels' noise cancels in their sum
    rest = np.eye(len(covariance)) - np.outer(covariance @ brightness, brightness) / variance
    hues = np.linalg.eigh(rest @ covariance @ rest.T)[1].T[1:] @ rest
    return np.vstack([brightness / np.linalg.norm(brightness), hues])


def _without_blemishes(fit: AxisFit, weights: Floats, band: _Band, turn: Floats) -> Floats:
    """`weights`, faded out where the antisymmetric detail is strongest."""
    from scipy.ndimage import gaussian_filter

    disc, degrees = fit.crop.disc, _pair_degrees(band.top)
    # Ends that fall smoothly keep a blemish from ringing across the disc.
    taper = np.sin(np.pi * np.clip((degrees - 4) / (band.top - 2), 0, 1))
    sizes = np.linalg.norm(turn @ band.sample, axis=1, keepdims=True) + 1e-300
    values = from_antisymmetric(turn @ band.part / sizes * taper, band.top, fit.angle)
    detail = np.sum(synthesize(values, disc, weights.shape, band.top) ** 2, axis=0)
    detail = gaussian_filter(detail, 2 * disc.radius / band.top)
    limit = np.quantile(detail[weights > 0], _QUIET_SHARE) + 1e-300
    return weights * np.clip(2 - detail / limit, 0, 1)
