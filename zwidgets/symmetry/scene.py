"""The part of a picture that a disc covers, made ready for windowed moments."""

import math
import threading
from dataclasses import dataclass

import numpy as np

from zwidgets.checks import (
    Booleans,
    Floats,
)
from zwidgets.geometry import Disc
from zwidgets.kernels.pixels.disc_windows import apply_window, keep_pairs, taper_weights
from zwidgets.moments.transforms.chords import analyze
from zwidgets.symmetry.pairs import reversed_part

DEFAULT_ORDER = 20
_KEPT_WORKSPACE = 2**20  # values
_thread = threading.local()


@dataclass(frozen=True, eq=False)
class Scene:
    """A copy of the pixels about a disc: finite, binned if they are many, and holding all of it.

    Attributes
    ----------
    pixels
        (channels, rows, columns).
    disc
        In the coordinates of `pixels`, as are the discs that the methods take.
    taper
        The width of the window's edge, as a share of the radius.
    observed, trust
        None for complete data. Else True on real pixels, and smooth weights that are 0 in holes.
    origin, factor
        Where pixel (0, 0) lies in the picture, and how many of the picture's pixels it spans.
    """

    pixels: Floats
    disc: Disc
    taper: float
    observed: Booleans | None
    trust: Floats | None
    origin: tuple[float, float]
    factor: int

    def weights(self, disc: Disc, angle: float | None = None) -> Floats:
        """The window. Given a mirror's `angle`, it leaves out the images of the holes as well."""
        weights = np.empty(self.pixels.shape[1:])
        self._fill_weights(weights, disc, angle)
        return weights

    def moments(self, disc: Disc, order: int, angle: float | None = None) -> Floats:
        """(channels, count): the moments of the picture less its mean, under `weights`."""
        windowed = _workspace(self.pixels.shape)
        self._fill_weights(windowed[-1], disc, angle)
        apply_window(self.pixels, windowed)
        values = analyze(windowed if len(windowed) > 1 else windowed[0], disc, order, "midpoint")
        return values.reshape(len(windowed), -1)

    def reversed_moments(self, weights: Floats, order: int, angle: float) -> Floats:
        """(channels, pairs): the part that a mirror reverses, with the least error from the grid.

        A constant has no such part, but what the window's edge makes of it on pixels has a trace
        of one. So the level under that edge is taken out, in place of the mean.
        """
        edge = weights * (1 - weights) + 1e-12
        level = np.tensordot(self.pixels, edge / edge.sum(), 2)[:, None, None]
        values = analyze(weights * (self.pixels - level), self.disc, order, "midpoint")
        return reversed_part(values, order, angle)

    def _fill_weights(self, weights: Floats, disc: Disc, angle: float | None) -> None:
        circle = (*disc.center, disc.radius)
        taper_weights(weights, circle, self.taper * disc.radius)
        if self.trust is None:
            return
        if angle is None:
            weights *= self.trust
        else:
            keep_pairs(weights, self.trust, circle, float(angle))

    def in_picture(self, disc: Disc) -> Disc:
        """A disc of this scene in the coordinates of the picture."""
        row, column = (o + c * self.factor for o, c in zip(self.origin, disc.center, strict=True))
        return Disc((row, column), disc.radius * self.factor)


def default_order(radius: float) -> int:
    """The order for a disc of `radius` pixels: a third of its diameter, and at most 20."""
    return min(DEFAULT_ORDER, max(2, int(2 * radius / 3)))


def _workspace(shape: tuple[int, ...]) -> Floats:
    """An array that this thread uses again. Fresh pages would cost more than the transform."""
    size = math.prod(shape)
    if size > _KEPT_WORKSPACE:
        return np.empty(shape)
    if not hasattr(_thread, "values"):
        _thread.values = np.empty(_KEPT_WORKSPACE)
    return _thread.values[:size].reshape(shape)
