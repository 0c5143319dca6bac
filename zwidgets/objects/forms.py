"""Measures of form that tell specimens from frames, labels and clumps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.hulls import outline_sizes
from zwidgets.objects.regions import Regions, label_regions

BRANCHED = 0.65  # less convex than this are plants and writing, but no leaf or butterfly

_EIGHT = np.ones((3, 3), bool)


class Forms(NamedTuple):
    """A value per object.

    `convex`, `rectangular` and `elliptical` are its area over that of its convex hull, its smallest
    rectangle, and the ellipse with its second moments; each is at most 1. `slender` is 1 for a
    square, and about a quarter of length over width for a line.
    """

    area: Floats
    convex: Floats
    rectangular: Floats
    elliptical: Floats
    slender: Floats


def forms_of(regions: Regions) -> Forms:
    area = regions.areas().astype(np.float64)
    hull, rectangle, ellipse, edges = outline_sizes(regions.runs, regions.starts).T
    return Forms(area, area / hull, area / rectangle, area / ellipse, edges**2 / (16 * area))


def form_of_largest(mask: Booleans) -> Forms:
    forms = forms_of(label_regions(mask))
    return Forms(*(values[forms.area.argmax()] for values in forms))


def components(mask: Booleans) -> tuple[NDArray[np.int32], int]:
    """Labels of the 8-connected parts, and their number."""
    return ndimage.label(mask, _EIGHT)


def spanned(mask: Booleans) -> Booleans:
    """True between the mask's pixels along a row or a column. It bridges holes and gaps."""
    return _between(mask) | _between(mask.T).T


def _between(mask: Booleans) -> Booleans:
    columns, first, last = np.arange(mask.shape[1]), mask.argmax(1), mask[:, ::-1].argmax(1)
    return (columns >= first[:, None]) & (columns[::-1] >= last[:, None]) & mask.any(1)[:, None]


def widened(mask: Booleans, steps: int = 1) -> Booleans:
    """Dilated by a square. SciPy's own takes twenty times as long."""
    for _ in range(steps):
        tall = mask.copy()
        tall[1:] |= mask[:-1]
        tall[:-1] |= mask[1:]
        mask = tall.copy()
        mask[:, 1:] |= tall[:, :-1]
        mask[:, :-1] |= tall[:, 1:]
    return mask


def narrowed(mask: Booleans, steps: int = 1) -> Booleans:
    return ~widened(~mask, steps)


def border_of(pixels: NDArray[Any]) -> NDArray[Any]:
    """The outermost pixels, clockwise."""
    return np.concatenate([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])
