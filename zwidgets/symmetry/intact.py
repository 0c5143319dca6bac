"""The axis of the parts of a picture that match, where damage pulls least squares off it.

Least squares weighs a torn wing by its area. Counting the edges that a line matches does not
care how far off the others are, but it is less precise, so it must earn its place.
"""

import math
from dataclasses import replace

import numpy as np

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_measures import widths
from zwidgets.kernels.symmetry.edge_pairs import LEAST_SUPPORT, PROPOSALS, RADIUS, thumbnail_lines
from zwidgets.kernels.symmetry.edge_points import MARGIN
from zwidgets.objects.regions import Regions
from zwidgets.resample import resampled
from zwidgets.symmetry.cropping import DiscCrop, SymmetryInput
from zwidgets.symmetry.curve import Preference, out_of_range
from zwidgets.symmetry.near_ties import outline_of, settle_tie
from zwidgets.symmetry.precision import Precision
from zwidgets.symmetry.refining import shifted
from zwidgets.symmetry.search import UNDAMAGED, AxisFit, best_fit, fit_at

SMALLEST_RADIUS = 16  # pixels; on fewer, the grid hides which edges match
REACH = 0.45  # radii: how far from the centre damage may leave the axis

_HOPELESS = 0.58  # the index of the best line through noise is about this or more
_SAME_AXIS = math.radians(15)
_POINTS = 256  # on the edges
_CLEAR_SUPPORT = 0.7  # a share of the edges
_ABOVE_OBLIQUE, _NEARLY_BEST, _LEAD = 1.22, 0.9, 1.08  # ratios of supports
_ABOVE_WORST = 0.15  # a difference of supports
_INDICES, _GAINS = (0.1, 0.25), (1.2, 0.0)  # the gain needed per near miss falls as the fit worsens
_LEAST_MOVE = 0.004
_FAIR_SUPPORT, _NEAR_MISS_COST, _TIED = 0.45, 0.5, 0.07  # for a line along the object
_NARROWER = 0.65  # a ratio of widths
_CAUTION = 2.0  # refits keep the edges that the real noise picked, so they spread too little
_TAILS = 1.25  # a few errors are far larger than the rest
_REFITS, _GRID_ERROR = 32, 0.05  # the error that a thumbnail's pixels leave, in pixels at the rim


def robust_fit(given: SymmetryInput, crop: DiscCrop, prefer: Preference, shift: bool) -> AxisFit:
    """`best_fit`, unless it is tied, or the edges that match clearly show another line."""
    fit = best_fit(given, crop, prefer, shift)
    if given.found and prefer is None:
        fit = settle_tie(given, crop, fit, shift)
    if (
        not UNDAMAGED**2 < fit.squared_index < _HOPELESS**2
        or fit.crop.disc.radius < SMALLEST_RADIUS
    ):
        return fit
    lines = _candidates(fit, REACH if shift else 0.0)[None]
    if lines[0, :, 2].max() <= LEAST_SUPPORT:
        return fit
    place = _best_supported(lines, fit.preferred)
    place *= overrules(lines, place, math.sqrt(fit.squared_index), _LEAST_MOVE)
    if given.found and prefer is None and (merits := rival_merits(lines, place)).any():
        place = along_object(outline_of(fit.crop), lines, place, merits)
    if not place[0]:
        return fit
    if not Precision(fit).exceeds(UNDAMAGED):  # noise explains it, and least squares is best
        return fit
    angle, offset, support, _ = lines[0, place[0]].tolist()
    if shift:
        center = shifted(fit.disc, angle, offset * fit.disc.radius).center
        given = replace(given, disc=replace(given, disc=fit.disc).moved(center))
        crop = given.crop(given.disc, 1 / crop.disc.radius)
    line = fit_at(crop, given.disc, given.order, angle)
    return replace(line, preferred=fit.preferred, is_shifted=shift, support=support)


def overrules(
    lines: Floats, places: Integers, index: Floats | float, least_move: float
) -> Booleans:
    """Whether the line at each place of (objects, lines, 4) should replace the first.

    `index` is the first line's asymmetry, and `least_move` a turn in radians or a shift in
    diameters.

    Some line matches half of any smooth outline, so a line must match most of the edges, or stand
    out from the oblique lines. (At right angles a leaf nearly has a second axis.) A bent or lumpy
    object also gains from a line that follows one part, but with many near misses, where damage
    leaves few. So the gain must outweigh those.
    """
    angles, offsets, supports, _ = np.moveaxis(lines, -1, 0)
    angle, offset, support, near = lines[np.arange(len(lines)), places].T
    is_oblique = np.abs(np.sin(2 * (angles - angle[:, None]))) > math.sin(1.5 * _SAME_AXIS)
    rivals = (supports * np.where(is_oblique, _ABOVE_OBLIQUE, _NEARLY_BEST)).max(axis=1)
    is_clear = support > _CLEAR_SUPPORT
    stands_out = is_clear | (support > np.maximum(rivals, LEAST_SUPPORT))
    is_round = support < supports[:, 1:].min(axis=1) + _ABOVE_WORST
    needed = near * np.interp(index, _INDICES, _GAINS)
    turn = angle - angles[:, 0]
    move = np.hypot(np.sin(turn), (offset * np.cos(turn) - offsets[:, 0]) / 2)
    return stands_out & ~is_round & (support > supports[:, 0] + needed) & (move > least_move)


def rival_merits(lines: Floats, places: Integers) -> Floats:
    """(objects, lines): the merit of each other axis that fits as well as that at `places`, or 0.

    A bite in the side of a leaf leaves its short axis as many matches as its midrib, but with many
    more near misses, so those count against a line.
    """
    angles, _, supports, near = np.moveaxis(lines, -1, 0)
    merits = supports - _NEAR_MISS_COST * near
    is_own = is_same_axis(angles, angles[np.arange(len(lines)), places, None])
    own = np.where(is_own, merits, -1.0).max(axis=1, keepdims=True)
    return merits * (~is_own & (supports > _FAIR_SUPPORT) & (merits > own - _TIED))


def along_object(regions: Regions, lines: Floats, places: Integers, merits: Floats) -> Integers:
    """`places`, or the best of the `rival_merits` across which an object is clearly narrower."""
    own = lines[np.arange(len(lines)), places, 0]
    angles = np.column_stack([own, np.where(merits > 0, lines[..., 0], np.nan)])
    spans = widths(regions.runs, regions.starts, as_input(angles), regions.aspect)
    merits = merits * (spans[:, 1:] < _NARROWER * spans[:, :1])
    return np.where(merits.any(axis=1), merits.argmax(axis=1), places)


def is_same_axis(angles: Floats, others: Floats) -> Booleans:
    """Whether damage could turn one line into the other. False for NaN."""
    return np.abs(np.sin(angles - others)) < math.sin(_SAME_AXIS)


def _best_supported(lines: Floats, preferred: float) -> Integers:
    """The place of the line that matches most. A new axis needs a lead over the present one."""
    merit = lines[..., 2] * np.where(is_same_axis(lines[..., 0], lines[:, :1, 0]), _LEAD, 1.0)
    return np.where(out_of_range(lines[..., 0], preferred), -1.0, merit).argmax(axis=1)


def edge_stderr(fit: AxisFit, noise: float) -> float:
    """The standard error of a line that the edges chose, from refitting it under seeded noise.

    `noise` is the root of the variance per pixel, summed over the channels.
    """
    thumbnail, radius, scale = _thumbnail(fit.crop)
    level = _CAUTION * noise / scale * radius / fit.crop.disc.radius
    rng, reach = np.random.default_rng(0), REACH * radius * fit.is_shifted
    turns, line = [], (fit.angle, 0.0)
    for _ in range(_REFITS):
        noisy = thumbnail + rng.normal(0, level / math.sqrt(len(thumbnail)), thumbnail.shape)
        lines = thumbnail_lines(as_input(noisy), radius, _POINTS, line, reach, math.nan, 0)
        turns.append(lines[1, 0])
    return math.hypot(_TAILS * float(np.std(turns, ddof=1)), _GRID_ERROR / radius)


def _candidates(fit: AxisFit, reach: float) -> Floats:
    """`thumbnail_lines` about the fitted line, with offsets in radii."""
    thumbnail, radius, _ = _thumbnail(fit.crop)
    lines = thumbnail_lines(
        as_input(thumbnail),
        radius,
        _POINTS,
        (fit.angle, 0.0),
        reach * radius,
        fit.preferred,
        PROPOSALS,
    )
    return lines / [1.0, radius, 1.0, 1.0]


def _thumbnail(crop: DiscCrop) -> tuple[Floats, float, float]:
    """(The crop reduced and divided by a scale, the radius of its disc then, that scale)."""
    pitch = max(crop.disc.radius / RADIUS, 1.0)
    radius = crop.disc.radius / pitch
    side = 2 * (math.ceil(radius) + MARGIN)
    row, column = np.subtract(crop.disc.center, pitch * (side - 1) / 2)
    thumbnail = resampled(crop.pixels, (row, column), pitch, (side, side))
    if crop.hole_weights is not None:
        weights = resampled(crop.hole_weights[None], (row, column), pitch, (side, side))
        thumbnail[:, weights[0] < 0.5] = np.nan
    scale = float(np.fmax.reduce(np.abs(thumbnail), axis=None, initial=1e-300))
    return thumbnail / scale, radius, scale
