"""The Zernike transform by chords and its transpose, on arrays that are already checked.

Coefficients are real and orthonormal on the unit disc, degree by degree with q = -p..p, sines
first. The midpoint `analyze` is the transpose of `synthesize` divided by the radius squared.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Shape
from zwidgets.geometry import Disc, rescaled_point
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.analysis import analyze_chords
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.moments.pixel_integrals import integrate_lines, rim_spectrum, trace_rim
from zwidgets.kernels.moments.spans import Grid
from zwidgets.kernels.moments.synthesis import synthesize_chords
from zwidgets.kernels.moments.turning import chords_to_zernike, zernike_to_chords
from zwidgets.kernels.order.error_sums import chord_squares
from zwidgets.moments.transforms.chunks import is_one_chunk, join_chunks, row_bands, stack_chunks
from zwidgets.moments.transforms.stack_programs import (
    analyze_together,
    suits_stack,
    synthesize_together,
)
from zwidgets.threads import thread_map

_WHOLE_PIXELS = 2**16  # a picture this small is not worth cropping before it is copied

_NO_BAND = as_input(np.empty((0, 0, 0)))

_Sums = list[Floats]

_rim = lru_cache(maxsize=16)(trace_rim)


def analyze(pictures: NDArray[Any], disc: Disc, order: int, method: str) -> Floats:
    """Moments (..., count) of pictures (..., rows, columns), by "area" or "midpoint"."""
    is_area = method == "area"
    if pictures.ndim == 2 and pictures.size <= _WHOLE_PIXELS:
        return _analyze_whole(pictures[None], disc, order, is_area)[0]
    stack = pictures.reshape(-1, *pictures.shape[-2:])
    if suits_stack(stack.shape, disc, order):
        values = analyze_together(stack, disc.radius, order, method)
    elif is_one_chunk(stack.shape, order) and (_is_ready(stack) or stack.size <= _WHOLE_PIXELS):
        values = _analyze_whole(stack, disc, order, is_area)
    else:
        values = _analyze_chunks(stack, disc, order, is_area)
    return values.reshape(*pictures.shape[:-2], -1)


def _analyze_whole(stack: NDArray[Any], disc: Disc, order: int, is_area: bool) -> Floats:
    return _to_moments(_sums(as_input(stack), _NO_BAND, grid_of(disc), order, is_area), order)


def _is_ready(stack: NDArray[Any]) -> bool:
    """Whether kernels take the stack without a copy."""
    return stack.dtype == np.float64 and stack.flags.c_contiguous


def _analyze_chunks(stack: NDArray[Any], disc: Disc, order: int, is_area: bool) -> Floats:
    (rows, columns), inner = disc.crop(stack.shape[1:])
    if _is_ready(stack):  # cropping columns would copy
        stack, inner = stack[:, rows], Disc((inner.center[0], disc.center[1]), disc.radius)
    else:
        stack = stack[:, rows, columns]
    height, width = stack.shape[1:]
    if is_centred := 2 * inner.center[0] == height - 1:
        bands = row_bands(height // 2, 2 * width, order // 2)
        bands[-1] = slice(bands[-1].start, height - bands[-1].start)
    else:
        bands = row_bands(height, width, order)

    def transform_chunk(chunk: tuple[slice, slice]) -> _Sums | Floats:
        group, band = stack[chunk[0]], chunk[1]
        mirrored = _NO_BAND
        if is_centred and band != bands[-1]:
            mirrored = as_input(group[:, height - band.stop : height - band.start])
        sums = _sums(as_input(group[:, band]), mirrored, grid_of(inner, band.start), order, is_area)
        return sums if len(bands) > 1 else _to_moments(sums, order)

    parts: list[Any] = thread_map(transform_chunk, stack_chunks(stack.shape, order, bands))
    if len(bands) == 1:
        return join_chunks(parts, (len(stack),))
    return _to_moments(
        [join_chunks(list(p), (len(stack),)) for p in zip(*parts, strict=True)], order
    )


def synthesize(
    values: Floats, disc: Disc, shape: Shape, order: int, extent: Shape | None = None
) -> Floats:
    """Pictures (..., *shape) of moments (..., count); zero outside the disc.

    `extent` is the shape of the picture that `disc` refers to, if that is not `shape`.
    """
    series, extent = values.reshape(-1, values.shape[-1]), extent or shape
    if extent == shape and suits_stack((len(series), *shape), disc, order):
        out = synthesize_together(series, disc.radius, shape, order)
        return out.reshape(*values.shape[:-1], *shape)
    table = tables(order)
    chords = to_chord_basis(values, order)
    out = np.zeros((len(chords), *shape))
    whole = grid_of(disc) if extent == shape else _resized_grid(disc, extent, shape)

    def paint_chunk(chunk: tuple[slice, slice]) -> None:
        grid = (whole[0] - chunk[1].start, *whole[1:])
        synthesize_chords(
            chords[chunk[0]], grid, order, table.from_legendre, table.gegenbauer, out[chunk]
        )

    thread_map(paint_chunk, stack_chunks(out.shape, order))
    return out.reshape(*values.shape[:-1], *shape)


def mean_squared_errors(values: Floats, pictures: NDArray[Any], disc: Disc, order: int) -> Floats:
    """(..., order + 1): the series truncated at each order against `pictures`, over the disc.

    That error is the whole series' error e plus the terms t past the order, and
    |e + t|^2 = |e|^2 + 2 e.t + |t|^2.
    """
    chords, table = to_chord_basis(values, order), tables(order)
    stack, inner, bands = pictures.reshape(-1, *pictures.shape[-2:]), disc, [slice(0, None)]
    if stack[0].size > _WHOLE_PIXELS:
        window, inner = disc.crop(stack.shape[1:])
        stack = stack[:, *window]
        bands = row_bands(stack.shape[1], stack.shape[2], order // 4, work_per_pixel=2)
    starts = np.arange(order + 1).cumsum()

    @np.errstate(invalid="ignore", over="ignore")  # the caller looks for non-finite results
    def sum_chunk(chunk: tuple[slice, slice]) -> Floats:
        group, series = as_input(stack[chunk]), chords[chunk[0]]
        grid, errors = grid_of(inner, chunk[1].start), np.empty(group.shape)
        synthesize_chords(series, grid, order, table.from_legendre, table.gegenbauer, errors)
        sums = np.empty((len(group), order + 3))
        for i, picture in enumerate(group):
            sums[i] = chord_squares(picture, errors[i], series[i], grid, order, table.gegenbauer)
        overlaps = series * _sums(as_input(errors), _NO_BAND, grid, order, False)[0]
        tails = np.add.reduceat(overlaps, starts, axis=1)[:, :0:-1].cumsum(axis=1)[:, ::-1]
        sums[:, :order] += 2 * disc.radius**2 * tails
        sums[:, :-2] += sums[:, -2:-1]
        return sums

    parts = thread_map(sum_chunk, stack_chunks(stack.shape, order, bands))
    sums = join_chunks(parts, values.shape[:-1])
    return np.maximum(sums[..., :-2], 0) / sums[..., -1:]


def to_chord_basis(values: Floats, order: int) -> Floats:
    """A new array (pictures, count) of the same series in the basis of `chord_tables`."""
    chords = np.array(values, dtype=np.float64, order="C").reshape(-1, values.shape[-1])
    zernike_to_chords(chords, order, tables(order).turning)
    return chords


def grid_of(disc: Disc, first_row: int = 0) -> Grid:
    """The disc as kernels take it, for a band that starts at `first_row`."""
    return disc.center[0] - first_row, disc.center[1], disc.radius, disc.radius


def _resized_grid(disc: Disc, extent: Shape, shape: Shape) -> Grid:
    """Unlike `Disc.rescaled`, this stretches the disc if the picture's proportions change."""
    row, column = rescaled_point(disc.center, extent, shape)
    down, across = shape[0] / extent[0], shape[1] / extent[1]
    # Round, so that a centred disc stays exactly centred: kernels then do half the work.
    return round(row, 12), round(column, 12), disc.radius * down, disc.radius * across


def _sums(stack: Floats, mirrored: Floats, grid: Grid, order: int, is_area: bool) -> _Sums:
    """Chord coefficients, and for the area rule the rim's spectrum. Those of bands add up."""
    table = tables(order)
    if not is_area:
        return [
            analyze_chords(stack, mirrored, grid, order, False, table.to_legendre, table.gegenbauer)
        ]
    lines = analyze_chords(
        stack, mirrored, grid, order + 1, True, table.to_integrals, table.gegenbauer
    )
    _, rows, columns = stack.shape
    spectrum = rim_spectrum(stack, _rim(grid, rows, columns), order + 2)
    if len(mirrored):
        rim = _rim((rows - 1 - grid[0], *grid[1:]), rows, columns)
        with np.errstate(invalid="ignore", over="ignore"):  # callers look for non-finite results
            spectrum += rim_spectrum(mirrored, rim, order + 2)
    return [lines, spectrum]


def _to_moments(sums: _Sums, order: int) -> Floats:
    is_area = len(sums) == 2
    chords_to_zernike(sums[0], order + is_area, tables(order).turning)
    return integrate_lines(sums[0], sums[1], order) if is_area else sums[0]
