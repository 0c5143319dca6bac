"""What an array's channels are, where the file does not say."""

import numpy as np

from zwidgets.checks import MAX_CHANNELS
from zwidgets.io.raster import Samples, white_of

_MOST_BANDS = 16
_CLEAR_OR_OPAQUE = 0.25  # the least share of an alpha channel that is one or the other


def has_channels_last(shape: tuple[int, ...]) -> bool:
    """Whether the last axis is too short to be the columns of a picture."""
    if len(shape) < 3:
        return False
    return shape[-1] <= max(MAX_CHANNELS, min(_MOST_BANDS, min(shape[-3:-1]) // 4))


def is_opacity(channel: Samples) -> bool:
    """Whether a last channel is alpha: even, or reaching opaque and largely clear or opaque.

    A measurement, such as a fourth stain, has an offset and noise, and seldom saturates.
    """
    white, low, high = white_of(channel.dtype), channel.min(), channel.max()
    if low == high:
        return bool(0 < high <= white)
    extremes = np.count_nonzero((channel == 0) | (channel == white))
    return bool(low >= 0 and high == white and extremes >= _CLEAR_OR_OPAQUE * channel.size)
