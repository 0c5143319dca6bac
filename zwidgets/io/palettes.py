"""Telling a lookup table, which only displays measured values, from a picture's own colours."""

import numpy as np

from zwidgets.checks import Floats

_ENTRIES = 256
_MOST_TURNS = 10  # between rising and falling, in one of red, green and blue


def is_lookup_table(palette: Floats, from_instrument: bool) -> bool:
    """Whether the entries (count, 3 or 4) run through a scale of colours in order.

    A picture's palette is unordered, or short and padded. A drawing's may be sorted, so outside
    the formats of microscopy only a tint that brightens from black counts.
    """
    steps = np.diff(palette[:, :3], axis=0)
    changes = np.flatnonzero(steps.any(axis=1))
    if len(palette) < _ENTRIES or changes.max(initial=0) < len(palette) // 2:
        return False
    if (palette[:, 3:] < 1).any():
        return False
    if from_instrument:
        turns = (np.count_nonzero(np.diff(np.sign(step[step != 0]))) for step in steps.T)
        return bool(max(turns) <= _MOST_TURNS)
    is_tinted = np.ptp(palette[:, :3], axis=1).any()
    return bool(is_tinted and not palette[0, :3].any() and (steps >= 0).all())
