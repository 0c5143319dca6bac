"""The entries of a Gram matrix, from weights on the grid of `polar_grid`."""

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.moments.multiply import TILE_COLUMNS
from zwidgets.kernels.simd import LANES, as_written, load, put, splat, store, total


@kernel
def gram_entries(
    radial: Floats, q: Integers, to_spokes: Floats, weights: Floats, out: Floats
) -> None:
    """Write the matrix of the functions with `radial` parts (count, rings) and repetitions `q`."""
    as_written()
    (count, rings), spokes = radial.shape, weights.shape[2]
    highest = 0
    for row in range(count):
        highest = max(highest, abs(q[row]))
    couplings, product = np.empty((2 * highest + 1, rings)), np.empty(spokes)
    for first in range(-highest, highest + 1):
        part = (first & 1) + 2 * (first < 0)
        for second in range(-highest, highest + 1):  # sum both waves and the weights on each ring
            other = (second & 1) + 2 * (second < 0)
            for j in range(spokes):
                wave = to_spokes[other, j, abs(second) >> 1]
                product[j] = to_spokes[part, j, abs(first) >> 1] * wave
            for i in range(0, rings, LANES):
                tile, lane, sums = i // TILE_COLUMNS, i % TILE_COLUMNS, splat(0.0)
                for j in range(spokes):
                    sums += splat(product[j]) * load(weights, (tile, part ^ other, j, lane))
                store(couplings, (second + highest, i), sums)
        for row in range(count):
            if q[row] != first:
                continue
            for column in range(row + 1):
                wave_index, sums = q[column] + highest, splat(0.0)
                for i in range(0, rings, LANES):
                    both = load(radial, (row, i)) * load(radial, (column, i))
                    sums += both * load(couplings, (wave_index, i))
                put(out, (row, column), total(sums))
    for row in range(count):
        for column in range(row):
            put(out, (column, row), out[row, column])
