"""How far each pixel lies from its neighbours and from the background, in colour.

Pictures are float32 (channels, rows, columns).
"""

import math

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.jit import kernel

Singles = NDArray[np.float32]

_DARKEST = np.float32(0.2)  # of the ground's light: no shadow leaves less
# In a shadow, as a share of the light that is lost or that is left, whichever is less.
_HUE_CHANGE = np.float32(0.18)


@kernel
def rescale(means: Floats, low: float, scale: float, out: Singles) -> None:
    """Write (means - low) * scale."""
    source, target = means.reshape(-1), out.reshape(-1)
    for place in range(len(source)):
        target[place] = (source[place] - low) * scale


@kernel
def lengths(means: Floats, level: Floats, scale: float) -> Singles:
    """Each pixel's distance from the colour `level`, times `scale`."""
    out = np.zeros(means.shape[1:], np.float32)
    squares = out.reshape(-1)
    for channel in range(len(means)):
        source, own = means[channel].reshape(-1), level[channel]
        for place in range(len(source)):
            gap = np.float32((source[place] - own) * scale)
            squares[place] += gap * gap
    for place in range(len(squares)):
        squares[place] = math.sqrt(squares[place])
    return out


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
def like_shade(pixels: Singles, black: float, light: Singles, cell: int, noise: float) -> Booleans:
    """True where a pixel, less `black`, is a fraction of the `light` in its square of `cell`."""
    channels, rows, columns = pixels.shape
    out, wide = np.empty((rows, columns), np.bool_), np.empty((channels, columns), np.float32)
    lines = np.empty((3, columns), np.float32)
    scale, along, square = lines[0], lines[1], lines[2]
    zero, one, offset, slack = np.float32(0), np.float32(1), np.float32(black), np.float32(noise)
    for row in range(rows):
        for column in range(0 if row % cell else columns):
            power = np.float32(1e-12)
            for channel in range(channels):
                wide[channel, column] = light[channel, row // cell, column // cell]
                power += wide[channel, column] * wide[channel, column]
            scale[column] = one / power
        for column in range(columns):
            along[column] = square[column] = zero
        for channel in range(channels):
            line, ground = pixels[channel, row], wide[channel]
            for column in range(columns):
                value = line[column] - offset
                along[column] += value * ground[column] * scale[column]
                square[column] += value * value * scale[column]
        flags = out[row]
        for column in range(columns):
            share = along[column]
            most = _HUE_CHANGE * min(share, one - share) + slack * math.sqrt(scale[column])
            is_hue = square[column] - share * share < most * most
            flags[column] = (share > _DARKEST) & (share < one) & is_hue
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
        for in_band in range(2):
            if counts[0] and counts[1]:
                break
            for i in range(np.uintp(top), np.uintp(bottom)):
                for j in range(np.uintp(left), np.uintp(right)):
                    if band[i, j] == in_band:
                        own = np.uintp(inside[i, j] + 2 * in_band)
                        counts[own] += 1.0
                        for channel in range(channels):
                            sums[own, channel] += pixels[channel, i, j]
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
