"""Condensing a large picture to a small one with the same sums against polynomials.

A polynomial's values at a few pixels, the skeleton, give its value at any other pixel. So that
pixel can be shared out over the skeleton, with the same weights. Within a short block the skeleton
is far smaller than the order, to within rounding. Blocks are therefore condensed first, and then
what they leave. The transpose interpolates a polynomial from the skeleton.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers, Shape
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.condensing import condense_rows, expand_rows
from zwidgets.kernels.moments.strips import STRIP, TILE, Program
from zwidgets.moments.transforms.chunks import row_bands, stack_chunks
from zwidgets.moments.transforms.sparse_products import Products, make_program
from zwidgets.threads import thread_map

_LOWEST_ORDER, _SHORTEST_SIDE, _PIXELS_PER_ORDER = 32, 400, 2.5
_LEAST_PRODUCTS = 2e7  # pixels times order; with fewer, little is saved to repay the plans
_BLOCK = 3.4  # times the root of the side: the length that balances the two levels' work
_ROUNDING = 1e-17  # times the order: the share of a polynomial's norm that its rounding errors have
_BOTH = np.array([[0], [2]])  # added to a slot: the same for each parity in the row


class _Plan(NamedTuple):
    """The arguments of the kernels, for one axis."""

    program: Program
    edges: Integers
    kept: Integers


def is_worth_condensing(shape: Shape, order: int) -> bool:
    """Whether that is quicker than the plain products."""
    return (
        order >= _LOWEST_ORDER
        and min(shape) >= max(_SHORTEST_SIDE, _PIXELS_PER_ORDER * order)
        and math.prod(shape) * order >= _LEAST_PRODUCTS
    )


def condensed_size(order: int) -> int:
    """The side of a condensed picture: each parity's polynomials, in whole strips."""
    return (order // (2 * STRIP) + 1) * 2 * STRIP


def condense(stack: NDArray[Any], order: int) -> Floats:
    """Small pictures, on which `skeleton_weights` give the sums over those of a stack."""
    if len(stack) == 1:
        return _condense_rows(_condense_rows(stack[0], order), order)[None]
    return np.concatenate(
        thread_map(lambda i: condense(stack[i : i + 1], order), range(len(stack)))
    )


def expand(condensed: Floats, shape: Shape, order: int) -> Floats:
    """The pictures of series that were evaluated with `skeleton_weights`."""
    return _expand_rows(_expand_rows(condensed, shape[0], order), shape[1], order)


def skeleton_weights(weights: Floats, is_summed: bool) -> Floats:
    """The table (pixel, k) for the first half of a condensed axis, from that of the whole axis.

    `weights` are polynomials of degree k in the pixel's place. They are summed, or else evaluated.
    """
    size, order = len(weights), weights.shape[1] - 1
    _, edges, kept = _plan(size, condensed_size(order), is_summed)
    even, odd = _folded(weights, edges, is_summed)[kept]
    return np.where(np.arange(order + 1) % 2, odd, even) / 2


def _condense_rows(picture: NDArray[Any], order: int) -> Floats:
    rows, columns = picture.shape
    plan, bands = _plan(columns, condensed_size(order), True), row_bands(rows, columns, TILE)
    parts = thread_map(lambda band: condense_rows(as_input(picture[band]), *plan), bands)
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _expand_rows(condensed: Floats, columns: int, order: int) -> Floats:
    plan = _plan(columns, condensed_size(order), False)
    out = np.empty((*condensed.shape[::2], columns))

    def expand_chunk(chunk: tuple[slice, slice]) -> None:
        expand_rows(condensed[chunk[0]], *plan, chunk[1].start, out[chunk])

    thread_map(expand_chunk, stack_chunks(out.shape, order, row_bands(out.shape[1], columns, TILE)))
    return out


@lru_cache(maxsize=16)
def _plan(size: int, count: int, is_summed: bool) -> _Plan:
    """For the polynomials of the lowest `count` degrees."""
    quads = size // 8
    blocks = max(1, round(math.sqrt(size) / (2 * _BLOCK)))
    edges = 4 * (np.arange(blocks + 1) * quads // blocks)
    if size % 8:  # the pixels about the middle get a block that overlaps its mirror image
        edges = np.append(edges, edges[-1] + 4)
    samples = legvander((2 * np.arange(size) + 1 - size) / size, count - 1)
    table = _folded(samples * np.sqrt(np.arange(count) + 0.5), edges, is_summed)
    negligible = _ROUNDING * count * math.sqrt(size)

    stages, left = [], []
    for block, (start, stop) in enumerate(pairwise(edges)):
        for parity in (0, 1):
            slots = np.arange(2 * start + parity, 2 * stop, 4)
            kept, shares, others = _skeleton(table, slots, negligible)
            stages.append((block, Products(kept + _BOTH, shares, others + _BOTH)))
            left.append(kept)
    last = [_skeleton(table[:, p::2], np.concatenate(left) + 2 * p, 0.0) for p in (0, 1)]
    stages += [(len(edges) - 1, products) for products in last]
    if not is_summed:
        stages = [(step, products.transposed()) for step, products in stages]
    program = make_program(stages, len(edges), len(table), adds=is_summed)
    return _Plan(program, edges, np.array([products.targets for products in last]))


def _folded(weights: Floats, edges: Integers, is_summed: bool) -> Floats:
    """(slots, k): the weight of each slot of the kernels, for the k of its parity in the row."""
    half = weights[: edges[-1]]
    if is_summed:  # the middle pixel is read twice, and those past it are read as mirror images
        half = half * np.clip(len(weights) / 2 - np.arange(len(half)), 0, 1)[:, None]
    near = np.concatenate([np.arange(a, (a + b) // 2) for a, b in pairwise(edges)])
    far = np.concatenate([np.arange(b - 1, (a + b) // 2 - 1, -1) for a, b in pairwise(edges)])
    parts = [half[near] + half[far], half[near] - half[far]]
    return np.stack(2 * parts, axis=1).reshape(-1, weights.shape[1]) / 2


def _skeleton(table: Floats, slots: Integers, negligible: float) -> Products:
    """How the other slots are shared out over a skeleton, by an interpolative decomposition."""
    from scipy.linalg import blas, lapack

    upper, pivots, *_ = lapack.dgeqp3(table[slots].T, overwrite_a=True)
    count = np.count_nonzero(np.abs(upper.diagonal()) > negligible)
    shares = blas.dtrsm(1.0, upper[:count, :count], upper[:count, count:])
    slots = slots[pivots - 1]
    return Products(slots[:count], shares, slots[count:])
