"""From a picture to its objects: decided on an overview, then outlined at full size."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.objects.clumps import separated
from zwidgets.objects.doubts import are_specks, boldness, with_doubts
from zwidgets.objects.ground import contrast_with_ground
from zwidgets.objects.holes import with_holes_filled
from zwidgets.objects.outlines import Outlines, outlined
from zwidgets.objects.overview import Overview, overview_of, usual_factor
from zwidgets.objects.refinement import refined
from zwidgets.objects.regions import Regions, label_regions
from zwidgets.objects.shadows import without_shade, without_shadows
from zwidgets.objects.surroundings import lie_on_sheet, sheet_in, without_surroundings
from zwidgets.objects.teaching import Taught, taught_outlines, white_of


def find_objects(
    channels: NDArray[Any],
    opaque: Booleans | None = None,
    taught: Taught | None = None,
    min_area: int | None = None,
) -> Regions:
    """The objects in (channels, rows, columns), numbered in reading order. NaN means missing.

    `opaque` is given for a picture with transparent parts. Unless colours are `taught`, it is the outline.
    """
    if opaque is not None and taught is None:
        regions = label_regions(opaque)
        is_speck = are_specks(regions, np.full(len(regions), 2.0))
        return regions.chosen(
            ~is_speck if min_area is None else regions.areas() >= min_area
        ).renumbered()
    factor = usual_factor(channels.shape[1:])
    overview = overview_of(channels, opaque, factor)
    if taught is None:
        outlines = found_outlines(overview)
    else:
        outlines = taught_outlines(overview, white_of(channels), taught)
    mask = outlines.mask if overview.missing is None else outlines.mask & ~overview.missing
    whole = with_holes_filled(mask, outlines.shows_ground)
    outlines = replace(outlines, shows_ground=outlines.shows_ground & whole)
    regions = label_regions(refined(whole, overview, channels, outlines.metric))
    if min_area is None:
        regions = regions.chosen(~are_specks(regions, boldness(regions, outlines, factor)))
    regions = separated(regions, outlines, factor)
    regions = regions.chosen(regions.areas() >= (min_area or 0))
    return with_doubts(regions, outlines, factor).renumbered()


def found_outlines(overview: Overview) -> Outlines:
    """What stands out from the ground and is neither a shadow nor part of the surroundings."""
    contrast = contrast_with_ground(overview)
    outlines = outlined(overview, contrast)
    mask = outlines.mask
    if (sheet := sheet_in(mask)) is not None:
        on_sheet = contrast_with_ground(overview, sheet)
        things = outlined(overview, on_sheet)
        if lie_on_sheet(things.mask & sheet, sheet, contrast, on_sheet):
            outlines, contrast, mask = things, on_sheet, things.mask & sheet
    mask = without_shadows(
        without_surroundings(without_shade(mask, contrast)), overview, contrast, outlines.level
    )
    left_out = outlines.mask & ~mask
    return replace(
        outlines, mask=mask, left_out=left_out, shows_ground=outlines.shows_ground | left_out
    )
