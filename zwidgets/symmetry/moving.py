"""The moments of a crop as a search moves their disc."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.disc_slopes import disc_slopes
from zwidgets.symmetry.cropping import DiscCrop
from zwidgets.symmetry.descent import LINEAR
from zwidgets.symmetry.pairs import unit_length

_FARTHEST = 0.1  # pixels over which slopes are trusted at all
UNMOVED = 0.01  # pixels; a rough search cannot tell a shorter move from none


class MovingMoments:
    """The windowed moments of a crop without holes, at length 1. No disc is transformed twice."""

    def __init__(self, crop: DiscCrop, order: int) -> None:
        self.crop, self.order = crop, order
        self.last = crop.disc  # whose slopes were last asked for
        self._known: dict[Disc, tuple[Floats, Floats]] = {}

    @property
    def longest_step(self) -> float:
        """In pixels: about a third of the shortest wave in the functions."""
        return 2 * self.crop.disc.radius / self.order

    def slopes(self, disc: Disc) -> Floats:
        """(4, channels, count): the moments, and their derivatives by row, column and radius."""
        if (known := self._known.get(disc)) is None:
            values = self.crop.moments(disc, self.order + 2, with_slope=True)
            known = disc_slopes(values, self.order, disc.radius, self.crop.taper)
            self._known[disc] = known
        self.last = disc
        return known[0]

    def values(self, disc: Disc) -> Floats:
        """(channels, count), from known slopes if they reach that far."""
        if (known := self._known.get(disc)) is not None:
            return known[0][0]
        return (self.nearby(disc) or unit_length(self.crop.moments(disc, self.order)))[0]

    def nearby(self, disc: Disc) -> tuple[Floats, float] | None:
        """The moments and their former length, if the last slopes reach that far."""
        if not self._known or math.hypot(*(move := move_between(self.last, disc))) > _FARTHEST:
            return None
        slopes, lengths = self._known[self.last]
        change = np.dot(move, slopes[1:].reshape(3, -1))
        if change @ change > LINEAR:
            return None
        return slopes[0] + change.reshape(slopes[0].shape), lengths[0] + np.dot(move, lengths[1:])


def move_between(start: Disc, end: Disc) -> tuple[float, float, float]:
    """The changes of row, column and radius."""
    (row, column), (end_row, end_column) = start.center, end.center
    return end_row - row, end_column - column, end.radius - start.radius
