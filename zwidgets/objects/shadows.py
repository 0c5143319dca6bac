"""Shadows that the ground has not taken in: deep patches of shade, and crisp cast shadows."""

import numpy as np
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.objects.forms import (
    BRANCHED,
    border_of,
    components,
    form_of_largest,
    narrowed,
    spanned,
    widened,
)
from zwidgets.objects.ground import Contrast, dimmed_ground
from zwidgets.objects.overview import Overview

_SOFT = 0.03  # of a side: the distance over which shade fades from half its depth
_LIKENESS = 0.65  # intersection over union with the shadow that the rest would cast
_DETAIL = 96  # blocks a side that are enough to compare the two


def without_shade(mask: Booleans, contrast: Contrast) -> Booleans:
    """Without the patches that fade out, if they lie on the border or beside far crisper things.

    So a picture that is out of focus throughout keeps its objects.
    """
    edge = mask & ~narrowed(mask)
    soft = _SOFT * np.sqrt(mask.size)
    slopes, heights = contrast.slope[edge], contrast.distance[edge]
    if not (heights > soft * slopes).any():
        return mask
    labels, count = components(mask)
    rise, height = (np.bincount(labels[edge], values, count + 1) for values in (slopes, heights))
    widths = height / np.maximum(rise, 1e-30)
    is_shade = widths > 4 * widths[1:][np.bincount(labels.ravel())[1:] >= 30].min(initial=np.inf)
    is_shade[border_of(labels)] = True
    return mask & ~(is_shade & (widths > soft))[labels]


def without_shadows(
    mask: Booleans, overview: Overview, contrast: Contrast, level: float
) -> Booleans:
    """Without the parts that look like dimmed ground and lie where a shadow would: under a shifted
    copy of the rest of their object, or between its branches. A grey wing does neither."""
    shade = dimmed_ground(mask, overview, contrast)
    broad = widened(narrowed(shade))  # every dark object's edge passes through these colours
    if not broad.any():
        return mask
    labels, count = components(mask)
    shares = np.bincount(labels[broad], minlength=count + 1) / np.bincount(labels.ravel()).clip(1)
    boxes, mask = ndimage.find_objects(labels), mask.copy()
    for label in np.flatnonzero(shares > 0.04).tolist():
        box = boxes[label - 1]
        part = labels[box] == label
        body = part & ~shade[box]
        if not narrowed(body).any():
            continue
        whole = form_of_largest(part)
        completes_body = whole.convex > 0.98 and whole.elliptical > form_of_largest(body).elliptical + 0.015
        if shares[label] < 0.6 and not completes_body and _is_cast(part & broad[box], body):
            mask[box] &= ~(part & shade[box] & widened(broad[box], 3))
        elif whole.convex < BRANCHED:
            mask[box] &= ~(part & shade[box] & spanned(body) & (contrast.distance[box] < level))
    return mask


def _is_cast(shade: Booleans, body: Booleans) -> bool:
    """Whether some shift of `body`, which still overlaps it, adds about `shade` to it."""
    stride = max(1, max(shade.shape) // _DETAIL)
    shade, body = shade[::stride, ::stride], body[::stride, ::stride]
    size = 2 * shade.shape[0], 2 * shade.shape[1]
    spectra = np.fft.rfft2([shade, body], size)
    on_shade, on_body = np.fft.irfft2(spectra * spectra[1].conj(), size)
    added = np.count_nonzero(body) - on_body
    likeness = on_shade / np.maximum(added + np.count_nonzero(shade) - on_shade, 1)
    return bool(likeness[on_body > 0.8 * added].max(initial=0) > _LIKENESS)
