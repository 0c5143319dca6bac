"""A photograph of any size, type and range as a small picture in opponent colours."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import MAX_CHANNELS, check_real
from zwidgets.checks import Floats, Shape, check_shape
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.photo_patches import Singles, shrink

MIN_SIDE = 8
MAX_ASPECT = 32

_BAND = 2**17  # values converted to float64 at a time
_ROUNDING = 1e-13  # a range this small beside the values is left by averaging a constant
# Lightness, red against green, and yellow against blue. Colour differences are smaller than
# those of lightness, and shadows spare them, so they are scaled up.
_OPPONENTS = np.array([[0.3, 0.59, 0.11], [1.5, -1.5, 0], [0.5, 0.5, -1]], np.float32)


def check_photo(photo: ArrayLike) -> NDArray[Any]:
    """Return a view of shape (rows, columns, channels), in the photograph's own type."""
    pixels = check_real(photo, "photo")
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= MAX_CHANNELS:
        raise ValueError(
            f"photo must be one picture, (rows, columns) or (rows, columns, 1 to {MAX_CHANNELS} "
            f"channels), got shape {pixels.shape}; pick a page, or move the channels last"
        )
    rows, columns = check_shape(pixels.shape[:2], "photo")
    if min(rows, columns) < max(MIN_SIDE, max(rows, columns) / MAX_ASPECT):
        raise ValueError(
            f"photo has {rows} x {columns} pixels, too narrow to search; each side needs at least "
            f"{MIN_SIDE} pixels and 1/{MAX_ASPECT} of the other"
        )
    return pixels


def thumbnail(
    pixels: NDArray[Any], corner: tuple[float, float], pitch: float, shape: Shape
) -> Singles:
    """Resample to (1 or 3, *shape), lightness first, with a range near 1 and NaN where missing.

    The first new pixel is centred on `corner` (row, column), and the others lie `pitch` apart.
    """
    channels = _resample(pixels, corner, pitch, shape)
    has_alpha = len(channels) in (2, 4)
    colours = _stretch(channels[:-1] if has_alpha else channels)
    if has_alpha:
        colours = _flatten(colours, channels[-1])
    return np.tensordot(_OPPONENTS, colours, 1) if len(colours) == 3 else colours


def _resample(
    pixels: NDArray[Any], corner: tuple[float, float], pitch: float, shape: Shape
) -> Floats:
    # A box one pixel wide interpolates linearly, so the same means also enlarge.
    box = np.array([-0.5, 0.5]) * max(pitch, 1) + 0.5
    row_spans, column_spans = (
        (start + pitch * np.arange(size))[:, None] + box
        for start, size in zip(corner, shape, strict=True)
    )
    channels = np.empty((shape[0], pixels.shape[2], shape[1]))
    step = math.ceil(_BAND / (pitch * pixels[0].size))
    for start in range(0, shape[0], step):
        spans = row_spans[start : start + step]
        top = max(math.floor(spans[0, 0]), 0)
        band = as_input(pixels[top : max(math.ceil(spans[-1, 1]), 0)])
        if not shrink(band, spans - top, column_spans, channels[start : start + step]):
            raise ValueError("photo holds infinity; replace it with NaN to mark it as missing")
    return channels.transpose(1, 0, 2)


def _stretch(colours: Floats) -> Singles:
    """Map the range to [0, 1], or a constant to 0."""
    low, high = np.fmin.reduce(colours, axis=None) / 2, np.fmax.reduce(colours, axis=None) / 2
    if not high - low > _ROUNDING * max(-low, high):
        return np.zeros(colours.shape, np.float32)
    return ((colours / 2 - low) / (high - low)).astype(np.float32, order="C")


def _flatten(colours: Singles, alpha: Floats) -> Singles:
    """Lay the picture on black or white, whichever it stands out from."""
    cover = np.maximum(np.nan_to_num(alpha), 0)
    if not cover.any():
        return np.zeros_like(colours)
    cover = (cover / cover.max()).astype(np.float32)
    seen = np.where(cover > 0, colours * cover, 0)
    is_dark = bool(np.nansum(seen) < len(colours) * cover.sum() / 2)
    return seen + is_dark * (1 - cover)
