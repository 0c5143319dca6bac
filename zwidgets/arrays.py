"""The one gate for users' arrays, and the rules for grey and for transparency. NumPy only."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.checks import Booleans, Floats, Shape, check_integer, check_shape

MAX_CHANNELS = 4

_RED, _BLUE = 0.2125, 0.0721  # shares of the luminance, as in scikit-image; the rest is green
_NEARLY_BLACK = 0.15  # RMS brightness
_CLEAR_OR_OPAQUE = 0.25  # the least share of an alpha channel that is one or the other
_SPECKLED = 0.1  # the share of neighbours that are 0 and faint, in noise that was cut off at 0


def check_real(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return `values` as an array of real numbers, with NaN for masked arrays' hidden ones."""
    array: Any = values
    if type(values) is not np.ndarray:
        if isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
            values = np.ma.stack(values)
        try:
            array = np.asarray(values)
        except ValueError:
            raise ValueError(f"{name} has rows or pictures of different lengths") from None
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex; pass its real and imaginary parts, or its magnitude")
    if array.dtype.kind not in "biuf":
        hint = "; read a file with zwidgets.read_image" if array.ndim == 0 else ""
        raise TypeError(f"{name} must be an array of numbers, got {type(values).__name__}{hint}")
    if array is not values and np.ma.is_masked(values):
        return np.where(np.ma.asarray(values).mask, np.nan, array)
    return array


def check_pictures(
    image: ArrayLike,
    channel_axis: int | Literal["guess"] | None = None,
    name: str = "image",
    *,
    single: bool = False,
) -> NDArray[Any]:
    """Return a view of shape (..., channels, rows, columns), in the picture's own type.

    A stack of grey pictures gets no channel axis, so that results keep its leading axes. A `single`
    picture always has one. With "guess", a last axis of at most four entries holds the channels.
    The limits are checked before a lazy array, such as Dask's, is computed.
    """
    array: Any = image if hasattr(image, "shape") else check_real(image, name)
    shape = tuple(array.shape)
    looks_coloured = len(shape) > 2 and 0 < shape[-1] <= MAX_CHANNELS
    remedy = "move the channels last" if channel_axis == "guess" else "pass channel_axis for colour"
    if channel_axis == "guess":
        channel_axis = -1 if looks_coloured else None
    elif channel_axis is None and looks_coloured:
        raise ValueError(
            f"{name} has shape {shape}, which looks like colour; pass channel_axis=-1, "
            "or convert it to grey"
        )
    if len(shape) < 2 + (channel_axis is not None):
        check_real(array, name)
        colour = "" if channel_axis is None else " besides its channel axis"
        raise ValueError(f"{name} needs rows and columns{colour}, got shape {shape}")
    sizes = list(shape)
    if channel_axis is not None:
        channel_axis = check_integer(channel_axis, "channel_axis", -len(shape), len(shape) - 1)
        del sizes[channel_axis]
    if single and len(sizes) > 2:
        raise ValueError(
            f"{name} must be one picture, got a stack of shape {shape}; "
            f"take each picture in turn, or {remedy}"
        )
    check_shape(sizes[-2:], name)
    if 0 in shape:
        raise ValueError(f"{name} is empty: its shape is {shape}")
    pictures = check_real(array, name)
    if channel_axis is not None:
        return np.moveaxis(pictures, channel_axis, -3)
    return pictures[None] if single else pictures


def check_grey(image: ArrayLike, name: str = "image") -> Floats:
    """Return one grey picture as C-ordered float64. It may hold NaN, and may be `image` itself."""
    pictures = check_pictures(image, "guess", name)
    if pictures.ndim != 2:
        raise ValueError(
            f"{name} must be one grey picture (rows, columns), got shape {np.shape(image)}; "
            "pick a page or convert colour to grey"
        )
    return np.ascontiguousarray(pictures, dtype=np.float64)


def check_mask(mask: ArrayLike, shape: Shape, name: str = "mask") -> Booleans:
    """Return a mask of the picture's shape that keeps a pixel. Non-zero means "use this pixel"."""
    values = check_real(mask, name)
    if values.shape != shape:
        raise ValueError(f"{name} has shape {values.shape}, but the picture has {shape}")
    if values.dtype.kind == "f" and np.isnan(values).any():
        raise ValueError(f"{name} holds NaN; use True for pixels to keep and False for the rest")
    keep = values.astype(bool, copy=False)
    if not keep.any():
        raise ValueError(f"{name} is empty; True marks the pixels to use")
    return keep


def check_labels(labels: ArrayLike, name: str = "labels") -> NDArray[Any]:
    """Return a 2-D array of labels or a mask. A masked array's hidden pixels are background."""
    array = check_real(np.ma.filled(labels, 0) if np.ma.isMaskedArray(labels) else labels, name)
    if array.ndim != 2:
        raise ValueError(f"{name} must have shape (rows, columns), got {array.shape}; pick a page")
    check_shape(array.shape, name)
    return array


def to_grey(channels: Any) -> Floats:
    """The luminance of (3, ...) red, green and blue; the mean of any other number of channels."""
    if len(channels) != 3:
        return channels[0] if len(channels) == 1 else np.mean(channels, axis=0)
    red, green, blue = (np.asarray(channel, np.float64) for channel in channels)
    with np.errstate(invalid="ignore", over="ignore"):
        # Written from green outwards, a neutral pixel keeps its value to the last bit.
        return green + _RED * (red - green) + _BLUE * (blue - green)


def white_of(dtype: np.dtype[Any]) -> int:
    """The value of full brightness in an array of this type."""
    return int(np.iinfo(dtype).max) if dtype.kind in "iu" else 1


def is_opacity(channel: NDArray[Any]) -> bool:
    """Whether a last channel is alpha: even, or reaching opaque and largely clear or opaque.

    A measurement, such as a fourth stain, has noise, even where it saturates.
    """
    low, high = channel.min(), channel.max()
    white = 255 if high == 255 and channel.itemsize > 2 else white_of(channel.dtype)
    if low == high:
        return bool(0 < high <= white)
    is_clear = channel == 0
    is_faint = (channel > 0) & (channel < white / 4)
    flips = (is_clear[:, 1:] & is_faint[:, :-1]) | (is_faint[:, 1:] & is_clear[:, :-1])
    if np.count_nonzero(flips) > max(_SPECKLED * channel.size, 2 * len(channel)):
        return False
    extremes = np.count_nonzero(is_clear | (channel == white))
    return bool(low >= 0 and high == white and extremes >= _CLEAR_OR_OPAQUE * channel.size)


def without_alpha(channels: NDArray[Any], *, flatten: bool = True) -> NDArray[Any]:
    """Grey or RGB. A second or fourth channel is flattened if it is alpha, and else left out."""
    if len(channels) not in (2, 4):
        return channels
    return flatten_alpha(channels) if flatten and is_opacity(channels[-1]) else channels[:-1]


def flatten_alpha(channels: NDArray[Any]) -> NDArray[Any]:
    """Lay (2 or 4, rows, columns), with alpha last, on black or white. Others pass unchanged.

    Alpha is full at 1 or at its highest value, and so is white.
    """
    if len(channels) not in (2, 4):
        return channels
    opacity = np.nan_to_num(channels[-1].astype(np.float64)).clip(0)
    white = max(float(opacity.max()), 1.0)
    opacity /= white
    light = np.where(opacity > 0, channels[:-1], 0) * opacity
    return light + white * backdrop([(light / white, opacity)]) * (1 - opacity)


def backdrop(layers: Iterable[tuple[Any, Floats]]) -> float:
    """What shows through transparent parts: black, unless the visible part would vanish against it.

    `layers` holds (channels already multiplied by the opacity, the opacity) for each band of rows.
    """
    light = visible = 0.0
    with np.errstate(over="ignore"):
        for channels, opacity in layers:
            light += np.nansum(np.square(np.max(channels, axis=0)))
            visible += np.square(opacity).sum()
    return float(light < _NEARLY_BLACK**2 * visible)
