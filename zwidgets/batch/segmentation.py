"""From a photograph or a micrograph to its objects."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.checks import Booleans, Floats, check_integer, check_picture
from zwidgets.objects.regions import Regions, find_regions

_SPECK_PIXELS = 16
_SPECK_SHARE = 0.01  # of the largest object
# Strengths and steps are in units of the threshold, which is half the contrast of bold objects.
_LEAST_STEP = 0.35
_PALEST = 0.25
_CRISP = 0.6  # a step, as a share of the object's own level
_PALE_PIXELS = 100
_LEAST_SHEET = 0.3  # of the picture
_SQUARENESS = 0.88  # of the smallest rectangle around it; an ellipse fills 0.79
_BOLD = 0.5  # of the picture's range; what a fit leaves of uneven light is far less


def segment_objects(
    image: ArrayLike, *, min_area: int | None = None, largest: bool = False
) -> NDArray[np.int32]:
    """Label the objects that stand out from a light, dark or unevenly lit background.

    Holes are filled, unless the picture has only two values and so is a mask already. Objects
    that touch are not split. Patches of shade, which have no outline, are left out. A rectangle
    that covers much of the picture and has things on it is taken for a sheet of paper.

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
    strength, clutter, is_bold = _strength(picture)
    foreground = strength > 1
    if not foreground.any() and clutter > 0:
        regions = _on_blotchy_ground(picture)
    elif ((picture == picture.min()) | (picture == picture.max())).all():
        regions = find_regions(foreground)
    else:
        if len(pale := _pale_objects(strength, clutter)):
            foreground |= pale.painted() > 0
        regions = find_regions(_filled(foreground))
        regions = _off_the_sheet(_with_outlines(regions, strength, is_bold), foreground)
    if min_area is None:
        min_area = max(_SPECK_PIXELS, _SPECK_SHARE * regions.areas().max(initial=0))
    return keep(regions, min_area, largest).renumbered()


def keep(regions: Regions, min_area: float | None, largest: bool) -> Regions:
    areas = regions.areas()
    kept = areas >= (min_area or 0)
    if largest and len(areas):
        kept &= np.arange(len(areas)) == areas.argmax()
    return regions.chosen(kept)


def _strength(picture: Floats) -> tuple[Floats, float, bool]:
    """The strength and clutter of `segment`, and whether the contrast outweighs the lighting."""
    from zwidgets.geometry.objects import segment

    parts = segment(picture)
    parts.strength[np.isnan(picture)] = 0
    peak = np.abs(parts.contrast[parts.strength >= 0.9 * parts.strength.max()]).mean()
    is_bold = peak > _BOLD * (np.nanmax(picture) - np.nanmin(picture))
    return parts.strength, parts.clutter, bool(is_bold)


def _with_outlines(regions: Regions, strength: Floats, is_bold: bool) -> Regions:
    """Without the patches of shade or glare, which fade out where objects have an outline.

    Where the contrast is bold, a patch must be soft beside the sharpest object too, so that a
    picture that is out of focus throughout keeps everything.
    """
    steps, levels = _edges(regions, strength)
    sharpest = steps[regions.areas() >= _SPECK_PIXELS].max(initial=0)
    if is_bold:
        is_sharp = (steps >= min(_LEAST_STEP, 0.25 * sharpest)) | (sharpest == 0)
    else:  # a fit to uneven light is worst at the border
        is_sharp = (steps >= _LEAST_STEP) & ~regions.touch_border()
    return regions.chosen(is_sharp | (steps >= _CRISP * levels))


def _pale_objects(strength: Floats, clutter: float) -> Regions:
    """Crisp objects that miss the threshold because bolder ones have set it."""
    least = max(_PALEST, 4.5 * clutter)
    regions = find_regions(strength > least)
    row, first, stop = regions.runs.T
    ends = (np.column_stack([first, stop]) + strength.shape[1] * row[:, None]).ravel()
    # Only runs on the border, which are dropped anyway, can end past the last pixel.
    peaks = np.maximum.reduceat(strength.ravel(), ends.clip(max=strength.size - 1))[::2]
    is_pale = np.maximum.reduceat(peaks, regions.starts[:-1]) < 1 + 2 * least
    regions = regions.chosen(is_pale & ~regions.touch_border() & (regions.areas() >= _PALE_PIXELS))
    steps, levels = _edges(regions, strength)
    return regions.chosen((steps >= _CRISP * levels) & (levels >= 1.5 * least))


def _edges(regions: Regions, strength: Floats) -> tuple[Floats, Floats]:
    """Each object's mean step in strength across the ends of its runs, and its level inside."""
    areas, (row, first, stop) = regions.areas(), regions.runs.T
    reach = np.repeat(np.maximum(3, np.sqrt(areas) // 40).astype(np.intp), np.diff(regions.starts))
    inset = np.minimum(reach, (stop - first) // 2)
    inside = np.array([first + inset, stop - 1 - inset])
    outside = np.array([first - reach, stop + reach - 1])
    seen = outside.clip(0, regions.shape[1] - 1)
    weights = (inset + 1) * (seen == outside)
    within, without, count = (
        np.add.reduceat((weights * part).sum(axis=0), regions.starts[:-1])
        for part in (strength[row, inside], strength[row, seen], 1)
    )
    return (within - without) / np.maximum(count, 1), within / np.maximum(count, 1)


def _off_the_sheet(regions: Regions, foreground: Booleans) -> Regions:
    """If the main object is a sheet of paper on a table, the things that lie on it."""
    sheet = keep(regions, _LEAST_SHEET * foreground.size, largest=True)
    if not len(sheet):
        return regions
    row, first, stop = sheet.runs.T
    turns = np.exp(1j * np.radians(np.arange(90)))
    ends = np.concatenate([first + 1j * row, stop + 1j * row])
    box = min(np.ptp((ends * turn).real) * np.ptp((ends * turn).imag) for turn in turns)
    if sheet.areas()[0] < _SQUARENESS * box:
        return regions
    things = find_regions(_filled((sheet.painted() > 0) & ~foreground))
    return things if things.areas().max(initial=0) >= _SPECK_SHARE * box else regions


def _on_blotchy_ground(picture: Floats) -> Regions:
    """Small objects on a background that no smooth surface fits.

    The background is what remains when everything narrower than a quarter of the picture is
    levelled. That leaves objects of unequal contrast, so each grows to its own steepest edge.
    """
    from scipy import ndimage
    from skimage.segmentation import watershed

    if np.isnan(picture).any():
        return find_regions(np.zeros(picture.shape, bool))
    picture = (picture - picture.min()) / np.ptp(picture)
    width = min(picture.shape) // 4 | 1
    light, dark = ndimage.white_tophat(picture, width), ndimage.black_tophat(picture, width)
    strength, _, _ = _strength(min(light, dark, key=np.median))
    cores = keep(find_regions(strength > 1), _SPECK_PIXELS, largest=False)
    cores = cores.chosen(_edges(cores, strength)[0] >= _LEAST_STEP)
    if cores.touch_border().all():  # levelling leaves the corners of any slope
        return cores[:0]
    seeds = (strength < _PALEST) + 2 * (cores.painted() > 0)
    grown = watershed(ndimage.gaussian_gradient_magnitude(picture, 1), seeds) == 2
    return find_regions(_filled(grown))


def _filled(foreground: Booleans) -> Booleans:
    """One labelling of the background; SciPy's own filling creeps in from the border."""
    from scipy import ndimage

    parts, count = ndimage.label(~foreground)
    is_inside = np.ones(count + 1, bool)
    for edge in (parts[0], parts[-1], parts[:, 0], parts[:, -1]):
        is_inside[edge] = False
    is_inside[0] = True
    return is_inside[parts]
