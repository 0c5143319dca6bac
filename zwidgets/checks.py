"""Checks made once at the public boundary. Each names the argument, its value and the remedy."""

import math
import numbers
import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.limits import MAX_ORDER, MAX_PIXELS, MAX_SIDE

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Booleans = NDArray[np.bool_]
Shape = tuple[int, int]


def check_integer(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> int:
    """Return `value` as an int between `low` and `high`, both included."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number (an int), got {value!r}")
    number = operator.index(value)
    _check_range(number, name, low, high)
    return number


def check_number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float between `low` and `high`, both included."""
    if type(value) is float and low < value < high:  # searches make many discs
        return value
    if not isinstance(value, numbers.Real):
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
