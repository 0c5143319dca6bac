"""A photograph of any size, type and range as a small picture in opponent colours."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import arrange_pictures, visible_part
from zwidgets.checks import Shape
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.simd_singles import Singles
from zwidgets.kernels.symmetry.photo_patches import opponent_colours
from zwidgets.resample import resampled

MIN_SIDE = 8
MAX_ASPECT = 32

_ROUNDING = 1e-13  # a relative range this small is the rounding error of averaging a constant


def check_photo(photo: ArrayLike) -> NDArray[Any]:
    """Return a view of shape (channels, rows, columns), in the photograph's own type."""
    pixels = arrange_pictures(photo, "guess", "photo", single=True)[0]
    rows, columns = pixels.shape[1:]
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
    if len(pixels) in (2, 4):  # first, or hidden colours would be averaged with visible ones
        pixels, opaque = visible_part(pixels)
        if opaque is not None:
            pixels = np.where(opaque, pixels, np.float32(np.nan))
    means = resampled(pixels, corner, pitch, shape).transpose(1, 0, 2)
    # Halved, so that the range cannot overflow.
    low, high = np.fmin.reduce(means, axis=None) / 2, np.fmax.reduce(means, axis=None) / 2
    colours = np.zeros((len(pixels), *shape), np.float32)
    if high - low > _ROUNDING * max(-low, high):
        opponent_colours(as_input(means), low, high - low, colours)
    return colours
