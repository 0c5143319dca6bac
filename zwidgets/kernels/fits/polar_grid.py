"""Zernike series on a polar grid, and their weighted sums back: O(order^3), whatever the picture.

A series is the sum of four parts, each even or odd under the two mirrors of a quadrant: cosines of
even and of odd q, then sines of even and of odd q. So one quadrant's spokes are enough, and the
product of parts a and b is of kind a ^ b.

Arrays on the grid are (tiles of rings, parts, rows, rings in a tile). Rows are spokes or q // 2.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.aligned import aligned_empty
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.moments.multiply import FIRST, STRIP_ROWS, TILE_COLUMNS, multiply_strip
from zwidgets.kernels.moments.recurrence import EVEN, ODD, X, evaluate, new_state, project, restart
from zwidgets.kernels.simd import LANES, as_written, load, round_up, store

# `powers`, `recurrence`, `to_spokes` and `from_spokes` of `solver.polar_tables.PolarTables`.
Tables = tuple[Floats, Floats, Floats, Floats]


@subroutine
def _place(q: int, step: int, is_sine: int) -> int:
    """Where the function of degree q + `step` stands: of repetition q, or q + 1 at odd steps."""
    degree = q + step
    return (degree * (degree + 2) + (q + (step & 1)) * (1 - 2 * is_sine)) >> 1


@subroutine
def _start_rings(state: Floats, powers: Floats, q: int) -> None:
    as_written()
    restart(state, powers.shape[1], powers, q)
    for i in range(0, powers.shape[1], LANES):
        store(state, (X, i), load(powers, (1, i)))


@subroutine
def _to_harmonics(values: Floats, order: int, tables: Tables, harmonics: Floats) -> None:
    """Sum the radial functions of each q on the rings."""
    as_written()
    powers, factors, scales, rings = tables[0], tables[1][0], tables[1][1], tables[0].shape[1]
    state, sums = new_state(rings), np.empty(order + 1 + LANES)
    for is_sine in range(harmonics.shape[1] // 2):
        for q in range(0, order + 1, 2):
            for j in range(order + 1 - q):
                sums[j] = values[_place(q, j, is_sine)] * scales[q >> 1, j]
            _start_rings(state, powers, q)
            evaluate(state, rings, factors, q >> 1, order + 1 - q, sums)
            for i in range(0, rings, LANES):
                tile, lane = i // TILE_COLUMNS, i % TILE_COLUMNS
                store(harmonics, (tile, 2 * is_sine, q >> 1, lane), load(state, (EVEN, i)))
                store(harmonics, (tile, 2 * is_sine + 1, q >> 1, lane), load(state, (ODD, i)))


@subroutine
def _from_harmonics(harmonics: Floats, order: int, tables: Tables, values: Floats) -> None:
    """The transpose of `_to_harmonics`."""
    as_written()
    powers, factors, scales, rings = tables[0], tables[1][0], tables[1][1], tables[0].shape[1]
    state, sums = new_state(rings), np.empty(order + 1 + LANES)
    for is_sine in range(harmonics.shape[1] // 2 - 1, -1, -1):  # at q = 0 the cosine overwrites
        for q in range(0, order + 1, 2):
            _start_rings(state, powers, q)
            for i in range(0, rings, LANES):
                tile, lane = i // TILE_COLUMNS, i % TILE_COLUMNS
                store(state, (EVEN, i), load(harmonics, (tile, 2 * is_sine, q >> 1, lane)))
                store(state, (ODD, i), load(harmonics, (tile, 2 * is_sine + 1, q >> 1, lane)))
            project(state, rings, factors, q >> 1, order + 1 - q, sums)
            for j in range(order + 1 - q):
                values[_place(q, j, is_sine)] = sums[j] * scales[q >> 1, j]


@subroutine
def _multiply_parts(waves: Floats, parts: Floats, depth: int, out: Floats) -> None:
    """out[part] = waves[part] @ parts[part], over the first `depth` rows of each part."""
    as_written()
    for part in range(len(out)):
        left, right, product = waves[part], parts[part], out[part]
        for row in range(0, out.shape[1], STRIP_ROWS):
            multiply_strip(left, right, product, row, row, (FIRST, depth))


@subroutine
def _weigh(nodes: Floats, weights: Floats) -> None:
    """Multiply one tile's parts by those of the weights, in place."""
    as_written()
    for row in range(nodes.shape[1]):
        for i in range(0, TILE_COLUMNS, LANES):
            a, b = load(nodes, (0, row, i)), load(nodes, (1, row, i))
            s, t = load(weights, (0, row, i)), load(weights, (1, row, i))
            even, odd = a * s + b * t, a * t + b * s
            if len(nodes) == 4:
                c, d = load(nodes, (2, row, i)), load(nodes, (3, row, i))
                u, v = load(weights, (2, row, i)), load(weights, (3, row, i))
                even, odd = even + c * u + d * v, odd + c * v + d * u
                store(nodes, (2, row, i), a * u + b * v + c * s + d * t)
                store(nodes, (3, row, i), a * v + b * u + c * t + d * s)
            store(nodes, (0, row, i), even)
            store(nodes, (1, row, i), odd)


@kernel
def series_at_nodes(values: Floats, order: int, tables: Tables) -> Floats:
    """The four parts of one series, at the grid's nodes."""
    as_written()
    tiles, to_spokes = tables[0].shape[1] // TILE_COLUMNS, tables[2]
    harmonics = aligned_empty((tiles, 4, order // 2 + 1, TILE_COLUMNS))
    nodes = aligned_empty((tiles, 4, to_spokes.shape[1], TILE_COLUMNS))
    _to_harmonics(values, order, tables, harmonics)
    for tile in range(tiles):
        _multiply_parts(to_spokes, harmonics[tile], order // 2 + 1, nodes[tile])
    return nodes


@kernel
def weighted_sums(
    values: Floats, order: int, parts: int, weights: Floats, tables: Tables, out: Floats
) -> None:
    """For each row of `values`, sum weight x series x function over the nodes into `out`.

    With 2 `parts` in place of 4, sines are neither read nor written.
    """
    as_written()
    tiles, spokes, terms = len(weights), weights.shape[2], order // 2 + 1
    harmonics = aligned_empty((tiles, parts, round_up(terms, STRIP_ROWS), TILE_COLUMNS))
    nodes = aligned_empty((parts, spokes, TILE_COLUMNS))
    for row in range(len(values)):
        _to_harmonics(values[row], order, tables, harmonics)
        for tile in range(tiles):
            _multiply_parts(tables[2], harmonics[tile], terms, nodes)
            _weigh(nodes, weights[tile])
            _multiply_parts(tables[3], nodes, spokes, harmonics[tile])
        _from_harmonics(harmonics, order, tables, out[row])
