"""From moments to axes: the curve C(theta), its minima, and whether one of them stands out."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import Booleans, Floats, check_choice, check_number
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.mirror_curve import REACH, Series, find_minima, mirror_series

Preference = str | float | None

MOST_MINIMA = 12

_NEARLY_ROUND = 0.04  # the share of the energy in moments with q > 0


@dataclass(frozen=True, eq=False)
class Axes:
    """The best and the next best axis of many objects. Each field has an entry per object.

    The indices are not corrected for noise. The runner-up is NaN where there is none; it may lie
    outside a preferred range, and is then possibly the better axis.
    """

    angle: Floats
    asymmetry: Floats
    runner_up: Floats
    runner_up_asymmetry: Floats
    is_distinct: Booleans
    minima: Floats  # (objects, MOST_MINIMA, 2): angle and index, from the axis on; then NaN


def axes_from_moments(
    values: Floats, order: int, radii: ArrayLike, prefer: Preference | Floats = None
) -> Axes:
    """The axes of many objects from their orthonormal Zernike moments, (objects, count).

    `radii` are those of the discs, in pixels. `prefer` may hold an angle for each object, NaN for
    none. Nothing is checked.
    """
    moments = as_input(values[:, None])
    series = mirror_series(moments, order)
    preferred = np.empty(len(values))
    preferred[:] = preferred_angle(prefer, moments)
    minima = find_minima(series, preferred)
    angles, squares = minima[:, :2, 0].T, np.clip(minima[:, :2, 1].T, 0, 1)
    distinct = stands_out(series[:, 0].real, squares[0], order, np.asarray(radii))
    distinct &= ~at_range_end(angles[0], preferred)
    kept = np.full((len(values), MOST_MINIMA, 2), np.nan)
    kept[:, : minima.shape[1]] = minima[:, :MOST_MINIMA]
    kept[..., 1] = np.sqrt(kept[..., 1].clip(0, 1))
    return Axes(angles[0], np.sqrt(squares[0]), angles[1], np.sqrt(squares[1]), distinct, kept)


def check_preference(prefer: Any) -> Preference:
    """Return None, "long", "short" or an angle."""
    if isinstance(prefer, str):
        return check_choice(prefer, "prefer", ("long", "short"))
    return None if prefer is None else check_number(prefer, "prefer")


def preferred_angle(
    prefer: Preference | Floats, values: Floats, direction: float | None = None
) -> Any:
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


def at_range_end(angle: Any, preferred: Any) -> Any:
    """True where the preferred range held no minimum, so that the search stopped at its end."""
    return abs(np.sin(angle - preferred)) > math.sin(REACH) - 1e-9


def squared_index(series: Series, angle: ArrayLike) -> Any:
    """The value of one series at any angles."""
    turns = np.exp(np.multiply.outer(angle, -2j * np.arange(len(series))))
    return np.clip((turns @ series).real, 0.0, 1.0)


def pixel_share(order: Any, radius: Any) -> Any:
    """The share of its energy by which a round object can seem not round on a grid of pixels.

    The jagged outline acts as noise along a line, of which the moments catch count / area.
    """
    return 1e-3 + 0.25 * (order + 1) * (order + 2) / radius**3


def stands_out(mean: Any, least: Any, order: int, radius: Any) -> Any:
    """Whether the minimum `least` of a squared index with the given `mean` marks an axis.

    The energy that the mirror keeps must exceed the energy that it reverses by more than pixels
    and chance explain. For noise the logarithm of their ratio has the variance 4 / pairs. An
    object that is nearly round owes its axis to blemishes, unless the minimum is very deep.
    """
    kept = 2 * mean - least
    chance = math.exp(3.7 * math.sqrt(4 / ((order + 1) ** 2 // 4)))
    is_clear = (kept > chance * least) & ((kept > _NEARLY_ROUND) | (kept > 10 * least))
    return is_clear & (kept - least > pixel_share(order, radius))
