"""The mirror axes and rotational symmetry of many outlines at once, vectorised over the objects.

`discs` is (objects, 3): the row, column and radius of the disc that just covers each object.
"""

import math
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.geometry import with_margin
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.edge_pairs import PROPOSALS, RADIUS, thumbnail_lines
from zwidgets.kernels.symmetry.edge_points import MARGIN, coverage
from zwidgets.kernels.symmetry.mirror_curve import Series, find_minima, mirror_series, nearby_minima
from zwidgets.moments.transforms.per_object import region_moments
from zwidgets.objects.regions import Regions
from zwidgets.symmetry import curve, intact
from zwidgets.symmetry.cropping import default_order
from zwidgets.symmetry.rotation import best_folds
from zwidgets.symmetry.search import UNDAMAGED
from zwidgets.symmetry.ties import break_ties

# The index grows with the order, so all objects share one: the highest that suits a radius of 8.
ASYMMETRY_ORDER = 10

_PROBE, _MAX_SHIFT = 0.03, 0.1  # radii: the trial step to each side of an axis, and its limit
_MAX_TURN = 0.05  # radians that an axis may turn as it shifts
_MAX_MINIMA = 12
_POINTS = 80  # on an outline, for the search among its edges
_MAX_FOLDS = 8
_FROM_PIXELS = 0.8  # of the bound from `pixel_share`; the index due to pixels is seldom higher
_LEAST_ELONGATION = 0.02
_COARSE, _BADLY_TORN = 22, 0.2  # under this radius in pixels, only a tear of this index shows
# Small outlines cannot be corrected, so a slight move would only spoil comparing `asymmetry`.
_LEAST_MOVE = math.radians(2.2)
_UNMATCHED = 0.5  # the asymmetry that `break_ties` takes for an outline of which no part matches


class OutlineAxes(NamedTuple):
    """An entry for each object. The runner-up passes through the centroid, or is NaN."""

    angle: Floats
    points: Floats  # (objects, 2): a row and column on the axis
    asymmetry: Floats
    is_distinct: Booleans
    is_tied: Booleans
    runner_up: Floats
    runner_up_asymmetry: Floats
    folds: Integers
    rotational_asymmetry: Floats


def outline_axes(
    regions: Regions, discs: Floats, symmetry_order: int | None, prefer: curve.Preference
) -> OutlineAxes:
    """Each object's best and next best axis, and its rotational symmetry.

    Unless `symmetry_order` is given, each object is searched at the default order for its size.
    """
    centers, radii = discs[:, :2], with_margin(discs[:, 2])
    grid_radii = radii / max(regions.aspect, 1)  # in a pixel's longer side
    order = symmetry_order or ASYMMETRY_ORDER
    orders = np.array([symmetry_order or default_order(r) for r in grid_radii.tolist()])
    values = _moments(regions, centers, radii, max(order, int(orders.max())))
    preferred = _preferred(values, grid_radii, prefer)
    angle, runner_up, distinct, tied = _choose(regions, values, orders, grid_radii, preferred)
    folds, rotational = np.empty(len(values), np.intp), np.empty(len(values))
    for own, chosen, moments in _by_order(values, orders):
        most = min(_MAX_FOLDS, own)
        folds[chosen], rotational[chosen] = best_folds(moments, own, grid_radii[chosen], most)

    series = _series(values, order)
    asymmetry, second = np.sqrt(curve.squared_index(series, [angle, runner_up]))
    points = centers.copy()
    # An object that looks round at the shared order has no curve to refine its axis on.
    movable = distinct & (2 * series[:, 0].real > curve.pixel_share(order, grid_radii))
    if movable.any():
        angle[movable], asymmetry[movable], points[movable] = _shift_axes(
            regions.chosen(movable), discs[movable], order, angle[movable], asymmetry[movable]
        )
    axes = OutlineAxes(
        angle, points, asymmetry, distinct, tied, runner_up, second, folds, rotational
    )
    least = np.where(grid_radii < _COARSE, _BADLY_TORN, UNDAMAGED)
    suspects = (asymmetry > least) & (grid_radii >= intact.SMALLEST_RADIUS)
    if suspects.any():
        _pass_over_damage(axes, regions, discs, order, preferred, np.flatnonzero(suspects))
    return axes


def _pass_over_damage(
    axes: OutlineAxes, regions: Regions, discs: Floats, order: int, preferred: Floats, at: Integers
) -> None:
    """Move the axes of the objects `at` onto the parts of their outlines that match, if need be."""
    some, aspect = regions.chosen(np.isin(np.arange(len(regions)), at)), regions.aspect
    fitted = np.column_stack([axes.points[at], axes.angle[at]])
    left = -offsets(fitted, discs[at, :2], aspect) / discs[at, 2]
    lines = outline_lines(some, discs[at], np.column_stack([axes.angle[at], left, preferred[at]]))
    barred = curve.out_of_range(lines[..., 0], preferred[at, None])
    # A runner-up that fits better has already lost a tie.
    lost = np.where(axes.runner_up_asymmetry < axes.asymmetry, axes.runner_up, np.nan)[at, None]
    support = np.where(barred | intact.is_same_axis(lines[..., 0], lost), 0, lines[..., 2])
    ranks = np.argsort(-support, axis=1)
    angles, support = (np.take_along_axis(each, ranks, 1) for each in (lines[..., 0], support))
    best, tied = break_ties(some, angles, _UNMATCHED * (1 - support), np.zeros(len(at)))
    places = ranks[np.arange(len(at)), best]
    places *= intact.overrules(lines, places, axes.asymmetry[at], _LEAST_MOVE)
    merits = intact.rival_merits(lines, places) * ~barred
    along = intact.along_object(some, lines, places, merits)
    tied, places, moves = tied | (along != places), along, along > 0
    if not moves.any():
        return
    at, (angle, left, _, _) = at[moves], lines[moves, places[moves]].T
    is_new = ~intact.is_same_axis(angle, axes.angle[at])
    turned = at[is_new]
    axes.runner_up[turned] = axes.angle[turned]
    axes.runner_up_asymmetry[turned] = axes.asymmetry[turned]
    points = discs[at, :2] - (left * discs[at, 2])[:, None] * _across(angle, aspect)
    angle %= math.pi
    axes.asymmetry[at], axes.points[at], _ = asymmetry_about(
        some.chosen(moves), discs[at], order, np.column_stack([points, angle])
    )
    axes.is_tied[at] = tied[moves] | axes.is_tied[at] & ~is_new
    axes.angle[at], axes.is_distinct[at] = angle, True


def outline_lines(regions: Regions, discs: Floats, given: Floats) -> Floats:
    """`thumbnail_lines` for each object, with offsets in radii.

    `given` is (objects, 3): the angle and offset of the first line, and the preferred angle.
    """
    pitches = np.maximum(discs[:, 2] / RADIUS, max(regions.aspect, 1.0))
    radii, discs, starts = discs[:, 2] / pitches, as_input(discs), regions.starts.tolist()
    lines = []
    for k, (angle, offset, preferred) in enumerate(given.tolist()):
        runs, radius = regions.runs[starts[k] : starts[k + 1]], float(radii[k])
        side = 2 * (math.ceil(radius) + MARGIN)
        thumbnail = as_input(coverage(runs, discs[k], regions.aspect, pitches[k], side))
        first, reach = (angle, offset * radius), intact.REACH * radius
        lines.append(
            thumbnail_lines(thumbnail, radius + 2, _POINTS, first, reach, preferred, PROPOSALS)
        )
    return np.array(lines) / np.where(np.arange(4) == 1, radii[:, None, None], 1.0)


def asymmetry_about(
    regions: Regions, discs: Floats, order: int, lines: Floats
) -> tuple[Floats, Floats, Floats]:
    """The index about lines (row, column, angle), and the centres and radii of the discs used."""
    angle, offset = lines[:, 2], offsets(lines, discs[:, :2], regions.aspect)
    points = discs[:, :2] + offset[:, None] * _across(angle, regions.aspect)
    radii = np.maximum(with_margin(discs[:, 2]), discs[:, 2] + np.abs(offset))
    series = _series(_moments(regions, points, radii, order), order)
    return np.sqrt(curve.squared_index(series, angle)), points, radii


def offsets(lines: Floats, points: Floats, aspect: float) -> Floats:
    """How far each line passes to the right of its point, in pixel widths."""
    down, across = (lines[:, :2] - points).T
    return aspect * down * np.cos(lines[:, 2]) + across * np.sin(lines[:, 2])


def _preferred(values: Floats, radii: Floats, prefer: curve.Preference) -> Floats:
    """The middle of each object's range of angles; NaN for no limit."""
    preferred = np.full(len(values), curve.preferred_angle(prefer, values[:, None]))
    if isinstance(prefer, str):  # a square or a regular triangle has no long direction
        preferred[_elongation(values) < _LEAST_ELONGATION + radii**-1.5] = np.nan
    return preferred


def _choose(
    regions: Regions, values: Floats, orders: Integers, radii: Floats, preferred: Floats
) -> tuple[Floats, Floats, Booleans, Booleans]:
    """The angles of the axis and the runner-up; whether the axis stands out; whether it is tied."""
    minima, distinct = np.full((len(values), _MAX_MINIMA, 2), np.nan), np.empty(len(values), bool)
    for order, chosen, moments in _by_order(values, orders):
        series = _series(moments, order)
        found = find_minima(series, preferred[chosen])[:, :_MAX_MINIMA]
        minima[chosen, : found.shape[1]] = found
        least = found[:, 0, 1].clip(0, 1)
        distinct[chosen] = curve.stands_out(series[:, 0].real, least, order, radii[chosen])
    angles, asymmetries = minima[..., 0], np.sqrt(minima[..., 1].clip(0, 1))
    if not np.isnan(preferred).all():
        distinct &= ~curve.at_range_end(angles[:, 0], preferred)
        asymmetries[:, 1:][curve.out_of_range(angles[:, 1:], preferred[:, None])] = np.nan
    from_pixels = _FROM_PIXELS * np.sqrt(curve.pixel_share(orders, radii))
    best, tied = break_ties(regions, angles, asymmetries, from_pixels)
    runner_up = np.where(best == 0, angles[:, 1], angles[:, 0])
    return angles[np.arange(len(best)), best], runner_up, distinct, tied & distinct


def _elongation(values: Floats) -> Floats:
    """(a^2 - b^2) / (a^2 + b^2) for the ellipse of the same second moments."""
    area, sine, defocus, cosine = values[:, [0, 3, 4, 5]].T
    return np.hypot(sine, cosine) * math.sqrt(2) / (defocus + math.sqrt(3) * area)


def _shift_axes(
    regions: Regions, discs: Floats, order: int, angle: Floats, asymmetry: Floats
) -> tuple[Floats, Floats, Floats]:
    """(angle, index, point) of each axis, moved sideways to the minimum of a fitted parabola.

    A flaw on one side pulls the centroid off the axis.
    """
    centers, radii = discs[:, :2], with_margin(discs[:, 2])
    across = _across(angle, regions.aspect) * discs[:, 2:]

    def shifted(shift: Floats | float) -> Floats:
        """The angle and squared index of the nearby axis, with its point moved by `shift` radii."""
        moved = _moments(regions, centers + np.reshape(shift, (-1, 1)) * across, radii, order)
        return nearby_minima(_series(moved, order), angle, _MAX_TURN)

    before, after = shifted(-_PROBE)[1], shifted(_PROBE)[1]
    curvature = np.maximum(before + after - 2 * asymmetry**2, 1e-12)
    shift = np.clip(_PROBE * (before - after) / (2 * curvature), -_MAX_SHIFT, _MAX_SHIFT)
    turned, least = shifted(shift)
    lowest = np.sqrt(least.clip(0, 1))
    better = lowest < asymmetry - 1e-6
    points = centers + (better * shift)[:, None] * across
    return np.where(better, turned, angle), np.where(better, lowest, asymmetry), points


def _across(angle: Floats, aspect: float) -> Floats:
    """(objects, 2): the rows and columns of a step of one pixel width to the right of an axis."""
    return np.column_stack([np.cos(angle) / aspect, np.sin(angle)])


def _moments(regions: Regions, centers: Floats, radii: Floats, order: int) -> Floats:
    return region_moments(regions, None, np.column_stack([centers, radii]), order)


def _up_to(values: Floats, order: int) -> Floats:
    return values[:, : (order + 1) * (order + 2) // 2]


def _by_order(values: Floats, orders: Integers) -> list[tuple[int, Booleans, Floats]]:
    """For each order in use: the order, which objects have it, and their moments."""
    return [(n, orders == n, _up_to(values, n)[orders == n]) for n in np.unique(orders).tolist()]


def _series(values: Floats, order: int) -> Series:
    """The squared index as a Fourier series in the angle."""
    return mirror_series(as_input(_up_to(values, order)[:, None]), order)
