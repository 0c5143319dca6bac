"""Holes in objects: pale spots, glints and bites, which an outline goes around."""

import numpy as np
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.objects.forms import border_of, components

_MESH_SHARE = 0.2  # of an object's area


def filled(mask: Booleans) -> Booleans:
    """With every hole filled. One labelling; SciPy's own filling creeps in from the border."""
    parts, count = ndimage.label(~mask)
    is_inside = np.ones(count + 1, bool)
    is_inside[border_of(parts)] = False
    is_inside[0] = True
    return is_inside[parts] if is_inside[1:].any() else mask


def with_holes_filled(mask: Booleans, shows_ground: Booleans) -> Booleans:
    """Filled, but for the ground between crossing branches or touching objects: several holes
    that together make up much of their object."""
    whole = filled(mask)
    if whole is mask:
        return mask
    holes, count = ndimage.label(whole & ~mask)
    places = np.flatnonzero(holes)
    numbers = holes.ravel()[places]
    sizes = np.bincount(numbers, minlength=count + 1)
    gaps = sizes * (np.bincount(numbers, shows_ground.ravel()[places], count + 1) > 0.3 * sizes)
    if np.count_nonzero(gaps) < 3:
        return whole
    objects, _ = components(whole)
    owners = np.zeros(count + 1, np.intp)
    owners[numbers] = objects.ravel()[places]
    areas = np.bincount(objects.ravel())
    is_mesh = np.bincount(owners, gaps, len(areas)) > _MESH_SHARE * areas
    is_mesh &= np.bincount(owners, gaps > 0.01 * areas[owners], len(areas)) >= 3
    whole.ravel()[places[(is_mesh[owners] & (gaps > 0))[numbers]]] = False
    return whole
