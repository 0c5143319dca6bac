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
from zwidgets.symmetry.descent import descend
from zwidgets.symmetry.moving import UNMOVED, MovingMoments
from zwidgets.symmetry.pairs import unit_length

MAX_ZOOM = 0.15  # of the radius: how far refining may resize the second disc

_LIMITS = np.outer([0.5, MAX_SHIFT, MAX_SHIFT, MAX_ZOOM], [-1, 1])
_NO_PREFERENCE = np.full(2, math.nan)
_OUTCLASSED = 4.0  # a ratio of squared distances that finishing a rough search cannot make up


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

    def values(self, disc: Disc) -> Floats:
        return (self.nearby(disc) or unit_length(self.crop.moments(disc, self.order)))[0]

    def minima(self, values: Floats) -> Floats:
        """(hands, minima, 2): angles and squared distances."""
        return find_minima(match_series(values, self.target, self.order)[0], _NO_PREFERENCE)

    def judge(self, values: Floats, disc: Disc, flip: int) -> Alignment:
        series, not_round = match_series(values, self.target, self.order)
        angle, least = find_minima(series[flip : flip + 1], _NO_PREFERENCE)[0, 0].tolist()
        depth = series[flip, 0].real - least
        return Alignment(min(max(least, 0.0), 1.0), angle, disc, depth, not_round)

    def refine(self, flip: int, angle: float, start: Disc, is_rough: bool) -> tuple[float, Disc]:
        """The nearest minimum within reach of the crop's own disc: (squared distance, disc)."""
        (row, column), radius, home = start.center, start.radius, self.crop.disc

        def moved(point: Floats) -> Disc:
            _, down, across, outward = point.tolist()
            return Disc((row + down, column + across), radius + outward)

        def misfit(point: Floats) -> Floats:
            turn, slopes = 2 * angle + point[0] / radius, self.slopes(moved(point))
            return match_misfit(slopes, self.target, self.order, turn, 1.0 - 2 * flip, radius)

        bounds = home.radius * _LIMITS
        if start is not home:
            bounds[1:] -= [
                [row - home.center[0]],
                [column - home.center[1]],
                [radius - home.radius],
            ]
        point, least = descend(misfit, bounds, self.longest_step, is_rough)
        return least / 4, moved(point)


def align(
    first: DiscCrop, second: DiscCrop, order: int, refine: bool, reflect: bool | None
) -> list[Alignment] | None:
    """The best turn and the best mirror, with `refine` each on its best disc; None for a blank.

    `reflect` says which is wanted, if that is known.
    """
    fine = _Overlay(first, second, order)
    if not refine:
        values = fine.values(second.disc)
        if not (fine.target.any() and values.any()):
            return None
        return [fine.judge(values, second.disc, flip) for flip in (0, 1)]
    crops = first.reduced(order), second.reduced(order)
    rough = fine if crops[1] is second else _Overlay(*crops, order)
    home = rough.crop.disc
    values = rough.slopes(home)[0]
    if not (fine.target.any() and values.any()):
        return None
    found = []
    for flip, minima in enumerate(rough.minima(values)[:, :3].tolist()):
        starts = [minima[0][0], *(at for at, least in minima[1:] if least < 2 * minima[0][1])]
        found.append(min((rough.refine(flip, at, home, True) for at in starts), key=lambda o: o[0]))
    hands, tried = [], [(home, second.disc)]
    for flip, (least, moved) in enumerate(found):
        disc = next((own for near, own in tried if _gap(near, moved) < 3 * UNMOVED), None)
        if disc is None:
            center, radius = rough.crop.in_picture(moved.center), moved.radius * rough.crop.factor
            disc = second.in_crop(Disc(center, radius))
            tried.append((moved, disc))
        if reflect == flip or least < _OUTCLASSED * found[1 - flip][0] + 1e-3:
            angle = fine.minima(fine.slopes(disc)[0])[flip, 0, 0]
            disc = fine.refine(flip, angle, disc, False)[1]
        hands.append(fine.judge(fine.values(disc), disc, flip))
    return hands


def _gap(one: Disc, other: Disc) -> float:
    return math.dist((*one.center, one.radius), (*other.center, other.radius))
