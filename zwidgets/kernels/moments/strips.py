"""Stored sparse matrix products on a tile of many inputs at once, with an input in each lane.

`work` is (slots, TILE): a slot holds one number for each input. A strip writes four slots, each a
weighted sum of the same other slots. A program's strips are grouped in steps.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, subroutine
from zwidgets.kernels.simd import (
    CACHE_LINE,
    LANES,
    as_written,
    load,
    prefetch,
    splat,
    splat_from,
    store,
)

# Twelve sums, three loads and a weight fill AVX2's sixteen registers.
STRIP, TILE = 4, 3 * LANES


class Program(NamedTuple):
    """Strips in the order in which they run. Indices are unsigned, which spares a test of sign."""

    steps: NDArray[np.uint64]  # where each step's strips start, and where the last one's end
    strips: NDArray[np.uint64]  # the same for each strip's terms
    targets: NDArray[np.uint32]  # (strips, STRIP)
    sources: NDArray[np.uint32]  # (terms,)
    weights: Floats  # (terms, STRIP)
    adds: bool  # whether sums are added to their targets, or replace them


@subroutine
def run_step(
    program: Program, step: int, work: Floats, pictures: Floats, ahead: int, length: int
) -> None:
    """Run a step's strips.

    The steps together fetch the next tile: `length` pixels from the flat index `ahead` on.
    """
    as_written()
    steps, strips, targets, sources, weights, adds = program
    pace = min(length // max(len(sources), 1) + 1, CACHE_LINE)
    for strip in range(steps[step], steps[step + 1]):
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = splat(0.0)
        if adds:
            a0, b0, c0 = _load_slot(work, targets[strip, 0])
            a1, b1, c1 = _load_slot(work, targets[strip, 1])
            a2, b2, c2 = _load_slot(work, targets[strip, 2])
            a3, b3, c3 = _load_slot(work, targets[strip, 3])
        for term in range(strips[strip], strips[strip + np.uint64(1)]):
            prefetch(pictures, ahead + np.intp(term) * pace)
            a, b, c = _load_slot(work, sources[term])
            weight = splat_from(weights, (np.intp(term), 0))
            a0, b0, c0 = a0 + weight * a, b0 + weight * b, c0 + weight * c
            weight = splat_from(weights, (np.intp(term), 1))
            a1, b1, c1 = a1 + weight * a, b1 + weight * b, c1 + weight * c
            weight = splat_from(weights, (np.intp(term), 2))
            a2, b2, c2 = a2 + weight * a, b2 + weight * b, c2 + weight * c
            weight = splat_from(weights, (np.intp(term), 3))
            a3, b3, c3 = a3 + weight * a, b3 + weight * b, c3 + weight * c
        _store_slot(work, targets[strip, 0], a0, b0, c0)
        _store_slot(work, targets[strip, 1], a1, b1, c1)
        _store_slot(work, targets[strip, 2], a2, b2, c2)
        _store_slot(work, targets[strip, 3], a3, b3, c3)


@inlined
def _load_slot(work: Floats, slot: int) -> Any:
    return load(work, (slot, 0)), load(work, (slot, LANES)), load(work, (slot, 2 * LANES))


@inlined
def _store_slot(work: Floats, slot: int, a: Any, b: Any, c: Any) -> None:
    store(work, (slot, 0), a)
    store(work, (slot, LANES), b)
    store(work, (slot, 2 * LANES), c)


@inlined
def by_parity(a: Any, b: Any, c: Any, d: Any) -> Any:
    """Fold a, its mirror image b, and their images c and d in another mirror. Or unfold them."""
    return (a + b) + (c + d), (a - b) + (c - d), (a + b) - (c + d), (a - b) - (c - d)


@inlined
def unfolded(work: Floats, slot: int, lane: int) -> Any:
    """`by_parity` of the four slots from `slot` on."""
    a, b = load(work, (slot, lane)), load(work, (slot + 1, lane))
    return by_parity(a, b, load(work, (slot + 2, lane)), load(work, (slot + 3, lane)))
