"""Strokes on the pictures under review, and the recipe that they teach."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import zwidgets as zw
from zwidgets.batch.overlays import Tracing, trace
from zwidgets.checks import check_choice, check_integer, check_number
from zwidgets.objects.regions import find_regions
from zwidgets.widgets.core.picture import stroke_cover
from zwidgets.widgets.explorers.review.anchors import Page
from zwidgets.widgets.explorers.review.review_pictures import Cutout

if TYPE_CHECKING:
    from zwidgets.batch import Recipe

_CODES = {"background": 1, "object": 2}  # as `teach` takes them


class Stroke(NamedTuple):
    """A line through (x, y) `points` on "object" or "background", in the original's pixels."""

    file: str
    page: int
    kind: str
    radius: float
    points: tuple[tuple[float, float], ...]


def check_stroke(stroke: Any) -> Stroke:
    try:
        file, page, kind, radius, points = stroke
        line = tuple((check_number(x, "x"), check_number(y, "y")) for x, y in points)
    except (TypeError, ValueError):
        line = ()
    if not line:
        raise ValueError(f"a stroke is (file, page, kind, radius, [(x, y), ...]), got {stroke!r}")
    page, radius = check_integer(page, "page", 0), check_number(radius, "radius", 0)
    return Stroke(str(file), page, check_choice(kind, "kind", _CODES), radius, line)


def teach_from(strokes: Sequence[Stroke], pictures: Mapping[Page, Cutout]) -> "Recipe":
    """One recipe from the strokes on all `pictures`, which are stacked into one tall picture."""
    width = max(cutout.values.shape[1] for cutout in pictures.values())
    depth = max(np.atleast_3d(cutout.values).shape[2] for cutout in pictures.values())
    parts, marks = [], []
    for page, cutout in pictures.items():
        margins = (0, 0), (0, width - cutout.values.shape[1])
        values = np.pad(np.atleast_3d(cutout.values), (*margins, (0, 0)), "edge")
        parts.append(np.broadcast_to(values, (*values.shape[:2], depth)))
        marks.append(np.pad(_painted([s for s in strokes if s[:2] == page], cutout), margins))
    joined = np.concatenate(parts)
    if depth == 1:
        return zw.batch.teach(joined[..., 0], np.concatenate(marks))
    return zw.batch.teach(joined, np.concatenate(marks), channel_axis=-1)


def preview(cutout: Cutout, recipe: "Recipe") -> list[Tracing]:
    """The outlines that a recipe finds on the copy, in the copy's pixels."""
    channel_axis = -1 if cutout.values.ndim == 3 else None
    labels = zw.batch.segment_objects(cutout.values, channel_axis=channel_axis, recipe=recipe)
    return trace(find_regions(labels))


def _painted(strokes: Sequence[Stroke], cutout: Cutout) -> NDArray[np.uint8]:
    """The strokes as an image of `_CODES`. A later stroke covers an earlier one."""
    marks = np.zeros(cutout.values.shape[:2], np.uint8)
    for stroke in strokes:
        points, radius = cutout.points(stroke.points), max(stroke.radius * cutout.scale[0], 0.75)
        # Paint each segment in its own window, so that the cost does not grow with the picture.
        for ends in map(np.array, pairwise([points[0], *points])):
            left, top = np.floor(ends.min(axis=0) - radius).clip(0).astype(int)
            right, bottom = np.ceil(ends.max(axis=0) + radius + 1).clip(0).astype(int)
            window = marks[top:bottom, left:right]
            cover = stroke_cover(window.shape, (ends - (left, top)).tolist(), radius)
            window[cover >= 0.5] = _CODES[stroke.kind]
    return marks
