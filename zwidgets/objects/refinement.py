"""From an overview's outlines to the picture's own pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.kernels.contrast import side_colours
from zwidgets.objects.forms import narrowed, widened
from zwidgets.objects.overview import Overview
from zwidgets.resample import enlarged

_CHUNK_PIXELS = 2**17


def refined(mask: Booleans, overview: Overview, channels: NDArray[Any]) -> Booleans:
    """The mask at full size. In the blocks along an outline, a pixel belongs to the object if its
    colour has come half the way from the colour outside to that inside."""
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
        if overview.blur:  # single pixels are too noisy to tell
            colours = overview.colours[:, top, left][:, None, None]
        else:
            colours = np.array([channel[down, across] for channel in channels], np.float64)
            colours = (colours - overview.low) / overview.span
        way = (inside - outside)[:, None, None]
        progress = ((colours - outside[:, None, None]) * way).sum(axis=0)
        full[down, across] = progress > (way * way).sum(axis=0) / 2
    return full
