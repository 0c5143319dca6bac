"""Geometric moments, the integrals of a picture against x^k y^l."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_pictures
from zwidgets.checks import Floats, Shape, check_choice, check_number, check_order, check_shape
from zwidgets.kernels.jit import as_input, on_cache_lines
from zwidgets.kernels.moments.multiply import TILE_COLUMNS
from zwidgets.kernels.moments.thin_products import multiply_rows
from zwidgets.moments.base import RectangleMoments, check_pair, refuse_non_finite
from zwidgets.moments.families.power_moments import PowerMoments, power_indices
from zwidgets.moments.legendre import LegendreMoments
from zwidgets.moments.transforms.chunks import join_chunks, stack_chunks
from zwidgets.threads import thread_map

METHODS = ("area", "midpoint")
_POWER_ITERATIONS = 30


class _Interval(NamedTuple):
    """The interval that a picture covers along x or y."""

    middle: float
    half: float

    @property
    def reach(self) -> float:
        return abs(self.middle) + self.half


@dataclass(frozen=True, eq=False, repr=False)
class GeometricMoments(PowerMoments, RectangleMoments):
    """Geometric moments. `moments[k, l]` is the integral of f x^k y^l, with y up.

    Attributes
    ----------
    origin
        (row, column) from which x and y count pixels; None if the picture fills [-1, 1] x [-1, 1].
    """

    origin: tuple[float, float] | None

    @property
    def row_column_matrix(self) -> Floats:
        """`matrix` in scikit-image's layout: the power of the row, counted downwards, first."""
        return self.matrix.swapaxes(-1, -2) * (-1.0) ** np.arange(self.order + 1)[:, None]

    def __getitem__(self, index: tuple[int, int]) -> Any:
        return self.values[..., self._position(*check_pair(index, "k, l"))][()]

    def _condition(self, order: int) -> float:
        return _condition(*_intervals(self.shape, self.origin), order)

    def _orthogonalized(self) -> LegendreMoments:
        across, down = (
            _legendre_in_powers(axis, self.order)
            / (axis.half * axis.reach ** np.arange(self.order + 1))
            for axis in _intervals(self.shape, self.origin)
        )
        facts = self.order, self.shape, self.method, self.channel_axis
        legendre = LegendreMoments(self.values, *facts, "triangular")
        return replace(legendre, values=(across @ self.matrix @ down.T)[..., *legendre.indices])

    def _summary(self) -> dict[str, object]:
        return super()._summary() | ({} if self.origin is None else {"origin": self.origin})


def geometric_moments(
    image: ArrayLike,
    order: int,
    *,
    method: str = "area",
    origin: tuple[float, float] | None = None,
    channel_axis: int | None = None,
) -> GeometricMoments:
    """Geometric moments: the integrals of a picture against x^k y^l for k + l <= order.

    Parameters
    ----------
    image
        (..., rows, columns); leading axes are a stack.
    order
        The highest k + l.
    method
        "area" integrates over each pixel exactly. "midpoint" takes the powers at pixel centres,
        as scikit-image does.
    origin
        (row, column) from which x and y count pixels, with y up. By default the picture fills
        [-1, 1] x [-1, 1], as it does for Legendre moments.
    channel_axis
        The colour axis, if there is one.

    Examples
    --------
    >>> moments = geometric_moments(np.ones((4, 6)), 2, origin=(0, 0))
    >>> float(moments[0, 0]), float(moments[1, 0] / moments[0, 0])
    (24.0, 2.5)
    """
    order, pictures = check_order(order), check_pictures(image, channel_axis)
    check_choice(method, "method", METHODS)
    origin = _check_origin(origin)
    rows, columns = shape = pictures.shape[-2], pictures.shape[-1]
    x, y = _intervals(shape, origin)
    if (order + 2) * math.log10(max(x.reach, y.reach)) > 300:
        raise ValueError(
            f"order {order} overflows when x and y count pixels from origin {origin}; "
            "use a lower order, or leave origin out"
        )
    across, down = _weights(x, columns, order, method), _weights(y, rows, order, method)
    stack = pictures.reshape(-1, rows, columns)

    @np.errstate(over="ignore", invalid="ignore")
    def sum_chunk(chunk: tuple[slice, slice]) -> Floats:
        part = as_input(stack[chunk])
        sums = multiply_rows(part.reshape(-1, columns), across).reshape(*part.shape[:2], -1)
        k, l = power_indices(order)
        return (down[::-1][chunk[1]].T @ sums)[:, l, k]

    values = join_chunks(
        thread_map(sum_chunk, stack_chunks(stack.shape, order)), pictures.shape[:-2]
    )
    if not np.isfinite(values).all():
        refuse_non_finite(pictures)
    return GeometricMoments(values, order, shape, method, channel_axis, origin)


def geometric_basis(k: int, l: int, shape: Shape) -> Floats:
    """x^k y^l at the pixel centres of a picture of `shape` that fills [-1, 1] x [-1, 1]."""
    y, x = ((2 * np.arange(size) + 1) / size - 1 for size in check_shape(shape))
    return np.outer((-y) ** check_order(l, "l"), x ** check_order(k, "k"))


def _check_origin(origin: Any) -> tuple[float, float] | None:
    if origin is None:
        return None
    try:
        row, column = origin
    except (TypeError, ValueError):
        raise ValueError(f"origin must be (row, column), got {origin!r}") from None
    return check_number(row, "origin row"), check_number(column, "origin column")


def _intervals(shape: Shape, origin: tuple[float, float] | None) -> tuple[_Interval, _Interval]:
    if origin is None:
        return _Interval(0.0, 1.0), _Interval(0.0, 1.0)
    rows, columns = shape
    x, y = (columns - 1) / 2 - origin[1], origin[0] - (rows - 1) / 2
    return _Interval(x, columns / 2), _Interval(y, rows / 2)


@lru_cache(maxsize=8)
def _weights(axis: _Interval, size: int, order: int, method: str) -> Floats:
    """[pixel, k]: the integral of x^k over each pixel, with zeros to fill whole tiles."""
    width = 2 * axis.half / size
    centers = axis.middle + (np.arange(size) - (size - 1) / 2) * width
    if method == "midpoint":
        means = np.vander(centers, order + 1, increasing=True)
    else:  # (b^(k+1) - a^(k+1)) / (b - a) as the sum of a^i b^(k-i), which does not cancel
        means = np.vander(centers - width / 2, order + 1, increasing=True)
        for k in range(order):
            means[:, k + 1] += (centers + width / 2) * means[:, k]
        means /= np.arange(1, order + 2)
    return on_cache_lines(np.c_[means * width, np.zeros((size, -(order + 1) % TILE_COLUMNS))])


def _couplings(order: int) -> Floats:
    """c with t psi_j = c[j + 1] psi_(j+1) + c[j] psi_(j-1), for the orthonormal Legendre psi."""
    j = np.arange(order + 2)
    return j / np.sqrt(np.abs(4 * j * j - 1))


def _legendre_in_powers(axis: _Interval, order: int) -> Floats:
    """[j, k]: the coefficient of (x / reach)^k in psi_j((x - middle) / half)."""
    table, c = np.zeros((order + 2, order + 1)), _couplings(order)
    table[0, 0] = math.sqrt(0.5)
    for j in range(order):
        times_t = (axis.reach * np.roll(table[j], 1) - axis.middle * table[j]) / axis.half
        table[j + 1] = (times_t - c[j] * table[j - 1]) / c[j + 1]
    return table[:-1]


def _powers_in_legendre(axis: _Interval, order: int) -> Floats:
    """The inverse of `_legendre_in_powers`, built directly because inverting it is ill-posed."""
    table, c = np.zeros((order + 1, order + 1)), _couplings(order)
    table[0, 0] = math.sqrt(2)
    for k in range(order):
        times_t = c[:-1] * np.roll(table[k], 1) + np.roll(c[:-1] * table[k], -1)
        table[k + 1] = (axis.middle * table[k] + axis.half * times_t) / axis.reach
    return table


@lru_cache(maxsize=256)
def _condition(x: _Interval, y: _Interval, order: int) -> float:
    """The condition number, with powers scaled to peak at 1: rounding does not depend on scale."""
    with np.errstate(over="ignore", invalid="ignore"):
        condition = math.prod(
            _largest_gain(table(x, order), table(y, order))
            for table in (_legendre_in_powers, _powers_in_legendre)
        )
    return condition if math.isfinite(condition) else math.inf


def _largest_gain(across: Floats, down: Floats) -> float:
    """The norm of M -> across M down' on matrices cut to k + l <= order, by power iteration."""
    kept = np.tri(len(across))[::-1]
    matrix = kept * np.random.default_rng(0).standard_normal(kept.shape)
    for _ in range(_POWER_ITERATIONS):
        for left, right in (across, down.T), (across.T, down):
            source = matrix / np.abs(matrix).max()
            matrix = np.where(kept, left @ source @ right, 0.0)  # not a product: inf * 0 is NaN
    peak = np.abs(matrix).max()
    return float(peak * np.linalg.norm(matrix / peak) / np.linalg.norm(source))
