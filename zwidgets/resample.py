"""Reducing or blurring a picture to the detail that a job needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Shape
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.block_means import block_means, shrink
from zwidgets.kernels.pixels.mirrored_blur import mirrored_blur

LARGEST = 1e290
# Types that are read without conversion, and what their rows are summed in.
_SUM_TYPES = {
    np.dtype(np.uint8): np.uint32,
    np.dtype(np.float32): np.float64,
    np.dtype(float): np.float64,
}
_STRIP_PIXELS = 2**17  # converted to float64 at a time, so that a strip stays in the cache


def check_moderate(values: Floats, name: str) -> None:
    """Refuse infinity, and values whose sums would overflow. NaN passes."""
    if (np.abs(values) >= LARGEST).any():
        raise ValueError(
            f"{name} holds infinity or values past {LARGEST:g}; scale it down, or mark those "
            "pixels as missing with NaN"
        )


def binned(channels: NDArray[Any], usable: Booleans | None, factor: int) -> Floats:
    """A new array of the means over blocks of (channels, rows, columns); NaN where none is usable.

    Block i is centred on pixel `factor * i + (factor - 1) / 2`.
    """
    if factor == 1:
        out = np.array(channels, dtype=np.float64, order="C")
        if usable is not None:
            out[:, ~usable] = np.nan
        return out
    count, rows, columns = channels.shape
    out = np.empty((count, -(-rows // factor), -(-columns // factor)))
    # Either layout is read as it lies in memory: channels side by side, or one after another.
    is_interleaved = channels.strides[0] < channels.strides[2]
    parts = [slice(None)] if is_interleaved else [slice(i, i + 1) for i in range(count)]
    dtype = channels.dtype if channels.dtype in _SUM_TYPES and usable is None else np.dtype(float)
    sums = np.empty(columns * count // len(parts), _SUM_TYPES[dtype])
    blocks = max(1, _STRIP_PIXELS // (columns * factor))
    for first in range(0, out.shape[1], blocks):
        strip = slice(first * factor, (first + blocks) * factor)
        for part in parts:
            pixels = channels[part, strip].transpose(1, 2, 0)
            if usable is not None:
                pixels = np.where(usable[strip, :, None], pixels, np.nan)
            block_means(
                as_input(pixels, dtype).reshape(len(pixels), -1), factor, out[part], first, sums
            )
    return out


def resampled(
    channels: NDArray[Any], corner: tuple[float, float], pitch: float, shape: Shape
) -> Floats:
    """(channels, *shape): means over boxes `pitch` pixels apart, the first centred on `corner`.

    Unlike `binned` it takes any pitch. Boxes without a known pixel give NaN.
    """
    pixels = channels.transpose(1, 2, 0)
    # A box one pixel wide interpolates linearly, so the same means also enlarge.
    box = np.array([-0.5, 0.5]) * max(pitch, 1) + 0.5
    down, across = (corner[i] + pitch * np.arange(shape[i])[:, None] + box for i in (0, 1))
    out = np.empty((shape[0], len(channels), shape[1]))
    step = math.ceil(_STRIP_PIXELS / (pitch * pixels[0].size))
    for start in range(0, shape[0], step):
        spans = down[start : start + step]
        top = max(math.floor(spans[0, 0]), 0)
        strip = as_input(pixels[top : max(math.ceil(spans[-1, 1]), 0)])
        if not shrink(strip, spans - top, across, out[start : start + step]):
            raise ValueError("the picture holds infinity; mark such pixels as missing with NaN")
    return out.transpose(1, 0, 2)


def blurred(pictures: NDArray[Any], sigma: float) -> Floats:
    """(..., rows, columns) under a Gaussian, with the pictures mirrored at their borders."""
    weights, out = gaussian(sigma), np.zeros(pictures.shape)
    outwards = weights[len(weights) // 2 :]
    outwards[0] /= 2
    stack = as_input(pictures).reshape(-1, *pictures.shape[-2:])
    mirrored_blur(stack, outwards, out.reshape(stack.shape))
    return out


def gaussian(sigma: float) -> Floats:
    """Weights that sum to 1 and reach 4 `sigma` pixels each way."""
    if sigma < 0.1:  # the neighbours' weights would be below rounding
        return np.ones(1)
    reach = math.ceil(4 * sigma)
    weights = np.exp(np.arange(-reach, reach + 1.0) ** 2 / (-2 * sigma**2))
    return weights / weights.sum()


def enlarged(blocks: NDArray[Any], factor: int, shape: Shape) -> NDArray[Any]:
    """A new array of `shape` in which each pixel has its block's value."""
    if factor == 1:
        return blocks.copy()
    across = blocks.repeat(factor, axis=1)[:, : shape[1]]
    return across[np.arange(shape[0]) // factor]


def block_centers(start: int, count: int, factor: int) -> Floats:
    """Where `count` blocks lie along one axis of the picture, if the first begins at `start`."""
    return start + (factor - 1) / 2 + factor * np.arange(count, dtype=np.float64)
