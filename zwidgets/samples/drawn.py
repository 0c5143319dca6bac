"""Drawn samples: bright figures on black, inside the inscribed disc, with values in [0, 1]."""

from functools import partial

import numpy as np

from zwidgets.checks import Booleans, Floats, check_choice, check_number
from zwidgets.samples import scenes
from zwidgets.samples.paint import check_size, render

UPRIGHT = np.pi / 2


def butterfly(size: int = 256, *, angle: float = UPRIGHT, color: bool = False) -> Floats:
    """A butterfly, exactly symmetric about an axis through the middle of the picture.

    Parameters
    ----------
    size
        Pixels a side.
    angle
        Where the head points, in radians anticlockwise from the right. The figure is drawn at
        that angle, not resampled.
    color
        Return shape (size, size, 3) in place of (size, size).

    Examples
    --------
    >>> picture = butterfly(64)
    >>> np.allclose(picture, picture[:, ::-1])
    True
    """
    return render(scenes.butterfly, size, angle, color)


def damaged_butterfly(size: int = 256, *, angle: float = UPRIGHT, color: bool = False) -> Floats:
    """The `butterfly` with a piece torn from its right forewing; see `damage_mask`."""
    return render(scenes.damaged_butterfly, size, angle, color)


def damage_mask(size: int = 256, *, angle: float = UPRIGHT) -> Booleans:
    """True at the pixels of `damaged_butterfly` that the tear leaves untouched.

    Examples
    --------
    >>> keep = damage_mask(64)
    >>> np.allclose(damaged_butterfly(64)[keep], butterfly(64)[keep])
    True
    """
    return render(scenes.intact_part, size, angle, False) > 1 - 1e-12


def leaf(size: int = 256, *, angle: float = UPRIGHT, color: bool = False) -> Floats:
    """A veined leaf, exactly symmetric about its midrib. The tip points to `angle` (radians)."""
    return render(scenes.leaf, size, angle, color)


def ellipse(size: int = 256, *, color: bool = False) -> Floats:
    """A shaded ellipse away from the middle, with its long axis at 30 degrees.

    In units of half the picture, its centre is 0.25 right of the middle and 0.15 above it, and
    its half axes are 0.5 and 0.25.
    """
    return render(scenes.ellipse, size, UPRIGHT, color)


def virus(size: int = 256, *, angle: float = UPRIGHT, color: bool = False) -> Floats:
    """A virus-like particle with five-fold symmetry. One spike points to `angle` (radians)."""
    return render(scenes.virus, size, angle, color)


def letter(
    character: str = "F", size: int = 256, *, angle: float = UPRIGHT, color: bool = False
) -> Floats:
    """One capital of AEFHLNOPRTXZ, with its top towards `angle` (radians).

    A, E and T have one mirror axis; H, O and X have two; N and Z have a half turn alone.
    """
    check_choice(character, "character", scenes.LETTERS)
    return render(partial(scenes.letter, character), size, angle, color)


def letters(size: int = 256, *, color: bool = False) -> Floats:
    """An eye chart. Each smaller line needs a higher order to become legible."""
    return render(scenes.letters, size, UPRIGHT, color)


def psf(size: int = 128, *, coma: float = 0.6, angle: float = 0.0, color: bool = False) -> Floats:
    """The point spread function of a round pupil with coma, scaled to a peak of 1.

    The picture is 12 wavelengths per pupil diameter wide. Pixels are point samples.

    Parameters
    ----------
    size
        Pixels a side.
    coma
        RMS phase error in radians. 0 gives the Airy pattern.
    angle
        Direction of the flare, which is the mirror axis, in radians.
    color
        Repeat the picture in three channels.
    """
    size, coma = check_size(size), check_number(coma, "coma", 0, 5)
    angle = check_number(angle, "angle")
    ticks = np.linspace(-1, 1, 257)
    x, y = ticks[None, :], -ticks[:, None]
    squared = x * x + y * y
    phase = coma * np.sqrt(8) * (3 * squared - 2) * (x * np.cos(angle) + y * np.sin(angle))
    pupil = np.clip(0.5 + 128 * (1 - np.sqrt(squared)), 0, 1) * np.exp(1j * phase)
    positions = (np.arange(size) - (size - 1) / 2) * 12 / size
    waves = np.exp(-1j * np.pi * np.outer(positions, ticks))
    intensity = np.abs(waves @ pupil @ waves.T) ** 2
    return _channels(intensity / intensity.max(), color)


def spot(size: int = 21, *, color: bool = False) -> Floats:
    """A spot of 17 on a ground of 12, for the experiment of Pawlak and Liao (1992).

    Their own 21 x 21 picture is not known. With noise of variance 2 this one, like theirs, is
    best rebuilt at Legendre order 8. It is the one sample whose values are not in [0, 1].

    Examples
    --------
    >>> int((spot() == 17).sum())
    61
    """
    ticks = (np.arange(check_size(size)) - (size - 1) / 2) * 21 / size
    return _channels(np.where(np.hypot(ticks[:, None], ticks) <= 4.3, 17.0, 12.0), color)


def _channels(grey: Floats, color: bool) -> Floats:
    return np.stack([grey] * 3, axis=-1) if color else grey
