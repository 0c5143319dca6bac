"""The noise in the low Zernike moments, from higher moments that hold nothing but noise."""

import math
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.noise.bands import patches_by_scale
from zwidgets.noise.differences import noise_differences
from zwidgets.noise.estimate import zernike_frequencies

_WIDTHS = np.linspace(0, 1, 13)  # of the filters that are tried, as shares of the widest
_OVERLAP = 0.85  # a window makes neighbouring moments slightly dependent
_LEAK = 1e-3  # a window's edge spreads this much to every degree
_GENTLE = 15  # from 0.8 to 1.8 radians per pixel, a photograph's power falls by less
_BARE_EDGES = 0.45  # the most of their patches that they cover
_CEILING = 3.0  # over the flat parts' power, since compression errs more in the busy parts


class FlatParts(NamedTuple):
    """What the flatter half of one picture's patches says of its noise."""

    is_white: bool
    is_smooth: bool  # whether the spectrum falls as only a wide filter makes it
    ceiling: float  # more than the noise's variance in any moment


def flat_parts(picture: Floats) -> FlatParts:
    """`picture` is (rows, columns), with NaN for unused pixels."""
    patches = next(patches_by_scale([picture]), [None])[0]
    if patches is None:
        return FlatParts(False, False, math.inf)
    # Noise would fill the patches. Bare edges leave most of them constant, and err only in where
    # they cross each pixel, which the finest scale shows in full.
    if noise_differences(picture).values.size < _BARE_EDGES * patches.pixels:
        return FlatParts(True, False, math.inf)
    smooth = patches.smoother_half()
    powers, counts = smooth.powers(1) + 1e-300, smooth.counts
    fine, middle = (np.average(powers[at], weights=counts[at]) for at in ([0, 1], [2, 3]))
    spread = math.sqrt(2 / counts[:2].sum() + 2 / counts[2:4].sum())
    is_white = math.log(middle / fine) <= 2.5 * spread
    powers = patches.powers(0.5) + 1e-300
    rise = min(max(float(powers[4] / powers[2]), 1.0), 1e6)
    if rise >= _GENTLE:  # a wide filter can hide anything, so the ceiling soon lifts
        allowance = _CEILING * rise**0.4 * (rise / _GENTLE) ** 8
        return FlatParts(False, True, allowance * float(max(powers[4], middle)))
    # The nearer to white, the less can hide at lower frequencies or in the busy parts.
    allowance = min(_CEILING * rise**0.4, max(middle / fine, 1.0) ** 2)
    return FlatParts(is_white, False, float(allowance * max(powers[4], middle)))


def extrapolated_variances(
    moments: Floats, gains: Floats, degrees: Integers, order: int, radius: float, widest: float
) -> tuple[Floats, float]:
    """(The variance per pixel that the noise has at each degree to `order`, its freedom).

    `moments` of `degrees` hold noise alone; white noise of variance 1 would give them the
    variances `gains`. The noise is white noise under a Gaussian filter, and the result is the mean
    over the filters up to `widest` pixels, each weighted by its likelihood.
    """
    shapes = passed_by_degree(widest * _WIDTHS, max(order, degrees[-1]), radius)
    counts = gains * (_OVERLAP * gains.sum() / (gains @ gains))
    typical = 2 * min(order, degrees[0]) // 3
    return likely_variances(
        moments**2 / gains, counts, shapes[:, degrees], shapes[:, : order + 1], typical
    )


def passed_by_degree(widths: Floats, order: int, radius: float) -> Floats:
    """(widths, order + 1): the share of white noise's variance that Gaussian filters leave."""
    scaled = widths[:, None, None] * zernike_frequencies(order, radius)
    return np.exp(-(scaled**2)).mean(axis=2) + _LEAK


def likely_variances(
    powers: Floats, counts: Floats, seen: Floats, wanted: Floats, typical: int
) -> tuple[Floats, float]:
    """(The mean of the spectra `wanted`, each scaled and weighted to fit `powers`, its freedom).

    `powers` are mean squares of `counts` independent values. Each row of `seen` is their shape
    under one spectrum, and that of `wanted` its shape elsewhere. The freedom is that at the place
    `typical` of `wanted`.
    """
    freedom = counts.sum()
    heights = (1 / seen) @ (powers * counts) / freedom + 1e-300
    losses = freedom * np.log(heights) + np.log(seen) @ counts
    chances = np.exp((losses.min() - losses) / 2)
    chances /= chances.sum()
    logs = np.log(heights[:, None] * wanted)
    mean = chances @ logs
    doubt = chances @ (logs - mean)[:, typical] ** 2
    return np.exp(mean), float(1 / (1 / freedom + doubt / 2))
