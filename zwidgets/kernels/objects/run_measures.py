"""Measurements of many objects, each given by its runs of pixels along rows.

`runs` is (count, 3): row, first column, and the column after the last, sorted by object and then
by row. Object i owns runs[starts[i]:starts[i + 1]]. `boxes` is (objects, 4): top, left, bottom
and right, the last two exclusive. `aspect` is a pixel's height over its width, and distances are
in pixel widths.
"""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel, subroutine

Point = tuple[float, float]


@subroutine
def _squared_distance(a: Point, b: Point) -> float:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2


@subroutine
def _smallest_center(a: Point, b: Point) -> Point:
    """Centre of the circle through the origin, a and b; NaN if their triangle is obtuse.

    With a equal to b it is the circle on that diameter. The tests are exact for whole numbers.
    """
    aa, bb, ab = a[0] ** 2 + a[1] ** 2, b[0] ** 2 + b[1] ** 2, a[0] * b[0] + a[1] * b[1]
    if aa == ab and bb == ab:
        return a[0] / 2, a[1] / 2
    if ab < 0 or ab > aa or ab > bb:
        return math.nan, math.nan
    twice_cross = 2 * (a[0] * b[1] - a[1] * b[0])
    return (aa * b[1] - bb * a[1]) / twice_cross, (bb * a[0] - aa * b[0]) / twice_cross


@kernel
def enclosing_circles(runs: Integers, starts: Integers) -> Floats:
    """(objects, 3): row, column and radius of the smallest circle around the pixel centres.

    The farthest point joins the at most three that hold the circle, until none lies outside.
    """
    circles = np.empty((len(starts) - 1, 3))
    for index in range(len(circles)):
        origin = float(runs[starts[index], 0]), float(runs[starts[index], 1])
        support, center, squared = (origin, origin, origin), (0.0, 0.0), 0.0
        while True:
            farthest, reach = origin, 0.0
            for run in range(starts[index], starts[index + 1]):
                for end in range(2):
                    point = float(runs[run, 0]), float(runs[run, 1 + end] - end)
                    offset = point[0] - origin[0], point[1] - origin[1]
                    distance = _squared_distance(offset, center)
                    if distance > reach:
                        farthest, reach = point, distance
            if reach <= squared * (1 + 1e-12):
                break
            held, origin, before, squared = support, farthest, squared, math.inf
            for i in range(3):
                for j in range(i + 1):
                    trial = _smallest_center(
                        (held[i][0] - origin[0], held[i][1] - origin[1]),
                        (held[j][0] - origin[0], held[j][1] - origin[1]),
                    )
                    size = trial[0] ** 2 + trial[1] ** 2
                    covers = size < squared
                    for point in held:
                        offset = point[0] - origin[0], point[1] - origin[1]
                        covers &= _squared_distance(offset, trial) <= size * (1 + 1e-12)
                    if covers:
                        support, center, squared = (held[i], held[j], origin), trial, size
            if squared <= before:  # it has stopped growing, to rounding
                break
        circles[index, 0], circles[index, 1] = origin[0] + center[0], origin[1] + center[1]
        circles[index, 2] = math.sqrt(squared)
    return circles


@subroutine
def _share_beyond(distance: float, wide: float, narrow: float) -> float:
    """Twice the share of a rectangle on a line's positive side, less 1.

    `distance` is its centre's, and its sides span `wide` >= `narrow` across the line.
    """
    gap = (wide + narrow) / 2 - abs(distance)
    if gap <= 0:
        return math.copysign(1.0, distance)
    if gap < narrow:  # the line cuts off a corner
        return math.copysign(1 - gap * gap / (wide * narrow), distance)
    return 2 * distance / wide


@subroutine
def _frame(
    row: float, column: float, line: Floats, cosine: float, sine: float, aspect: float
) -> Point:
    """A point's distance along a directed line, and to its left."""
    x, y = column - line[1], (line[0] - row) * aspect
    return x * cosine + y * sine, y * cosine - x * sine


@kernel
def area_excess(runs: Integers, starts: Integers, lines: Floats, aspect: float) -> Floats:
    """The pixels to the left of each line less those to its right, with exact shares.

    `lines` is (objects, 3): row and column of a point, and the direction in radians.
    """
    out = np.zeros(len(lines))
    for index in range(len(lines)):
        line = lines[index]
        cosine, sine = math.cos(line[2]), math.sin(line[2])
        for run in range(starts[index], starts[index + 1]):
            count, middle = runs[run, 2] - runs[run, 1], (runs[run, 1] + runs[run, 2] - 1) / 2
            across = _frame(float(runs[run, 0]), middle, line, cosine, sine, aspect)[1]
            a, b = count * abs(sine), aspect * abs(cosine)
            out[index] += count * _share_beyond(across, max(a, b), min(a, b))
    return out


@kernel
def extents(runs: Integers, starts: Integers, lines: Floats, aspect: float) -> Floats:
    """(objects, 2, 2): the least and greatest pixel centre along each line, then to its left."""
    out = np.empty((len(lines), 2, 2))
    for index in range(len(lines)):
        line = lines[index]
        cosine, sine = math.cos(line[2]), math.sin(line[2])
        back = right = math.inf
        front = left = -math.inf
        for run in range(starts[index], starts[index + 1]):
            for end in range(2):
                column = float(runs[run, 1 + end] - end)
                along, across = _frame(float(runs[run, 0]), column, line, cosine, sine, aspect)
                back, front = min(back, along), max(front, along)
                right, left = min(right, across), max(left, across)
        out[index, 0, 0], out[index, 0, 1] = back, front
        out[index, 1, 0], out[index, 1, 1] = right, left
    return out


@kernel
def widths(runs: Integers, starts: Integers, angles: Floats, aspect: float) -> Floats:
    """The span of each object's pixel centres across each of its `angles`; NaN for NaN."""
    out = np.full(angles.shape, math.nan)
    for index in range(len(angles)):
        for place in range(angles.shape[1]):
            angle = angles[index, place]
            if math.isnan(angle):
                continue
            per_row, per_column = aspect * math.cos(angle), math.sin(angle)
            low, high = math.inf, -math.inf
            for run in range(starts[index], starts[index + 1]):
                first = runs[run, 0] * per_row + runs[run, 1] * per_column
                last = runs[run, 0] * per_row + (runs[run, 2] - 1) * per_column
                low, high = min(low, first, last), max(high, first, last)
            out[index, place] = high - low
    return out


@kernel
def side_profiles(
    runs: Integers, starts: Integers, lines: Floats, spans: Floats, bins: int, aspect: float
) -> Floats:
    """(objects, 2, bins): how far each object reaches to the left and right of its line.

    The bins divide `spans` (objects, 2), a stretch along the line. An empty one holds -inf.
    """
    out = np.full((len(lines), 2, bins), -math.inf)
    for index in range(len(lines)):
        line, back = lines[index], spans[index, 0]
        cosine, sine = math.cos(line[2]), math.sin(line[2])
        per_pixel, reach = bins / (spans[index, 1] - back), max(aspect, 1.0) / 2
        for run in range(starts[index], starts[index + 1]):
            row, column = float(runs[run, 0]), float(runs[run, 1])
            first, left = _frame(row, column, line, cosine, sine, aspect)
            for step in range(runs[run, 2] - runs[run, 1]):
                along, across = first + step * cosine - back, left - step * sine
                # A pixel counts in every bin that it overlaps, so that narrow bins have no gaps.
                low, high = (along - reach) * per_pixel, (along + reach) * per_pixel
                for place in range(max(math.floor(low), 0), min(math.ceil(high), bins)):
                    out[index, 0, place] = max(out[index, 0, place], across)
                    out[index, 1, place] = max(out[index, 1, place], -across)
    return out


@kernel
def end_caps(
    runs: Integers, starts: Integers, lines: Floats, cuts: Floats, aspect: float
) -> Floats:
    """(objects, 2, 3): sums of w, w * left and w * left^2 over the pixels of each end.

    The weight w is a pixel's distance behind cuts[:, 0], or ahead of cuts[:, 1], along the line.
    """
    out = np.zeros((len(lines), 2, 3))
    for index in range(len(lines)):
        line, back, front = lines[index], cuts[index, 0], cuts[index, 1]
        cosine, sine = math.cos(line[2]), math.sin(line[2])
        for run in range(starts[index], starts[index + 1]):
            first, left = _frame(
                float(runs[run, 0]), float(runs[run, 1]), line, cosine, sine, aspect
            )
            count = runs[run, 2] - runs[run, 1]
            last = first + (count - 1) * cosine
            if back < min(first, last) and max(first, last) < front:
                continue
            for step in range(count):
                along, across = first + step * cosine, left - step * sine
                for end in range(2):
                    weight = along - front if end else back - along
                    if weight > 0:
                        out[index, end, 0] += weight
                        out[index, end, 1] += weight * across
                        out[index, end, 2] += weight * across * across
    return out


@kernel
def mirror_overlap(
    runs: Integers, starts: Integers, boxes: Integers, lines: Floats, aspect: float
) -> Floats:
    """Intersection over union of each object and its mirror image, to the nearest pixel."""
    out = np.empty(len(lines))
    for index in range(len(lines)):
        top, left, line = boxes[index, 0], boxes[index, 1], lines[index]
        height, width = boxes[index, 2] - top, boxes[index, 3] - left
        cosine, sine = math.cos(line[2]), math.sin(line[2])
        rise, advance = 2 * sine * cosine / aspect, 1 - 2 * sine * sine  # of the image of a run
        inside, area, shared = np.zeros((height, width), np.uint8), 0, 0
        for run in range(starts[index], starts[index + 1]):
            pixels = inside[runs[run, 0] - top]
            pixels[runs[run, 1] - left : runs[run, 2] - left] = 1
        for run in range(starts[index], starts[index + 1]):
            row, first, count = runs[run, 0], runs[run, 1], runs[run, 2] - runs[run, 1]
            twice = 2 * _frame(float(row), float(first), line, cosine, sine, aspect)[1]
            down = row - top + 0.5 + twice * cosine / aspect
            across = first - left + 0.5 + twice * sine
            area += count
            for step in range(count):
                i, j = down - step * rise, across + step * advance
                if 0 <= i < height and 0 <= j < width:
                    shared += inside[int(i), int(j)]
        out[index] = shared / (2 * area - shared)
    return out
