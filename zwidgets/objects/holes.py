"""Holes in objects: pale spots, glints and bites, which an outline goes around."""

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.objects.forms import BRANCHED
from zwidgets.objects.morphology import Parts
from zwidgets.objects.probes import means_inside
from zwidgets.objects.regions import enclosed_regions

# Shares of an object's area:
_LEAST_GAP = 0.001
_MESH = 0.2


def with_holes_filled(mask: Booleans, shows_ground: Booleans) -> Booleans:
    """Filled, but for the ground between a plant's branches, or in a mesh of touching things."""
    holes = enclosed_regions(mask)
    if not len(holes):
        return mask
    whole = Parts(mask | (holes.painted() > 0))
    sizes, areas = holes.areas(), whole.forms.area
    owners = whole.regions.painted()[*holes.runs[holes.starts[:-1], :2].T] - 1
    is_gap = (means_inside(holes, shows_ground) > 0.3) & (sizes > _LEAST_GAP * areas[owners])
    is_mesh = np.bincount(owners, sizes * is_gap, len(areas)) > _MESH * areas
    is_mesh &= np.bincount(owners, is_gap, len(areas)) >= 3
    is_gap &= (is_mesh | (whole.forms.convex < BRANCHED))[owners]
    return whole.mask & (holes.chosen(is_gap).painted() == 0) if is_gap.any() else whole.mask
