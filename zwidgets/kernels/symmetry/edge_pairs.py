"""The mirror lines that the most edges agree with, whatever the other edges do.

`edge_points` describes thumbnails, fields and points. A line is its angle, and its offset to the
left of the middle in a thumbnail's pixels. Its support is the share of the edges that it matches,
and its near misses are the share that it neither matches nor plainly fails.
"""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel, subroutine
from zwidgets.kernels.symmetry.edge_points import edge_points, sample, smoothed_field
from zwidgets.kernels.symmetry.mirror_curve import REACH

Line = tuple[float, float]
Judged = tuple[float, float, float, float]  # a line, its support and its near misses

RADIUS = 32  # of a thumbnail's disc, in its pixels, unless the picture has fewer
PROPOSALS = 7
LEAST_SUPPORT = 0.24  # a line that matches less is no axis

_ANGLES, _OFFSET_BIN = 48, 1.5  # the votes' bins: over half a turn, and in pixels
_LEAST_MATCH, _NEAREST = 0.95, 4  # of a pair that votes, and its distance in pixels
_MISS, _HIT = 0.1, 0.8  # agreements
_HOPELESS = 0.7  # a line with less than this share of the best support is not polished further
_STEPS, _SETTLED = 8, 0.05  # the most steps of a polish, and the move in pixels that ends it


@subroutine
def _judge(
    field: Floats, points: Floats, values: Floats, line: Line, free: bool, sums: Floats
) -> Judged:
    """A Gauss-Newton step on the matching edges: (turn, shift, support, near misses).

    `sums` (6, points) is room for each point's sums over the channels. Reading the field and
    weighing what was read are separate loops, so that the second is vectorised.
    """
    cos, sin = math.cos(line[0]), math.sin(line[0])
    for k in range(points.shape[1]):
        x, y = points[0, k], points[1, k]
        left = y * cos - x * sin - line[1]
        energy = aa = ab = bb = a_gap = b_gap = 0.0
        for channel in range(len(values)):
            value, gx, gy = sample(field, x + 2 * left * sin, y - 2 * left * cos, channel)
            hx, hy, gap = (
                values[channel, 1, k],
                values[channel, 2, k],
                values[channel, 0, k] - value,
            )
            # The sum of both slopes along the line and across it, with this point's own mirrored.
            a, b = (gx + hx) * cos + (gy + hy) * sin, (gy - hy) * cos - (gx - hx) * sin
            energy += gx * gx + gy * gy + hx * hx + hy * hy
            aa, ab, bb = aa + a * a, ab + a * b, bb + b * b
            a_gap, b_gap = a_gap + a * gap, b_gap + b * gap
        if not energy > 0:
            energy = aa = ab = bb = a_gap = b_gap = 0.0
        sums[0, k], sums[1, k], sums[2, k] = energy, aa, ab
        sums[3, k], sums[4, k], sums[5, k] = bb, a_gap, b_gap
    matched = nearly = total = 0.0
    turn_turn = turn_shift = shift_shift = turn_pull = shift_pull = 0.0
    for k in range(points.shape[1]):
        x, y, weight = points[0, k], points[1, k], points[2, k]
        along, left = x * cos + y * sin, y * cos - x * sin - line[1]
        energy, aa, ab, bb = sums[0, k], sums[1, k], sums[2, k], sums[3, k]
        total += weight if energy > 0 else weight / 2  # a missing image is no proof of a match
        inverse = 1 / energy if energy > 0 else 0.0
        # The agreement is 1 for equal slopes, and a half if they differ by 23 degrees or by half.
        cosine = (aa + bb) * inverse - 1
        squared = cosine * cosine if cosine > 0 else 0.0
        likeness = squared * squared
        agreement = likeness * likeness
        matched += weight * agreement
        nearly += weight if (agreement > _MISS) & (agreement < _HIT) else 0.0
        weight *= likeness * inverse
        both = along * bb + left * ab
        turn_turn += weight * (along * both + left * (along * ab + left * aa))
        turn_shift, shift_shift = turn_shift + weight * both, shift_shift + weight * bb
        turn_pull += weight * (along * sums[5, k] + left * sums[4, k])
        shift_pull += weight * sums[5, k]
    support, near = (matched / total, nearly / total) if total else (0.0, 0.0)
    determinant = turn_turn * shift_shift - turn_shift**2
    if not free and turn_turn > 0:
        return turn_pull / turn_turn, 0.0, support, near
    if not determinant > 1e-9 * turn_turn * shift_shift:
        return 0.0, 0.0, support, near
    turn = (shift_shift * turn_pull - turn_shift * shift_pull) / determinant
    return turn, (turn_turn * shift_pull - turn_shift * turn_pull) / determinant, support, near


@inlined
def _match_earlier(points: Floats, values: Floats, i: int, matches: Floats) -> None:
    """Fill (2, i): twice the product of two points' mirrored slopes, and their sum of squares.

    Both are times the squared distance, which spares a division.
    """
    xs, ys, dots, energies = points[0], points[1], matches[0], matches[1]
    x, y = xs[i], ys[i]
    for j in range(i):
        dots[j] = energies[j] = 0.0
    for channel in range(len(values)):
        hx, hy = values[channel, 1], values[channel, 2]
        gx, gy = hx[i], hy[i]
        for j in range(i):
            dx, dy = x - xs[j], y - ys[j]
            squared, across = dx * dx + dy * dy, (gx * dx + gy * dy) * (hx[j] * dx + hy[j] * dy)
            dots[j] += 2 * (gx * hx[j] + gy * hy[j]) * squared - 4 * across
            energies[j] += (gx * gx + gy * gy + hx[j] * hx[j] + hy[j] * hy[j]) * squared


@inlined
def _direction(x: float, y: float) -> float:
    """atan2(x, y) / pi for x >= 0, to a hundredth of a bin."""
    ratio = (y - x) / (y + x) if y > 0 else (y + x) / (x - y)
    squared = ratio * ratio
    turn = ratio * (0.31684 + squared * (-0.09189 + 0.02526 * squared))
    return (0.25 if y > 0 else 0.75) - turn


@subroutine
def _votes(points: Floats, values: Floats, reach: float) -> Floats:
    """(angles, offsets): each pair of edges that mirror each other votes for the line between."""
    half = int(reach / _OFFSET_BIN) + 2
    votes = np.zeros((_ANGLES + 1, 2 * half + 1))
    xs, ys, matches = points[0], points[1], np.empty((2, points.shape[1]))
    for i in range(len(xs)):
        _match_earlier(points, values, i, matches)
        for j in range(i):
            if not matches[0, j] > _LEAST_MATCH * matches[1, j]:
                continue
            dx, dy = xs[i] - xs[j], ys[i] - ys[j]
            squared = dx * dx + dy * dy
            if squared < _NEAREST**2:
                continue
            if dx > 0:  # point to the left of an angle in [0, pi]
                dx, dy = -dx, -dy
            between = (xs[i] + xs[j]) * dx + (ys[i] + ys[j]) * dy
            offset = between / (2 * _OFFSET_BIN * math.sqrt(squared))
            if not abs(offset) < half - 1e-9:
                continue
            angle = min(max(_direction(-dx, dy), 0.0), 1 - 1e-9) * _ANGLES
            weight = min(points[2, i], points[2, j]) * (
                matches[0, j] / matches[1, j] - _LEAST_MATCH
            )
            first, column = int(angle), int(half + offset)
            later, right = weight * (angle - first), half + offset - column
            for step in range(2):
                row, share = votes[first + step], later if step else weight - later
                row[np.uintp(column)] += share * (1 - right)
                row[np.uintp(column + 1)] += share * right
    for column in range(2 * half + 1):  # after half a turn a line has its left on the other side
        votes[0, column] += votes[_ANGLES, 2 * half - column]
    return votes


@subroutine
def _take_peak(votes: Floats, preferred: float) -> Line:
    """The line with the most votes in the preferred range. Its neighbours' votes are cleared."""
    best, half = (0, 0, 0.0), votes.shape[1] // 2
    for row in range(_ANGLES):
        if abs(math.sin(row * math.pi / _ANGLES - preferred)) > math.sin(REACH):
            continue
        for column in range(2 * half + 1):
            if votes[row, column] > best[2]:
                best = row, column, votes[row, column]
    for row in range(best[0] - 3, best[0] + 4):
        for column in range(max(best[1] - 5, 0), min(best[1] + 5, 2 * half) + 1):
            votes[row % _ANGLES, column if 0 <= row < _ANGLES else 2 * half - column] = 0.0
    return best[0] * math.pi / _ANGLES, (best[1] - half) * _OFFSET_BIN


@kernel
def thumbnail_lines(
    thumbnail: Floats,
    radius: float,
    most: int,
    first: Line,
    reach: float,
    preferred: float,
    proposals: int,
) -> Floats:
    """(2 + proposals, 4): the line `first`, that line polished, and others, by `most` points.

    The others lie within `reach` of the middle, and start within `REACH` of `preferred`. Polishing
    moves a line to where its matching edges fit best.
    """
    field = smoothed_field(thumbnail)
    points, values = edge_points(field, radius, most)
    votes = _votes(points, values, reach) if proposals else np.empty((0, 0))
    lines, sums, best = np.empty((2 + proposals, 4)), np.empty((6, points.shape[1])), 0.0
    for place in range(len(lines)):
        if place == len(lines) - 1 and math.isnan(preferred):
            preferred = first[0] + math.pi / 2  # arcs may crowd out the votes for a second axis
        angle, offset = first if place < 2 else _take_peak(votes, preferred)
        for step in range(_STEPS):
            offset = min(max(offset, -reach), reach) if place else offset
            turn, shift, support, near = _judge(
                field, points, values, (angle, offset), reach > 0, sums
            )
            move, is_hopeless = (
                abs(turn) * field.shape[1] / 2 + abs(shift),
                support < _HOPELESS * best,
            )
            if not place or move < _SETTLED or step == _STEPS - 1 or (step and is_hopeless):
                break
            scale = min(1.0, 1.5 / move)  # the slopes hold for about a pixel
            angle, offset = angle + scale * turn, offset + scale * shift
        lines[place, 0], lines[place, 1] = angle, offset
        lines[place, 2], lines[place, 3] = support, near
        best = max(best, support, LEAST_SUPPORT)
    return lines
