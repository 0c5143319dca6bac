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
    counts, known = np.empty(width, sums.dtype), np.empty(out.shape[2])
    last = width // channels - (out.shape[2] - 1) * factor  # columns in the last block
    for top in range(0, rows, factor):
        lines = picture[top : top + factor]
        _sum_rows(lines, sums)
        has_gaps = False
        for place in range(width):
            has_gaps |= sums[place] != sums[place]
        if has_gaps:
            _sum_known_rows(lines, sums, counts)
        for channel in range(channels):
            means = out[channel, first + top // factor]
            _sum_blocks(sums[channel:], factor, channels, last, means)
            if has_gaps:
                _sum_blocks(counts[channel:], factor, channels, last, known)
            else:
                known.fill(factor * len(lines))
                known[-1] = last * len(lines)
            for block in range(len(means)):
                means[block] /= known[block]


@inlined
def _sum_rows(lines: NDArray[Any], sums: NDArray[Any]) -> None:
    odd = len(lines) % 2
    for place in range(len(sums)):
        sums[place] = lines[0, place] if odd else 0
    for row in range(odd, len(lines), 2):
        upper, lower = lines[row], lines[row + 1]
        for place in range(len(sums)):
            sums[place] = sums[place] + upper[place] + lower[place]


@inlined
def _sum_known_rows(lines: NDArray[Any], sums: NDArray[Any], counts: NDArray[Any]) -> None:
    for place in range(len(sums)):
        sums[place] = counts[place] = 0
    for row in range(len(lines)):
        line = lines[row]
        for place in range(len(sums)):
            is_known = line[place] == line[place]
            sums[place] += line[place] if is_known else 0
            counts[place] += is_known


@inlined
def _sum_blocks(line: NDArray[Any], factor: int, stride: int, last: int, out: Floats) -> None:
    """Sum every `stride`-th value in blocks of `factor`. The last block has `last` of them."""
    out.fill(0.0)
    for step in range(factor):
        later = line[step * stride :]
        for block in range(len(out) - (step >= last)):
            out[block] += later[np.uintp(block * factor * stride)]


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
