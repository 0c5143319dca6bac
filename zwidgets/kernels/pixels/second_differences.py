"""Differences between neighbouring pixels."""

from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import kernel


class Fold(NamedTuple):
    """Of an axis. Places from `middle` on count up from 0, and those before it down to `skip`."""

    start: int
    middle: int
    stop: int
    skip: int  # 1 if the place `middle` is its own mirror image


@kernel
def add_local_variances(picture: Floats, down: Fold, across: Fold, folded: Floats) -> None:
    """Add half the mean squared difference from each pixel's four neighbours; NaN is absent."""
    rows, columns = picture.shape
    line = np.full(columns + 2, np.nan)
    above, below, own = np.empty(columns), np.empty(columns), np.empty(columns)
    for i in range(down.start, down.stop):
        for j in range(columns):
            above[j] = picture[i - 1, j] if i else np.nan
            line[j + 1] = picture[i, j]
            below[j] = picture[i + 1, j] if i + 1 < rows else np.nan
        for j in range(columns):
            value = line[j + 1]
            a, b = value - line[j], value - line[j + 2]
            c, d = value - above[j], value - below[j]
            squares = (a * a if a == a else 0.0) + (b * b if b == b else 0.0)
            squares += (c * c if c == c else 0.0) + (d * d if d == d else 0.0)
            count = (1.0 if a == a else 0.0) + (1.0 if b == b else 0.0)
            count += (1.0 if c == c else 0.0) + (1.0 if d == d else 0.0)
            own[j] = squares / (2 * max(count, 1.0))
        sums = folded[i - down.middle if i >= down.middle else down.middle - 1 - i + down.skip]
        for j in range(across.stop - across.middle):
            sums[j] += own[np.uintp(across.middle + j)]
        for j in range(across.middle - across.start):
            sums[np.uintp(across.skip + j)] += own[np.uintp(across.middle - 1 - j)]


@kernel
def variance_of_known(picture: Floats) -> float:
    """`np.nanvar` in one pass, without copies. Some pixel must be known."""
    pixels, level = picture.ravel(), 0.0
    for level in pixels:  # deviations from a pixel lose fewer digits than the values would
        if level == level:
            break
    count = total = squares = 0.0
    for place in range(len(pixels)):
        deviation = pixels[place] - level
        is_known = deviation == deviation
        deviation = deviation if is_known else 0.0
        count += 1.0 if is_known else 0.0
        total += deviation
        squares += deviation * deviation
    return squares / count - (total / count) ** 2


@kernel
def second_differences(picture: Floats, out: Floats, varies: Booleans) -> tuple[float, float]:
    """For each 3 x 3 window, write the second difference down of the second differences across,
    over 6, and whether the window is free of NaN and not constant.

    Returns two sums over those windows: of the squares of second and of first differences along an
    axis, scaled so that white noise adds its variance for each.
    """
    bends = steps = 0.0
    for i in range(picture.shape[0] - 2):
        top, middle, bottom = picture[i], picture[i + 1], picture[i + 2]
        differences, flags = out[i], varies[i]
        for j in range(picture.shape[1] - 2):
            center = middle[j + 1]
            a, b, c = top[j] - center, top[j + 1] - center, top[j + 2] - center
            d, e = middle[j] - center, middle[j + 2] - center
            f, g, h = bottom[j] - center, bottom[j + 1] - center, bottom[j + 2] - center
            differences[j] = (a + c + f + h - 2 * (b + d + e + g)) / 6
            flag = abs(a) + abs(b) + abs(c) + abs(d) + abs(e) + abs(f) + abs(g) + abs(h) > 0
            flags[j] = flag
            bends += (b + g) ** 2 + (d + e) ** 2 if flag else 0.0
            steps += b * b + d * d if flag else 0.0
    return bends / 12, steps / 4
