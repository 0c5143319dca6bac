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
from zwidgets.kernels.order.error_sums import chord_errors
from zwidgets.moments.transforms.chunks import join_chunks, row_bands, stack_chunks
from zwidgets.threads import thread_map

_WHOLE_PIXELS = 2**16  # a picture this small is not worth cutting or cropping

_rim = lru_cache(maxsize=16)(trace_rim)


def analyze(pictures: NDArray[Any], disc: Disc, order: int, method: str) -> Floats:
    """Moments (..., count) of pictures (..., rows, columns), by "area" or "midpoint"."""
    transform = _integrate_pixels if method == "area" else _sum_centers
    if pictures.size <= _WHOLE_PIXELS and pictures.ndim == 2:
        return transform(as_input(pictures[None]), grid_of(disc), order)[0]

    stack = pictures.reshape(-1, *pictures.shape[-2:])
    (rows, columns), inner = disc.crop(stack.shape[1:])
    if stack.dtype == np.float64 and stack.flags.c_contiguous:  # cropping columns would copy
        stack, inner = stack[:, rows], Disc((inner.center[0], disc.center[1]), disc.radius)
    else:
        stack = stack[:, rows, columns]

    def transform_chunk(chunk: tuple[slice, slice]) -> Floats:
        return transform(as_input(stack[chunk]), grid_of(inner, chunk[1].start), order)

    parts = thread_map(transform_chunk, stack_chunks(stack.shape, order))
    return join_chunks(parts, pictures.shape[:-2])


def synthesize(
    values: Floats, disc: Disc, shape: Shape, order: int, extent: Shape | None = None
) -> Floats:
    """Pictures (..., *shape) of moments (..., count); zero outside the disc.

    `extent` is the shape of the picture that `disc` refers to, if that is not `shape`.
    """
    table = tables(order)
    chords = to_chord_basis(values, order)
    out = np.zeros((len(chords), *shape))
    whole = _resized_grid(disc, extent, shape) if extent and extent != shape else grid_of(disc)

    def paint_chunk(chunk: tuple[slice, slice]) -> None:
        grid = (whole[0] - chunk[1].start, *whole[1:])
        synthesize_chords(
            chords[chunk[0]], grid, order, table.from_legendre, table.gegenbauer, out[chunk]
        )

    thread_map(paint_chunk, stack_chunks(out.shape, order))
    return out.reshape(*values.shape[:-1], *shape)


def mean_squared_errors(values: Floats, pictures: NDArray[Any], disc: Disc, order: int) -> Floats:
    """(..., order + 1): the series truncated at each order against `pictures`, over the disc."""
    chords, gegenbauer = to_chord_basis(values, order), tables(order).gegenbauer
    window, inner = disc.crop(pictures.shape[-2:])
    stack = pictures.reshape(-1, *pictures.shape[-2:])[:, *window]
    bands = row_bands(stack.shape[1], stack.shape[2], order, work_per_pixel=order // 8 + 1)

    def sum_chunk(chunk: tuple[int, slice]) -> Floats:
        grid = grid_of(inner, chunk[1].start)
        return chord_errors(as_input(stack[chunk]), chords[chunk[0]], grid, order, gegenbauer)

    parts = thread_map(sum_chunk, [(index, band) for index in range(len(stack)) for band in bands])
    sums = join_chunks([part[None] for part in parts], values.shape[:-1])
    return sums[..., :-1] / sums[..., -1:]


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


def _sum_centers(stack: Floats, grid: Grid, order: int) -> Floats:
    table = tables(order)
    values = analyze_chords(stack, grid, order, False, table.to_legendre, table.gegenbauer)
    chords_to_zernike(values, order, table.turning)
    return values


def _integrate_pixels(stack: Floats, grid: Grid, order: int) -> Floats:
    table = tables(order)
    lines = analyze_chords(stack, grid, order + 1, True, table.to_integrals, table.gegenbauer)
    chords_to_zernike(lines, order + 1, table.turning)
    spectrum = rim_spectrum(stack, _rim(grid, *stack.shape[1:]), order + 2)
    return integrate_lines(lines, spectrum, order)
