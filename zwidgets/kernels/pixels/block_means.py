"""Means over boxes of pixels: `block_means` is for whole blocks and fast, `shrink` for any box."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel


@kernel
def block_means(
    picture: NDArray[Any], factor: int, out: Floats, first: int, sums: NDArray[Any]
) -> None:
    """Write each block's mean to out[:, first:], leaving NaN out. The last blocks may be short.

    `picture` is (rows, columns * channels), with the channels of a pixel side by side, and `out`
    is (channels, rows of blocks, columns of blocks). `sums` is room for a row, in a type that
    holds the sum of `factor` samples.
    """
    (rows, width), channels = picture.shape, len(out)
    gaps, nothing = np.zeros(width), picture.dtype.type(0)
    for top in range(0, rows, factor):
        height, missing = min(factor, rows - top), 0
        for place in range(width):
            sums[place] = 0.0
        for row in range(top, top + height):
            line = picture[row]
            for place in range(width):
                known = line[place] == line[place]
                sums[place] += line[place] if known else nothing
                missing += 0 if known else 1
        if missing:
            for row in range(top, top + height):
                for place in range(width):
                    gaps[place] += picture[row, place] != picture[row, place]
        for channel in range(channels):
            means = out[channel, first + top // factor]
            for block in range(len(means)):
                start = block * factor * channels + channel
                count = min(factor, width // channels - block * factor)
                total, known_count = 0.0, float(count * height)
                for step in range(count):
                    total += sums[np.uintp(start + step * channels)]
                for step in range(count if missing else 0):
                    known_count -= gaps[start + step * channels]
                    gaps[start + step * channels] = 0.0
                means[block] = total / known_count


@kernel
def shrink(band: Floats, row_spans: Floats, column_spans: Floats, out: Floats) -> bool:
    """Write the mean of `band` (rows, columns, channels) over boxes to `out`, skipping NaN.

    `out` is (rows, channels, columns). A span is (start, stop), where pixel i covers i to i + 1.
    The column spans are equally long. Returns False if the band holds infinity.
    """
    rows, columns, channels = band.shape
    lines = band.reshape(rows, columns * channels)
    sums, shares = np.empty(columns * channels), np.empty(columns * channels)
    # Every box takes as many columns; those that it does not reach have no share.
    taps = min(int(np.ceil(column_spans[0, 1] - column_spans[0, 0])) + 1, columns)
    starts, across = np.empty(len(column_spans), np.uintp), np.empty((len(column_spans), taps))
    widths, known = np.empty(len(column_spans)), np.empty(len(column_spans))
    for j in range(len(column_spans)):
        left, right = column_spans[j, 0], column_spans[j, 1]
        first, covered = min(max(int(left), 0), columns - taps), 0.0
        for tap in range(taps):
            overlap = min(right, first + tap + 1) - max(left, first + tap)
            across[j, tap] = max(overlap, 0.0) / (right - left)
            covered += across[j, tap]
        starts[j], widths[j] = first * channels, covered
    for i in range(len(row_spans)):
        top, bottom = row_spans[i, 0], row_spans[i, 1]
        for k in range(len(sums)):
            sums[k] = 0.0
        reached, covered = range(max(int(top), 0), min(int(np.ceil(bottom)), rows)), 0.0
        for row in reached:
            # Shares that add up to a half keep the largest floats from overflowing.
            share = 0.5 * (min(bottom, row + 1) - max(top, row)) / (bottom - top)
            covered += share
            for k in range(len(sums)):
                sums[k] += share * lines[row, k]
        unknown = 0
        for k in range(len(sums)):
            unknown += not abs(sums[k]) < np.inf
        if unknown:
            for k in range(len(sums)):
                sums[k] = shares[k] = 0.0
            infinite = 0
            for row in reached:
                share = 0.5 * (min(bottom, row + 1) - max(top, row)) / (bottom - top)
                for k in range(len(sums)):
                    value = lines[row, k]
                    sums[k] += share * value if value == value else 0.0
                    shares[k] += share if value == value else 0.0
                    infinite += abs(value) == np.inf
            if infinite:
                return False
        for channel in range(channels):
            means = out[i, channel]
            _sum_boxes(sums[channel:], starts, across, channels, means)
            if unknown:
                _sum_boxes(shares[channel:], starts, across, channels, known)
            for j in range(len(means)):
                means[j] /= known[j] if unknown else covered * widths[j]
    return True


@inlined
def _sum_boxes(
    line: Floats, starts: NDArray[np.uintp], shares: Floats, stride: int, out: Floats
) -> None:
    for j in range(len(out)):
        out[j] = shares[j, 0] * line[starts[j]]
    for tap in range(1, shares.shape[1]):
        later = line[tap * stride :]
        for j in range(len(out)):
            out[j] += shares[j, tap] * later[starts[j]]
