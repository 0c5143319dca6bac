"""Weighted sums of the leverage: how much each pixel counts in its own Zernike reconstruction.

It is the sum over functions of their value at the pixel's centre times their integral over the
pixel. Any orthonormal basis of a degree gives the same sum, so this uses the W_jk of
`chord_tables`. Their integral along x has a closed form; along y it is taken at Gauss nodes.
"""

from typing import Any

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.aligned import aligned_empty, aligned_zeros
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.moments.spans import Grid, column_span, half_chord
from zwidgets.kernels.simd import LANES, load, round_up, splat, store, total

Y, HALF_CHORD, WEIGHT = range(3)  # the columns of `nodes`
_T, _EVEN, _ODD, _WEIGHTS = range(4)  # a state's rows: t, an even and an odd term, then weights
_SEGMENT = 128  # pixels taken at a time, so that the states stay in the L1 cache
_NEGLIGIBLE = 1e-150


@subroutine
def _add_chord_sums(
    weights: Floats, x: float, step: float, s: float, nodes: Floats, area: bool, sums: Floats
) -> None:
    """Add to sums[node, weight, k] the weighted sum of P_k(x / s) times its pixel integral.

    Without `area`, the integral is replaced by P_k at the pixel's centre. `weights` is (2, pixels),
    for pixels `step` apart from `x` on, in a row with half chord `s`.
    """
    count = weights.shape[1]
    points = round_up(count + 1, LANES)
    centers, edges = aligned_zeros((5, points + LANES)), aligned_zeros((len(nodes), 3, points))
    jumps = aligned_empty((2, 2, points))
    for j in range(count):  # shifted by one, so that edge e lies between entries e and e + 1
        t = min(max((x + j * step) / s, -1.0), 1.0) if s else 0.0
        centers[_T, j + 1], centers[_EVEN, j + 1], centers[_ODD, j + 1] = t, 1.0, t
        centers[_WEIGHTS, j + 1], centers[_WEIGHTS + 1, j + 1] = weights[0, j], weights[1, j]
    for node in range(len(nodes)):
        stretch = 1 / nodes[node, HALF_CHORD] if area else 1 / s if s else 0.0
        for e in range(count + 1):
            t = min(max((x + (e - (0.5 if area else 1.0)) * step) * stretch, -1.0), 1.0)
            edges[node, _T, e] = t
            edges[node, _EVEN, e], edges[node, _ODD, e] = (t, (t * t - 1) / 2) if area else (1.0, t)

    # Summed by parts, the integrals are antiderivatives at the edges times the jumps there. The
    # midpoint rule reuses this loop: an edge is a pixel's centre, and its jump that pixel's term.
    shift, beyond = (1, splat(1.0)) if area else (0, splat(0.0))
    for k in range(0, sums.shape[2], 2):
        for i in range(0, points, LANES):
            for w in range(2):
                before = load(centers, (_WEIGHTS + w, i))
                after = load(centers, (_WEIGHTS + w, i + 1)) * beyond
                for parity in range(2):
                    row = _EVEN + parity
                    jump = load(centers, (row, i)) * before - load(centers, (row, i + 1)) * after
                    store(jumps, (parity, w, i), jump)
        # P_k and its antiderivative obey recurrences that differ only by `shift`.
        rise, fall, next_rise, next_fall = _recurrence(k, shift)
        for node in range(len(nodes)):
            s0 = s1 = s2 = s3 = splat(0.0)
            for i in range(0, points, LANES):
                u = load(edges, (node, _T, i))
                even, odd = load(edges, (node, _EVEN, i)), load(edges, (node, _ODD, i))
                s0, s1 = s0 + even * load(jumps, (0, 0, i)), s1 + even * load(jumps, (0, 1, i))
                s2, s3 = s2 + odd * load(jumps, (1, 0, i)), s3 + odd * load(jumps, (1, 1, i))
                even = rise * u * odd - fall * even
                store(edges, (node, _EVEN, i), even)
                store(edges, (node, _ODD, i), next_rise * u * even - next_fall * odd)
            sums[node, 0, k] += total(s0)
            sums[node, 1, k] += total(s1)
            sums[node, 0, k + 1] += total(s2)
            sums[node, 1, k + 1] += total(s3)
        rise, fall, next_rise, next_fall = _recurrence(k, 0)
        for i in range(0, points, LANES):
            u, odd = load(centers, (_T, i)), load(centers, (_ODD, i))
            even = rise * u * odd - fall * load(centers, (_EVEN, i))
            store(centers, (_EVEN, i), even)
            store(centers, (_ODD, i), next_rise * u * even - next_fall * odd)


@subroutine
def _recurrence(k: int, shift: int) -> tuple[Any, Any, Any, Any]:
    """(a, b, c, d) with f[k+2] = a t f[k+1] - b f[k] and f[k+3] = c t f[k+2] - d f[k+1]."""
    first, second = 1 / (k + 2 + shift), 1 / (k + 3 + shift)
    return (
        splat((2 * k + 3) * first),
        splat((k + 1 - shift) * first),
        splat((2 * k + 5) * second),
        splat((k + 2 - shift) * second),
    )


@subroutine
def _add_row(y: float, nodes: Floats, sums: Floats, factors: Floats, box: Floats) -> None:
    """Add sums[node, w, k] q_jk(y) q_jk(the node's y) to box[w, j, k]; `factors` is [j, k]."""
    degrees, here = box.shape[1], splat(y)
    for k in range(0, degrees, LANES):
        for node in range(0, len(nodes), 2):  # two at a time; a lone last one pairs with zeros
            y0, y1 = splat(nodes[node, Y]), splat(nodes[min(node + 1, len(nodes) - 1), Y])
            a = a0 = a1 = splat(0.0)
            b = b0 = b1 = splat(1.0)
            for j in range(degrees - k):
                for w in range(2):
                    both = b0 * load(sums, (node, w, k)) + b1 * load(sums, (node + 1, w, k))
                    store(box, (w, j, k), load(box, (w, j, k)) + b * both)
                factor = load(factors, (j, k))
                a, b = b, factor * here * b - a
                a0, b0 = b0, factor * y0 * b0 - a0
                a1, b1 = b1, factor * y1 * b1 - a1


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
    box = aligned_zeros((2, degrees, padded))
    step = 1 / grid[3]
    for row in range(rows[0], rows[1]):
        s, own = half_chord(grid, row), nodes[starts[row] : starts[row + 1]]
        if not len(own):
            continue
        first, last = column_span(grid, s, weights.shape[2])
        sums = aligned_zeros((len(own) + 1, 2, padded))
        for start in range(first, last + 1, _SEGMENT):
            stretch = weights[row, :, start : min(start + _SEGMENT, last + 1)]
            _add_chord_sums(stretch, (start - grid[1]) * step, step, s, own, area, sums)
        for node in range(len(own)):
            power = own[node, WEIGHT]
            for k in range(padded):
                sums[node, 0, k] *= power
                sums[node, 1, k] *= power
                power = power * s * own[node, HALF_CHORD] if power > _NEGLIGIBLE else 0.0
        _add_row((grid[0] - row) / grid[2], own, sums, factors, box)
    return box
