"""Checks made once at the public boundary. Each names the argument, its value and the remedy."""

import math
import numbers
import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.limits import MAX_ORDER, MAX_PIXELS, MAX_SIDE

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]
Shape = tuple[int, int]

MAX_CHANNELS = 4


def check_integer(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> int:
    """Return `value` as an int between `low` and `high`, both included."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number (an int), got {value!r}")
    number = operator.index(value)
    _check_range(number, name, low, high)
    return number


def check_number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float between `low` and `high`, both included."""
    if type(value) is not float and not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a real number, got {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, got {value}")
    _check_range(float(value), name, low, high)
    return float(value)


def _check_range(value: float, name: str, low: float, high: float) -> None:
    if not low <= value <= high:
        allowed = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise ValueError(f"{name} must be {allowed}, got {value}")


def check_order(order: Any, name: str = "order") -> int:
    """Return `order` as an int within the limit."""
    return check_integer(order, name, 0, MAX_ORDER)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")
    return value


def check_shape(shape: Any, name: str = "shape") -> Shape:
    """Return `shape` as (rows, columns) of a picture within the limits."""
    try:
        rows, columns = map(operator.index, shape)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be two integers (rows, columns), got {shape!r}") from None
    if rows < 1 or columns < 1:
        raise ValueError(f"{name} is empty: {rows} x {columns} pixels")
    if rows * columns > MAX_PIXELS or max(rows, columns) > MAX_SIDE:
        raise ValueError(
            f"{name} has {rows} x {columns} pixels, past the limit of {MAX_PIXELS // 10**6} "
            f"megapixels and {MAX_SIDE} pixels a side; crop or reduce it"
        )
    return rows, columns


def check_real(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return `values` as an array of real numbers, with NaN for a masked array's hidden ones."""
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex; pass its real and imaginary parts, or its magnitude")
    if array.dtype.kind not in "biuf":
        hint = "; read a file with zwidgets.read_image" if array.ndim == 0 else ""
        raise TypeError(f"{name} must be an array of numbers, got {type(values).__name__}{hint}")
    if type(values) is not np.ndarray and np.ma.is_masked(values):
        return np.where(np.ma.asarray(values).mask, np.nan, array)
    return array


def check_pictures(
    image: ArrayLike, channel_axis: int | None = None, name: str = "image"
) -> NDArray[Any]:
    """Return a view of shape (..., rows, columns), or (..., channels, rows, columns) for colour.

    The dtype is kept, so that a large picture can be converted piece by piece.
    """
    pictures = check_real(image, name)
    if pictures.ndim < 2 + (channel_axis is not None):
        colour = "" if channel_axis is None else " besides its channel axis"
        raise ValueError(f"{name} needs rows and columns{colour}, got shape {pictures.shape}")
    if channel_axis is not None:
        axis = check_integer(channel_axis, "channel_axis", -pictures.ndim, pictures.ndim - 1)
        pictures = np.moveaxis(pictures, axis, -3)
    elif pictures.ndim > 2 and 0 < pictures.shape[-1] <= MAX_CHANNELS:
        raise ValueError(
            f"{name} has shape {pictures.shape}, which looks like colour; pass channel_axis=-1, "
            "or convert it to grey"
        )
    check_shape(pictures.shape[-2:], name)
    if pictures.size == 0:
        raise ValueError(f"{name} is empty: its shape is {np.shape(image)}")
    return pictures


def check_channels(image: ArrayLike, channel_axis: int | None, name: str) -> NDArray[Any]:
    """Return one picture, grey or in colour, as a view of shape (channels, rows, columns)."""
    pictures = check_pictures(image, channel_axis, name)
    if pictures.ndim != 2 + (channel_axis is not None):
        raise ValueError(
            f"{name} must be one picture, got a stack of shape {np.shape(image)}; "
            "take each picture in turn, or pass channel_axis for colour"
        )
    return pictures[None] if channel_axis is None else pictures


def check_picture(image: ArrayLike, name: str = "image") -> Floats:
    """Return one grey picture as C-ordered float64. It may hold NaN, and may be `image` itself."""
    picture = check_real(image, name)
    if picture.ndim != 2:
        raise ValueError(
            f"{name} must be one grey picture (rows, columns), got shape {picture.shape}; "
            "pick a page or convert colour to grey"
        )
    check_shape(picture.shape, name)
    return np.ascontiguousarray(picture, dtype=np.float64)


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
