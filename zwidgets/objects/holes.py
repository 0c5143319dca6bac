"""Holes in objects: pale spots, glints and bites, which an outline goes around."""

import numpy as np
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.objects.forms import BRANCHED, border_of, components, forms_of
from zwidgets.objects.regions import label_regions

# Shares of an object's area:
_LEAST_GAP = 0.001
_MESH_SHARE = 0.2


def filled(mask: Booleans) -> Booleans:
    """With every hole filled. One labelling; SciPy's own filling creeps in from the border."""
    parts, count = ndimage.label(~mask)
    is_inside = np.ones(count + 1, bool)
    is_inside[border_of(parts)] = False
    is_inside[0] = True
    return is_inside[parts] if is_inside[1:].any() else mask


def with_holes_filled(mask: Booleans, shows_ground: Booleans) -> Booleans:
    """Filled, but for the ground between the branches of a plant, or in a mesh of touching things."""
    whole = filled(mask)
    if whole is mask or not (whole & shows_ground).any():
        return whole
    holes, count = ndimage.label(whole & ~mask)
    places = np.flatnonzero(holes)
    numbers = holes.ravel()[places]
    objects, _ = components(whole)
    owners = np.zeros(count + 1, np.intp)
    owners[numbers] = objects.ravel()[places]
    areas, sizes = np.bincount(objects.ravel()), np.bincount(numbers)
    is_gap = np.bincount(numbers, shows_ground.ravel()[places]) > 0.3 * sizes
    is_gap &= sizes > _LEAST_GAP * areas[owners]
    if not is_gap.any():
        return whole
    is_open = np.bincount(owners, sizes * is_gap, len(areas)) > _MESH_SHARE * areas
    is_open &= np.bincount(owners, is_gap, len(areas)) >= 3
    is_open[1:] |= forms_of(label_regions(whole)).convex < BRANCHED
    whole.ravel()[places[(is_open[owners] & is_gap)[numbers]]] = False
    return whole
