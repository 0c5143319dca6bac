"""From a photograph or a micrograph to its objects."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.checks import Booleans, Floats, check_integer, check_picture
from zwidgets.geometry.regions import Regions, find_regions

_SPECK_PIXELS = 16
_SPECK_SHARE = 0.01  # of the largest object
_LEAST_STEP = 0.35


def segment_objects(
    image: ArrayLike, *, min_area: int | None = None, largest: bool = False
) -> NDArray[np.int32]:
    """Label the objects that stand out from a light, dark or unevenly lit background.

    Holes are filled, unless the picture has only two values and so is a mask already. Objects
    that touch are not split. Patches of shade, which have no outline, are left out.

    Parameters
    ----------
    image
        A grey picture. NaN means missing.
    min_area
        Drop objects of fewer pixels. Default: 16, or a hundredth of the largest object if more.
    largest
        Keep the largest object alone.

    Returns
    -------
    ndarray
        Labels from 1 in reading order, and 0 for the background.

    Examples
    --------
    >>> from zwidgets import samples
    >>> int(segment_objects(1 - samples.leaf(128)).max())
    1
    """
    return find_objects(check_picture(image), check_min_area(min_area), largest).painted()


def check_min_area(min_area: int | None) -> int | None:
    return None if min_area is None else check_integer(min_area, "min_area", 1)


def find_objects(picture: Floats, min_area: int | None, largest: bool) -> Regions:
    """`segment_objects` as runs, for checked input."""
    from zwidgets.geometry.objects import segment

    parts = segment(picture)
    foreground = parts.foreground
    if not ((picture == picture.min()) | (picture == picture.max())).all():
        foreground = _filled(foreground)
    regions = find_regions(foreground)
    regions = regions.chosen(_have_edges(regions, parts.strength))
    if min_area is None:
        min_area = max(_SPECK_PIXELS, _SPECK_SHARE * regions.areas().max(initial=0))
    return keep(regions, min_area, largest).renumbered()


def keep(regions: Regions, min_area: float | None, largest: bool) -> Regions:
    areas = regions.areas()
    kept = areas >= (min_area or 0)
    if largest and len(areas):
        kept &= np.arange(len(areas)) == areas.argmax()
    return regions.chosen(kept)


def _have_edges(regions: Regions, strength: Floats) -> Booleans:
    """False for patches of shade or glare, which fade out where objects have an outline.

    The step across the ends of the runs is in units of the threshold. A patch must be soft beside
    the sharpest object too, so that a picture that is out of focus throughout keeps everything.
    """
    areas, (row, first, stop) = regions.areas(), regions.runs.T
    reach = np.repeat(np.maximum(3, np.sqrt(areas) // 40).astype(np.intp), np.diff(regions.starts))
    inset = np.minimum(reach, (stop - first) // 2)
    inside, outside = (
        np.array([first + inset, stop - 1 - inset]),
        np.array([first - reach, stop + reach - 1]),
    )
    seen = outside.clip(0, regions.shape[1] - 1)
    weights = (inset + 1) * (seen == outside)
    steps = weights * (strength[row, inside] - strength[row, seen])
    total, count = (
        np.add.reduceat(part.sum(axis=0), regions.starts[:-1]) for part in (steps, weights)
    )
    step = total / np.maximum(count, 1)
    sharpest = step[areas >= _SPECK_PIXELS].max(initial=0)
    return step >= min(_LEAST_STEP, 0.25 * sharpest) if sharpest else np.ones(len(step), bool)


def _filled(foreground: Booleans) -> Booleans:
    """One labelling of the background; SciPy's own filling creeps in from the border."""
    from scipy import ndimage

    parts, count = ndimage.label(~foreground)
    is_inside = np.ones(count + 1, bool)
    for edge in (parts[0], parts[-1], parts[:, 0], parts[:, -1]):
        is_inside[edge] = False
    is_inside[0] = True
    return is_inside[parts]
