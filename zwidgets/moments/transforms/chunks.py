"""Cutting work into chunks that fit the cache and spread over threads.

The cuts depend on the shapes alone, so results do not depend on the number of threads.
"""

import math
from itertools import pairwise

import numpy as np

from zwidgets.checks import Floats

_CHUNK_PIXELS = 2**18


def stack_chunks(
    shape: tuple[int, ...], order: int, bands: list[slice] | None = None
) -> list[tuple[slice, slice]]:
    """(pictures, rows) of each chunk. A picture counts as at least (order + 1)^2 pixels."""
    count, rows, columns = shape
    step = max(1, _CHUNK_PIXELS // max(rows * columns, (order + 1) ** 2))
    bands = bands or row_bands(rows, columns, order)
    return [(slice(start, start + step), band) for start in range(0, count, step) for band in bands]


def is_one_chunk(shape: tuple[int, ...], order: int) -> bool:
    """Whether a stack is too small to be worth cutting."""
    count, rows, columns = shape
    return count * max(rows * columns, (order + 1) ** 2) <= _CHUNK_PIXELS


def tile_groups(shape: tuple[int, ...], tile: int) -> list[slice]:
    """Groups of a stack's pictures, in whole tiles. The last group takes what is left over too."""
    count, rows, columns = shape
    step = tile * max(1, _CHUNK_PIXELS // (tile * rows * columns))
    return [slice(*ends) for ends in pairwise([*range(0, count - tile + 1, step), count])]


def row_bands(rows: int, columns: int, order: int, work_per_pixel: int = 1) -> list[slice]:
    """Bands of a picture's rows, tall enough that each band's fixed cost, order^3, stays small."""
    count = rows // max(2 * _CHUNK_PIXELS // (columns * work_per_pixel), order, 32)
    if count < 2:
        return [slice(0, rows)]
    return [slice(rows * band // count, rows * (band + 1) // count) for band in range(count)]


def join_chunks(parts: list[Floats], stack_shape: tuple[int, ...]) -> Floats:
    """(*stack_shape, ...) from each chunk's (pictures, ...), summing over a picture's bands."""
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    if len(values) == math.prod(stack_shape):
        return values.reshape(*stack_shape, *values.shape[1:])
    with np.errstate(invalid="ignore", over="ignore"):  # callers look for non-finite results
        return values.reshape(*stack_shape, -1, *values.shape[1:]).sum(axis=len(stack_shape))
