"""The turn, the mirror and the disc under which one crop's moments lie nearest to another's."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.mirror_curve import find_minima
from zwidgets.kernels.symmetry.misfits import match_misfit, match_series
from zwidgets.symmetry.cropping import MAX_SHIFT, DiscCrop
from zwidgets.symmetry.descent import ROUGH, descend
from zwidgets.symmetry.moving import UNMOVED, MovingMoments, move_between
from zwidgets.symmetry.pairs import unit_length

SAME_OBJECT = 0.1  # a distance
MAX_ZOOM = 0.15  # of the radius: how far refining may resize the second disc

_LIMITS = np.outer([0.5, MAX_SHIFT, MAX_SHIFT, MAX_ZOOM], [-1, 1])
_NO_PREFERENCE = np.full(2, math.nan)
_RIVALS = 3
_OUTCLASSED, _NEAR_MISS = 4.0, 0.05  # a ratio of squared distances, and a distance to allow on top


class Alignment(NamedTuple):
    """How well one hand of the first crop fits `disc` in the second."""

    squared_distance: float
    angle: float  # of the mirror line, or half the turn
    disc: Disc
    depth: float  # by how much the squared distance lies below its mean over all angles
    not_round: float  # the energy of both objects in moments with q > 0


class _Overlay(MovingMoments):
    """The moments of the second crop, beside the `target` of the first under a like window."""

    def __init__(self, first: DiscCrop, second: DiscCrop, order: int) -> None:
        taper = max(first.taper, second.taper)
        first, second = (
            c if c.taper == taper else replace(c, taper=taper) for c in (first, second)
        )
        super().__init__(second, order)
        self.target = unit_length(first.moments(first.disc, order))[0]
        self._minima: dict[Disc, list[list[list[float]]]] = {}

    def minima(self, disc: Disc) -> list[list[list[float]]]:
        """For each hand, the angle and the squared distance of the lowest minima."""
        if disc not in self._minima:
            series = match_series(self.slopes(disc)[0], self.target, self.order)[0]
            self._minima[disc] = find_minima(series, _NO_PREFERENCE)[:, :_RIVALS].tolist()
        return self._minima[disc]

    def judge(self, flip: int, disc: Disc, values: Floats | None = None) -> Alignment:
        """The best angle on `disc`, whose moments may be known."""
        values = self.values(disc) if values is None else values
        series, not_round = match_series(values, self.target, self.order)
        angle, least = find_minima(series[flip : flip + 1], _NO_PREFERENCE)[0, 0].tolist()
        depth = series[flip, 0].real - least
        return Alignment(min(max(least, 0.0), 1.0), angle, disc, depth, not_round)

    def search(self, flip: int, start: Disc, count: int, tolerance: float) -> Disc:
        """The best disc that up to `count` of the lowest minima on `start` lead to."""
        (first, least), *others = self.minima(start)[flip][:count]
        angles = [first, *(angle for angle, value in others if value < 2 * least)]
        tried = [(*self._refine(flip, angle, start, tolerance), self.last) for angle in angles]
        _, disc, self.last = min(tried, key=lambda outcome: outcome[0])
        return disc

    def _refine(self, flip: int, angle: float, start: Disc, tolerance: float) -> tuple[float, Disc]:
        (row, column), radius, home = start.center, start.radius, self.crop.disc

        def moved(point: Floats) -> Disc:
            _, down, across, outward = point.tolist()
            if not (down or across or outward):
                return start
            return Disc((row + down, column + across), radius + outward)

        def misfit(point: Floats) -> Floats:
            turn, slopes = 2 * angle + point[0] / radius, self.slopes(moved(point))
            return match_misfit(slopes, self.target, self.order, turn, 1.0 - 2 * flip, radius)

        bounds = home.radius * _LIMITS
        if start is not home:
            bounds[1:].T[:] -= move_between(home, start)
        point, least = descend(misfit, bounds, self.longest_step, tolerance)
        return least, moved(point)


def align(
    first: DiscCrop, second: DiscCrop, order: int, refine: bool, reflect: bool | None
) -> list[Alignment] | None:
    """The best turn and the best mirror, with `refine` each on its best disc; None for a blank.

    `reflect` says which is wanted, if that is known.
    """
    rough = fine = _Overlay(first, second, order)
    if refine and (reduced := second.reduced(order)) is not second:
        rough = _Overlay(first.reduced(order), reduced, order)
    home = rough.crop.disc
    values = rough.slopes(home)[0] if refine else rough.values(home)
    if not (fine.target.any() and values.any()):
        return None
    if not refine:
        return [fine.judge(flip, home, values) for flip in (0, 1)]

    def roughly(flip: int, start: Disc, count: int, tolerance: float) -> Disc:
        disc, crop = rough.search(flip, start, count, tolerance), rough.crop
        if math.hypot(*move_between(home, disc)) < UNMOVED:
            return second.disc
        return second.in_crop(Disc(crop.in_picture(disc.center), disc.radius * crop.factor))

    def searched(flip: int) -> Alignment:
        if rough is fine:
            return fine.judge(flip, fine.search(flip, home, _RIVALS, 0.0))
        return fine.judge(flip, fine.search(flip, roughly(flip, home, _RIVALS, ROUGH), 1, 0.0))

    turned, mirrored = (minima[0][1] for minima in rough.minima(home))
    flip = int(mirrored < turned if reflect is None else reflect)
    best, other = searched(flip), 1 - flip
    if best.squared_distance > SAME_OBJECT**2:
        rest = searched(other)
    # The disc has found the object. So the other hand fits there too, or is no contender.
    elif fine.minima(fine.last)[other][0][1] < _OUTCLASSED * best.squared_distance + _NEAR_MISS**2:
        rest = fine.judge(other, fine.search(other, fine.last, _RIVALS, 0.0))
    else:
        rest = fine.judge(other, roughly(other, rough.last, 1, 10 * ROUGH))
    return [rest, best] if flip else [best, rest]
