"""From a photograph to the moments of its edges in a small disc about every node of a lattice."""

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.simd_singles import LANES, Singles, copy_transposed, load, splat, store

# The planes that `edge_fields` writes. A complex field is its real part, then its imaginary part.
STRENGTH, SLOPE, ORIENTATION, FIELD_COUNT = 0, 1, 3, 5
# A node's record: its moments, each a real and an imaginary part, its colour, and its squared norm.
COLOUR, ENERGY, RECORD = 52, 55, 56
REACH = 5  # of a patch, in nodes
EVEN_FILTERS, FILTERS = 6, 9  # for each parity in y: those that are even in x, and all

_FAINT = 0.1  # a patch with this share of the mean energy counts half
_STRAIGHT = 0.9  # the discount on a lone straight edge, which matches every other one


@kernel
def opponent_colours(picture: Floats, low: float, span: float, out: Singles) -> None:
    """Write (picture / 2 - low) / span, given as (rows, channels, columns), with channels first.

    RGB becomes lightness, red against green, and yellow against blue. Colour differences are
    smaller than those of lightness, and shadows spare them, so they are scaled up.
    """
    rows, channels, columns = picture.shape
    for i in range(rows):
        for channel in range(channels):
            for j in range(columns):
                out[channel, i, j] = (picture[i, channel, j] / 2 - low) / span
        if channels == 3:
            first, second, third = out[0, i], out[1, i], out[2, i]
            for j in range(columns):
                red, green, blue = first[j], second[j], third[j]
                first[j] = 0.3 * red + 0.59 * green + 0.11 * blue
                second[j], third[j] = 1.5 * (red - green), 0.5 * (red + green) - blue


@kernel
def edge_fields(colours: Singles, fields: Singles, means: Singles) -> None:
    """Write a picture's edge fields and colours, averaged over nodes of 2 x 2 pixels.

    `colours` has lightness first and a rim of one pixel, and `fields` a rim of `REACH` nodes.
    Strength is m / (m + mean m) for the gradient's size m over all channels, so that faint and bold
    edges count alike. Slope is the gradient of lightness, and orientation the doubled gradient
    angle of all channels, each scaled to that strength. Next to a NaN, all are zero.
    """
    zero, centre, side = np.float32(0), np.float32(10), np.float32(3)  # Scharr's weights
    rows, columns = colours.shape[1] - 2, colours.shape[2] - 2
    fine = np.zeros((rows, FIELD_COUNT, columns), np.float32)
    total = 0.0
    for i in range(rows):
        size, slope_x, slope_y = fine[i, STRENGTH], fine[i, SLOPE], fine[i, SLOPE + 1]
        real, imaginary = fine[i, ORIENTATION], fine[i, ORIENTATION + 1]
        for channel in range(len(colours) - 1, -1, -1):
            plane = colours[channel]
            above, level, below = plane[i], plane[i + 1], plane[i + 2]
            for j in range(columns):
                rising, falling = above[j + 2] - below[j], below[j + 2] - above[j]
                x = centre * (level[j + 2] - level[j]) + side * (rising + falling)
                y = centre * (above[j + 1] - below[j + 1]) + side * (rising - falling)
                is_known = x == x and y == y
                slope_x[j], slope_y[j] = (x if is_known else zero), (y if is_known else zero)
            for j in range(columns):
                x, y = slope_x[j], slope_y[j]
                size[j] += x * x + y * y
                real[j] += x * x - y * y
                imaginary[j] += x * y + x * y
            if i % 2 == 0:
                _pool(level[1:], below[1:], means[channel, i // 2], columns // 2)
        for j in range(columns):
            size[j] = np.sqrt(size[j])
            total += size[j]

    tiny = np.float32(1e-12)
    typical = np.float32(total / (rows * columns)) + tiny
    for i in range(rows):
        size, slope_x, slope_y = fine[i, STRENGTH], fine[i, SLOPE], fine[i, SLOPE + 1]
        real, imaginary = fine[i, ORIENTATION], fine[i, ORIENTATION + 1]
        for j in range(columns):
            gain = np.float32(1) / (size[j] + typical)
            squared_gain = gain / (size[j] + tiny)
            size[j] *= gain
            slope_x[j] *= gain
            slope_y[j] *= gain
            real[j] *= squared_gain
            imaginary[j] *= squared_gain
        for field in range(FIELD_COUNT if i % 2 else 0):
            nodes = fields[field, REACH + i // 2, REACH:]
            _pool(fine[i - 1, field], fine[i, field], nodes, columns // 2)


@inlined
def _pool(upper: Singles, lower: Singles, out: Singles, count: int) -> None:
    for j in range(count):
        out[j] = np.float32(0.25) * (
            upper[2 * j] + upper[2 * j + 1] + lower[2 * j] + lower[2 * j + 1]
        )


@inlined
def _filter(
    folded: Singles, start: int, taps: Integers, weights: Singles, out: Singles, first: int
) -> None:
    """Write to out[first:] a vector of each filter's sums over rows that are folded in y."""
    a = b = c = d = e = f = g = h = i = splat(0)
    for tap in range(len(taps)):
        up, right = taps[tap, 0], taps[tap, 1]
        here, there = load(folded, (up, start + right)), load(folded, (up, start - right))
        even, odd = here + there, here - there
        a += even * splat(weights[tap, 0])
        b += even * splat(weights[tap, 1])
        c += even * splat(weights[tap, 2])
        d += even * splat(weights[tap, 3])
        e += even * splat(weights[tap, 4])
        f += even * splat(weights[tap, 5])
        g += odd * splat(weights[tap, 6])
        h += odd * splat(weights[tap, 7])
        i += odd * splat(weights[tap, 8])
    for index, sums in enumerate((a, b, c, d, e, f, g, h, i)):
        store(out, (first + index, start - REACH), sums)


@kernel
def patch_records(
    fields: Singles,
    colours: Singles,
    taps: Integers,
    weights: Singles,
    sources: Integers,
    factors: Singles,
) -> Singles:
    """(rows, columns, RECORD), from `fields` with their rim and `colours` (3, rows, columns).

    A filter is even or odd in x and in y, so folding four nodes first leaves a quarter of the
    products. `taps` is (count, 2): up and right. `weights` is (parity in y, count, FILTERS), and
    the first filter gives the mean. Entry k of a record sums two `sources[k]` times `factors[k]`;
    these number the filtered planes by field, parity in y and filter.
    """
    rows, columns = colours.shape[1:]
    width = fields.shape[2] - 2 * REACH  # whole vectors
    records = np.empty((rows * columns + LANES, RECORD), np.float32)
    folded = np.empty((2, REACH + 1, fields.shape[2]), np.float32)
    real = np.empty((2 * FIELD_COUNT * FILTERS, width), np.float32)
    entries = np.zeros((RECORD, width), np.float32)
    interests = np.empty(rows * columns, np.float32)
    total = 0.0
    for row in range(rows):
        for field in range(FIELD_COUNT):
            for up in range(REACH + 1):
                above, below = fields[field, REACH + row - up], fields[field, REACH + row + up]
                for j in range(len(above)):
                    folded[0, up, j], folded[1, up, j] = above[j] + below[j], above[j] - below[j]
            for parity in range(2):
                lines, filters, first = (
                    folded[parity],
                    weights[parity],
                    (2 * field + parity) * FILTERS,
                )
                for j in range(0, width, LANES):
                    _filter(lines, REACH + j, taps, filters, real, first)
        for channel in range(3):
            for j in range(columns):
                entries[COLOUR + channel, j] = colours[channel, row, j]
        for j in range(0, width, LANES):
            energy = splat(0)
            for k in range(COLOUR):
                entry = splat(factors[k, 0]) * load(real, (sources[k, 0], j))
                entry += splat(factors[k, 1]) * load(real, (sources[k, 1], j))
                store(entries, (k, j), entry)
                energy += entry * entry
            store(entries, (ENERGY, j), energy)
            for k in range(0, RECORD, LANES):
                copy_transposed(entries, (k, j), records, (row * columns + j, k))
        for j in range(columns):
            x, y = real[2 * FILTERS * ORIENTATION, j], real[2 * FILTERS * (ORIENTATION + 1), j]
            strength = real[2 * FILTERS * STRENGTH, j] + np.float32(1e-9)
            interests[row * columns + j] = np.float32(1) - np.float32(_STRAIGHT) * (
                x * x + y * y
            ) / (strength * strength)
            total += entries[ENERGY, j]

    faint = np.float32(_FAINT * total / (rows * columns) + 1e-9)
    for node in range(rows * columns):
        squared_gain = interests[node] / (records[node, ENERGY] + faint)
        gain = np.sqrt(squared_gain)
        for k in range(0, COLOUR - LANES, LANES):
            store(records, (node, k), load(records, (node, k)) * splat(gain))
        for k in range(COLOUR // LANES * LANES, COLOUR):
            records[node, k] *= gain
        records[node, ENERGY] *= squared_gain
    return records[: rows * columns].reshape(rows, columns, RECORD)
