"""Votes of pairs of patches for the line that would mirror one onto the other.

`moments` (rows, columns, 2 * count) holds the real parts of each node's moments, then the imaginary
parts. Turning a patch by t multiplies a moment by exp(-j n t), where n is its entry in `turns`.
Two patches then overlap by Re sum a b exp(2j n theta) when one is mirrored about the angle theta.
Lengths are in nodes.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.symmetry.photo_patches import Singles

STEP = 2  # nodes between the patches that are compared
ROWS_PER_BIN = 2  # rows of patches whose votes are kept together

# A patch that matches much of its row, as on a line across the axis, says little about where the
# axis is. Its mean match is subtracted from its votes, and divides them with this weight.
_COMMON_MATCH_COST = 150
_PADDING = 8


@subroutine
def _match(overlap: np.float32, colour_gap: np.float32) -> np.float32:
    """Squaring lets a few good matches outvote many poor ones."""
    likeness = max(overlap, np.float32(0)) / (np.float32(1) + colour_gap)
    return likeness * likeness


@subroutine
def _phases(turns: Floats, angle: float) -> Singles:
    phases = np.empty((2, len(turns)), np.float32)
    for k in range(len(turns)):
        phases[0, k], phases[1, k] = np.cos(2 * turns[k] * angle), np.sin(2 * turns[k] * angle)
    return phases


@subroutine
def _mirror(patches: Singles, count: int, phases: Singles, out: Singles) -> None:
    """Write the mirror images of the first `count` patches."""
    half = phases.shape[1]
    for i in range(count):
        for k in range(half):
            out[i, k] = patches[i, k] * phases[0, k] - patches[i, np.uintp(half + k)] * phases[1, k]
        for k in range(half):
            at = np.uintp(half + k)
            out[i, at] = -patches[i, k] * phases[1, k] - patches[i, at] * phases[0, k]


@kernel
def vote(
    moments: Singles, colours: Singles, turns: Floats, angle: float, radii: Floats, votes: Singles
) -> None:
    """Add to `votes` (radii, along, across) the matches within each radius of each line at `angle`.

    "Along" and "across" are centred on the lattice. Lines lie one node apart, numbered to the left
    of the direction `angle`; a bin along them is STEP * ROWS_PER_BIN nodes long.
    """
    rows, columns, depth = moments.shape
    length, width = votes.shape[1] * ROWS_PER_BIN, (votes.shape[2] + 1) // 2
    cos, sin, phases = np.cos(angle), np.sin(angle), _phases(turns, angle)
    # Rows are padded with blank patches, which match nothing, so that loops end on whole vectors.
    plain = np.empty((width + _PADDING, depth), np.float32)
    mirrored = np.empty((width + _PADDING, depth), np.float32)
    scratch = np.zeros((5, width + _PADDING), np.float32)
    light, red, yellow, usual, rarity = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for v in range(length):
        along = STEP * (v - (length - 1) / 2)
        first = count = 0
        for u in range(width):
            across = STEP * (u - (width - 1) / 2)
            row = rows / 2 - along * sin - across * cos + 1e-6  # a tie always rounds the same way
            column = columns / 2 + along * cos - across * sin + 1e-6
            if 0 <= row < rows and 0 <= column < columns:
                y, x = int(row), int(column)
                for k in range(depth):
                    plain[count, k] = moments[y, x, k]
                light[count], red[count] = colours[y, x, 0], colours[y, x, 1]
                yellow[count] = colours[y, x, 2]
                first, count = u - count, count + 1
        if count < 3:
            continue
        padded = (count + _PADDING - 1) // _PADDING * _PADDING
        _mirror(plain, count, phases, mirrored)
        for i in range(count, padded):
            for k in range(depth):
                mirrored[i, k] = 0

        matches = np.dot(plain[:count], mirrored[:padded].T)
        for i in range(count):
            a, b, c, total = light[i], red[i], yellow[i], np.float32(0)
            for j in range(padded):
                gap = (light[j] - a) * (light[j] - a) + (red[j] - b) * (red[j] - b)
                matches[i, j] = _match(matches[i, j], gap + (yellow[j] - c) * (yellow[j] - c))
                total += matches[i, j]
            usual[i] = total / (2 * count)
            rarity[i] = 1 / np.sqrt(1 + _COMMON_MATCH_COST * total / count)

        nearest = 2  # closer patches share most of their pixels
        for ring in range(len(radii)):
            farthest = int(2 * radii[ring] / STEP)
            tally = votes[ring, v // ROWS_PER_BIN, 2 * first :]
            for i in range(count):
                common, rare = usual[i], rarity[i]
                for j in range(np.uintp(i + nearest), np.uintp(min(count, i + farthest + 1))):
                    tally[np.uintp(i) + j] += (matches[i, j] - common - usual[j]) * rare * rarity[j]
            nearest = farthest + 1


@kernel
def accumulate_votes(votes: Singles, blur: Singles, out: Singles) -> None:
    """Write the running sum of `votes` over its radii, blurred across lines by nine weights."""
    rings, bins, lines = votes.shape
    total = np.zeros(lines + 8, np.float32)
    for i in range(bins):
        for j in range(lines):
            total[j + 4] = 0
        for ring in range(rings):
            for j in range(lines):
                total[j + 4] += votes[ring, i, j]
            for j in range(lines):
                value = np.float32(0)
                for k in range(9):
                    value += blur[k] * total[j + k]
                out[ring, i, j] = value


@kernel
def local_maxima(maps: Singles, floor: float, found: Floats) -> int:
    """List (height, map, row, column) of the local maxima above `floor`; return their number."""
    count = 0
    for index in range(len(maps)):
        last = maps.shape[1] - 1
        for i in range(last + 1):
            level = maps[index, i]
            above, below = maps[index, max(i - 1, 0)], maps[index, min(i + 1, last)]
            for j in range(1, len(level) - 1):
                height = level[j]
                if not (height > floor and level[j - 1] < height >= level[j + 1]):
                    continue
                if height < max(above[j - 1], above[j], above[j + 1]):
                    continue
                if height < max(below[j - 1], below[j], below[j + 1]):
                    continue
                found[count, 0], found[count, 1] = height, index
                found[count, 2], found[count, 3] = i, j
                count += 1
    return count


@kernel
def mirror_match(
    moments: Singles,
    colours: Singles,
    turns: Floats,
    nodes: Floats,
    line: tuple[float, float, float],
) -> float:
    """The weighted sum of the matches of `nodes` (row, column, weight) with their mirror images.

    `line` is (angle, row, column). Mirror images are interpolated, so the result is continuous.
    """
    rows, columns, depth = moments.shape
    angle, centre_row, centre_column = line
    cos, sin, phases = np.cos(angle), np.sin(angle), _phases(turns, angle)
    image = np.empty((1, depth), np.float32)
    mirrored = image[0]
    total = 0.0
    for index in range(len(nodes)):
        i, j = int(nodes[index, 0]), int(nodes[index, 1])
        across = (centre_row - i) * cos + (centre_column - j) * sin
        row, column = i + 2 * across * cos, j + 2 * across * sin
        if not (0 <= row < rows - 1 and 0 <= column < columns - 1):
            continue
        top, left = int(row), int(column)
        down, right = np.float32(row - top), np.float32(column - left)
        a, b = moments[top, left], moments[top, left + 1]
        c, d = moments[top + 1, left], moments[top + 1, left + 1]
        _mirror(moments[i, j:], 1, phases, image)
        overlap = own = other = gap = np.float32(0)
        for k in range(depth):
            upper, lower = a[k] + right * (b[k] - a[k]), c[k] + right * (d[k] - c[k])
            value = upper + down * (lower - upper)
            overlap += value * mirrored[k]
            own += mirrored[k] * mirrored[k]
            other += value * value
        for k in range(3):
            change = colours[i, j, k] - colours[int(row + 0.5), int(column + 0.5), k]
            gap += change * change
        # Dividing by the mean energy makes an exact mirror image the best possible partner.
        likeness = np.float32(2) * overlap / (own + other + np.float32(1e-12))
        total += nodes[index, 2] * own * _match(likeness, gap)
    return total
