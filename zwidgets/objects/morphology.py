"""Masks: their connected parts, and growing or shrinking them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.dilation import dilate
from zwidgets.objects.assembly import cropped
from zwidgets.objects.forms import Forms, forms_of
from zwidgets.objects.regions import Regions, label_regions

Box = tuple[slice, slice]


class Parts:
    """A mask with its 8-connected parts, which are found once and only if they are needed."""

    def __init__(self, mask: Booleans) -> None:
        self.mask = mask

    @cached_property
    def regions(self) -> Regions:
        return label_regions(self.mask)

    @cached_property
    def forms(self) -> Forms:
        return forms_of(self.regions)

    def each(self, chosen: Booleans, margin: int = 0) -> Iterator[tuple[int, Box, Booleans]]:
        """(index, box, the part's pixels in that box) where `chosen` is True."""
        rows, columns = self.mask.shape
        for index in np.flatnonzero(chosen).tolist():
            one = self.regions[index : index + 1]
            top, left, bottom, right = one.boxes[0].tolist()
            top, left = max(top - margin, 0), max(left - margin, 0)
            bottom, right = min(bottom + margin, rows), min(right + margin, columns)
            one = replace(one, boxes=np.array([[top, left, bottom, right]]))
            yield index, (slice(top, bottom), slice(left, right)), cropped(one, 1)

    def changed_to(self, mask: Booleans) -> "Parts":
        return self if np.array_equal(mask, self.mask) else Parts(mask)


def widened(mask: Booleans, steps: int = 1) -> Booleans:
    """Dilated by a square. SciPy's own takes a hundred times as long."""
    return dilate(as_input(mask, bool).view(np.uint8), steps, 0).view(bool)


def narrowed(mask: Booleans, steps: int = 1) -> Booleans:
    """Eroded by a square, but not from the border."""
    return dilate(as_input(mask, bool).view(np.uint8), steps, 1).view(bool)


def spanned(mask: Booleans) -> Booleans:
    """True between the mask's pixels along a row or a column. It bridges holes and gaps."""
    return _between(mask) | _between(mask.T).T


def _between(mask: Booleans) -> Booleans:
    columns = np.arange(mask.shape[1], dtype=np.int32)
    first, last = (way.argmax(axis=1).astype(np.int32)[:, None] for way in (mask, mask[:, ::-1]))
    return (columns >= first) & (columns < mask.shape[1] - last) & mask.any(axis=1, keepdims=True)


def border_of(pixels: NDArray[Any]) -> NDArray[Any]:
    """The outermost pixels, clockwise."""
    return np.concatenate([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])
