"""The objects of one page, from a mask, a recipe, a user's function or the segmenter."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from zwidgets.arrays import check_labels
from zwidgets.batch.channel_choice import Plane
from zwidgets.batch.segmenting import Recipe, Segment, keep, regions_in
from zwidgets.io import ImageFile
from zwidgets.objects.regions import Regions, find_regions


@dataclass(frozen=True)
class Finder:
    """The options of `measure_files` that decide what the objects are."""

    segment: Segment | None = None
    min_area: int | None = None
    largest: bool = False

    @property
    def is_function(self) -> bool:
        return self.segment is not None and not isinstance(self.segment, Recipe)

    def in_picture(self, file: ImageFile, plane: Plane) -> Regions:
        if self.segment is None or isinstance(self.segment, Recipe):
            return regions_in(plane.samples(file), self.segment, self.min_area, self.largest)
        picture = plane.picture(file)
        labels = _checked(self.segment(picture), picture.shape[:2])
        return keep(find_regions(labels), self.min_area, self.largest)

    def in_mask(self, masks: ImageFile, page: int) -> Regions:
        return keep(find_regions(check_labels(masks.labels(page))), self.min_area, self.largest)


def mask_page(masks: ImageFile, file: ImageFile, page: int, field: int | None) -> int:
    """A mask file has one page, one for each of the picture's, or one for each field of view."""
    if len(masks) in (1, len(file)):
        return page if len(masks) > 1 else 0
    if field is not None and len(masks) == len(file.fields()):
        return field
    hint = "; name a channel to pair them by field" * (len(masks) == len(file.fields()))
    raise ValueError(f"{masks.name} has {len(masks)} pages for {len(file)} pictures{hint}")


def _checked(labels: Any, shape: tuple[int, ...]) -> Any:
    if labels is None or isinstance(labels, tuple | dict | str):
        raise ValueError(
            f"segment returned {type(labels).__name__}; it must return one array of labels"
        )
    if np.shape(labels) != shape:
        raise ValueError(
            f"segment returned shape {tuple(np.shape(labels))} for a picture of {shape}; it must "
            "return one label for each pixel"
        )
    return check_labels(labels, "the result of segment")
