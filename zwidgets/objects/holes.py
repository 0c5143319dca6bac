"""Holes in objects: pale veins and spots, glints and bites, which an outline goes around."""

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.objects.forms import BRANCHED
from zwidgets.objects.growing import Outlines
from zwidgets.objects.morphology import Parts, narrowed, widened
from zwidgets.objects.probes import means_inside
from zwidgets.objects.regions import enclosed_regions

_VEIN, _LEAST_VEIN = 3, 40  # blocks: half the greatest width of a vein, and its least area
_PALEST_VEIN = 0.2  # of the bold level
# Shares of an object's area:
_LEAST_GAP = 0.001
_MESH = 0.2


def with_veins_closed(mask: Booleans, outlines: Outlines) -> Booleans:
    """With the pale lines that cut a convex object in pieces, such as a midrib, added to it."""
    closed = narrowed(widened(mask, _VEIN), _VEIN)
    veins = closed & ~mask & (outlines.evidence.distance > _PALEST_VEIN * outlines.level)
    if np.count_nonzero(veins) < _LEAST_VEIN:
        return mask
    whole = Parts(closed)
    is_one = (whole.forms.convex > 0.96) & (whole.forms.area > 10 * _LEAST_VEIN)
    is_one &= means_inside(whole.regions, veins) * whole.forms.area > _LEAST_VEIN
    return mask | veins & whole.regions.chosen(is_one).mask() if is_one.any() else mask


def with_holes_filled(mask: Booleans, shows_ground: Booleans) -> Booleans:
    """Filled, but for the ground between a plant's branches, or in a mesh of touching things."""
    holes = enclosed_regions(mask)
    if not len(holes):
        return mask
    whole = Parts(mask | holes.mask())
    sizes, areas = holes.areas(), whole.forms.area
    owners = whole.regions.painted()[*holes.runs[holes.starts[:-1], :2].T] - 1
    is_gap = (means_inside(holes, shows_ground) > 0.3) & (sizes > _LEAST_GAP * areas[owners])
    is_mesh = np.bincount(owners, sizes * is_gap, len(areas)) > _MESH * areas
    is_mesh &= np.bincount(owners, is_gap, len(areas)) >= 3
    is_gap &= (is_mesh | (whole.forms.convex < BRANCHED))[owners]
    return whole.mask & ~holes.chosen(is_gap).mask() if is_gap.any() else whole.mask
