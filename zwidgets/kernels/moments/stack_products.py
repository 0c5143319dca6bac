"""Programs of `strips` on a stack, with a picture in each lane.

Step i belongs to row i of the pictures and its mirror image. One more step leads to the moments,
or from them. The two rows are folded into four parts, by parity: bit 0 is that in x, and bit 1 that
in y. Slot 8 j + part holds column j, and the slot four further on its change since the row before.

A stack has at least `TILE` pictures, three columns and two moments.
"""

from typing import Any, NamedTuple

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.aligned import aligned_empty
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.moments.strips import TILE, Program, by_parity, run_step, unfolded
from zwidgets.kernels.simd import LANES, as_written, load, load_across, store, store_across

COLUMN_SLOTS, CHANGE = 8, 4


class Layout(NamedTuple):
    """Where a program finds its numbers."""

    first_columns: Integers  # for each row, the first column that its step or the next one reads
    moments: int  # the slot of the first moment; the others follow it
    slots: int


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


@kernel
def analyze_stack(pictures: Floats, program: Program, layout: Layout, out: Floats) -> None:
    """Write the moments of the pictures to `out` (pictures, count)."""
    as_written()
    count, rows, columns = pictures.shape
    work, steps = aligned_empty((layout.slots, TILE)), len(layout.first_columns)
    width, length = (columns + 1) // 2, TILE * rows * columns
    for start in range(0, count, TILE):
        first = min(start, count - TILE)
        ahead = (first + TILE) * rows * columns
        work[: COLUMN_SLOTS * (width + 1)].fill(0.0)
        for top in range(steps):
            for lane in range(0, TILE, LANES):
                picture, bottom = first + lane, rows - 1 - top
                for left in range(layout.first_columns[top], width, 2):
                    a0, a1 = load_across(pictures, (picture, top, left))
                    b1, b0 = load_across(pictures, (picture, top, columns - 2 - left))
                    c0, c1 = load_across(pictures, (picture, bottom, left))
                    d1, d0 = load_across(pictures, (picture, bottom, columns - 2 - left))
                    _store_column(work, left, lane, by_parity(a0, b0, c0, d0))
                    _store_column(work, left + 1, lane, by_parity(a1, b1, c1, d1))
            run_step(program, top, work, pictures, ahead, length)
        run_step(program, steps, work, pictures, ahead, length)
        for lane in range(0, TILE, LANES):
            for pair in range(0, out.shape[1], 2):
                index = min(pair, out.shape[1] - 2)
                a = load(work, (layout.moments + index, lane))
                b = load(work, (layout.moments + index + 1, lane))
                store_across(out, (first + lane, index), a, b)


@kernel
def synthesize_stack(values: Floats, program: Program, layout: Layout, out: Floats) -> None:
    """Write the series `values` (pictures, count) to all the pixels of `out`."""
    as_written()
    count, rows, columns = out.shape
    work, steps = aligned_empty((layout.slots, TILE)), len(layout.first_columns)
    width, length = (columns + 1) // 2, TILE * rows * columns
    for start in range(0, count, TILE):
        first = min(start, count - TILE)
        ahead = (first + TILE) * rows * columns
        for lane in range(0, TILE, LANES):
            for pair in range(0, values.shape[1], 2):
                index = min(pair, values.shape[1] - 2)
                a, b = load_across(values, (first + lane, index))
                store(work, (layout.moments + index, lane), a)
                store(work, (layout.moments + index + 1, lane), b)
        run_step(program, steps, work, out, ahead, length)
        for top in range(steps):
            run_step(program, top, work, out, ahead, length)
            for lane in range(0, TILE, LANES):
                picture, bottom = first + lane, rows - 1 - top
                for pair in range(0, width, 2):
                    left = min(pair, width - 2)
                    a0, b0, c0, d0 = unfolded(work, COLUMN_SLOTS * left, lane)
                    a1, b1, c1, d1 = unfolded(work, COLUMN_SLOTS * (left + 1), lane)
                    store_across(out, (picture, top, left), a0, a1)
                    store_across(out, (picture, top, columns - 2 - left), b1, b0)
                    store_across(out, (picture, bottom, left), c0, c1)
                    store_across(out, (picture, bottom, columns - 2 - left), d1, d0)
