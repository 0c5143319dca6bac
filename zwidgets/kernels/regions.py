"""Measurements of many objects, each given by its runs of pixels along rows.

`runs` is (count, 3): row, first column, and the column after the last, sorted by object and then
by row. Object i owns runs[starts[i]:starts[i + 1]]. `boxes` is (objects, 4): top, left, bottom
and right, the last two exclusive.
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


@kernel
def compare_sides(runs: Integers, starts: Integers, boxes: Integers, lines: Floats) -> Floats:
    """(objects, 4): left minus right area, mirror overlap, length and width, in pixels.

    `lines` is (objects, 3): row and column of a point on the axis, and its direction in radians.
    Areas are exact for square pixels. Lengths run between pixel centres, plus one pixel.
    """
    out = np.empty((len(lines), 4))
    for index in range(len(lines)):
        top, left = boxes[index, 0], boxes[index, 1]
        height, width = boxes[index, 2] - top, boxes[index, 3] - left
        row, column = lines[index, 0] - top, lines[index, 1] - left
        cosine, sine = math.cos(lines[index, 2]), math.sin(lines[index, 2])
        inside = np.zeros((height, width), np.uint8)
        for run in range(starts[index], starts[index + 1]):
            for j in range(runs[run, 1] - left, runs[run, 2] - left):
                inside[runs[run, 0] - top, j] = 1
        excess, area, shared = 0.0, 0, 0
        back = right = math.inf
        front = leftmost = -math.inf
        for run in range(starts[index], starts[index + 1]):
            i, first, count = runs[run, 0] - top, runs[run, 1] - left, runs[run, 2] - runs[run, 1]
            along = (first - column) * cosine + (row - i) * sine
            across = (row - i) * cosine - (first - column) * sine
            along_end, across_end = along + (count - 1) * cosine, across - (count - 1) * sine
            back, front = min(back, min(along, along_end)), max(front, max(along, along_end))
            right = min(right, min(across, across_end))
            leftmost = max(leftmost, max(across, across_end))
            a, b = count * abs(sine), abs(cosine)
            excess += count * _share_beyond((across + across_end) / 2, max(a, b), min(a, b))
            area += count
            for step in range(count):
                twice = 2 * (across - step * sine)
                mirror_row = math.floor(i + twice * cosine + 0.5)
                mirror_column = math.floor(first + step + twice * sine + 0.5)
                if 0 <= mirror_row < height and 0 <= mirror_column < width:
                    shared += inside[mirror_row, mirror_column]
        out[index, 0], out[index, 1] = excess, shared / (2 * area - shared)
        out[index, 2], out[index, 3] = front - back + 1, leftmost - right + 1
    return out
