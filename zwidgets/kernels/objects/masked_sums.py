"""Sums of a map over the pixels of a mask."""

import math

import numpy as np

from zwidgets.checks import Booleans, Integers
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.objects.colour_distances import Singles


@kernel
def power_sums(values: Singles, mask: Booleans) -> tuple[float, float, float]:
    """The number of the marked values, their sum, and the sum of their squares."""
    count = total = squares = 0.0
    for row in range(len(mask)):
        line, marks = values[row], mask[row]
        number, first, second = np.float32(0), np.float32(0), np.float32(0)
        for column in range(len(line)):
            weight = np.float32(marks[column])
            value = weight * line[column]
            number, first, second = number + weight, first + value, second + value * value
        count, total, squares = count + float(number), total + float(first), squares + float(second)
    return count, total, squares


@kernel
def peaks(values: Singles, runs: Integers, starts: Integers) -> Singles:
    """The highest of the values, none of them negative, on each object's runs."""
    out = np.zeros(len(starts) - 1, np.float32)
    bits, highest = values.view(np.int32), out.view(np.int32)  # in the same order, and vectorised
    for index in range(len(out)):
        peak = np.int32(0)
        for run in range(starts[index], starts[index + 1]):
            line = bits[runs[run, 0], runs[run, 1] : runs[run, 2]]
            for column in range(len(line)):
                peak = max(peak, line[column])
        highest[index] = peak
    return out


@kernel
def extent(mass: Singles, mask: Booleans) -> tuple[float, float, float, float]:
    """Of the marked pixels: the row and column of the centre of mass, the radius about it that
    covers their corners, and the direction of their greatest spread about it."""
    rows, columns = mask.shape
    places = np.arange(columns) * 1.0
    total = row_sum = column_sum = 0.0
    for row in range(rows):
        line, marks, weight, moment = mass[row], mask[row], 0.0, 0.0
        for column in range(columns):
            value = marks[column] * (line[column] + 1e-12)
            weight, moment = weight + value, moment + value * places[column]
        total, row_sum, column_sum = total + weight, row_sum + row * weight, column_sum + moment
    center_row, center_column = row_sum / total, column_sum / total
    farthest = xy = stretch = 0.0
    for row in range(rows):
        marks, y, count, first, second = mask[row], center_row - row, 0.0, 0.0, 0.0
        for column in range(columns):
            x = marks[column] * (places[column] - center_column)
            count, first, second = count + marks[column], first + x, second + x * x
        if count:
            left, right = 0, columns - 1
            while not marks[left]:
                left += 1
            while not marks[right]:
                right -= 1
            across = max(center_column - left, right - center_column)
            farthest = max(farthest, (across + 0.5) ** 2 + (abs(y) + 0.5) ** 2)
            xy, stretch = xy + first * y, stretch + second - count * y * y
    return center_row, center_column, math.sqrt(farthest), math.atan2(2 * xy, stretch) / 2 % math.pi


@kernel
def otsu_level(values: Singles, stride: int, highest: float) -> float:
    """Otsu's threshold for every `stride`-th of values from 0 to `highest`, which counts too."""
    counts, scale = np.zeros(128), 127.5 / max(highest, 1e-30)
    counts[127] = 1
    for row in range(0, values.shape[0], stride):
        for column in range(0, values.shape[1], stride):
            place = values[row, column] * scale
            counts[np.uintp(place if 0 < place < 128 else 0.0)] += 1
    count = total = 0.0
    for level in range(128):
        count, total = count + counts[level], total + counts[level] * (level + 0.5)
    below = below_sum = middle = 0.0
    best = -1.0
    for level in range(128):
        below, below_sum = below + counts[level], below_sum + counts[level] * (level + 0.5)
        dim, bright = below_sum / max(below, 1.0), (total - below_sum) / max(count - below, 1.0)
        if below * (count - below) * (bright - dim) ** 2 > best:
            # Between two pure levels every split is as good; the midpoint puts edges right.
            best, middle = below * (count - below) * (bright - dim) ** 2, (dim + bright) / 2
    return middle * highest / 127.5
