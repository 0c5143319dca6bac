"""Measures of form that tell specimens from frames, labels and clumps."""

from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.objects.run_shapes import outline_forms
from zwidgets.objects.regions import Regions

BRANCHED = 0.65  # less convex than this are plants and writing, but no leaf or butterfly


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

    @property
    def has_regular_hull(self) -> Booleans:
        """Whether the convex hull fills its rectangle as a rectangle or an ellipse does."""
        fill = self.rectangular / self.convex
        return (fill > 0.88) | (np.abs(fill - np.pi / 4) < 0.025)

    def largest(self) -> "Forms":
        return Forms(*(values[self.area.argmax()] for values in self))


def forms_of(regions: Regions) -> Forms:
    return Forms(*outline_forms(regions.runs, regions.starts))
