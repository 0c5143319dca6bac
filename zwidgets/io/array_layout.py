"""Plain arrays, whose leading axes are pages and whose short last axis is colour or channels."""

import math
from collections.abc import Callable

import numpy as np

from zwidgets.arrays import MAX_CHANNELS
from zwidgets.checks import check_shape
from zwidgets.io.layout import Place
from zwidgets.io.raster import Decoder, Raster, Samples, white_of

_MOST_BANDS = 16
_CLEAR_OR_OPAQUE = 0.25  # the least share of an alpha channel that is one or the other
_SPECKLED = 0.1  # the share of neighbours that are 0 and faint, in noise that was cut off at 0


class ArrayDecoder(Decoder):
    """`read` gives the samples of one field, by its number and shape."""

    def __init__(
        self, shape: tuple[int, ...], read: Callable[[int, tuple[int, ...]], Samples]
    ) -> None:
        has_channels = len(shape) > 2 and (shape[-1] <= MAX_CHANNELS or ends_in_bands(shape))
        split = -3 if has_channels else -2
        check_shape(shape[split:][:2], "it")
        self._field = lambda index: read(index, shape[split:])
        depth = shape[-1] if has_channels else 1
        is_picture = depth in (1, 3) or (depth in (2, 4) and is_opacity(self._field(0)[..., -1]))
        self._channels = 1 if is_picture else depth
        self.count = math.prod(shape[:split]) * self._channels

    def page(self, index: int, max_side: int | None) -> Raster:
        field, channel = divmod(index, self._channels)
        samples = self._field(field)
        return Raster.of(samples if self._channels == 1 else samples[..., channel])

    def places(self) -> list[Place]:
        return [Place(*divmod(index, self._channels)) for index in range(self.count)]


def ends_in_bands(shape: tuple[int, ...]) -> bool:
    """Whether the last axis is too short, beside the two before it, to be a picture's columns."""
    return len(shape) > 2 and shape[-1] <= min(_MOST_BANDS, min(shape[-3:-1]) // 4)


def is_opacity(channel: Samples) -> bool:
    """Whether a last channel is alpha: even, or reaching opaque and largely clear or opaque.

    A measurement, such as a fourth stain, has noise, even where it saturates.
    """
    white, low, high = white_of(channel.dtype), channel.min(), channel.max()
    if low == high:
        return bool(0 < high <= white)
    is_clear = channel == 0
    is_faint = (channel > 0) & (channel < white / 4)
    flips = (is_clear[:, 1:] & is_faint[:, :-1]) | (is_faint[:, 1:] & is_clear[:, :-1])
    if np.count_nonzero(flips) > max(_SPECKLED * channel.size, 2 * len(channel)):
        return False
    extremes = np.count_nonzero(is_clear | (channel == white))
    return bool(low >= 0 and high == white and extremes >= _CLEAR_OR_OPAQUE * channel.size)
