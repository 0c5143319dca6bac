"""How well points of a thumbnail match their mirror images in a plane.

A field is (side, side, side, 4): the value and its gradient, NaN where there are no data. A point
is a row of seven: its offset from the middle voxel, and the field there. A plane is a row of four:
its unit normal, and its distance from the middle.
"""

import math
from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel, subroutine
from zwidgets.kernels.simd import LANES, as_written, load, prefetch, splat, store, total

Vector = tuple[float, float, float]

_SETTLED = 2e-3  # voxels at the rim
_LONGEST_STRIDE = 8.0  # Gauss-Newton steps
_BATCH = 64  # points whose products are summed at once


@inlined
def _mirror(points: Floats, i: Any, at: int, normal: Vector, offset: float) -> Vector:
    """The mirror image of the three entries of point `i` from `at` on."""
    a, b, c = points[i, at], points[i, at + 1], points[i, at + 2]
    twice = 2 * (a * normal[0] + b * normal[1] + c * normal[2] - offset)
    return a - twice * normal[0], b - twice * normal[1], c - twice * normal[2]


@inlined
def _likeness(ours: Vector, a: float, b: float, c: float, slack: float) -> float:
    """1 for equal gradients, falling to 0 where they differ by `slack` of their size."""
    gap = (ours[0] - a) ** 2 + (ours[1] - b) ** 2 + (ours[2] - c) ** 2
    size = (ours[0] ** 2 + ours[1] ** 2 + ours[2] ** 2 + a * a + b * b + c * c) / 2
    share = 1 - gap / (slack * slack * size)
    return share if share > 0 else 0.0


@inlined
def _is_within(place: Vector, middle: int) -> bool:
    return max(abs(place[0]), abs(place[1]), abs(place[2])) < middle


@kernel
def count_matches(field: Floats, points: Floats, planes: Floats, slack: float) -> Floats:
    """The mean likeness of the points' gradients for each plane, from the nearest voxels."""
    as_written()
    side, voxels, out = len(field), field.reshape(-1, 4), np.empty(len(planes))
    middle, nearest = side // 2, np.empty(len(points), np.uint64)
    for k in range(len(planes)):
        normal, matched = (planes[k, 0], planes[k, 1], planes[k, 2]), 0.0
        for i in range(len(points)):
            place = _mirror(points, i, 0, normal, planes[k, 3])
            z, y = int(place[0] + middle + 0.5), int(place[1] + middle + 0.5)
            at = (z * side + y) * side + int(place[2] + middle + 0.5)
            nearest[i] = at if _is_within(place, middle) else len(voxels)
            prefetch(field, 4 * at)
        for i in range(len(points)):
            if nearest[i] < len(voxels):
                a, b, c = voxels[nearest[i], 1], voxels[nearest[i], 2], voxels[nearest[i], 3]
                matched += _likeness(_mirror(points, i, 4, normal, 0.0), a, b, c, slack)
        out[k] = matched / max(len(points), 1)
    return out


@inlined
def _sample(field: Floats, place: Vector, pair: Floats) -> tuple[float, float, float, float]:
    """The field between voxels. `pair` is work space for two neighbours along a row."""
    side = field.shape[1]
    z, y, x = int(place[0] + side // 2), int(place[1] + side // 2), int(place[2] + side // 2)
    u, v = splat(place[0] + side // 2 - z), splat(place[1] + side // 2 - y)
    for lane in range(0, 8, LANES):
        at = 4 * x + lane
        a, b = load(field, (z, y, at)), load(field, (z, y + 1, at))
        c, d = load(field, (z + 1, y, at)), load(field, (z + 1, y + 1, at))
        near = a + v * (b - a)
        store(pair, (lane,), near + u * (c + v * (d - c) - near))
    w = place[2] + side // 2 - x
    return (
        pair[0] + w * (pair[4] - pair[0]),
        pair[1] + w * (pair[5] - pair[1]),
        pair[2] + w * (pair[6] - pair[2]),
        pair[3] + w * (pair[7] - pair[3]),
    )


@subroutine
def _mismatch_sums(
    field: Floats, points: Floats, plane: Floats, slack: float, sums: Floats
) -> float:
    """Set the (5, 5) products for a Gauss-Newton step, and return the gradients' mean likeness.

    They are of the mismatch's derivatives by the plane's four entries, and the mismatch itself.
    With a `slack` of 0 all points weigh the same. Otherwise each counts by its likeness, and its
    mismatch is measured as a distance, so that a bright edge weighs no more than a faint one.
    """
    as_written()
    middle, normal = len(field) // 2, (plane[0], plane[1], plane[2])
    lines = field.reshape(len(field), len(field), -1)
    rows, pair, lanes, matched = np.empty((6, _BATCH)), np.empty(8), np.zeros((5, 5, LANES)), 0.0
    for start in range(0, len(points), _BATCH):
        rows.fill(0.0)
        for n in range(min(_BATCH, len(points) - start)):
            i = np.uint64(start + n)  # no test for a negative index
            place = _mirror(points, i, 0, normal, plane[3])
            if not _is_within(place, middle):
                continue
            value, a, b, c = _sample(lines, place, pair)
            if math.isnan(value + a + b + c):
                continue
            weight = 1.0
            if slack:
                likeness = _likeness(_mirror(points, i, 4, normal, 0.0), a, b, c, slack)
                if likeness == 0:
                    continue
                steepness = a * a + b * b + c * c
                likeness /= 1 + (value - points[i, 3]) ** 2 / (slack * slack * steepness)
                matched, weight = matched + likeness, likeness * likeness / steepness
            p, q, r = points[i, 0], points[i, 1], points[i, 2]
            along = 2 * (a * normal[0] + b * normal[1] + c * normal[2])
            height = 2 * (p * normal[0] + q * normal[1] + r * normal[2] - plane[3])
            rows[0, n], rows[1, n] = -along * p - height * a, -along * q - height * b
            rows[2, n], rows[3, n] = -along * r - height * c, along
            rows[4, n], rows[5, n] = value - points[i, 3], weight
        for n in range(0, _BATCH, LANES):
            for j in range(5):
                weighted = load(rows, (5, n)) * load(rows, (j, n))
                for k in range(j + 1):
                    store(lanes, (j, k, 0), load(lanes, (j, k, 0)) + weighted * load(rows, (k, n)))
    for j in range(5):
        for k in range(j + 1):
            sums[j, k] = sums[k, j] = total(load(lanes, (j, k, 0)))
    return matched / max(len(points), 1)


@subroutine
def _newton_step(sums: Floats, plane: Floats, radius: float, step: Floats) -> None:
    """The Gauss-Newton step that keeps the normal's length, in voxels at the rim."""
    as_written()
    free, system, trace = np.zeros((4, 4)), np.zeros((4, 5)), 0.0
    for j in range(3):
        for k in range(3):
            free[j, k] = ((j == k) - plane[j] * plane[k]) / radius
    free[3, 3] = 1.0
    for j in range(4):
        for a in range(4):
            system[j, 4] -= free[j, a] * sums[a, 4]
            for k in range(4):
                for b in range(4):
                    system[j, k] += free[j, a] * sums[a, b] * free[b, k]
        trace += system[j, j]
    # The ridge holds still what the points leave open, such as a sphere's normal.
    for j in range(4):
        system[j, j] += 1e-4 * trace + 1e-300
    for j in range(4):  # Gauss-Jordan, which needs no pivots on a positive definite matrix
        for other in range(4):
            share = system[other, j] / system[j, j] if other != j else 0.0
            for k in range(5):
                system[other, k] -= share * system[j, k]
    for j in range(4):
        step[j] = system[j, 4] / system[j, j]


@kernel
def settle_plane(
    field: Floats,
    points: Floats,
    plane: Floats,
    slack: float,
    bounds: tuple[float, float],
    steps: int,
) -> tuple[float, float]:
    """Refine `plane` in place. Return its squared mismatch and the gradients' mean likeness.

    `bounds` are the ball's radius and the largest offset. Where much mismatch is left, Gauss-Newton
    steps fall short by a steady factor. Their change from one to the next sets the stride.
    """
    as_written()
    sums, step, before, stride = np.empty((5, 5)), np.empty(4), np.zeros(4), 1.0
    for count in range(steps + 1):
        likeness = _mismatch_sums(field, points, plane, slack, sums)
        _newton_step(sums, plane, bounds[0], step)
        squares = earlier = overlap = 0.0
        for j in range(4):
            squares, earlier = squares + step[j] ** 2, earlier + before[j] ** 2
            overlap, before[j] = overlap + before[j] * step[j], step[j]
        if squares < _SETTLED**2 or count == steps:
            break
        if count:
            stride *= earlier / max(earlier - overlap, earlier * stride / _LONGEST_STRIDE)
        stride = min(max(stride, 1.0), 1 / math.sqrt(squares))
        size = 0.0
        for j in range(3):
            plane[j] += stride * step[j] / bounds[0]
            size += plane[j] ** 2
        for j in range(3):
            plane[j] /= math.sqrt(size)
        plane[3] = min(max(plane[3] + stride * step[3], -bounds[1]), bounds[1])
    return sums[4, 4], likeness
