"""The mirror axes of many outlines at once."""

import math

import numpy as np

from zwidgets.batch.columns import Block
from zwidgets.batch.ties import break_ties
from zwidgets.batch.true_moments import true_moments
from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.mirror_curve import REACH, Series, mirror_series
from zwidgets.objects.regions import Regions
from zwidgets.symmetry.curve import (
    MOST_MINIMA,
    Preference,
    axes_from_moments,
    pixel_share,
    preferred_angle,
)
from zwidgets.symmetry.rotation import best_folds, rotation_indices
from zwidgets.symmetry.subject import default_order

# The index grows with the order, so all objects share one: the highest that a radius of 8 bears.
ASYMMETRY_ORDER = 10

# In radii of the disc that just covers an object:
_MARGIN = 1.1  # the radius on which symmetry is judged, which leaves the axis room to move
_PROBE = 0.03  # the step to each side that shows where the axis fits best
_MOST_SHIFT = 0.1

_MAX_FOLDS = 8
_ALIKE = 0.02  # asymmetries below this are as good as each other
_FROM_PIXELS = 0.8  # of the index that `pixel_share` bounds: what nearly all grids stay below
_LEAST_ELONGATION = 0.02


def search(
    regions: Regions, discs: Floats, symmetry_order: int | None, prefer: Preference
) -> Block:
    """Each object's best and next best axis, and its rotational symmetry.

    Unless `symmetry_order` is given, they are looked for in as much detail as the object has.
    """
    centers, radii = discs[:, :2], _MARGIN * discs[:, 2]
    grid_radii = radii / max(regions.aspect, 1)  # in a pixel's longer side
    order = symmetry_order or ASYMMETRY_ORDER
    orders = np.array([symmetry_order or default_order(r) for r in grid_radii.tolist()])
    values = _moments(regions, centers, radii, max(order, int(orders.max())))
    angle, runner_up, is_distinct, is_tied = _choose(regions, values, orders, grid_radii, prefer)
    folds, rotational = _turns(values, orders, grid_radii)

    terms = _series(values, order)
    asymmetry, points = _index(terms, angle), centers.copy()
    # Where the axis shows only in finer detail, this order cannot improve on it.
    movable = is_distinct & (2 * terms[:, 0].real > pixel_share(order, grid_radii))
    if movable.any():
        angle[movable], asymmetry[movable], points[movable] = _moved(
            regions.chosen(movable), discs[movable], order, angle[movable], asymmetry[movable]
        )
    has_rival = np.isfinite(runner_up)
    return {
        "angle": angle,
        "is_distinct": is_distinct,
        "is_tied": is_tied,
        "asymmetry": asymmetry,
        "asymmetry_order": np.full(len(regions), order),
        "asymmetry_radius": radii,
        "axis_row": points[:, 0],
        "axis_column": points[:, 1],
        "runner_up_degrees": np.degrees(runner_up),
        "runner_up_row": np.where(has_rival, centers[:, 0], np.nan),
        "runner_up_column": np.where(has_rival, centers[:, 1], np.nan),
        "runner_up_asymmetry": _index(terms, runner_up),
        "axis_source": np.full(len(regions), "found", object),
        "runner_up_source": np.where(has_rival, "runner-up", "").astype(object),
        "folds": folds,
        "rotational_asymmetry": rotational,
    }


def on_lines(regions: Regions, discs: Floats, order: int, lines: Floats) -> Block:
    """The asymmetry about given lines (row, column, angle), at their points nearest the centres."""
    angle = lines[:, 2]
    offset = offsets(lines, discs[:, :2], regions.aspect)
    points = discs[:, :2] + offset[:, None] * _across(angle, regions.aspect)
    radii = np.maximum(_MARGIN * discs[:, 2], discs[:, 2] + np.abs(offset))
    return {
        "angle": angle % math.pi,
        "asymmetry": _index(_series(_moments(regions, points, radii, order), order), angle),
        "asymmetry_radius": radii,
        "axis_row": points[:, 0],
        "axis_column": points[:, 1],
    }


def offsets(lines: Floats, points: Floats, aspect: float) -> Floats:
    """How far each line passes to the right of its point, in pixel widths."""
    down, across = (lines[:, :2] - points).T
    return aspect * down * np.cos(lines[:, 2]) + across * np.sin(lines[:, 2])


def rivalry(axes: Block) -> Floats:
    """From 0, where there is no other axis, to 1, where the runner-up fits as well."""
    ratio = (axes["asymmetry"] + _ALIKE) / (axes["runner_up_asymmetry"] + _ALIKE)
    return np.fmax(np.minimum(ratio, 1), 0)


def _choose(
    regions: Regions, values: Floats, orders: Integers, radii: Floats, prefer: Preference
) -> tuple[Floats, Floats, Booleans, Booleans]:
    """The angles of the axis and the runner-up; whether the axis stands out; whether it is tied."""
    preferred = np.full(len(values), preferred_angle(prefer, values[:, None]))
    if isinstance(prefer, str):  # a square or a regular triangle has no long direction
        preferred[_elongation(values) < _LEAST_ELONGATION + radii**-1.5] = np.nan
    minima, is_distinct = np.empty((len(values), MOST_MINIMA, 2)), np.empty(len(values), bool)
    for order, chosen, moments in _by_order(values, orders):
        found = axes_from_moments(moments, order, radii[chosen], preferred[chosen])
        minima[chosen], is_distinct[chosen] = found.minima, found.is_distinct
    angles, asymmetries = minima[..., 0], minima[..., 1]
    if prefer is not None:
        outside = np.abs(np.sin(angles[:, 1:] - preferred[:, None])) > math.sin(REACH)
        asymmetries[:, 1:][outside] = np.nan
    from_pixels = _FROM_PIXELS * np.sqrt(pixel_share(orders, radii))
    best, is_tied = break_ties(regions, angles, asymmetries, from_pixels)
    runner_up = np.where(best == 0, angles[:, 1], angles[:, 0])
    return angles[np.arange(len(best)), best], runner_up, is_distinct, is_tied & is_distinct


def _elongation(values: Floats) -> Floats:
    """(a^2 - b^2) / (a^2 + b^2) for the ellipse of the same second moments."""
    area, sine, defocus, cosine = values[:, [0, 3, 4, 5]].T
    return np.hypot(sine, cosine) * math.sqrt(2) / (defocus + math.sqrt(3) * area)


def _moved(
    regions: Regions, discs: Floats, order: int, angle: Floats, asymmetry: Floats
) -> tuple[Floats, Floats, Floats]:
    """The angle, index and point of each axis once moved across itself to where it fits best.

    A flaw on one side pulls the centroid off the axis.
    """
    centers, radii = discs[:, :2], _MARGIN * discs[:, 2]
    across = _across(angle, regions.aspect) * discs[:, 2:]

    def shifted(shift: Floats | float) -> tuple[Floats, Floats]:
        """The index and angle of the nearby axis with its point moved by `shift` radii."""
        moved = _moments(regions, centers + np.reshape(shift, (-1, 1)) * across, radii, order)
        return _follow(_series(moved, order), angle)

    before, after = shifted(-_PROBE)[0] ** 2, shifted(_PROBE)[0] ** 2
    curvature = np.maximum(before + after - 2 * asymmetry**2, 1e-12)
    shift = np.clip(_PROBE * (before - after) / (2 * curvature), -_MOST_SHIFT, _MOST_SHIFT)
    lowest, turned = shifted(shift)
    better = lowest < asymmetry - 1e-6
    points = centers + (better * shift)[:, None] * across
    return np.where(better, turned, angle), np.where(better, lowest, asymmetry), points


def _across(angle: Floats, aspect: float) -> Floats:
    """(objects, 2): the rows and columns of a step of one pixel width to the right of an axis."""
    return np.column_stack([np.cos(angle) / aspect, np.sin(angle)])


def _moments(regions: Regions, centers: Floats, radii: Floats, order: int) -> Floats:
    return true_moments(regions, None, np.column_stack([centers, radii]), order)


def _up_to(values: Floats, order: int) -> Floats:
    return values[:, : (order + 1) * (order + 2) // 2]


def _by_order(values: Floats, orders: Integers) -> list[tuple[int, Booleans, Floats]]:
    return [
        (order, orders == order, _up_to(values, order)[orders == order])
        for order in np.unique(orders).tolist()
    ]


def _turns(values: Floats, orders: Integers, radii: Floats) -> tuple[Integers, Floats]:
    """The best number of folds, and its index, or the lowest index where that number is 1."""
    folds, index = np.empty(len(values), np.intp), np.empty(len(values))
    for order, chosen, moments in _by_order(values, orders):
        most = min(_MAX_FOLDS, order)
        folds[chosen] = best = best_folds(moments, order, radii[chosen], most)
        indices = rotation_indices(moments, order, most)
        of_best = indices[np.arange(len(best)), np.maximum(best - 2, 0)]
        index[chosen] = np.where(best > 1, of_best, indices.min(axis=1))
    return folds, index


def _series(values: Floats, order: int) -> Series:
    """The squared index as a Fourier series in the angle."""
    return mirror_series(as_input(_up_to(values, order)[:, None]), order)


def _turned(terms: Series, angle: Floats) -> Series:
    """The terms at an angle, whose real parts add up to the squared index there."""
    return terms * np.vander(np.exp(-2j * angle), terms.shape[1], increasing=True)


def _index(terms: Series, angle: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # NaN where there is no runner-up
        return np.sqrt(_turned(terms, angle).real.sum(axis=1).clip(0, 1))


def _follow(terms: Series, angle: Floats) -> tuple[Floats, Floats]:
    """The index and angle after a Newton step from `angle`, which stays in the same minimum."""
    turned, rates = _turned(terms, angle), 2.0 * np.arange(terms.shape[1])
    slope, curvature = (turned.imag * rates).sum(axis=1), -(turned.real * rates**2).sum(axis=1)
    angle = (angle - (slope / np.maximum(curvature, 1e-12)).clip(-0.05, 0.05)) % math.pi
    return _index(terms, angle), angle
