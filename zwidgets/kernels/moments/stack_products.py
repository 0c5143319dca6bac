"""Sparse matrix products on many pictures at once, with a picture in each lane.

`work` is (slots, TILE): a slot holds one number for each picture of a tile. A strip writes four
slots, each a weighted sum of the same other slots. Step i of a program belongs to row i of the
pictures and its mirror image. One more step leads to the moments, or from them.

The two rows are folded into four parts, by parity: bit 0 is that in x, and bit 1 that in y. Slot
8 j + part holds column j, and the slot four further on holds its change since the row before.

A stack has at least `TILE` pictures, three columns and two moments.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import inlined, kernel, subroutine
from zwidgets.kernels.simd import (
    CACHE_LINE,
    LANES,
    as_written,
    load,
    load_across,
    prefetch,
    splat,
    splat_from,
    store,
    store_across,
)

# Twelve sums, three loads and a weight fill AVX2's sixteen registers.
STRIP, TILE = 4, 3 * LANES
COLUMN_SLOTS, CHANGE = 8, 4


class Program(NamedTuple):
    """Strips in the order in which they run. Indices are unsigned, which spares a test of sign."""

    steps: NDArray[np.uint64]  # where each step's strips start, and where the last one's end
    strips: NDArray[np.uint64]  # the same for each strip's terms
    targets: NDArray[np.uint32]  # (strips, STRIP)
    sources: NDArray[np.uint32]  # (terms,)
    weights: Floats  # (terms, STRIP)
    first_columns: Integers  # for each row, the first column that its step or the next one reads
    moments: int  # the slot of the first moment; the others follow it
    slots: int


@subroutine
def _run_step(program: Program, step: int, work: Floats, pictures: Floats, ahead: int) -> None:
    """Run a step's strips. Meanwhile the pixels from `ahead` on are fetched, for the next tile."""
    as_written()
    steps, strips, targets, sources, weights = program[:5]
    pace = min(TILE * pictures.shape[1] * pictures.shape[2] // max(len(sources), 1) + 1, CACHE_LINE)
    for strip in range(steps[step], steps[step + 1]):
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = splat(0.0)
        for term in range(strips[strip], strips[strip + np.uint64(1)]):
            prefetch(pictures, ahead + np.intp(term) * pace)
            at = sources[term]
            a, b, c = load(work, (at, 0)), load(work, (at, LANES)), load(work, (at, 2 * LANES))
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
def _store_slot(work: Floats, slot: int, a: Any, b: Any, c: Any) -> None:
    store(work, (slot, 0), a)
    store(work, (slot, LANES), b)
    store(work, (slot, 2 * LANES), c)


@inlined
def _by_parity(a: Any, b: Any, c: Any, d: Any) -> Any:
    """The four parts of the upper left and right, then lower left and right. And the way back."""
    return (a + b) + (c + d), (a - b) + (c - d), (a + b) - (c + d), (a - b) - (c - d)


@inlined
def _store_column(work: Floats, column: int, lane: int, parts: Any) -> None:
    slot = COLUMN_SLOTS * column
    _store_with_change(work, slot, lane, parts[0])
    _store_with_change(work, slot + 1, lane, parts[1])
    _store_with_change(work, slot + 2, lane, parts[2])
    _store_with_change(work, slot + 3, lane, parts[3])


@inlined
def _store_with_change(work: Floats, slot: int, lane: int, value: Any) -> None:
    store(work, (slot + CHANGE, lane), value - load(work, (slot, lane)))
    store(work, (slot, lane), value)


@inlined
def _load_pixels(work: Floats, column: int, lane: int) -> Any:
    slot = COLUMN_SLOTS * column
    a, b = load(work, (slot, lane)), load(work, (slot + 1, lane))
    return _by_parity(a, b, load(work, (slot + 2, lane)), load(work, (slot + 3, lane)))


@kernel
def analyze_stack(pictures: Floats, program: Program, out: Floats) -> None:
    """Write the moments of the pictures to `out` (pictures, count)."""
    as_written()
    count, rows, columns = pictures.shape
    work, steps = np.empty((program.slots, TILE)), len(program.first_columns)
    width = (columns + 1) // 2
    for start in range(0, count, TILE):
        first = min(start, count - TILE)
        ahead = (first + TILE) * rows * columns
        work[: COLUMN_SLOTS * (width + 1)].fill(0.0)
        for top in range(steps):
            for lane in range(0, TILE, LANES):
                picture, bottom = first + lane, rows - 1 - top
                for left in range(program.first_columns[top], width, 2):
                    a0, a1 = load_across(pictures, (picture, top, left))
                    b1, b0 = load_across(pictures, (picture, top, columns - 2 - left))
                    c0, c1 = load_across(pictures, (picture, bottom, left))
                    d1, d0 = load_across(pictures, (picture, bottom, columns - 2 - left))
                    _store_column(work, left, lane, _by_parity(a0, b0, c0, d0))
                    _store_column(work, left + 1, lane, _by_parity(a1, b1, c1, d1))
            _run_step(program, top, work, pictures, ahead)
        _run_step(program, steps, work, pictures, ahead)
        for lane in range(0, TILE, LANES):
            for pair in range(0, out.shape[1], 2):
                index = min(pair, out.shape[1] - 2)
                a = load(work, (program.moments + index, lane))
                b = load(work, (program.moments + index + 1, lane))
                store_across(out, (first + lane, index), a, b)


@kernel
def synthesize_stack(values: Floats, program: Program, out: Floats) -> None:
    """Write the series `values` (pictures, count) to all the pixels of `out`."""
    as_written()
    count, rows, columns = out.shape
    work, steps = np.empty((program.slots, TILE)), len(program.first_columns)
    width = (columns + 1) // 2
    for start in range(0, count, TILE):
        first = min(start, count - TILE)
        ahead = (first + TILE) * rows * columns
        for lane in range(0, TILE, LANES):
            for pair in range(0, values.shape[1], 2):
                index = min(pair, values.shape[1] - 2)
                a, b = load_across(values, (first + lane, index))
                store(work, (program.moments + index, lane), a)
                store(work, (program.moments + index + 1, lane), b)
        _run_step(program, steps, work, out, ahead)
        for top in range(steps):
            _run_step(program, top, work, out, ahead)
            for lane in range(0, TILE, LANES):
                picture, bottom = first + lane, rows - 1 - top
                for pair in range(0, width, 2):
                    left = min(pair, width - 2)
                    a0, b0, c0, d0 = _load_pixels(work, left, lane)
                    a1, b1, c1, d1 = _load_pixels(work, left + 1, lane)
                    store_across(out, (picture, top, left), a0, a1)
                    store_across(out, (picture, top, columns - 2 - left), b1, b0)
                    store_across(out, (picture, bottom, left), c0, c1)
                    store_across(out, (picture, bottom, columns - 2 - left), d1, d0)
