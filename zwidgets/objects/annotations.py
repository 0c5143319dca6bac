"""Scale bars, labels and captions, which lie beside an object and are no part of it."""

import math

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.objects.forms import forms_of
from zwidgets.objects.morphology import spanned
from zwidgets.objects.probes import means_inside
from zwidgets.objects.regions import Regions, box_areas

_BODY = 0.5  # of the largest convex hull: a part of this size belongs to the object
_MOST_PARTS = 600  # more are a field of things
_LINE = 2.5  # times as wide as high: a word, or a bar with ticks
_ALIKE = 0.25  # the logarithm of a ratio of sizes


def annotations_among(parts: Regions) -> Booleans:
    """True for each part that is a frame, or a bar, a plate or writing outside the largest parts.

    What repeats around those, as the rays of a sun do, belongs to them.
    """
    is_mark = np.zeros(len(parts), bool)
    if not 1 < len(parts) <= _MOST_PARTS:
        return is_mark
    forms = forms_of(parts)
    hulls, centers = forms.area / forms.convex, parts.centroids()
    is_bar = (forms.rectangular > 0.8) & (forms.slender > 1.5)
    is_plate = hulls > 0.95 * box_areas(parts.boxes)
    is_mark = is_plate & (forms.convex < 0.2) & (hulls > 0.6 * math.prod(parts.shape))
    sizes = np.where(is_bar | is_plate, hulls / 2, hulls) * ~is_mark
    is_body = sizes >= _BODY * sizes.max()
    body = parts.chosen(is_body)
    is_outside = ~(is_body | is_mark) & (means_inside(parts, spanned(body.mask())) < 0.5)
    if not 0 < forms.area[is_outside].sum() < 0.8 * hulls[is_body].sum():  # else a field of things
        return is_mark
    center = np.average(centers[is_body], axis=0, weights=forms.area[is_body])
    radius = body.discs_about(np.tile(center, (len(body), 1)))[:, 2].max()

    others = np.flatnonzero(is_outside)
    lines = [others[line] for line in _lines(parts.boxes[others])]
    boxes = np.array([[*parts.boxes[i, :2].min(0), *parts.boxes[i, 2:].max(0)] for i in lines])
    heights, widths = (boxes[:, 2:] - boxes[:, :2]).T
    counts, first = np.array([len(line) for line in lines]), [line[0] for line in lines]
    places = np.array([np.average(centers[i], axis=0, weights=forms.area[i]) for i in lines])
    distances = np.hypot(*(places - center).T)

    is_glyph = np.array([forms.convex[line].min() < 0.75 for line in lines])
    is_word = (widths > _LINE * heights) & (is_glyph | (counts == 1)) | (counts > 2)
    margins = np.minimum(boxes[:, :2], parts.shape - boxes[:, 2:]) / parts.shape
    is_label = is_glyph & (distances > 1.1 * radius) & (margins.min(axis=1) < 0.12)
    is_plate &= (forms.area > 0.03 * radius**2) & ~(forms.rectangular[is_body] > 0.9).any()
    is_foreign = is_word & (heights < 0.6 * radius) | is_label
    is_foreign |= (is_bar | is_plate)[first] & (counts == 1)
    is_foreign &= np.maximum(heights, widths) >= 6

    areas = np.array([forms.area[line].sum() for line in lines])
    traits = np.log([areas, counts, distances**2 + 1, forms.slender[first] ** 0.3])
    is_twin = (np.abs(traits[:, :, None] - traits[:, None]) < _ALIKE).all(axis=0)
    is_twin &= np.linalg.norm(places[:, None] - places, axis=2) > distances / 2
    is_foreign &= ~is_twin.any(axis=1)
    # Dots, ticks and short words go with the bar or the line beside them.
    reach = np.minimum(heights, widths).clip(4, None)[is_foreign, None]
    is_foreign |= (_gaps(boxes[is_foreign], boxes).max(axis=2) <= 1.5 * reach).any(axis=0)
    for line, flag in zip(lines, is_foreign, strict=True):
        is_mark[line] = flag
    return is_mark


def _gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(first, second, 2): the rows and columns between boxes; negative where they overlap."""
    return np.maximum(first[:, None, :2] - second[:, 2:], second[:, :2] - first[:, None, 2:])


def _lines(boxes: np.ndarray) -> list[np.ndarray]:
    """The indices of boxes that follow one another from left to right, as letters do."""
    from scipy.sparse.csgraph import connected_components

    heights, gaps = boxes[:, 2] - boxes[:, 0], _gaps(boxes, boxes)
    is_level = -gaps[..., 0] >= 0.6 * np.minimum.outer(heights, heights)
    count, labels = connected_components(
        is_level & (gaps[..., 1] <= np.maximum.outer(heights, heights)), directed=False
    )
    return [np.flatnonzero(labels == label) for label in range(count)]
