"""The leverages of Zernike moments on a disc of many pixels, from their asymptotic form.

Seen as a hemisphere of height s = sqrt(1 - rho^2), the disc holds the n + 1 functions of degree n
evenly. At each point they are waves in all directions a, with the frequency (n + 1) sin a along the
ring and (n + 1) cos a / s across it. A pixel's leverage is what its mean keeps of those waves.
"""

from functools import cache

import numpy as np

from zwidgets.checks import Floats
from zwidgets.order.leverage import FoldedDisc

LEAST_RADIUS = 64  # from here on, the sums beyond order 10 are within about 1% of the exact ones

_RINGS, _DIRECTIONS, _DEGREES = 64, 12, 24  # rings are equally high on the hemisphere
_RIM = 1.5  # pixels; the rings there are too thin to be told apart
_HEIGHTS = (np.arange(_RINGS) + 0.5) / _RINGS


def _ring_densities(folded: FoldedDisc) -> Floats:
    """(2, rings): the number of pixels and their variance, per pixel of each ring's area."""
    weights, disc = folded
    x, y = disc.coordinates(weights.shape[::2])
    squares = 1 - x * x - y * y
    is_inside = squares >= 0
    merged = int(_RINGS * np.sqrt(2 * _RIM / disc.radius)) + 1
    rings = np.clip((np.sqrt(squares[is_inside]) * _RINGS).astype(int), merged - 1, _RINGS - 1)
    sums = np.array([np.bincount(rings, weights[:, i][is_inside], _RINGS) for i in (0, 1)])
    areas = 2 * np.pi * disc.radius**2 * _HEIGHTS / _RINGS
    densities = sums / areas
    densities[:, :merged] = sums[:, merged - 1, None] / areas[:merged].sum()
    return densities


def asymptotic_leverages(folded: FoldedDisc, order: int) -> Floats:
    """As `zernike_leverages` for the area rule."""
    directions = (np.arange(_DIRECTIONS) + 0.5) * (np.pi / 2 / _DIRECTIONS)
    stretches = np.hypot(np.cos(directions) / _HEIGHTS[:, None], np.sin(directions))
    counts, sampled = np.arange(1, order + 2), 1 + order * np.linspace(0, 1, _DEGREES) ** 1.5
    kept = np.interp(
        sampled[:, None, None] / folded.disc.radius * stretches, *_pixel_response(), right=0
    )
    shares = _ring_densities(folded) @ kept.mean(axis=2).T / _RINGS
    return np.cumsum([counts * np.interp(counts, sampled, each) for each in shares], axis=1)


@cache
def _pixel_response() -> tuple[Floats, Floats]:
    """Frequencies in radians per pixel, and what a pixel's mean keeps of such waves."""
    frequencies, angles = np.linspace(0, 40, 800), (np.arange(16) + 0.5) * (np.pi / 64)
    across, down = (np.outer(frequencies, f(angles)) / (2 * np.pi) for f in (np.cos, np.sin))
    return frequencies, np.mean(np.sinc(across) * np.sinc(down), axis=1)
