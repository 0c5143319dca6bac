"""The moments of a crop as a search moves their disc."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.disc_slopes import disc_slopes
from zwidgets.symmetry.cropping import DiscCrop

_LINEAR = 2e-5  # a squared change of unit-length moments that their slopes give to about as much
UNMOVED = 0.01  # pixels; a rough search cannot tell a shorter move from none


class MovingMoments:
    """The windowed moments of a crop without holes, at length 1. No disc is transformed twice."""

    def __init__(self, crop: DiscCrop, order: int) -> None:
        self.crop, self.order = crop, order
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
        return known[0]

    def nearby(self, disc: Disc) -> tuple[Floats, float] | None:
        """The moments and their former length, if known slopes reach that far."""
        for near, (slopes, lengths) in reversed(self._known.items()):
            (row, column), radius = near.center, near.radius
            move = np.array(
                (0, disc.center[0] - row, disc.center[1] - column, disc.radius - radius)
            )
            change = move @ slopes.reshape(4, -1)
            if change @ change < _LINEAR and move @ move < 0.01:
                return slopes[0] + change.reshape(slopes[0].shape), lengths[0] + move @ lengths
        return None
