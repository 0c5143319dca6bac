"""What is measured across an axis: length, width, overlap and left minus right."""

import math

import numpy as np

from zwidgets.batch.columns import Columns
from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_measures import area_excess, end_caps, extents, mirror_overlap
from zwidgets.objects.regions import Regions

_RIGHT_ANGLE = 1e-6  # the cosine that rounding may leave
_CAP_SHARE, _CAP_PIXELS = 0.03, 4.0  # how much of the length makes an end
# An end counts fully up to the first value and not at all from the second, in widths:
_SPREAD = (0.11, 0.16)  # its standard deviation across the axis
_OFFSET = (0.12, 0.22)  # its distance from the axis


def heading(angle: Floats, direction: Floats | float) -> tuple[Floats, Booleans]:
    """The sense of each axis that is nearer `direction`, and whether it is over 60 degrees off."""
    agreement = np.cos(angle - direction)
    # At exactly a right angle, pick the sense that makes flipping twice restore `direction`.
    is_opposed = (_degrees(angle, 360) < 180) != (_degrees(np.asarray(direction), 360) < 180)
    is_reversed = np.where(np.abs(agreement) < _RIGHT_ANGLE, is_opposed, agreement < 0)
    headings = np.where(np.isnan(agreement), np.nan, angle + math.pi * is_reversed)
    return headings, np.abs(agreement) < 0.5


def sides(
    regions: Regions, axes: Columns, headings: Floats, is_given: Booleans, pixel_size: float
) -> Columns:
    """The columns that depend on the axis. Where a heading is NaN, nothing has a sign."""
    unsigned = np.isnan(headings)
    angles = np.where(unsigned, axes["angle"], headings)
    lines = as_input(np.column_stack([axes["axis_row"], axes["axis_column"], angles]))
    runs, starts, aspect = regions.runs, regions.starts, regions.aspect
    reach = extents(runs, starts, lines, aspect)
    # The outermost pixels reach half a pixel beyond their centres.
    cosine, sine = np.cos(angles), np.sin(angles)
    pixel = np.array([np.hypot(cosine, aspect * sine), np.hypot(sine, aspect * cosine)])
    length, width = (reach[..., 1] - reach[..., 0]).T + pixel
    dividers = np.where(is_given[:, None], lines, _end_to_end(regions, lines, reach[:, 0], width))
    excess = area_excess(runs, starts, as_input(dividers), aspect) * aspect
    return {
        "axis_degrees": _degrees(axes["angle"], 180),
        "direction_degrees": _degrees(headings, 360),
        "left_minus_right": np.where(unsigned, np.abs(excess), excess) * pixel_size**2,
        "mirror_overlap": mirror_overlap(runs, starts, regions.boxes, lines, aspect),
        "length": length * pixel_size,
        "width": width * pixel_size,
    }


def _end_to_end(regions: Regions, lines: Floats, ends: Floats, width: Floats) -> Floats:
    """The lines from each object's base to its tip.

    A fitted axis slides towards the larger side until the areas nearly balance, and often beyond,
    so it cannot tell which side is larger. The object's ends stay put. One that is broad or forked,
    like a butterfly's, marks no point, and there the line keeps to the axis.
    """
    span = ends[:, 1] - ends[:, 0] + 1
    depth = np.maximum(_CAP_SHARE * span, _CAP_PIXELS * max(regions.aspect, 1))[:, None]
    cuts = as_input(ends + depth * [1, -1])
    weight, first, second = end_caps(regions.runs, regions.starts, lines, cuts, regions.aspect).T
    offsets = first / weight
    spreads = np.sqrt(np.maximum(second / weight - offsets**2, 0))
    trust = np.interp(spreads / width, _SPREAD, [1, 0])
    base, tip = offsets * trust * np.interp(np.abs(offsets) / width, _OFFSET, [1, 0])
    along, left, angle = ends.mean(axis=1), (base + tip) / 2, lines[:, 2]
    row = lines[:, 0] - (along * np.sin(angle) + left * np.cos(angle)) / regions.aspect
    column = lines[:, 1] + along * np.cos(angle) - left * np.sin(angle)
    return np.column_stack([row, column, angle + np.arctan2(tip - base, span)])


def _degrees(angle: Floats, period: int) -> Floats:
    return np.degrees(angle).round(7) % period  # so that none is written as 180 or 360
