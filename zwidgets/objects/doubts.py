"""Which of the things found are specks, and which outlines are unsure."""

import math

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.objects.assembly import doubted
from zwidgets.objects.forms import forms_of
from zwidgets.objects.outlines import Outlines
from zwidgets.objects.overview import quantile
from zwidgets.objects.regions import Regions

WEAK, FAINT, HOLES, LABEL = "weak edge", "faint", "holes were filled", "likely a frame or label"

_LEAST_PIXELS = 6
_SPECK = 0.4  # pixels of area, per pixel of the largest object's side
_PROBES = np.array([0.125, 0.375, 0.625, 0.875])  # of the way along a run


def boldness(regions: Regions, outlines: Outlines, factor: int) -> Floats:
    """Each object's mean distance from the ground, where 1 is the least that is bold."""
    return _means(regions, outlines.distance, factor) / max(outlines.level, 1e-30)


def are_specks(regions: Regions, bold: Floats) -> Booleans:
    """Dust is small beside the largest object, and often pale. Many bold things of one size are
    seeds, however small."""
    areas = regions.areas()
    inner = areas[~regions.touch_border()]
    least = _SPECK * math.sqrt((inner if len(inner) else areas).max(initial=0))
    small = areas[(bold > 1) & (areas >= _LEAST_PIXELS) & (areas < 3 * least)]
    if len(small) >= 5 and quantile(small, 0.75) < 2 * quantile(small, 0.25):
        least = min(least, quantile(small, 0.5) / 3)
    return areas * np.minimum(bold, 1) ** 3 < max(least, _LEAST_PIXELS)


def with_doubts(regions: Regions, outlines: Outlines, factor: int) -> Regions:
    bold, forms = boldness(regions, outlines, factor), forms_of(regions)
    hollow = _means(regions, outlines.shows_ground, factor)
    least_slope = np.maximum(2 * outlines.roughness, 0.03 * bold * outlines.level)
    is_weak = _weak_shares(regions, outlines, factor, least_slope) > 0.2
    # Labels, scales and writing are out of place among the specimens that make up most of the area.
    is_angular = (forms.rectangular > 0.92) & (forms.area > 200)
    is_writing = (forms.convex < 0.65) & (forms.area < 0.05 * forms.area.max(initial=0))
    is_odd = is_angular | is_writing
    is_odd &= forms.area[is_odd].sum() < 0.5 * forms.area.sum()
    is_label = is_odd | (hollow > 0.5)
    flags = {WEAK: is_weak, FAINT: bold < 0.5, LABEL: is_label, HOLES: (hollow > 0.02) & ~is_label}
    for reason, raised in flags.items():
        regions = doubted(regions, reason, raised)
    return regions


def _means(regions: Regions, blocks: np.ndarray, factor: int) -> Floats:
    """The mean of a map of blocks over each object, from a few places on each of its runs."""
    row, first, stop = regions.runs.T
    columns = (first + _PROBES[:, None] * (stop - first)).astype(np.intp)
    sums = blocks[row // factor, columns // factor].mean(axis=0) * (stop - first)
    return np.add.reduceat(sums, regions.starts[:-1]) / regions.areas()


def _weak_shares(regions: Regions, outlines: Outlines, factor: int, least: Floats) -> Floats:
    """The share of the ends of each object's runs where the slope is under its `least`."""
    row, first, stop = regions.runs.T
    ends = np.array([first, stop - 1])
    slope = outlines.slope[row // factor, ends // factor]
    counts = np.diff(regions.starts)
    is_weak = (slope < least.repeat(counts)) & (ends > 0) & (ends < regions.shape[1] - 1)
    return np.add.reduceat(is_weak.mean(axis=0), regions.starts[:-1]) / counts
