"""Which of the things found are specks, and which outlines are unsure."""

import math

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.objects.assembly import doubted
from zwidgets.objects.clumps import CLUMP
from zwidgets.objects.forms import forms_of
from zwidgets.objects.growing import Outlines
from zwidgets.objects.overview import quantile
from zwidgets.objects.probes import at_ends, means_inside, sums_by_object
from zwidgets.objects.regions import Regions

WEAK, FAINT, HOLES = "weak edge", "faint", "holes were filled"
BUSY = "noisy or cluttered background"
LABEL, DEBRIS = "likely a frame or label", "likely debris"

_LEAST_PIXELS = 6
_SPECK = 0.4  # pixels of area, per pixel of the largest object's side
_MINOR = 0.01  # of the largest object's area
_BUSY = 0.08  # the ground's scatter, over an object's contrast
_FAINTEST = 0.5  # of the least contrast that is bold
_LETTER = 0.85  # letters are less convex than this
_HAIR = 4  # as slender as this are hairs, scratches and writing


def boldness(regions: Regions, outlines: Outlines, factor: int) -> Floats:
    """Each object's mean distance from the ground, where 1 is the least that is bold."""
    return means_inside(regions, outlines.evidence.distance, factor) / max(outlines.level, 1e-30)


def are_specks(regions: Regions, bold: Floats | float = 2.0) -> Booleans:
    """Dust is tiny beside the largest object, and often pale or hair-like. Many bold things of one
    size are seeds, however small."""
    areas, largest = regions.areas(), _largest(regions)
    least = max(_SPECK * math.sqrt(largest), _LEAST_PIXELS)
    is_speck = areas * np.minimum(bold, 1) ** 3 < least
    is_candidate = (areas >= _LEAST_PIXELS) & (areas < 10 * least)
    is_clear, is_visible = (bold > 1) | (areas > 50), bold > _FAINTEST
    for is_small, fewest in (is_candidate & is_clear, 5), (is_candidate & is_visible, 20):
        usual = quantile(areas[is_small], 0.5)
        alike = np.count_nonzero(is_small & (areas > 0.6 * usual) & (areas < usual / 0.6))
        # Dust comes in all sizes.
        if alike >= max(fewest, 0.7 * np.count_nonzero((areas > usual / 8) & (areas < 8 * usual))):
            is_speck &= ~is_small | (areas < usual / 3)
    if (is_minor := ~is_speck & (areas < _MINOR * largest)).any():
        is_speck[is_minor] = forms_of(regions.chosen(is_minor)).slender > _HAIR
    return is_speck


def with_doubts(regions: Regions, outlines: Outlines, factor: int) -> Regions:
    bold, forms = boldness(regions, outlines, factor), forms_of(regions)
    hollow = means_inside(regions, outlines.shows_ground, factor)
    least_slope = np.maximum(2 * outlines.evidence.roughness, 0.03 * bold * outlines.level)
    slope, counts = at_ends(regions, outlines.evidence.slope, factor), regions.run_counts()
    is_weak = (slope > 0) & (slope < least_slope.repeat(counts))
    largest = _largest(regions)
    # Rectangles and writing are out of place, unless nearly everything in the picture is so.
    is_label = (forms.rectangular > 0.92) & (forms.area > 200)
    is_stroke = (forms.slender > _HAIR) | (forms.convex < _LETTER) & ~regions.doubts[CLUMP]
    is_label |= is_stroke & (forms.area < largest / 20)
    is_label &= forms.area[is_label].sum() < 0.8 * forms.area.sum()
    is_label |= hollow > 0.5
    is_minor = ~is_label & (forms.area < _MINOR * largest)
    flags: dict[str, Booleans] = {
        WEAK: sums_by_object(regions, is_weak) > 0.2 * 2 * counts,
        BUSY: outlines.evidence.scatter > _BUSY * outlines.level * np.maximum(bold, 1),
        FAINT: bold < _FAINTEST,
        HOLES: ~is_label & (hollow > 0.02),
        LABEL: is_label,
        DEBRIS: is_minor & (np.count_nonzero(is_minor) < 5),
    }
    for reason, raised in flags.items():
        regions = doubted(regions, reason, raised)
    return regions


def _largest(regions: Regions) -> int:
    """The area of the largest object, leaving aside what fills a corner of the picture."""
    areas = regions.areas()
    on_border = (regions.boxes[:, :2] == 0) | (regions.boxes[:, 2:] == regions.shape)
    return int(areas[~on_border.all(axis=1)].max(initial=0) or areas.max(initial=0))
