"""Masks: their connected parts, and growing or shrinking them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.dilation import dilate, span
from zwidgets.objects.assembly import cropped
from zwidgets.objects.forms import Forms, forms_of
from zwidgets.objects.regions import Regions, label_regions

Box = tuple[slice, slice]


class Parts:
    """A mask with its 8-connected parts, which are found once and only if they are needed."""

    def __init__(self, mask: Booleans) -> None:
        self.mask = mask

    @classmethod
    def of(cls, regions: Regions) -> "Parts":
        """From parts that are known."""
        parts = cls(regions.mask())
        parts.regions = regions.renumbered()
        return parts

    @cached_property
    def regions(self) -> Regions:
        return label_regions(self.mask)

    @cached_property
    def forms(self) -> Forms:
        return forms_of(self.regions)

    def each(self, chosen: Booleans, margin: int = 0) -> Iterator[tuple[int, Box, Booleans]]:
        """(index, box, the part's pixels in that box) where `chosen` is True."""
        rows, columns = self.mask.shape
        for index in chosen.nonzero()[0].tolist():
            one = self.regions[index : index + 1]
            top, left, bottom, right = one.boxes[0].tolist()
            top, left = max(top - margin, 0), max(left - margin, 0)
            bottom, right = min(bottom + margin, rows), min(right + margin, columns)
            one = replace(one, boxes=np.array([[top, left, bottom, right]]))
            yield index, (slice(top, bottom), slice(left, right)), cropped(one, 1)

    def changed_to(self, mask: Booleans) -> "Parts":
        return Parts(mask) if np.count_nonzero(mask != self.mask) else self


def widened(mask: Booleans, steps: int = 1) -> Booleans:
    """Dilated by a square. SciPy's own takes a hundred times as long."""
    return dilate(as_input(mask, bool).view(np.uint8), steps, 0).view(bool)


def narrowed(mask: Booleans, steps: int = 1) -> Booleans:
    """Eroded by a square, but not from the border."""
    return dilate(as_input(mask, bool).view(np.uint8), steps, 1).view(bool)


def spanned(mask: Booleans) -> Booleans:
    """True between the mask's pixels along a row or a column. It bridges holes and gaps."""
    return span(as_input(mask, bool).view(np.uint8)).view(bool)


def border_of(pixels: NDArray[Any]) -> NDArray[Any]:
    """The outermost pixels, clockwise."""
    return np.concatenate([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])
