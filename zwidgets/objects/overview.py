"""The reduced, finite copy of a picture on which its objects are decided."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.colour_distances import Singles, rescale
from zwidgets.resample import LARGEST, binned, blurred, check_moderate

_PIXELS = 2**19
_SHORTEST_SIDE = 64
_COARSE = 80 * 80  # blocks
_NOISE_LEFT = 0.04  # of the contrast, after smoothing


@dataclass(frozen=True, eq=False)
class Overview:
    """Means over blocks of `factor` pixels a side.

    Attributes
    ----------
    means
        (channels, rows, columns).
    colours
        The same from 0 to 1, that is less `low` and over `span`, and smoothed if they are noisy.
    missing
        True on blocks with no usable pixel, which take their nearest neighbour's colour.
    noise, blur
        The standard deviation of a block's noise, on the scale of `colours`, and the width of the
        Gaussian that it called for, which is usually 0.
    """

    means: Floats
    colours: Singles
    low: float
    span: float
    factor: int
    missing: Booleans | None
    noise: float
    blur: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.colours.shape[1], self.colours.shape[2]

    @property
    def grid(self) -> tuple[Floats, Floats]:
        """The numbers of its rows and columns."""
        return np.arange(float(self.shape[0])), np.arange(float(self.shape[1]))

    @property
    def coarse_step(self) -> int:
        return stride_for(self.shape, _COARSE)

    @cached_property
    def coarse(self) -> "Overview":
        """In blocks of `coarse_step`, which show a large object well enough."""
        return self if self.coarse_step == 1 else overview_of(self.means, None, self.coarse_step)

    @property
    def black(self) -> float:
        """Where no light at all would lie among `colours`."""
        return -min(max(self.low, 0.0) / self.span, 1e3)


def usual_factor(shape: tuple[int, ...]) -> int:
    return min(math.ceil(math.sqrt(math.prod(shape) / _PIXELS)), -(-min(shape) // _SHORTEST_SIDE))


def overview_of(channels: NDArray[Any], usable: Booleans | None, factor: int) -> Overview:
    """From (channels, rows, columns) of any real type, where NaN means missing."""
    means, missing = binned(channels, usable, factor), None
    low, high = float(means.min()), float(means.max())
    if not max(-low, high) < LARGEST:
        check_moderate(means, "image")
        missing = np.asarray(np.isnan(means).any(axis=0))
        if missing.all():
            raise ValueError("image has no usable pixel: each one is NaN or masked out")
        rows, columns = ndimage.distance_transform_edt(
            missing, return_distances=False, return_indices=True
        )
        means = means[:, rows, columns]
        low, high = float(means.min()), float(means.max())
    low, high = _range_without_hot_pixels(means, low, high)
    span, colours = high - low or 1.0, np.empty(means.shape, np.float32)
    rescale(as_input(means), low, 1 / span, colours)
    noise, blur = _noise_and_blur(colours)
    if blur:
        for mean, colour in zip(means[:, None], colours[:, None], strict=True):
            rescale(as_input(blurred(mean, blur)), low, 1 / span, colour)
    return Overview(means, colours, low, span, factor, missing, noise, blur)


def _range_without_hot_pixels(means: Floats, low: float, high: float) -> tuple[float, float]:
    """Clip single blocks in place if they would set the range, far past all others."""
    sample = thinned(means, 2**10)
    if min(means.shape[1:]) < 16 or high - low < 3 * (quantile(sample, 0.995) - sample.min()):
        return low, high
    pairs = np.minimum(means[:, 1:], means[:, :-1]), np.minimum(means[..., 1:], means[..., :-1])
    paired = max(float(pair.max()) for pair in pairs)
    if not 0 < 3 * (paired - low) < high - low:
        return low, high
    np.minimum(means, paired, out=means)
    return low, paired


def _noise_and_blur(colours: Singles) -> tuple[float, float]:
    """White noise falls by 2 sqrt(pi) times the width of a Gaussian."""
    lines = colours[:, :: max(1, colours.shape[1] // 16)].copy()
    if lines.shape[2] < 16:
        return 0.0, 0.0
    # The lower quartile of a normal difference's size, which texture on the objects hardly moves.
    steps = lines[..., 1:] - lines[..., :-1]
    noise = quantile(np.abs(steps), 0.25) / 0.45
    if not noise:
        return 0.0, 0.0
    worst = noise
    if len(steps) > 1:  # hue counts for more than lightness, and so does its noise
        worst = max(noise, 2.5 * quantile(np.abs(steps - steps.sum(0) / len(steps)), 0.25) / 0.45)
    gaps = np.abs([line - quantile(line, 0.5) for line in lines])
    clear = gaps[gaps > 5 * noise]
    # The usual contrast of what stands clear of the noise: a few very bright things do not set it.
    contrast = quantile(clear, 0.75) if len(clear) > 0.02 * gaps.size else max(1 - 7 * noise, 0.05)
    width = min(worst / contrast / _NOISE_LEFT / (2 * math.sqrt(math.pi)), 3.0)
    return noise, max(width, 0.7) if width > 0.4 else 0.0


def quantile(values: NDArray[Any], share: float) -> float:
    """The nearest of the values; 0 for none. NumPy's own takes ten times as long on few."""
    if not values.size:
        return 0.0
    rank, copy = round(share * (values.size - 1)), values.flatten()
    copy.partition(rank)
    return float(copy[rank])


def medians(rows: NDArray[Any]) -> Floats:
    """Of each row. NumPy's own takes five times as long."""
    ordered, count = rows.copy(), rows.shape[1]
    ordered.partition(count // 2)
    return ordered[:, count // 2] / 2 + np.maximum.reduce(ordered[:, : count - count // 2], 1) / 2


def thinned(pixels: NDArray[Any], count: int = 2**14) -> NDArray[Any]:
    """A view of about `count` evenly spread pixels of (..., rows, columns)."""
    stride = stride_for(pixels.shape, count)
    return pixels[..., ::stride, ::stride]


def stride_for(shape: tuple[int, ...], count: int) -> int:
    """The longest step along rows and columns that leaves `count` pixels."""
    return max(1, math.isqrt(shape[-2] * shape[-1] // count))
