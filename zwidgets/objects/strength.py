"""How strongly each block differs from the background, and what that says of an object."""

import math
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.colour_distances import Singles, lengths
from zwidgets.kernels.objects.masked_sums import power_sums
from zwidgets.noise import robust_noise
from zwidgets.objects.lighting import Background
from zwidgets.objects.morphology import border_of
from zwidgets.objects.overview import Overview
from zwidgets.resample import blurred

_FRINGE, _CORE = 0.1, 0.4  # of the object's mean strength


class Outline(NamedTuple):
    """The blocks of an object and of other things, and the contrast that shows them."""

    inside: Booleans
    intruders: Booleans
    strength: Singles
    backgrounds: list[Background]


class Levels(NamedTuple):
    """The mean strength of what was found, and the standard deviation of the ground."""

    typical: float
    clutter: float

    @property
    def fringe(self) -> float:
        """Past this, a block that adjoins an object belongs to it."""
        typical, clutter = self
        return min(max(_FRINGE * typical, 3 * clutter), max(typical / 2, 4.5 * clutter))

    @property
    def core(self) -> float:
        """Past this, a block that was found adds to the weight of its part."""
        return _CORE * self.typical

    @property
    def bold(self) -> float:
        """Past this, a block is part of something even if it was not found."""
        return max(self.core, 6 * self.clutter)


def strength_against(background: Background, overview: Overview) -> Singles:
    """The size of the contrast, on the scale of the overview's colours and smoothed as they are."""
    if background.is_even:
        contrast, level = overview.means, background.coefficients.ravel()
    else:
        contrast = background.contrast(overview.means, *overview.grid)
        level = np.zeros(len(contrast))
    if not overview.blur:
        return lengths(as_input(contrast), as_input(level), 1 / overview.span)
    # Zeros beyond the border dim the noise there, which mirroring would raise.
    rim = math.ceil(2 * overview.blur)
    framed = np.zeros((len(contrast), *(size + 2 * rim for size in overview.shape)))
    np.subtract(contrast, level[:, None, None], out=framed[:, rim:-rim, rim:-rim])
    smooth = as_input(blurred(framed, overview.blur))
    return lengths(smooth, as_input(0 * level), 1 / overview.span)[rim:-rim, rim:-rim].copy()


def mean_strength(strength: Singles, mask: Booleans) -> float:
    count, total, _ = power_sums(strength, mask)
    return total / max(count, 1)


def clutter_of(strength: Singles, blur: float, is_ground: Booleans | None = None) -> float:
    """The standard deviation of the ground along the border, inside what smoothing has dimmed."""
    inset = min(math.ceil(blur), (min(strength.shape) - 1) // 2)
    inner = np.s_[inset : -inset or None, inset : -inset or None]
    border = border_of(strength[inner])
    return robust_noise(border if is_ground is None else border[border_of(is_ground[inner])])


def hides_the_subject(found: Booleans, seen: Booleans, strength: Singles, clutter: float) -> bool:
    """Whether all that is `seen` lies around a larger thing, too faint to count beside it."""
    middle = tuple(slice(size * 3 // 10, size - size * 3 // 10) for size in seen.shape)
    if any(np.count_nonzero(m) > most * m.size for m, most in ((seen[middle], 0.01), (seen, 0.3))):
        return False
    is_faint = strength[middle] > max(4 * clutter, 0.02 * mean_strength(strength, seen))
    return bool(np.count_nonzero(is_faint) > max(0.3 * np.count_nonzero(found), 0.01 * seen.size))


def stands_out(
    strength: Singles, solid: Booleans, rest: Booleans, margin: float | None = None
) -> bool:
    """Whether `solid` is `margin` times as strong as the RMS of the `rest`.

    Without a margin, less is asked of a thing that holds most of the picture's contrast.
    """
    count, total, power = power_sums(strength, solid)
    others, _, other_power = power_sums(strength, rest)
    margin = margin or (5 if power > 2 * other_power else 12)
    return total**2 * others >= (margin * count) ** 2 * other_power
