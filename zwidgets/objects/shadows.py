"""Shadows that the ground has not taken in: deep patches of shade, and crisp cast shadows."""

import math

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.objects.forms import BRANCHED
from zwidgets.objects.ground import Contrast
from zwidgets.objects.morphology import Box, Parts, narrowed, spanned, widened
from zwidgets.objects.overview import Overview, quantile, thinned
from zwidgets.objects.probes import at_ends, means_inside, sums_by_object

_SOFT = 0.03  # of a side: the distance over which shade fades from half its depth
LEAST_SHADOW, MOST_SHADOW = 0.04, 0.45  # of an object and its shadow together
_SOFT_BLOCKS = 6  # the least such distance in a small picture
_LEAST_DULL = 1000  # blocks: the least object that is searched for a shadow of like colour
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
    is_shade = widths > max(_SOFT * math.sqrt(parts.mask.size), _SOFT_BLOCKS)
    if is_shade.any():
        crispest = widths[parts.forms.area >= 30].min(initial=np.inf)
        is_shade &= regions.touch_border() | (widths > 4 * crispest)
    return Parts.of(regions.chosen(~is_shade)) if is_shade.any() else parts


def without_shadows(parts: Parts, overview: Overview, contrast: Contrast, level: float) -> Parts:
    """Without the areas that look like dimmed ground and lie where a shadow would: under a shifted
    copy of the rest of their object, or between its branches. A grey wing does neither."""
    shade = contrast.dimmed(overview) & parts.mask
    inner = narrowed(shade)  # every dark object's edge passes through these colours
    if not inner.any():
        return parts
    forms, kept = parts.forms, parts.mask.copy()
    shares = means_inside(parts.regions, widened(inner))
    is_branched = forms.convex < BRANCHED
    is_mostly_shade = means_inside(parts.regions, shade) > MOST_SHADOW
    chosen = (shares > LEAST_SHADOW) & (~is_mostly_shade | (forms.area > _LEAST_DULL))
    for index, box, part in parts.each(chosen):
        shadow = part & shade[box]
        if is_branched[index]:
            is_bold = contrast.distance[box] > level
            kept[box] &= ~(shadow & ~is_bold & spanned(part & is_bold))
        if is_mostly_shade[index]:
            shadow &= _duller_half(part, overview, contrast, box)
        body, broad = part & ~shadow, widened(narrowed(shadow))
        if not (narrowed(body).any() and broad.any()):
            continue
        # A grey tip completes an outline, where a shadow would spoil it.
        is_tip = forms.convex[index] > 0.98 and (
            forms.elliptical[index] > Parts(body).forms.largest().elliptical + 0.015
        )
        if not is_tip and _is_cast(broad, body):
            kept[box] &= ~(shadow & widened(broad, 3))
    return parts.changed_to(kept)


def _duller_half(part: Booleans, overview: Overview, contrast: Contrast, box: Box) -> Booleans:
    """For an object that is itself as dull as a shadow: if it has two distinct colours, the blocks
    of the one that is more like the ground's."""
    colours = overview.colours[:, box[0], box[1]]
    samples = thinned(colours, 2**10)[:, thinned(narrowed(part), 2**10)]
    if samples.shape[1] < 20:
        return np.zeros_like(part)
    middle = samples.mean(axis=1, keepdims=True)
    offsets = contrast.metric @ (samples - middle)
    way = np.linalg.eigh(offsets @ offsets.T)[1][:, -1]
    along = way @ offsets
    low, high = quantile(along, 0.03), quantile(along, 0.97)
    is_high = along > (low + high) / 2
    if high - low < 1e-3 or np.mean(np.abs(along - (low + high) / 2) < (high - low) / 5) > 0.05:
        return np.zeros_like(part)
    light = contrast.ground_colours[:, box[0].start // contrast.cell, box[1].start // contrast.cell]
    light = light - overview.black
    means = (
        np.array([samples[:, side].mean(axis=1) for side in (~is_high, is_high)]) - overview.black
    )
    lit = means @ light / (light @ light)
    unlikeness = np.linalg.norm(means - lit[:, None] * light, axis=1) - 0.05 * lit
    is_above = (
        np.tensordot(way @ contrast.metric, colours - middle[..., None], 1) > (low + high) / 2
    )
    return is_above if unlikeness[1] < unlikeness[0] else ~is_above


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
