"""Mirror axes, as the searches return them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_real
from zwidgets.checks import Floats, check_number
from zwidgets.display import Result
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.mirror_curve import Series, find_minima
from zwidgets.symmetry.curve import at_range_end, out_of_range, squared_index, stands_out
from zwidgets.symmetry.intact import edge_stderr
from zwidgets.symmetry.precision import Precision
from zwidgets.symmetry.search import AxisFit, curve_series, fit_at

NO_AXIS = "The picture has no preferred axis."
GIVEN = "The angle was given, not estimated."

_SAME_MINIMUM = 0.2  # radians
_LEAST_PAIRED, _RULED_OUT, _WELL_PAIRED = 0.2, 0.5, 0.75  # shares of edges with a mirror image
_GOOD_FIT, _FAIR_FIT = 0.03, 0.1  # asymmetries
_RIVAL_ANGLES = np.linspace(0, math.pi, 12, endpoint=False).tolist()
_NORMAL_QUANTILE = 1.959963984540054  # of a two-sided 95% interval


@dataclass(frozen=True, eq=False, repr=False)
class Axis(Result):
    """A mirror line through the centre of a disc.

    Attributes
    ----------
    angle
        Radians in [0, pi), anticlockwise from +x with y up.
    disc
        The region that the line mirrors.
    score
        Higher is better. Only scores from one search can be compared.
    """

    angle: float
    disc: Disc
    score: float

    def _summary(self) -> dict[str, object]:
        return {"degrees": math.degrees(self.angle), "disc": self.disc, "score": self.score}


@dataclass(frozen=True, eq=False, repr=False)
class SymmetryAxis(Axis):
    """The best mirror line of a picture, with its rivals and its precision.

    `score` is 1 minus the index before its correction for noise. The properties are computed when
    first read, from a copy of the pixels.
    """

    method: str
    _precision: Precision

    @property
    def _fit(self) -> AxisFit:
        return self._precision.fit

    @property
    def order(self) -> int:
        """The highest order of the moments. An index means little without it and the disc."""
        return self._fit.order

    @property
    def asymmetry(self) -> float:
        """The index |f - mirrored f| / 2|f|, without the mean and corrected for noise.

        It is 0 for a symmetric picture and about 0.7 for one with no symmetry at all.
        """
        return self._precision.asymmetry

    @property
    def is_partial(self) -> bool:
        """Whether damage or clutter was passed over, so that `angle` is no minimum of `curve`."""
        return self._fit.support > 0

    @cached_property
    def is_distinct(self) -> bool:
        """False where no axis is preferred: a round, featureless or wholly irregular object.

        It is also False if no minimum lies in the preferred range, or if holes leave too few
        mirror pairs to tell the lines apart. An object with several good axes is distinct.
        """
        crop = self._fit.crop
        if at_range_end(self.angle, self._fit.preferred) or not self._precision.norm:
            return False
        if crop.hole_weights is not None and self._lacks_pairs():
            return False
        if self.is_partial:
            return True
        mean, least = self._series[0].real, squared_index(self._series, self.angle)
        is_clear = stands_out(mean, least, self.order, crop.disc.radius)
        return bool(is_clear and 2 * (mean - least) > self._precision.chance_depth)

    @property
    def caveat(self) -> str:
        """Why there is no standard error and no interval; empty where there is."""
        if self.method == "ridge":
            return "The ridge estimator has no standard error."
        if self.method == "given":
            return GIVEN
        if not self.is_distinct:
            return NO_AXIS
        return "" if self.is_partial else self._precision.caveat

    @cached_property
    def angle_stderr(self) -> float | None:
        """The standard error of `angle` due to noise, in radians; None where it is not reliable."""
        if self.caveat:
            return None
        precision = self._precision
        if not self.is_partial:
            return precision.angle_stderr
        stderr = edge_stderr(self._fit, precision.noise.typical)
        if not precision.noise.levels.size or not precision.coarse_noise.is_smooth:
            return stderr
        # Smooth noise moves whole edges, which refits under white noise do not show.
        return math.hypot(stderr, precision.angle_stderr)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% confidence interval about `angle`, not wrapped into [0, pi); or None."""
        if (stderr := self.angle_stderr) is None:
            return None
        return self.angle - _NORMAL_QUANTILE * stderr, self.angle + _NORMAL_QUANTILE * stderr

    @property
    def candidates(self) -> list[Axis]:
        """This axis, then the other minima of the curve in the preferred range, best first."""
        minima = find_minima(self._series[None], np.array([math.nan]))[0]
        minima = minima[~np.isnan(minima[:, 0])]
        distances = np.abs(np.sin(minima[:, 0] - self.angle))
        others = ~out_of_range(minima[:, 0], self._fit.preferred)
        others[distances.argmin()] &= self.is_partial and distances.min() > _SAME_MINIMUM
        rivals = [
            Axis(angle, self.disc, min(_score(squared), self.score))
            for angle, squared in minima[others].tolist()
        ]
        return [Axis(self.angle, self.disc, self.score), *rivals]

    @property
    def curve_angles(self) -> Floats:
        """The angles at which `curve` is sampled: evenly over [0, pi)."""
        return np.linspace(0, math.pi, 360 * math.ceil(self.order / 40), endpoint=False)

    @property
    def curve(self) -> Floats:
        """`curve_at` each of `curve_angles`."""
        return self.curve_at(self.curve_angles)

    def at(self, angle: float) -> "SymmetryAxis":
        """The line at `angle` through the same centre. It has the same curve, and no interval."""
        line = fit_at(self._fit.crop, self.disc, self.order, check_number(angle, "angle"))
        like = self._precision if line.crop.hole_weights is None else None
        return axis_of(Precision(replace(line, series=self._series), False, like), "given")

    def curve_at(self, angle: ArrayLike) -> Any:
        """C(theta) = |f - mirrored f|^2 in units of |f|^2, from 0 to 4, at angles in radians."""
        angles = check_real(angle, "angle")
        if not np.isfinite(angles).all():
            raise ValueError(f"angle must be finite, got {angles}")
        return 4 * squared_index(self._series, angles % math.pi)

    def index_at(self, angle: ArrayLike) -> Any:
        """The index sqrt(C) / 2 at angles in radians, not corrected for noise."""
        return np.sqrt(self.curve_at(angle)) / 2

    def _lacks_pairs(self) -> bool:
        """Whether holes leave too little to judge this line, or a poor fit may hide a better."""
        (own,) = self._fit.crop.paired_shares([self.angle])
        if own < _LEAST_PAIRED:
            return True
        if self.asymmetry < (_FAIR_FIT if own > _WELL_PAIRED else _GOOD_FIT):
            return False
        return min(self._fit.crop.paired_shares(_RIVAL_ANGLES)) < _RULED_OUT

    @cached_property
    def _series(self) -> Series:
        fit, crop = self._fit, self._fit.crop
        if fit.series is not None:
            return fit.series
        values = fit.values if crop.hole_weights is None else crop.moments(crop.disc, fit.order)
        return curve_series(crop, values, fit.order)

    def _summary(self) -> dict[str, object]:
        facts: dict[str, object] = {"degrees": math.degrees(self.angle)}
        if (stderr := self.angle_stderr) is not None:
            facts["stderr_degrees"] = math.degrees(stderr)
        facts |= {"asymmetry": self.asymmetry, "order": self.order, "disc": self.disc}
        return facts if self.is_distinct else facts | {"note": "no preferred axis"}


def axis_of(precision: Precision, method: str = "robust") -> SymmetryAxis:
    """The public result for a fitted axis."""
    fit = precision.fit
    return SymmetryAxis(fit.angle, fit.disc, _score(fit.squared_index), method, precision)


def _score(squared: float) -> float:
    return 1 - math.sqrt(min(max(squared, 0.0), 1.0))
