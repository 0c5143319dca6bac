"""How far each pixel lies from its neighbours and from the background, in colour.

Pictures are float32 (channels, rows, columns).
"""

import math

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Integers
from zwidgets.kernels.jit import kernel

Singles = NDArray[np.float32]


@kernel
def slopes(pixels: Singles) -> Singles:
    """The length of Sobel's gradient over all channels, per pixel of distance."""
    channels, rows, columns = pixels.shape
    out = np.zeros((rows, columns), np.float32)
    smooth, step = np.empty(columns + 2, np.float32), np.empty(columns + 2, np.float32)
    for row in range(rows):
        squares = out[row]
        for channel in range(channels):
            above, here = pixels[channel, max(row - 1, 0)], pixels[channel, row]
            below = pixels[channel, min(row + 1, rows - 1)]
            for column in range(columns):
                smooth[column + 1] = above[column] + here[column] + here[column] + below[column]
                step[column + 1] = below[column] - above[column]
            smooth[0], smooth[columns + 1] = smooth[1], smooth[columns]
            step[0], step[columns + 1] = step[1], step[columns]
            for column in range(columns):
                across = smooth[column + 2] - smooth[column]
                down = step[column] + step[column + 1] + step[column + 1] + step[column + 2]
                squares[column] += across * across + down * down
        for column in range(columns):
            squares[column] = math.sqrt(squares[column]) * np.float32(0.125)
    return out


@kernel
def distances(pixels: Singles, ground: Singles, cell: int) -> Singles:
    """Each pixel's distance from `ground`, which has a value per square of `cell` pixels."""
    channels, rows, columns = pixels.shape
    wide = np.empty((channels, ground.shape[1], columns), np.float32)
    for column in range(columns):
        place = min(max((column + 0.5) / cell - 0.5, 0.0), ground.shape[2] - 1.0)
        left, right = int(place), min(int(place) + 1, ground.shape[2] - 1)
        for channel in range(channels):
            for row in range(ground.shape[1]):
                near = ground[channel, row, left]
                rise = ground[channel, row, right] - near
                wide[channel, row, column] = near + (place - left) * rise
    out = np.zeros((rows, columns), np.float32)
    for row in range(rows):
        place = min(max((row + 0.5) / cell - 0.5, 0.0), ground.shape[1] - 1.0)
        top, bottom = int(place), min(int(place) + 1, ground.shape[1] - 1)
        share, squares = np.float32(place - top), out[row]
        for channel in range(channels):
            line, above, below = pixels[channel, row], wide[channel, top], wide[channel, bottom]
            for column in range(columns):
                gap = line[column] - above[column] - share * (below[column] - above[column])
                squares[column] += gap * gap
        for column in range(columns):
            squares[column] = math.sqrt(squares[column])
    return out


@kernel
def side_colours(
    pixels: Singles, inside: Booleans, band: Booleans, places: Integers, reach: int
) -> Singles:
    """(2, places, channels): the colour just outside an outline, and just inside it.

    Each is the mean of that side's pixels beyond the `band`, within `reach` of a flat place. A
    side that is too thin to have any takes its pixel that differs most from the other side.
    """
    channels, rows, columns = pixels.shape
    out = np.zeros((2, len(places), channels), np.float32)
    sums, counts = np.empty((4, channels), np.float32), np.empty(4)
    for index in range(len(places)):
        row, column = divmod(places[index], columns)
        top, bottom = max(row - reach, 0), min(row + reach + 1, rows)
        left, right = max(column - reach, 0), min(column + reach + 1, columns)
        for kind in range(4):
            counts[kind] = 0.0
            for channel in range(channels):
                sums[kind, channel] = 0.0
        for i in range(top, bottom):
            for j in range(left, right):
                kind = inside[i, j] + 2 * band[i, j]
                counts[kind] += 1.0
                for channel in range(channels):
                    sums[kind, channel] += pixels[channel, i, j]
        for side in range(2):
            kind = side if counts[side] else side + 2
            for channel in range(channels):
                out[side, index, channel] = sums[kind, channel] / counts[kind]
        for side in range(2):
            farthest = -1.0
            for i in range(top, top if counts[side] else bottom):
                for j in range(left, right):
                    square = 0.0
                    for channel in range(channels):
                        square += (pixels[channel, i, j] - out[1 - side, index, channel]) ** 2
                    if inside[i, j] == side and square > farthest:
                        farthest = square
                        for channel in range(channels):
                            out[side, index, channel] = pixels[channel, i, j]
    return out
