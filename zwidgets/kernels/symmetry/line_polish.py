"""How well a disc of patches matches about one line, and the best line near it.

Records and turns are as in `mirror_votes`. A line is (angle, row, column). Lengths are in nodes.
"""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import inlined, kernel, subroutine
from zwidgets.kernels.simd_singles import LANES, Singles, load, splat, total
from zwidgets.kernels.symmetry.mirror_votes import STEP, set_phases, turned
from zwidgets.kernels.symmetry.photo_patches import COLOUR, ENERGY, RECORD

Line = tuple[float, float, float]

_RIM = 1.1  # radii, at which the nodes' weight ends
_SHIFT, _TURN = 0.7, math.pi / 72
_RIVAL_TURN = 0.3  # radians
_RIVAL_COST = 0.9  # below 1, so that something round still ranks by how well it matches
_LEAST_SHARPNESS = 1e-4


@subroutine
def _spread_nodes(records: Singles, line: Line, radius: float, most: int, nearest: float) -> Floats:
    """(row, column, weight) over a disc, fading towards its rim, beyond `nearest` from the line."""
    (rows, columns), (angle, row, column) = records.shape[:2], line
    cos, sin = np.cos(angle), np.sin(angle)
    stride = math.ceil(radius * math.sqrt(math.pi / most))
    nodes, count = np.empty((2 * most, 3)), 0
    reach = _RIM * radius
    top, left = max(int(row - reach), 0) // stride, max(int(column - reach), 0) // stride
    for i in range(top * stride, min(int(row + reach) + 1, rows), stride):
        for j in range(left * stride, min(int(column + reach) + 1, columns), stride):
            down, right = i - row, j - column
            weight = 1 - (down * down + right * right) / (reach * reach)
            if weight > 0 and abs(down * cos + right * sin) > nearest:
                nodes[count, 0], nodes[count, 1], nodes[count, 2] = i, j, weight
                count += 1
    return nodes[:count]


@inlined
def _match(records: Singles, i: int, j: int, row: float, column: float, phases: Singles) -> float:
    """That of node (i, j) with its mirror image, which is interpolated at (row, column)."""
    top, left = int(row), int(column)
    down, right = splat(row - top), splat(column - left)
    both = down * right
    below, beside = down - both, right - both
    here = splat(1) - down - beside
    overlap = other = splat(0)
    for k in range(0, RECORD, LANES):
        upper = here * load(records, (top, left, k)) + beside * load(records, (top, left + 1, k))
        value = upper + below * load(records, (top + 1, left, k))
        value += both * load(records, (top + 1, left + 1, k))
        if k + LANES > COLOUR:
            value = value * load(phases, (2, k))
        overlap += value * turned(load(records, (i, j, k)), phases, k)
        other += value * value
    node = records[np.uintp(i), np.uintp(j)]
    nearest = records[np.uintp(int(row + 0.5)), np.uintp(int(column + 0.5))]
    gap = np.float32(1)
    for k in range(COLOUR, COLOUR + 3):
        gap += (node[k] - nearest[k]) * (node[k] - nearest[k])
    # Dividing by the mean energy makes an exact mirror image the best possible partner.
    energy = np.float32(0.5) * (node[ENERGY] + total(other) + np.float32(1e-12))
    likeness = max(total(overlap), np.float32(0)) / (energy * gap)
    return node[ENERGY] * likeness * likeness


@subroutine
def _three_matches(
    records: Singles, turns: Integers, nodes: Floats, line: Line, turn: float, shift: float
) -> Floats:
    """The weighted sums of the nodes' matches about `line`, moved by -1, 0 and 1 times a step.

    The three share one pass, since they read nearly the same records.
    """
    (rows, columns), (angle, centre_row, centre_column) = records.shape[:2], line
    phases = np.zeros((3, 3, RECORD), np.float32)  # the last row of each picks out the moments
    cosines, sines, sums = np.empty(3), np.empty(3), np.zeros(3)
    for trial in range(3):
        tried = angle + (trial - 1) * turn
        cosines[trial], sines[trial], factors = np.cos(tried), np.sin(tried), phases[trial]
        set_phases(turns, 2 * tried, factors)
        for k in range(0, COLOUR, 2):
            factors[0, k + 1], factors[1, k + 1] = (
                -factors[0, k + 1],
                -factors[1, k + 1],
            )  # conjugates
            factors[2, k] = factors[2, k + 1] = 1
    for index in range(len(nodes)):
        i, j = nodes[index, 0], nodes[index, 1]
        for trial in range(3):
            cos, sin = cosines[trial], sines[trial]
            across = (centre_row - i) * cos + (centre_column - j) * sin - (trial - 1) * shift
            row, column = i + 2 * across * cos, j + 2 * across * sin
            if 0 <= row < rows - 1 and 0 <= column < columns - 1:
                match = _match(records, int(i), int(j), row, column, phases[trial])
                sums[trial] += nodes[index, 2] * match
    return sums


@kernel
def climb(
    records: Singles,
    turns: Integers,
    line: Line,
    radius: float,
    limits: tuple[float, float],
    size: float,
    most: int,
) -> Line:
    """Move a line sideways, then turn it within the angle `limits`, towards a better match.

    Each step is at most `size` times the usual one, and is judged by about `most` nodes.
    """
    angle, row, column = line
    nodes = _spread_nodes(records, line, radius, most, -1.0)
    for turn, shift in (0.0, size * _SHIFT), (size * _TURN, 0.0):
        heights = _three_matches(records, turns, nodes, (angle, row, column), turn, shift)
        # Towards the top of the parabola through the three heights.
        rise = heights[2] - heights[0]
        bend = max(2 * (2 * heights[1] - heights[0] - heights[2]), abs(rise))
        share = rise / bend if bend > 0 else 0.0
        row, column = row - share * shift * np.cos(angle), column - share * shift * np.sin(angle)
        angle = min(max(angle + share * turn, limits[0]), limits[1])
    return angle, row, column


@kernel
def sharpness(records: Singles, turns: Integers, line: Line, radius: float, most: int) -> float:
    """How much better a disc matches about a line than about lines turned a little from it.

    Something round, such as the outline of a head, matches about all of them and scores lower.
    """
    # Nodes beside the line would be compared with themselves.
    nodes = _spread_nodes(records, line, radius, most, float(STEP))
    matches, weight = _three_matches(records, turns, nodes, line, _RIVAL_TURN, 0.0), 1e-9
    for index in range(len(nodes)):
        weight += nodes[index, 2]
    excess = matches[1] - _RIVAL_COST * (matches[0] + matches[2]) / 2
    return max(excess / weight, _LEAST_SHARPNESS)


@kernel
def next_distinct(lines: Floats, chosen: Floats, within: tuple[float, float, float]) -> int:
    """The index of the first of `lines` that repeats none of `chosen`, or their number.

    Rows are (score, angle, row, column, radius). Two are the same part of one line `within` an
    angle, a sideways offset, and a distance in radii of the chosen one.
    """
    turn, offset, distance = within
    for i in range(len(lines)):
        for k in range(len(chosen)):
            down, right = lines[i, 2] - chosen[k, 2], lines[i, 3] - chosen[k, 3]
            angle, reach = chosen[k, 1], distance * chosen[k, 4]
            if (
                down * down + right * right < reach * reach
                and abs(np.sin(lines[i, 1] - angle)) < np.sin(turn)
                and abs(down * np.cos(angle) + right * np.sin(angle)) < offset
            ):
                break
        else:
            return i
    return len(lines)
