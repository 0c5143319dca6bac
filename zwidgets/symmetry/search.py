"""The search for a mirror line in a crop: over all angles, then across the line."""

import math
from dataclasses import dataclass, replace

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.mirror_curve import Series, find_minima, mirror_series
from zwidgets.moments.zernike_functions import zernike_indices, zernike_norms
from zwidgets.solver.problem import Problem
from zwidgets.solver.tuning import ridge_moments
from zwidgets.symmetry.cropping import MAX_SHIFT, DiscCrop, SymmetryInput
from zwidgets.symmetry.curve import Preference, out_of_range, pixel_share, preferred_angle, wrapped
from zwidgets.symmetry.descent import ROUGH
from zwidgets.symmetry.masked_curve import masked_series
from zwidgets.symmetry.moving import UNMOVED
from zwidgets.symmetry.pairs import antisymmetric_part, unit_length
from zwidgets.symmetry.refining import Lines

UNDAMAGED = 0.04  # an index up to this leaves too little mismatch to move an axis

_HASTY = 0.03  # a tolerance
_WITHIN_SLOPES = 0.05  # pixels; so short a move may need no new transform of the same pixels
_SMALL_MOVE = 0.5  # pixels
_NEARLY = 1.3  # the ratio of squared indices within which a rough search cannot rank two lines


@dataclass(frozen=True, eq=False)
class AxisFit:
    """A fitted mirror line, with the pixels and moments that it was fitted to.

    Attributes
    ----------
    disc
        In the picture; `crop.disc` is the same disc in the crop.
    values
        The windowed moments, (channels, count). Holes and their mirror images are left out.
    series
        The squared asymmetry index as a Fourier series in the angle, if computed on this disc.
    preferred
        The middle of the range of angles searched, or NaN.
    is_shifted
        Whether the line's offset was estimated too.
    support
        The share of the edges that the line matches, where they chose it; else 0. Such a line is
        no minimum of the index.
    """

    angle: float
    disc: Disc
    crop: DiscCrop
    order: int
    values: Floats
    squared_index: float
    series: Series | None = None
    preferred: float = math.nan
    is_shifted: bool = False
    support: float = 0.0


def crop_for_search(given: SymmetryInput, shift: bool) -> DiscCrop:
    """The pixels about the disc, with room for it to `shift`."""
    return given.crop(given.disc, MAX_SHIFT if shift else 0.0)


def best_fit(given: SymmetryInput, crop: DiscCrop, prefer: Preference, shift: bool) -> AxisFit:
    """The best line through the centre of the disc, or with `shift` near it."""
    search = _fit_near_center if shift else fit_through_center
    fit = search(given, crop, prefer)
    # Try each other lighting model. Take one that lowers the squared index by a fifth.
    for found in given.found.relit() if given.found else ():
        relit = replace(given, found=found)
        other = search(relit, crop_for_search(relit, shift), prefer)
        fit = other if other.squared_index < 0.8 * fit.squared_index else fit
    return fit


def fit_through_center(given: SymmetryInput, crop: DiscCrop, prefer: Preference) -> AxisFit:
    """The best line through the centre of the disc."""
    values, order = crop.moments(crop.disc, given.order), given.order
    preferred = float(preferred_angle(prefer, values, given.direction))
    series = curve_series(crop, values, order)
    minima = _minima(series, preferred)
    if crop.hole_weights is None:
        angle, least = minima[0].tolist()
        return AxisFit(angle, given.disc, crop, order, values, least, series, preferred)
    # Detail above the order biases the curve near a hole. Refining masks its mirror image too.
    starts = _rivals(minima, preferred, 3, 4)
    if len(starts) > 1:
        rough = Lines(crop.reduced(order), order, preferred, shift=False)
        tried = [rough.refine(start, ROUGH) for start in starts]
        limit = _NEARLY * min(line.squared_index for line in tried)
        limit += pixel_share(order, rough.crop.disc.radius)
        starts = [line.angle for line in tried if line.squared_index <= limit]
    angle = min(map(Lines(crop, order, preferred, shift=False).refine, starts)).angle
    return replace(fit_at(crop, given.disc, order, angle), series=series, preferred=preferred)


def _fit_near_center(given: SymmetryInput, crop: DiscCrop, prefer: Preference) -> AxisFit:
    """Rival lines are tried on few pixels, and the best is finished on all."""
    order = given.order
    rough = Lines(crop.reduced(order), order)
    values = rough.start()
    rough.preferred = preferred = float(preferred_angle(prefer, values, given.direction))
    minima = _minima(curve_series(rough.crop, values, order), preferred)
    # With a hole, or with the centre off the axis, the true one may not be the lowest at first.
    count, ratio = (3, 4) if rough.crop.hole_weights is None else (5, 10)
    first, *others = _rivals(minima, preferred, count, ratio)
    line = rough.refine(first, ROUGH)
    for start in others:  # beside a line that fits well, a rival must gain fast to matter
        tolerance = _HASTY if line.squared_index < UNDAMAGED**2 else ROUGH
        line = min(line, rough.refine(start, tolerance))
    lines, angle = _lines_about(given, crop, rough, line.disc), line.angle
    if lines.crop.hole_weights is None:
        angle = float(_minima(curve_series(lines.crop, lines.start(), order), preferred)[0, 0])
    line = lines.refine(angle)
    disc, crop = _final_crop(given, lines.crop, line.disc)
    if crop.hole_weights is not None:
        fit = fit_at(crop, disc, order, line.angle)
        return replace(fit, preferred=preferred, is_shifted=True)
    near = lines.nearby(lines.crop.in_crop(disc))
    values = crop.moments(crop.disc, order) if near is None else near[0] * near[1]
    series = curve_series(crop, values, order)
    angle, least = _minima(series, preferred)[0].tolist()
    return AxisFit(angle, disc, crop, order, values, least, series, preferred, is_shifted=True)


def fit_at_angle(given: SymmetryInput, angle: float, shift: bool) -> AxisFit:
    """The line at `angle` through the centre of the disc, or with `shift` near it."""
    disc, crop = given.disc, crop_for_search(given, shift)
    if shift:
        rough = Lines(crop.reduced(given.order), given.order, turn=False)
        lines = _lines_about(given, crop, rough, rough.refine(angle, ROUGH).disc)
        disc, crop = _final_crop(given, lines.crop, lines.refine(angle).disc)
    return replace(fit_at(crop, disc, given.order, angle), is_shifted=shift)


def ridge_fit(given: SymmetryInput, crop: DiscCrop, prefer: Preference) -> AxisFit:
    """Estimator (42) of Pawlak, Panesar and Korytkowski (2020), from ridge coefficients.

    The curve is their distance (41). The index is still the windowed one, at the angle found.
    """
    order = given.order
    values = ridge_moments(Problem(given.channels, given.disc, order, given.usable))
    preferred = float(preferred_angle(prefer, values, given.direction))
    series = mirror_series(as_input(values[None] / zernike_norms(*zernike_indices(order))), order)
    angle = find_minima(series, np.array([preferred]))[0, 0, 0]
    return replace(
        fit_at(crop, given.disc, given.order, angle), series=series[0], preferred=preferred
    )


def curve_series(crop: DiscCrop, values: Floats, order: int) -> Series:
    """The squared index at every angle: from the moments, or by fitting where there are holes."""
    if crop.hole_weights is None:
        return mirror_series(as_input(values[None]), order)[0]
    return masked_series(crop, values, order)


def _minima(series: Series, preferred: float) -> Floats:
    return find_minima(series[None], np.array([preferred]))[0]


def _rivals(minima: Floats, preferred: float, count: int, ratio: float) -> list[float]:
    """The angles of up to `count` minima that lie within `ratio` of the lowest."""
    (first, least), *others = minima[:count].tolist()
    near = [at for at, value in others if value < ratio * least and not out_of_range(at, preferred)]
    return [first, *near]


def _lines_about(given: SymmetryInput, crop: DiscCrop, rough: Lines, moved: Disc) -> Lines:
    """The lines in all the pixels, about the centre that a rough search has `moved` to."""
    least = _WITHIN_SLOPES if crop is rough.crop else UNMOVED
    if math.dist(moved.center, rough.crop.disc.center) > least:
        disc = given.moved(rough.crop.in_picture(moved.center))
        is_near = math.dist(disc.center, given.disc.center) <= _SMALL_MOVE * crop.factor
        crop = crop.about(crop.in_crop(disc)) if is_near else given.crop(disc, MAX_SHIFT)
    return rough if crop is rough.crop else Lines(crop, rough.order, rough.preferred, rough.turn)


def _final_crop(given: SymmetryInput, crop: DiscCrop, moved: Disc) -> tuple[Disc, DiscCrop]:
    """The picture's disc about the centre of `moved`, and a tight crop of it."""
    disc = given.moved(crop.in_picture(moved.center))
    if math.dist(moved.center, crop.disc.center) <= _SMALL_MOVE:
        return disc, crop.trimmed(crop.in_crop(disc))
    return disc, given.crop(disc, 1 / crop.disc.radius)


def fit_at(crop: DiscCrop, disc: Disc, order: int, angle: float) -> AxisFit:
    """The line at `angle` through the centre of the disc, as it is."""
    angle = wrapped(angle)
    values = crop.moments(crop.disc, order, angle)
    part = antisymmetric_part(unit_length(values)[0], order, angle)
    return AxisFit(angle, disc, crop, order, values, float(np.sum(part**2)))
