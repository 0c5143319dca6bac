"""Programs of `strips` that condense the rows of pictures, with a row in each lane; and back.

The left half of a row is cut into blocks at `edges`, which are multiples of 4. A pixel i from its
block's start is folded with the pixel i from its end, and with the mirror images of both in the
right half. The slots 4 (start / 2 + i) + part hold them: bit 0 of the part is the parity in the
block, and bit 1 that in the row. Each block has a step, and one more step follows.

`kept` (2, count) has the even and the odd slots that are left. Unfolded, they are the condensed
row. It is stored as a column, so that a second call condenses the other axis. Pictures have at
least `TILE` rows.
"""

from typing import Any

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.aligned import aligned_empty
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.moments.strips import TILE, Program, by_parity, run_step, unfolded
from zwidgets.kernels.simd import LANES, as_written, load, load_across, store, store_across


@inlined
def _store_parts(work: Floats, slot: int, lane: int, parts: Any) -> None:
    store(work, (slot, lane), parts[0])
    store(work, (slot + 1, lane), parts[1])
    store(work, (slot + 2, lane), parts[2])
    store(work, (slot + 3, lane), parts[3])


@kernel
def condense_rows(picture: Floats, program: Program, edges: Integers, kept: Integers) -> Floats:
    """From (rows, columns) to (condensed columns, rows)."""
    as_written()
    rows, columns = picture.shape
    work, out = aligned_empty((2 * edges[-1] + 1, TILE)), aligned_empty((kept.size, rows))
    blocks, length = len(edges) - 1, TILE * columns
    for start in range(0, rows, TILE):
        first = min(start, rows - TILE)
        ahead = (first + TILE) * columns
        for block in range(blocks):
            left, right = edges[block], edges[block + 1]
            for lane in range(0, TILE, LANES):
                line = first + lane
                for i in range(0, (right - left) // 2, 2):
                    a0, a1 = load_across(picture, (line, left + i))
                    b1, b0 = load_across(picture, (line, right - 2 - i))
                    c1, c0 = load_across(picture, (line, columns - 2 - left - i))
                    d0, d1 = load_across(picture, (line, columns - right + i))
                    _store_parts(work, 2 * left + 4 * i, lane, by_parity(a0, b0, c0, d0))
                    _store_parts(work, 2 * left + 4 * i + 4, lane, by_parity(a1, b1, c1, d1))
            run_step(program, block, work, picture, ahead, length)
        run_step(program, blocks, work, picture, ahead, length)
        for i in range(kept.shape[1]):
            for lane in range(0, TILE, LANES):
                even, odd = load(work, (kept[0, i], lane)), load(work, (kept[1, i], lane))
                store(out, (i, first + lane), even + odd)
                store(out, (kept.size - 1 - i, first + lane), even - odd)
    return out


@kernel
def expand_rows(
    condensed: Floats, program: Program, edges: Integers, kept: Integers, top: int, out: Floats
) -> None:
    """The transpose. `out` is a band of the pictures, from their row `top` on."""
    as_written()
    count, rows, columns = out.shape
    work = aligned_empty((2 * edges[-1] + 1, TILE))
    lines, blocks, length = out.reshape(-1, columns), len(edges) - 1, TILE * columns
    for picture in range(count):
        for start in range(0, rows, TILE):
            first = min(start, rows - TILE)
            ahead = (picture * rows + first + TILE) * columns
            for i in range(kept.shape[1]):
                for lane in range(0, TILE, LANES):
                    near = load(condensed, (picture, i, top + first + lane))
                    far = load(condensed, (picture, kept.size - 1 - i, top + first + lane))
                    store(work, (kept[0, i], lane), near + far)
                    store(work, (kept[1, i], lane), near - far)
            run_step(program, blocks, work, lines, ahead, length)
            for block in range(blocks):
                run_step(program, block, work, lines, ahead, length)
                left, right = edges[block], edges[block + 1]
                for lane in range(0, TILE, LANES):
                    line = picture * rows + first + lane
                    for i in range(0, (right - left) // 2, 2):
                        a0, b0, c0, d0 = unfolded(work, 2 * left + 4 * i, lane)
                        a1, b1, c1, d1 = unfolded(work, 2 * left + 4 * i + 4, lane)
                        store_across(lines, (line, left + i), a0, a1)
                        store_across(lines, (line, right - 2 - i), b1, b0)
                        store_across(lines, (line, columns - 2 - left - i), c1, c0)
                        store_across(lines, (line, columns - right + i), d0, d1)
