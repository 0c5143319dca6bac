"""Plain arrays, whose leading axes are pages and whose short last axis is colour or channels."""

import math
from collections.abc import Callable

from zwidgets.arrays import MAX_CHANNELS, is_opacity
from zwidgets.checks import check_shape
from zwidgets.io.layout import Place
from zwidgets.io.raster import Decoder, Raster, Samples

_MOST_BANDS = 16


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
