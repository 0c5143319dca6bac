"""Telling a lookup table, which only displays measured values, from a picture's own colours."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.io.raster import Samples

_ENTRIES = 256
_LEAST_STEPS = 16  # entries of a lookup table before it saturates
_ROWS = 64  # rows sampled to compare colours with indices
_SMOOTHER, _FAR_ROUGHER = 0.9, 3  # the colours' roughness, over that of the indices
_MOST_TURNS = 10  # between rising and falling, in one of red, green and blue


def is_lookup_table(palette: Floats, from_instrument: bool) -> bool:
    """Whether the entries (count, 3 or 4) run through a scale of colours in order.

    A picture's palette is unordered, or short and padded. A drawing's may be sorted, so outside
    the formats of microscopy only a tint that brightens from black counts.
    """
    steps = np.diff(palette[:, :3], axis=0)
    changes = np.flatnonzero(steps.any(axis=1))
    saturates = from_instrument and len(changes) >= _LEAST_STEPS and (steps >= 0).all()
    if len(palette) < _ENTRIES or not (saturates or changes.max(initial=0) >= len(palette) // 2):
        return False
    if (palette[:, 3:] < 1).any():
        return False
    if from_instrument:
        turns = (np.count_nonzero(np.diff(np.sign(step[step != 0]))) for step in steps.T)
        return bool(max(turns) <= _MOST_TURNS)
    is_tinted = np.ptp(palette[:, :3], axis=1).any()
    return bool(is_tinted and not palette[0, :3].any() and (steps >= 0).all())


def is_own_palette(palette: Floats, indices: Samples) -> bool:
    """Whether a palette without order was made for this picture, unlike Glasbey's or 3-3-2 RGB.

    Then it is short or padded with black, or most of it is used, or neighbours are more alike in
    colour than in index.
    """
    if len(palette) < _ENTRIES or not palette[-2:].any():
        return True
    colours = len(np.unique(palette, axis=0))
    is_used = 2 * np.count_nonzero(np.bincount(indices.ravel())) >= colours
    if is_used and colours < _ENTRIES // 2:
        return True
    rows = indices[:: len(indices) // _ROWS + 1]
    shown = palette.take(rows, axis=0, mode="clip")
    limit = _FAR_ROUGHER if is_used else _SMOOTHER
    return _roughness(shown) < limit * _roughness(rows[..., None].astype(float))


def _roughness(picture: Floats) -> float:
    """Squared steps between neighbours, as a share of the picture's variance."""
    variance = picture.var(axis=(0, 1)).sum()
    return float(np.square(np.diff(picture, axis=1)).sum() / variance) if variance else 0.0
