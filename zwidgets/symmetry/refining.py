"""Turning and shifting a mirror line to the nearest minimum of its asymmetry."""

import math
from dataclasses import dataclass, field

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.mirror_curve import REACH
from zwidgets.kernels.symmetry.misfits import mirror_misfit
from zwidgets.symmetry.cropping import MAX_SHIFT, DiscCrop
from zwidgets.symmetry.descent import Misfit, Residual, by_differences, descend
from zwidgets.symmetry.moving import MovingMoments
from zwidgets.symmetry.pairs import antisymmetric_part, unit_length

_MAX_TURN = 0.3  # radians that refining may turn an axis


@dataclass(frozen=True, order=True)
class Line:
    """A line through the centre of a crop's disc. The least is the most symmetric."""

    squared_index: float
    angle: float
    disc: Disc = field(compare=False)


class Lines(MovingMoments):
    """Lines near the centre of a crop, which may `turn` within the preferred range, and `shift`."""

    def __init__(
        self,
        crop: DiscCrop,
        order: int,
        preferred: float = math.nan,
        turn: bool = True,
        shift: bool = True,
    ) -> None:
        super().__init__(crop, order)
        self.preferred, self.turn, self.shift = preferred, turn, shift

    def start(self) -> Floats:
        """The moments on the crop's own disc, at any scale."""
        if self.crop.hole_weights is None:
            return self.slopes(self.crop.disc)[0]
        return self.crop.moments(self.crop.disc, self.order)

    def refine(self, angle: float, tolerance: float = 0.0) -> Line:
        """The local minimum nearest to the line through the centre at `angle`."""
        disc, misfit = self.crop.disc, self._misfit(angle)
        low, high = -_MAX_TURN, _MAX_TURN
        if not math.isnan(self.preferred):
            ahead = (self.preferred - angle + math.pi / 2) % math.pi - math.pi / 2
            low, high = max(low, ahead - REACH), min(high, ahead + REACH)
        bounds = [(low, high)] * self.turn + [(-MAX_SHIFT, MAX_SHIFT)] * self.shift
        point, least = descend(misfit, disc.radius * np.array(bounds), self.longest_step, tolerance)
        if self.shift and abs(point[-1]) >= MAX_SHIFT * disc.radius:  # no minimum within reach
            residual = misfit(0 * point)[0]
            return Line(float(residual @ residual), angle, disc)
        turned = angle + float(point[0]) / disc.radius if self.turn else angle
        return Line(least, turned, shifted(disc, angle, point[-1]) if self.shift else disc)

    def _misfit(self, angle: float) -> Misfit:
        crop, order, turn, shift = self.crop, self.order, self.turn, self.shift
        if crop.hole_weights is not None:  # the holes' images move with the line
            return by_differences(line_residual(crop, order, angle, turn, shift))
        pitch, left = 1 / crop.disc.radius, (0.0, -math.cos(angle), -math.sin(angle))
        mixing = np.array([(pitch, 0.0, 0.0)] * turn + [left] * shift)

        def misfit(point: Floats) -> Floats:
            slopes = self.slopes(shifted(crop.disc, angle, point[-1] if shift else 0.0))
            return mirror_misfit(slopes, order, angle + turn * pitch * point[0], mixing)

        return misfit


def line_residual(crop: DiscCrop, order: int, angle: float, turn: bool, shift: bool) -> Residual:
    """The antisymmetric part of the unit-length moments, as a function of the line's movement.

    Its parameters are the turn, in pixels along the rim, then the shift, in pixels across the
    line. Each is present only if its flag is set.
    """
    known: dict[tuple[float, float | None], Floats] = {}

    def residual(point: Floats) -> Floats:
        turned = angle + float(point[0]) / crop.disc.radius if turn else angle
        offset, mirror = point[-1] if shift else 0.0, None if crop.hole_weights is None else turned
        if (offset, mirror) not in known:
            values = crop.moments(shifted(crop.disc, angle, offset), order, mirror)
            known[offset, mirror] = unit_length(values)[0]
        return antisymmetric_part(known[offset, mirror], order, turned)

    return residual


def shifted(disc: Disc, angle: float, offset: float) -> Disc:
    """The disc moved by `offset` pixels to the left of the direction `angle`."""
    if not offset:
        return disc
    (row, column), offset = disc.center, float(offset)
    return Disc((row - offset * math.cos(angle), column - offset * math.sin(angle)), disc.radius)
