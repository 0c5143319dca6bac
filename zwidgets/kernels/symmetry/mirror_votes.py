"""Votes of pairs of patches for the line that would mirror one onto the other.

`records` is (rows, columns, RECORD), as in `photo_patches`. Turning a patch by t multiplies a
moment by exp(-j n t), where n is its entry in `turns`. Two patches then overlap by
Re sum a b exp(2j n theta) when one is mirrored about the angle theta. Lengths are in nodes.
"""

from typing import Any

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.simd_singles import (
    LANES,
    Singles,
    copy_transposed,
    interleave,
    lanes_at_least,
    larger,
    load,
    splat,
    store,
    swap_pairs,
)
from zwidgets.kernels.symmetry.photo_patches import COLOUR, RECORD

STEP = 2  # nodes between the patches of a row, which runs across the lines
ROWS_PER_BIN = 2  # rows of patches whose votes are kept together
BLUR_REACH = 4

# A patch that matches much of its row, as on a line across the axis, says little about where the
# axis is. Its mean match is subtracted from its votes, and divides them with this weight.
_COMMON_MATCH_COST = 150
_RIM = LANES  # zeros before the first patch, the first distance and the first line


@inlined
def set_phases(turns: Integers, angle: float, phases: Singles) -> None:
    """Make `turned` multiply each moment by exp(j n angle). `phases` is (2, RECORD)."""
    step = complex(np.cos(angle), np.sin(angle))
    for k in range(len(turns)):
        phase = 1 + 0j
        for _ in range(abs(turns[k])):
            phase *= step
        sine = phase.imag if turns[k] > 0 else -phase.imag
        phases[0, 2 * k] = phases[0, 2 * k + 1] = phase.real
        phases[1, 2 * k], phases[1, 2 * k + 1] = -sine, sine


@inlined
def turned(entries: Any, phases: Singles, k: int) -> Any:
    """The vector of a record's `entries` from k on, times their phases."""
    return entries * load(phases, (0, k)) + swap_pairs(entries) * load(phases, (1, k))


@inlined
def _match(planes: Singles, i: int, j: int, overlap: Any) -> Any:
    """Squaring lets a few good matches outvote many poor ones."""
    gap = splat(1)
    for k in range(COLOUR, COLOUR + 3):
        change = load(planes, (k, i)) - load(planes, (k, j))
        gap += change * change
    likeness = larger(overlap, splat(0)) / gap
    return likeness * likeness


@inlined
def _match_row(planes: Singles, count: int, matches: Singles) -> None:
    """matches[_RIM + d, _RIM + i]: that of patches i and i + d, the columns of `planes`."""
    for i in range(0, count, 2 * LANES):
        for j in range(i, count, 4):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0)
            for k in range(COLOUR - 1, -1, -1):
                # The sums change sign at each step, so the imaginary parts count negatively.
                a, b = load(planes, (k, i)), load(planes, (k, i + LANES))
                other = load(planes, (k, j))
                a0, b0 = a * other - a0, b * other - b0
                other = load(planes, (k, j + 1))
                a1, b1 = a * other - a1, b * other - b1
                other = load(planes, (k, j + 2))
                a2, b2 = a * other - a2, b * other - b2
                other = load(planes, (k, j + 3))
                a3, b3 = a * other - a3, b * other - b3
            for step, (a, b) in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3))):
                d = _RIM + j + step - i
                store(matches, (d, _RIM + i), _match(planes, i, j + step, a))
                store(
                    matches, (d - LANES, _RIM + i + LANES), _match(planes, i + LANES, j + step, b)
                )


@inlined
def _weigh_row(matches: Singles, count: int, usual: Singles, rarity: Singles) -> None:
    """Write half of each patch's mean match, and the weight of its votes."""
    for i in range(0, count, LANES):
        after = before = splat(0)
        for d in range(count - i):
            after += load(matches, (_RIM + d, _RIM + i))
        for d in range(1, min(i + LANES, count)):
            before += load(matches, (_RIM + d, _RIM + i - d))
        store(usual, (_RIM + i,), (before + after) * splat(0.5 / count))
    for i in range(_RIM, _RIM + count):
        at = np.uintp(i)
        rarity[at] = np.float32(1) / np.sqrt(
            np.float32(1) + np.float32(2 * _COMMON_MATCH_COST) * usual[at]
        )
    for i in range(_RIM + count, _RIM + count + 2 * LANES, LANES):
        store(rarity, (i,), splat(0))


@inlined
def _tally_row(
    matches: Singles,
    count: int,
    usual: Singles,
    rarity: Singles,
    radii: Floats,
    tally: Singles,
    first: int,
) -> None:
    """Add to tally[ring, first + i + j] the vote of patches i and j, if the ring holds them."""
    for middle in range(0, count, LANES):
        even = odd = nearer_odd = splat(0)
        half = 0  # of the distance; neighbours share most of their pixels, and do not vote
        for ring in range(len(radii)):
            farthest = int(2 * radii[ring] / STEP)
            while half < min(farthest // 2, middle + LANES - 1, count - 1 - middle):
                half += 1
                i, j, d = _RIM + middle - half, _RIM + middle + half, _RIM + 2 * half
                common, rare, nearer_odd = load(usual, (i,)), load(rarity, (i,)), odd
                excess = load(matches, (d, i)) - common - load(usual, (j,))
                even += excess * (rare * load(rarity, (j,)))
                excess = load(matches, (d + 1, i)) - common - load(usual, (j + 1,))
                odd += excess * (rare * load(rarity, (j + 1,)))
            low, high = interleave(even, odd if 2 * half < farthest else nearer_odd)
            at = first + 2 * middle
            store(tally, (ring, at), load(tally, (ring, at)) + low)
            store(tally, (ring, at + LANES), load(tally, (ring, at + LANES)) + high)


@kernel
def vote(
    records: Singles,
    turns: Integers,
    angle: float,
    row_step: int,
    radii: Floats,
    blur: Singles,
    lines: int,
    votes: Singles,
) -> None:
    """Write to `votes` (radii, along, across) the matches within each radius of lines at `angle`.

    "Along" and the `lines` across are centred on the lattice. Lines lie one node apart, numbered to
    the left of the direction `angle`, and are blurred by the weights `blur`. A bin along them is
    row_step * ROWS_PER_BIN nodes long. The last axis of `votes` is padded to whole vectors.
    """
    rows, columns = records.shape[:2]
    length, width = votes.shape[1] * ROWS_PER_BIN, (lines + 1) // 2
    cos, sin = np.cos(angle), np.sin(angle)
    phases = np.zeros((2, RECORD), np.float32)
    phases[0].fill(1)  # for the colours
    set_phases(turns, angle, phases)
    room = (width // (2 * LANES) + 2) * 2 * LANES + LANES
    patches, planes = np.zeros((room, RECORD), np.float32), np.zeros((RECORD, room), np.float32)
    matches = np.zeros((room, room), np.float32)
    usual, rarity = np.zeros(room, np.float32), np.zeros(room, np.float32)
    tally = np.zeros((len(radii), 2 * room), np.float32)
    for v in range(length):
        along = row_step * (v - (length - 1) / 2)
        first = count = 0
        for u in range(width):
            across = STEP * (u - (width - 1) / 2)
            row = rows / 2 - along * sin - across * cos + 1e-6  # a tie always rounds the same way
            column = columns / 2 + along * cos - across * sin + 1e-6
            if 0 <= row < rows and 0 <= column < columns:
                for k in range(0, RECORD, LANES):
                    entries = load(records, (int(row), int(column), k))
                    store(patches, (count, k), turned(entries, phases, k))
                first, count = u - count, count + 1
        if count >= 3:
            for i in range(0, count, LANES):
                for k in range(0, RECORD, LANES):
                    copy_transposed(patches, (i, k), planes, (k, i))
            for k in range(COLOUR):  # blank patches match nothing
                store(planes, (k, count), splat(0))
            _match_row(planes, count, matches)
            _weigh_row(matches, count, usual, rarity)
            _tally_row(matches, count, usual, rarity, radii, tally, _RIM + 2 * first)
        if (v + 1) % ROWS_PER_BIN == 0:
            for ring in range(len(radii)):
                for j in range(0, votes.shape[2], LANES):
                    value = splat(0)
                    for k in range(2 * BLUR_REACH + 1):
                        value += splat(blur[k]) * load(tally, (ring, _RIM - BLUR_REACH + j + k))
                    store(votes, (ring, v // ROWS_PER_BIN, j), value)
            tally.fill(0)


@kernel
def local_maxima(maps: Singles, lines: int, floor: float) -> Floats:
    """Rows of (height, map, row, column), counted from the middle: the maxima from `floor` up.

    Only the first `lines` columns count, and a vector more must follow them. Rows are far apart, so
    the row and the height are those of the top of a parabola.
    """
    found = np.empty((maps.size // 2, 4))
    count, last = 0, maps.shape[1] - 1
    for index in range(len(maps)):
        for i in range(last + 1):
            above, below = max(i - 1, 0), min(i + 1, last)
            for j in range(1, lines - 1, LANES):
                highest = splat(floor)
                for row in above, i, below:
                    sides = larger(load(maps, (index, row, j - 1)), load(maps, (index, row, j + 1)))
                    highest = larger(highest, larger(sides, load(maps, (index, row, j))))
                peaks, column = lanes_at_least(load(maps, (index, i, j)), highest), j
                while peaks and column < lines - 1:
                    height = maps[index, i, column]
                    if peaks & 1 and maps[index, i, column - 1] < height:
                        before, after = maps[index, above, column], maps[index, below, column]
                        bend = (height - before) + (height - after)
                        shift = (after - before) / (2 * bend) if bend and 0 < i < last else 0.0
                        found[count, 0], found[count, 1] = (
                            height + shift * (after - before) / 4,
                            index,
                        )
                        found[count, 2], found[count, 3] = (
                            i + shift - last / 2,
                            column - (lines - 1) / 2,
                        )
                        count += 1
                    peaks, column = peaks >> 1, column + 1
    return found[:count].copy()
