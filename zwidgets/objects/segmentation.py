"""From a picture to its objects: decided on an overview, then outlined at full size."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.objects.clumps import separated
from zwidgets.objects.doubts import are_specks, boldness, with_doubts
from zwidgets.objects.ground import contrast_with_ground
from zwidgets.objects.growing import Outlines, outlined
from zwidgets.objects.holes import with_holes_filled, with_veins_closed
from zwidgets.objects.morphology import Parts, narrowed
from zwidgets.objects.overview import Overview, overview_of, usual_factor
from zwidgets.objects.refinement import refined
from zwidgets.objects.regions import Regions, label_regions
from zwidgets.objects.shadows import without_shade, without_shadows
from zwidgets.objects.surroundings import (
    are_slivers,
    lie_on_sheet,
    sheet_in,
    within_sheet,
    without_surroundings,
)
from zwidgets.objects.teaching import Taught, full_scale, taught_outlines

_LEAST_BLOCKS = 50  # in an object whose outline an overview shows well
_MOST_BLOCKS = 2**23


def find_objects(
    channels: NDArray[Any],
    opaque: Booleans | None = None,
    taught: Taught | None = None,
    min_area: int | None = None,
) -> Regions:
    """The objects in (channels, rows, columns), with their doubts. NaN means missing.

    `opaque` is given for a picture with transparent parts. It is the outline, unless colours are
    `taught`. Without `min_area`, what looks like dust is dropped.
    """
    if opaque is not None and taught is None:
        regions = label_regions(opaque)
        return regions.chosen(regions.areas() >= min_area if min_area else ~are_specks(regions))
    overview, outlines = _decided(channels, opaque, taught)
    mask = outlines.mask if overview.missing is None else outlines.mask & ~overview.missing
    whole = with_holes_filled(with_veins_closed(mask, outlines), outlines.shows_ground)
    outlines = replace(outlines, shows_ground=outlines.shows_ground & whole)
    factor = overview.factor
    regions = label_regions(refined(whole, overview, channels, outlines.evidence.metric))
    if min_area is None:
        regions = regions.chosen(~are_specks(regions, boldness(regions, outlines, factor)))
    regions = separated(regions, outlines, factor)
    kept = ~are_slivers(regions) & (regions.areas() >= (min_area or 0))
    return with_doubts(regions.chosen(kept), outlines, factor)


def _decided(
    channels: NDArray[Any], opaque: Booleans | None, taught: Taught | None
) -> tuple[Overview, Outlines]:
    """On the usual overview, or on a finer one if the objects are too small for that."""
    factor = usual_factor(channels.shape[1:])
    while True:
        overview = overview_of(channels, opaque, factor)
        if taught is None:
            outlines = found_outlines(overview)
        else:
            outlines = taught_outlines(overview, full_scale(channels), taught)
        finer = factor // 2
        if not finer or channels[0].size > _MOST_BLOCKS * finer**2 or are_resolved(outlines.mask):
            return overview, outlines
        factor = finer


def are_resolved(mask: Booleans) -> bool:
    """Whether most of the mask is in parts of many blocks."""
    if np.count_nonzero(narrowed(mask, 2)) > 0.3 * np.count_nonzero(mask):
        return True
    areas = Parts(mask).regions.areas()
    return bool(areas[areas >= _LEAST_BLOCKS].sum() > areas.sum() / 2)


def found_outlines(overview: Overview) -> Outlines:
    """What stands out from the ground and is neither a shadow nor part of the surroundings."""
    contrast = contrast_with_ground(overview)
    outlines = outlined(overview, contrast)
    parts = Parts(outlines.mask)
    if (sheet := sheet_in(parts)) is not None:
        on_sheet = contrast_with_ground(overview, sheet)
        things = outlined(overview, on_sheet)
        if lie_on_sheet(things.mask, sheet, contrast, on_sheet):
            outlines, contrast, parts = things, on_sheet, within_sheet(things.mask, sheet)
    parts = without_surroundings(without_shade(parts, contrast))
    mask = without_shadows(parts, overview, contrast, outlines.level).mask
    if mask is outlines.mask:
        return outlines
    left_out = outlines.mask & ~mask
    shows_ground = outlines.shows_ground | left_out
    return replace(outlines, mask=mask, left_out=left_out, shows_ground=shows_ground)
