"""The mirror axes of many outlines at once."""

import math
from dataclasses import fields

import numpy as np

from zwidgets.batch.columns import Block
from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.mirror_curve import mirror_series
from zwidgets.moments.regions import region_moments
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.objects.regions import Regions
from zwidgets.symmetry.curve import Axes, Preference, axes_from_moments
from zwidgets.symmetry.rotation import best_folds, rotation_indices

# In radii of the disc that just covers an object:
MARGIN = 1.1  # the radius on which symmetry is judged, which leaves the axis room to move
_PROBE = 0.03  # the step to each side that shows where the axis fits best
_MOST_SHIFT = 0.1

_MAX_FOLDS = 8
_ALIKE = 0.02  # asymmetries below this are as good as each other


def search(regions: Regions, discs: Floats, orders: Integers, prefer: Preference) -> Block:
    """Each object's best and next best axis, and its rotational symmetry.

    A flaw on one side pulls the centroid off the axis, so the best axis is moved across itself.
    """
    centers, radii = discs[:, :2], MARGIN * discs[:, 2]
    values = _moments(regions, centers, radii, orders)
    first = _axes(values, orders, radii, prefer)
    across = np.column_stack([np.cos(first.angle), np.sin(first.angle)]) * discs[:, 2:]

    def shifted(shift: Floats | float) -> tuple[Floats, Floats]:
        """The index and angle of the nearby axis with its point moved by `shift` radii."""
        moved = _moments(regions, centers + np.reshape(shift, (-1, 1)) * across, radii, orders)
        return _follow(moved, orders, first.angle)

    before, after = shifted(-_PROBE)[0] ** 2, shifted(_PROBE)[0] ** 2
    curvature = np.maximum(before + after - 2 * first.asymmetry**2, 1e-12)
    shift = np.clip(_PROBE * (before - after) / (2 * curvature), -_MOST_SHIFT, _MOST_SHIFT)
    asymmetry, angle = shifted(shift)
    better = first.is_distinct & (asymmetry < first.asymmetry - 1e-6)
    points = centers + (better * shift)[:, None] * across
    folds, rotational = _turns(values, orders, radii)
    has_rival = np.isfinite(first.runner_up)
    return {
        "angle": np.where(better, angle, first.angle),
        "is_distinct": first.is_distinct,
        "asymmetry": np.where(better, asymmetry, first.asymmetry),
        "asymmetry_order": orders,
        "asymmetry_radius": radii,
        "axis_row": points[:, 0],
        "axis_column": points[:, 1],
        "runner_up_degrees": np.degrees(first.runner_up),
        "runner_up_row": np.where(has_rival, centers[:, 0], np.nan),
        "runner_up_column": np.where(has_rival, centers[:, 1], np.nan),
        "runner_up_asymmetry": first.runner_up_asymmetry,
        "axis_source": np.full(len(regions), "found", object),
        "runner_up_source": np.where(has_rival, "runner-up", "").astype(object),
        "folds": folds,
        "rotational_asymmetry": rotational,
    }


def on_lines(regions: Regions, discs: Floats, orders: Integers, lines: Floats) -> Block:
    """The asymmetry about given lines (row, column, angle), at their points nearest the centres."""
    angle = lines[:, 2]
    across = np.column_stack([np.cos(angle), np.sin(angle)])
    offset = ((lines[:, :2] - discs[:, :2]) * across).sum(axis=1)
    points = discs[:, :2] + offset[:, None] * across
    radii = np.maximum(MARGIN * discs[:, 2], discs[:, 2] + np.abs(offset))
    terms = _series(_moments(regions, points, radii, orders), orders)
    return {
        "angle": angle % math.pi,
        "asymmetry": np.sqrt(_derivative(terms, angle, 0).clip(0, 1)),
        "asymmetry_radius": radii,
        "axis_row": points[:, 0],
        "axis_column": points[:, 1],
    }


def rivalry(axes: Block) -> Floats:
    """From 0, where there is no other axis, to 1, where the runner-up fits as well."""
    ratio = (axes["asymmetry"] + _ALIKE) / (axes["runner_up_asymmetry"] + _ALIKE)
    return np.fmax(np.minimum(ratio, 1), 0)


def _moments(regions: Regions, centers: Floats, radii: Floats, orders: Integers) -> Floats:
    discs = np.column_stack([centers, radii])
    return region_moments(regions, None, discs, int(orders.max()), "area")


def _by_order(values: Floats, orders: Integers) -> list[tuple[int, Booleans, Floats]]:
    return [
        (order, orders == order, values[orders == order, : (order + 1) * (order + 2) // 2])
        for order in np.unique(orders).tolist()
    ]


def _axes(values: Floats, orders: Integers, radii: Floats, prefer: Preference) -> Axes:
    axes = Axes(*np.empty((4, len(values))), np.empty(len(values), bool))  # type: ignore[call-arg]
    for order, chosen, moments in _by_order(values, orders):
        found = axes_from_moments(moments, order, radii[chosen], prefer)
        for field in fields(Axes):
            getattr(axes, field.name)[chosen] = getattr(found, field.name)
    return axes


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


def _series(values: Floats, orders: Integers) -> np.ndarray:
    """The squared index as a Fourier series in the angle, each object at its own order."""
    order = int(orders.max())
    values *= zernike_indices(order)[0] <= orders[:, None]
    return mirror_series(as_input(values[:, None]), order)


def _derivative(terms: np.ndarray, angle: Floats, times: int) -> Floats:
    rates = -2j * np.arange(terms.shape[1])
    return (terms * np.exp(angle[:, None] * rates) * rates**times).real.sum(axis=1)


def _follow(values: Floats, orders: Integers, angle: Floats) -> tuple[Floats, Floats]:
    """The index and angle after a Newton step from `angle`, which stays in the same minimum."""
    terms = _series(values, orders)
    step = -_derivative(terms, angle, 1) / np.maximum(_derivative(terms, angle, 2), 1e-12)
    angle = (angle + step.clip(-0.05, 0.05)) % math.pi
    return np.sqrt(_derivative(terms, angle, 0).clip(0, 1)), angle
