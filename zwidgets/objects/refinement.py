"""From an overview's outlines to the picture's own pixels."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.kernels.objects.colour_distances import Singles, side_colours
from zwidgets.objects.morphology import narrowed, widened
from zwidgets.objects.overview import Overview
from zwidgets.resample import enlarged

_CHUNK_PIXELS = 2**16
# Cameras store light on a curve: a pixel that a dark object half covers is less than half as dark.
_DARK_SHARE = 0.4
_CLEAR = 8  # a step of fewer standard deviations is judged on the overview, not on single pixels


def refined(
    mask: Booleans, overview: Overview, channels: NDArray[Any], metric: Singles
) -> Booleans:
    """The mask at full size. In the blocks along an outline, a pixel belongs to the object if its
    colour has come far enough from the colour outside towards that inside."""
    factor, (rows, columns) = overview.factor, channels.shape[1:]
    band = widened(mask) & ~narrowed(mask)
    full = enlarged(mask, factor, (rows, columns))
    # Views of every square of `factor` pixels. A short last block takes the last square.
    square = min(factor, rows), min(factor, columns)
    squares = sliding_window_view(np.moveaxis(channels, 0, -1), (*square, len(channels)))[:, :, 0]
    targets = sliding_window_view(full, square, writeable=True)
    places, step = np.flatnonzero(band), max(1, _CHUNK_PIXELS // factor**2)
    for first in range(0, len(places), step):
        chunk = places[first : first + step]
        outside, inside = side_colours(overview.colours, mask, band, chunk, 2).transpose(0, 2, 1)
        way = (inside - outside).astype(np.float64)
        own = overview.colours.reshape(len(channels), -1).take(chunk, axis=1)
        weights = metric @ metric @ way
        share = np.where(way.sum(axis=0) < 0, _DARK_SHARE, 0.5)
        least = (weights * (outside + share * way)).sum(axis=0)

        top, left = np.divmod(chunk, mask.shape[1])
        down = np.minimum(factor * top, len(targets) - 1)
        corners = down, np.minimum(factor * left, targets.shape[1] - 1)
        pixels = squares[corners].reshape(len(chunk), -1, len(channels)).astype(np.float64)
        progress = (pixels @ (weights.T / overview.span)[..., None])[..., 0]
        is_object = progress > (least + overview.low / overview.span * weights.sum(axis=0))[:, None]

        is_far = (weights * own).sum(axis=0) > least
        is_noisy = (way * way).sum(axis=0) < (_CLEAR * overview.noise * factor) ** 2
        is_object[is_noisy] = is_far[is_noisy, None]
        # Where parts of two colours meet, one may be unlike both the other and the outside.
        departure = np.square(metric @ (own - outside)).sum(axis=0)
        is_unlike = departure > (way * weights).sum(axis=0) / 2
        is_object[is_unlike & ~is_far & mask.take(chunk)] = True
        targets[corners] = is_object.reshape(-1, *square)
    return full
