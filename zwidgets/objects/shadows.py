"""Shadows that the ground has not taken in: deep patches of shade, and crisp cast shadows."""

import math

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.objects.forms import BRANCHED
from zwidgets.objects.ground import Contrast
from zwidgets.objects.morphology import Parts, narrowed, spanned, widened
from zwidgets.objects.overview import Overview
from zwidgets.objects.probes import at_ends, means_inside, sums_by_object

_SOFT = 0.03  # of a side: the distance over which shade fades from half its depth
_LEAST_SHADOW, _MOST_SHADOW = 0.04, 0.6  # of an object and its shadow together
_LIKENESS = 0.65  # intersection over union with the shadow that the rest would cast
_DETAIL = 64  # blocks a side that are enough to compare the two


def without_shade(parts: Parts, contrast: Contrast) -> Parts:
    """Without the patches that fade out, if they lie on the border or beside far crisper things.

    So a picture that is out of focus throughout keeps its objects.
    """
    regions = parts.regions
    rise, height = (
        sums_by_object(regions, at_ends(regions, values))
        for values in (contrast.slope, contrast.distance)
    )
    widths = height / np.maximum(rise, 1e-30)
    is_shade = widths > _SOFT * math.sqrt(parts.mask.size)
    if is_shade.any():
        crispest = widths[parts.forms.area >= 30].min(initial=np.inf)
        is_shade &= regions.touch_border() | (widths > 4 * crispest)
    return Parts(regions.chosen(~is_shade).painted() > 0) if is_shade.any() else parts


def without_shadows(parts: Parts, overview: Overview, contrast: Contrast, level: float) -> Parts:
    """Without the areas that look like dimmed ground and lie where a shadow would: under a shifted
    copy of the rest of their object, or between its branches. A grey wing does neither."""
    shade = contrast.dimmed(overview) & parts.mask
    inner = narrowed(shade)  # every dark object's edge passes through these colours
    if not inner.any():
        return parts
    broad, forms, kept = widened(inner), parts.forms, parts.mask.copy()
    shares = means_inside(parts.regions, broad)
    is_branched = forms.convex < BRANCHED
    for index, box, part in parts.each(
        (shares > _LEAST_SHADOW) & ((shares < _MOST_SHADOW) | is_branched)
    ):
        body = part & ~shade[box]
        if not narrowed(body).any():
            continue
        # A grey tip completes an outline, where a shadow would spoil it.
        is_tip = forms.convex[index] > 0.98 and (
            forms.elliptical[index] > Parts(body).forms.largest().elliptical + 0.015
        )
        if shares[index] < _MOST_SHADOW and not is_tip and _is_cast(part & broad[box], body):
            kept[box] &= ~(part & shade[box] & widened(broad[box], 3))
        elif is_branched[index]:
            kept[box] &= ~(part & shade[box] & spanned(body) & (contrast.distance[box] < level))
    return parts.changed_to(kept)


def _is_cast(shade: Booleans, body: Booleans) -> bool:
    """Whether some shift of `body`, which still overlaps it, adds about `shade` to it."""
    stride = max(1, max(shade.shape) // _DETAIL)
    shade, body = shade[::stride, ::stride], body[::stride, ::stride]
    size = [-(-3 * side // 32) * 16 for side in shade.shape]  # room for shifts of half a side
    spectra = np.fft.rfft2(np.array([shade, body], np.float32), size, axes=(1, 2))
    on_shade, on_body = np.fft.irfft2(spectra * spectra[1].conj(), size, axes=(1, 2))
    added = np.count_nonzero(body) - on_body
    likeness = on_shade / np.maximum(added + np.count_nonzero(shade) - on_shade, 1)
    return bool(likeness[on_body > 0.8 * added].max(initial=0) > _LIKENESS)
