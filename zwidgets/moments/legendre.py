"""Legendre moments of a rectangle, after Pawlak and Liao (1992), equations (2) to (4)."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures
from zwidgets.checks import Floats, Integers, Shape, check_choice, check_order, check_shape
from zwidgets.kernels.jit import as_input, on_cache_lines
from zwidgets.kernels.moments.separable import (
    PADDING,
    analyze_separable,
    legendre_integrals,
    series_energies,
    synthesize_separable,
)
from zwidgets.kernels.order.energy_sums import triangular_energies
from zwidgets.moments.base import RectangleMoments, check_pair, refuse_non_finite, sum_to_orders
from zwidgets.moments.transforms import skeletons
from zwidgets.moments.transforms.chunks import is_one_chunk, join_chunks, row_bands, stack_chunks
from zwidgets.threads import thread_map

METHODS = ("area", "simpson", "midpoint")
SUMMATIONS = ("triangular", "square")


@dataclass(frozen=True, eq=False, repr=False)
class LegendreMoments(RectangleMoments):
    """Legendre moments. `moments[k, l]` is lambda_kl, with k the degree in x and l that in y.

    Attributes
    ----------
    summation
        "triangular" keeps k + l <= order, and "square" keeps k, l <= order.
    """

    summation: str

    @property
    def indices(self) -> tuple[Integers, Integers]:
        return _terms(self.order, self.summation)[:2]

    @property
    def degrees(self) -> Integers:
        return _terms(self.order, self.summation)[2]

    def __getitem__(self, index: tuple[int, int]) -> Any:
        k, l = check_pair(index, "k, l")
        found = np.flatnonzero((self.indices[0] == k) & (self.indices[1] == l))
        if not found.size:
            raise IndexError(
                f"the {self.summation} sum of order {self.order} has no moment {index}"
            )
        return self.values[..., found[0]][()]

    def _evaluate(self, shape: Shape) -> Floats:
        values = as_input(self.values.reshape(-1, self.values.shape[-1]))
        is_condensed = skeletons.is_worth_condensing(shape, self.order)
        across = _half_table(shape[1], self.order, "samples", True, is_condensed)
        down = _half_table(shape[0], self.order, "samples", False, is_condensed)
        grid = (skeletons.condensed_size(self.order),) * 2 if is_condensed else shape
        out, indices = np.empty((len(values), *grid)), self.indices

        def paint_chunk(chunk: tuple[slice, slice]) -> None:
            group, strips = chunk[0], (chunk[1].start, chunk[1].stop)
            synthesize_separable(values[group], across, down, *indices, strips, out[group])

        thread_map(paint_chunk, _chunks(out.shape, self.order))
        if is_condensed:
            out = skeletons.expand(out, shape, self.order)
        return out.reshape(*self.values.shape[:-1], *shape)

    def _mean_squared_errors(self, pictures: NDArray[Any]) -> Floats:
        # |g - f|^2 = |g|^2 - 2 g.f + |f|^2. Subtract the mean from g and f, to lose fewer digits.
        with np.errstate(invalid="ignore", over="ignore"):
            means = pictures.mean(axis=(-2, -1), dtype=np.float64, keepdims=True)
            centred, values = pictures - means, self.values.copy()
            values[..., 0] -= 2 * means[..., 0, 0]
            overlaps = values * _analyze(centred, self.order, self.summation, "midpoint") / 4
            grams = [_gram(size, self.order) for size in self.shape[::-1]]
            energies = [
                triangular_energies(series, *grams)
                if self.summation == "triangular"
                else series_energies(series, *self.indices, self.degrees, np.array(grams))
                for series in values.reshape(-1, values.shape[-1])
            ]
            errors = np.reshape(energies, (*values.shape[:-1], -1))
            errors += np.einsum("...ij,...ij", centred, centred)[..., None] / np.prod(self.shape)
            return np.maximum(errors - 2 * sum_to_orders(overlaps, self.degrees), 0)

    def _summary(self) -> dict[str, object]:
        return super()._summary() | {"summation": self.summation}


def legendre_moments(
    image: ArrayLike,
    order: int,
    *,
    summation: str = "triangular",
    method: str = "area",
    channel_axis: int | None = None,
) -> LegendreMoments:
    """Legendre moments of a picture that fills the square [-1, 1] x [-1, 1], with y up.

    Parameters
    ----------
    image
        (..., rows, columns); leading axes are a stack.
    order
        The highest order, up to 500.
    summation
        "triangular" keeps k + l <= order, and "square" keeps k, l <= order.
    method
        How a pixel's integral is taken: "area" is exact; "simpson" and "midpoint" are the
        approximations whose error blows up at high orders.
    channel_axis
        The colour axis, if there is one.

    Examples
    --------
    >>> moments = legendre_moments(np.ones((30, 40)), 25)
    >>> round(float(moments[0, 0]), 12), np.allclose(moments.reconstruct(), 1)
    (2.0, True)
    """
    order = check_order(order)
    check_choice(summation, "summation", SUMMATIONS)
    check_choice(method, "method", METHODS)
    pictures = check_pictures(image, channel_axis)
    values = _analyze(pictures, order, summation, method)
    if not np.isfinite(values).all():
        refuse_non_finite(pictures)
    return LegendreMoments(values, order, pictures.shape[-2:], method, channel_axis, summation)


def legendre_basis(k: int, l: int, shape: Shape) -> Floats:
    """The orthonormal function psi_k(x) psi_l(y) at the pixel centres of `shape`.

    Examples
    --------
    >>> legendre_basis(0, 1, (2, 1)).round(3).tolist()
    [[0.433], [-0.433]]
    """
    k, l, (rows, columns) = check_order(k, "k"), check_order(l, "l"), check_shape(shape)
    return np.outer(center_samples(rows, l)[::-1, l], center_samples(columns, k)[:, k])


def center_samples(size: int, order: int) -> Floats:
    """P[i, k]: psi_k = sqrt(k + 1/2) P_k at the centres of `size` pixels that span [-1, 1]."""
    return _orthonormal((2 * np.arange(size) + 1) / size - 1, order)


def pixel_weights(size: int, order: int, method: str) -> Floats:
    """H[i, k]: the integral of psi_k over each of `size` pixels that span [-1, 1], by `method`."""
    if method == "midpoint":
        return center_samples(size, order) * (2 / size)
    if method == "area":
        return legendre_integrals(size, order).T
    ends = _orthonormal(2 * np.arange(size + 1) / size - 1, order)
    return (ends[:-1] + 4 * center_samples(size, order) + ends[1:]) / (3 * size)


def _orthonormal(x: Floats, order: int) -> Floats:
    return legvander(x, order) * np.sqrt(np.arange(order + 1) + 0.5)


def _analyze(pictures: NDArray[Any], order: int, summation: str, method: str) -> Floats:
    stack = pictures.reshape(-1, *pictures.shape[-2:])
    is_condensed = skeletons.is_worth_condensing(stack.shape[1:], order)
    across = _half_table(stack.shape[2], order, method, False, is_condensed)
    down = _half_table(stack.shape[1], order, method, True, is_condensed)
    if is_condensed:
        stack = skeletons.condense(stack, order)
    rows, indices = stack.shape[1], _terms(order, summation)[:2]

    def transform_whole(group: NDArray[Any]) -> Floats:
        whole = as_input(group)
        return analyze_separable((whole, whole), (rows + 1) // 2, across, down, *indices)

    def transform_chunk(chunk: tuple[slice, slice]) -> Floats:
        group, band = stack[chunk[0]], chunk[1]
        height = band.stop - band.start
        if 2 * height >= rows:
            return transform_whole(group)
        halves = as_input(group[:, band]), as_input(group[:, rows - band.stop : rows - band.start])
        return analyze_separable(halves, height, across, down[..., band].copy(), *indices)

    if is_one_chunk(stack.shape, order):
        return transform_whole(stack).reshape(*pictures.shape[:-2], -1)
    parts = thread_map(transform_chunk, _chunks(stack.shape, order))
    return join_chunks(parts, pictures.shape[:-2])


def _chunks(shape: tuple[int, ...], order: int) -> list[tuple[slice, slice]]:
    """Chunks whose bands cover the upper half of the rows; kernels add the mirrored rows."""
    return stack_chunks(shape, order, row_bands((shape[1] + 1) // 2, 2 * shape[2], order))


@lru_cache(maxsize=16)
def _half_table(size: int, order: int, rule: str, by_degree: bool, is_condensed: bool) -> Floats:
    """Half an axis for `separable`: (parity, pixel, k // 2); `by_degree` swaps the last two."""
    is_summed = rule != "samples"
    weights = pixel_weights(size, order, rule) if is_summed else center_samples(size, order)
    if is_condensed:
        weights = skeletons.skeleton_weights(weights, is_summed)
    else:
        weights = weights[: (size + 1) // 2]
        if is_summed:  # a middle pixel is its own mirror image, so it is read twice
            weights[size // 2 :] /= 2
    half = len(weights)
    # Sides are odd multiples of PADDING, which spreads the rows over the cache sets.
    table = np.zeros((2, *((side // PADDING + 2 | 1) * PADDING for side in (half, order // 2))))
    for parity in (0, 1):
        table[parity, :half, : (order + 2 - parity) // 2] = weights[:, parity::2]
    return on_cache_lines(table.transpose(0, 2, 1) if by_degree else table)


@lru_cache(maxsize=8)
def _gram(size: int, order: int) -> Floats:
    samples = center_samples(size, order)
    return samples.T @ samples / size


@lru_cache(maxsize=16)
def _terms(order: int, summation: str) -> tuple[Integers, Integers, Integers]:
    """k, l and the order at which each moment enters, sorted by that order."""
    l, k = np.indices((order + 1, order + 1)).reshape(2, -1)
    degrees = k + l if summation == "triangular" else np.maximum(k, l)
    kept = np.argsort(degrees, kind="stable")[: np.count_nonzero(degrees <= order)]
    return as_input(k[kept], np.intp), as_input(l[kept], np.intp), as_input(degrees[kept], np.intp)
