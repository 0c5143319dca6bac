"""What the plots of results share: checks, and a summary of moments by order."""

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.moments.base import Moments


def check_result(value: object, kind: type, name: str, source: str) -> None:
    """Refuse a `value` that is not of the `kind` that the function `source` returns."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must come from {source}, got {type(value).__name__}")


def check_single(moments: Moments) -> None:
    """Refuse what is not the moments of one picture."""
    check_result(moments, Moments, "moments", "a function such as zernike_moments")
    if moments.values.ndim > 1 + (moments.channel_axis is not None):
        raise ValueError(f"moments must be of one picture, got a stack: {moments!r}")


def rms_by_order(values: Floats, degrees: Integers) -> Floats:
    """The root mean square of the `values` (..., count) that enter at each order."""
    unit = np.abs(values).max() or 1.0
    squares = np.mean((values / unit).reshape(-1, len(degrees)) ** 2, axis=0)
    return unit * np.sqrt(np.bincount(degrees, squares) / np.bincount(degrees))
