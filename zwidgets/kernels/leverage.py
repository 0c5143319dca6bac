"""How much each pixel counts in its own Zernike reconstruction, summed with two sets of weights.

That share is the sum over functions of their value at the pixel's centre times their integral
over the pixel. Any orthonormal basis of a degree gives the same sum, so this uses the W_jk of
`tables`, whose integral along a chord is closed form. Across a row of pixels it takes Gauss nodes.
"""

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.simd import LANES, load, round_up, splat, store, total
from zwidgets.kernels.spans import Grid, column_span, half_chord

Y, HALF_CHORD, WEIGHT = range(3)  # the columns of `nodes`
_T, _EVEN = 0, 1  # rows of a recurrence's state: its argument, and its last even and odd terms
_SEGMENT = 128  # pixels taken at a time, so that the states stay in the first cache
_NEGLIGIBLE = 1e-150


@subroutine
def _add_chord_sums(
    weights: Floats, x: float, step: float, s: float, nodes: Floats, area: bool, sums: Floats
) -> None:
    """Add to sums[node, weight, k] the weighted sum of P_k(x / s) times its integral, or itself.

    `weights` is (2, pixels): a stretch of a row with half chord `s`, from `x` on in `step`s.
    """
    count = weights.shape[1]
    points = round_up(count + 1, LANES)
    centers, edges = np.zeros((3, points + LANES)), np.zeros((len(nodes), 3, points))
    padded, jumps = np.zeros((2, points + LANES)), np.empty((2, points))
    for j in range(count):  # shifted by one, so that edge e lies between entries e and e + 1
        centers[_T, j + 1] = min(max((x + j * step) / s, -1.0), 1.0) if s else 0.0
        centers[_EVEN, j + 1] = 1.0
        padded[0, j + 1], padded[1, j + 1] = weights[0, j], weights[1, j]
    if area:
        for node in range(len(nodes)):
            for e in range(count + 1):
                t = min(max((x + (e - 0.5) * step) / nodes[node, HALF_CHORD], -1.0), 1.0)
                edges[node, _T, e], edges[node, _EVEN, e] = t, t
                edges[node, _EVEN + 1, e] = (t * t - 1) / 2

    for k in range(sums.shape[2]):
        now, before = _EVEN + k % 2, _EVEN + 1 - k % 2
        if area:
            for i in range(0, points, LANES):
                left, right = load(centers, (now, i)), load(centers, (now, i + 1))
                for w in range(2):
                    jump = left * load(padded, (w, i)) - right * load(padded, (w, i + 1))
                    store(jumps, (w, i), jump)
            # The antiderivatives of P_k have a recurrence of their own, which gives k + 2 here.
            rise, fall = splat((2 * k + 3) / (k + 3)), splat(k / (k + 3))
            for node in range(len(nodes)):
                first = second = splat(0.0)
                for i in range(0, points, LANES):
                    value = load(edges, (node, now, i))
                    first += value * load(jumps, (0, i))
                    second += value * load(jumps, (1, i))
                    following = load(edges, (node, _T, i)) * load(edges, (node, before, i))
                    store(edges, (node, now, i), rise * following - fall * value)
                sums[node, 0, k] += total(first)
                sums[node, 1, k] += total(second)
        else:
            for w in range(2):
                first = splat(0.0)
                for i in range(0, points, LANES):
                    value = load(centers, (now, i))
                    first += value * value * load(padded, (w, i))
                sums[0, w, k] += total(first)
        rise, fall = splat((2 * k + 1) / (k + 1)), splat(k / (k + 1))
        for i in range(0, points, LANES):
            following = load(centers, (_T, i)) * load(centers, (now, i))
            store(centers, (before, i), rise * following - fall * load(centers, (before, i)))


@subroutine
def _add_node(y: float, node_y: float, sums: Floats, factors: Floats, box: Floats) -> None:
    """Add sums[w, k] q_jk(y) q_jk(node_y) to box[w, j, k]; `factors` is [j, k]."""
    degrees = box.shape[1]
    here, there = splat(y), splat(node_y)
    for k in range(0, degrees, LANES):
        first, second = load(sums, (0, k)), load(sums, (1, k))
        a = c = splat(0.0)
        b = d = splat(1.0)
        for j in range(degrees - k):
            product, factor = b * d, load(factors, (j, k))
            store(box, (0, j, k), load(box, (0, j, k)) + product * first)
            store(box, (1, j, k), load(box, (1, j, k)) + product * second)
            a, b = b, factor * here * b - a
            c, d = d, factor * there * d - c


@kernel
def sum_leverages(
    weights: Floats,
    grid: Grid,
    rows: tuple[int, int],
    nodes: Floats,
    starts: Integers,
    area: bool,
    factors: Floats,
) -> Floats:
    """(2, j, k): the sums for W_jk without its scale, valid where j + k is within the order.

    `weights` is (rows, 2, columns). The nodes of row i are nodes[starts[i] : starts[i + 1]].
    """
    degrees, padded = factors.shape
    box = np.zeros((2, degrees, padded))
    step = 1 / grid[3]
    for row in range(rows[0], rows[1]):
        s, own = half_chord(grid, row), nodes[starts[row] : starts[row + 1]]
        if not len(own):
            continue
        first, last = column_span(grid, s, weights.shape[2])
        sums = np.zeros((len(own), 2, padded))
        for start in range(first, last + 1, _SEGMENT):
            stretch = weights[row, :, start : min(start + _SEGMENT, last + 1)]
            _add_chord_sums(stretch, (start - grid[1]) * step, step, s, own, area, sums)
        for node in range(len(own)):
            power = own[node, WEIGHT]
            for k in range(padded):
                sums[node, 0, k] *= power
                sums[node, 1, k] *= power
                power = power * s * own[node, HALF_CHORD] if power > _NEGLIGIBLE else 0.0
            _add_node((grid[0] - row) / grid[2], own[node, Y], sums[node], factors, box)
    return box
