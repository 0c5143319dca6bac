"""The curve C(theta): its values, the range to search, and whether a minimum stands out."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import Floats, check_choice, check_number
from zwidgets.kernels.symmetry.mirror_curve import REACH, Series

Preference = str | float | None

_NEARLY_ROUND = 0.04  # the share of the energy in moments with q > 0


def check_preference(prefer: Any) -> Preference:
    """Return None, "long", "short" or an angle."""
    if isinstance(prefer, str):
        return check_choice(prefer, "prefer", ("long", "short"))
    return None if prefer is None else check_number(prefer, "prefer")


def preferred_angle(prefer: Preference, values: Floats, direction: float | None = None) -> Any:
    """The middle of the range to search, NaN for no limit, for moments (..., channels, count).

    `direction` is that of the object's length, where its outline is known.
    """
    if prefer is None:
        return math.nan
    if not isinstance(prefer, str):
        return prefer % math.pi
    length = _long_direction(values) if direction is None else direction
    return (length + (math.pi / 2 if prefer == "short" else 0.0)) % math.pi


def _long_direction(values: Floats) -> Floats:
    """The principal axis, from Z_22. The sign of Z_20 tells a dark object from a light one."""
    if values.shape[-1] < 6:
        raise ValueError("prefer='long' or 'short' needs an order of at least 2")
    second = values[..., 3:6]
    second = second / np.maximum(np.abs(second).max(axis=(-2, -1), keepdims=True), 1e-300)
    sine, defocus, cosine = np.moveaxis(second, -1, 0)
    return np.arctan2(-(defocus * sine).sum(axis=-1), -(defocus * cosine).sum(axis=-1)) / 2


def wrapped(angle: float) -> float:
    """The same line's angle in [0, pi)."""
    return float(angle % math.pi % math.pi)  # a tiny negative angle first rounds to pi itself


def out_of_range(angle: Any, preferred: Any) -> Any:
    """True where an angle is over `REACH` from the preferred one; False where that is NaN."""
    return abs(np.sin(angle - preferred)) > math.sin(REACH)


def at_range_end(angle: Any, preferred: Any) -> Any:
    """True where the preferred range held no minimum, so that the search stopped at its end."""
    return abs(np.sin(angle - preferred)) > math.sin(REACH) - 1e-9


def squared_index(series: Series, angle: ArrayLike) -> Any:
    """The values of series (..., terms) at angles that broadcast with them. NaN gives NaN."""
    with np.errstate(invalid="ignore"):
        turns = np.exp(np.multiply.outer(angle, -2j * np.arange(series.shape[-1])))
    return np.clip(np.einsum("...q,...q", turns, series).real, 0.0, 1.0)


def pixel_share(order: Any, radius: Any) -> Any:
    """The share of its energy by which a round object can seem not round on a grid of pixels.

    The jagged outline acts as noise, of which the moments hold the share count / area.
    """
    return 1e-3 + 0.25 * (order + 1) * (order + 2) / radius**3


def stands_out(mean: Any, least: Any, order: int, radius: Any) -> Any:
    """Whether the minimum `least` of a squared index with the given `mean` marks an axis.

    The symmetric energy must exceed the antisymmetric energy by more than pixels and chance
    explain. For noise the logarithm of their ratio has the variance 4 / pairs. A nearly round
    object needs a ratio of 10, because small blemishes would otherwise give it an axis.
    """
    kept = 2 * mean - least
    chance = math.exp(3.7 * math.sqrt(4 / ((order + 1) ** 2 // 4)))
    is_clear = (kept > chance * least) & ((kept > _NEARLY_ROUND) | (kept > 10 * least))
    return is_clear & (kept - least > pixel_share(order, radius))
