"""From an overview's outlines to the picture's own pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.kernels.contrast import Singles, side_colours
from zwidgets.objects.morphology import narrowed, widened
from zwidgets.objects.overview import Overview
from zwidgets.resample import enlarged

_CHUNK_PIXELS = 2**17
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
    places, within = np.flatnonzero(band), np.arange(factor)
    step = max(1, _CHUNK_PIXELS // factor**2)
    for first in range(0, len(places), step):
        chunk = places[first : first + step]
        outside, inside = side_colours(overview.colours, mask, band, chunk, 2).transpose(0, 2, 1)
        top, left = np.divmod(chunk, mask.shape[1])
        down = np.minimum(factor * top + within[:, None, None], rows - 1)
        across = np.minimum(factor * left + within[:, None], columns - 1)
        way = (inside - outside).astype(np.float64)
        weights = metric @ metric @ way
        share = np.where(way.sum(axis=0) < 0, _DARK_SHARE, 0.5)
        least = (weights * (outside + share * way)).sum(axis=0)
        progress = -overview.low / overview.span * weights.sum(axis=0)
        for channel, weight in zip(channels, weights / overview.span, strict=True):
            progress = progress + weight * channel[down, across]
        own = overview.colours[:, top, left]
        is_noisy = (way * way).sum(axis=0) < (_CLEAR * overview.noise * factor) ** 2
        if is_noisy.any():
            progress = np.where(is_noisy, (weights * own).sum(axis=0), progress)
        # Where parts of two colours meet, one may be unlike both the other and the outside.
        is_unlike = (
            np.square(metric @ (own - outside)).sum(axis=0) > (way * weights).sum(axis=0) / 2
        )
        is_unlike &= mask.take(chunk) & ((weights * own).sum(axis=0) < least)
        full[down, across] = (progress > least) | is_unlike
    return full
