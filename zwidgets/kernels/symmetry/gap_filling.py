"""Missing pixels filled with a Gaussian mean of the pixels near them."""

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import kernel, subroutine

_REACH = 6
_TAPS = np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / 1.5) ** 2)
_TAPS /= _TAPS.sum()


@subroutine
def _reflected(index: int, size: int) -> int:
    return max(min(max(index, -index - 1), 2 * size - 1 - index), 0)


@subroutine
def _blur_along(padded: Floats, out: Floats) -> None:
    """Blur a line that has `_REACH` spare places at each end."""
    for k in range(1, _REACH + 1):
        padded[_REACH - k] = padded[_REACH + _reflected(-k, len(out))]
        padded[-1 - _REACH + k] = padded[_REACH + _reflected(len(out) - 1 + k, len(out))]
    for column in range(len(out)):
        total = 0.0
        for k in range(2 * _REACH + 1):
            total += _TAPS[k] * padded[column + k]
        out[column] = total


@subroutine
def _mean(values: Floats, chosen: Booleans) -> float:
    """Exactly their value, if the chosen values are equal."""
    first, total, count = 0, 0.0, 0
    while not chosen[first]:
        first += 1
    level = values[first]
    for index in range(len(values)):
        change = values[index] - level
        total += change if chosen[index] else 0.0
        count += chosen[index]
    return level + total / count


@kernel
def fill_from_neighbours(pixels: Floats, observed: Booleans, usual: Booleans) -> Floats:
    """Fill `pixels` (channels, rows, columns) where not `observed`. Deep in a hole they get the
    mean of the `usual` ones.

    Returns the share of each pixel's neighbours that are missing, which is exactly 0 far from gaps.
    """
    rows, columns = observed.shape
    missing, gaps = np.zeros((rows, columns)), np.zeros(rows, np.intp)
    padded, means = np.empty(columns + 2 * _REACH), np.empty(columns)
    sums, levels = padded[_REACH:], np.empty(len(pixels))
    for channel in range(len(pixels)):
        levels[channel] = _mean(pixels[channel].reshape(-1), usual.reshape(-1))
    for row in range(rows):
        for column in range(columns):
            gaps[row] += not observed[row, column]
    for row in range(rows):
        is_near = False
        for column in range(columns):
            sums[column] = 0.0
        for k in range(2 * _REACH + 1):
            other, tap = _reflected(row + k - _REACH, rows), _TAPS[k]
            if gaps[other]:
                is_near, is_seen = True, observed[other]
                for column in range(columns):
                    sums[column] += 0.0 if is_seen[column] else tap
        if is_near:
            _blur_along(padded, missing[row])
        for channel in range(len(pixels) if gaps[row] else 0):
            level = levels[channel]
            for column in range(columns):
                sums[column] = 0.0
            for k in range(2 * _REACH + 1):
                other, tap = _reflected(row + k - _REACH, rows), _TAPS[k]
                line, is_seen = pixels[channel, other], observed[other]
                for column in range(columns):
                    value = tap * (line[column] - level)
                    sums[column] += value if is_seen[column] else 0.0
            _blur_along(padded, means)
            for column in range(columns):
                if not observed[row, column]:
                    density = max(1 - missing[row, column], 1e-3)
                    pixels[channel, row, column] = level + means[column] / density
    return missing
