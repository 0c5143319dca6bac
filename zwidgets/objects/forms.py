"""Measures of form that tell specimens from frames, labels and clumps."""

from typing import NamedTuple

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
    """True between the mask's pixels along both rows and columns. It bridges holes and gaps."""
    rows, columns = np.ogrid[: mask.shape[0], : mask.shape[1]]
    across = (columns >= mask.argmax(1)[:, None]) & (
        columns[:, ::-1] >= mask[:, ::-1].argmax(1)[:, None]
    )
    down = (rows >= mask.argmax(0)) & (rows[::-1] >= mask[::-1].argmax(0))
    return across & down & mask.any(1)[:, None] & mask.any(0)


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


def border_of(pixels: NDArray) -> NDArray:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
