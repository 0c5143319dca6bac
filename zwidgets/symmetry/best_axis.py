"""`symmetry_axis`: the one route from a picture to its disc and mirror axis."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_scene, to_grey
from zwidgets.checks import check_choice
from zwidgets.geometry import Disc
from zwidgets.symmetry.axis import SymmetryAxis, axis_of
from zwidgets.symmetry.cropping import SymmetryInput, check_flag, locate
from zwidgets.symmetry.curve import Preference, check_preference
from zwidgets.symmetry.intact import robust_fit
from zwidgets.symmetry.photographs.photo_axes import search_photo
from zwidgets.symmetry.photographs.thumbnail import MAX_ASPECT
from zwidgets.symmetry.precision import Precision
from zwidgets.symmetry.search import best_fit, crop_for_search, fit_through_center, ridge_fit

_POOR = 0.2  # the asymmetry of a whole frame above which `find_axes` is tried too
_HALF = 0.5  # of a frame's edges; a line that matches more is kept whatever the asymmetry
_SMALLEST_PHOTOGRAPH = 64  # pixels a side
_JUDGING_ORDER = 40  # lower orders see only the coarse layout, which is often nearly symmetric
_GOOD_SCORE = 0.7  # at that order, with the disc unmoved


def symmetry_axis(
    image: ArrayLike,
    *,
    order: int | None = None,
    disc: Disc | None = None,
    mask: ArrayLike | None = None,
    prefer: str | float | None = None,
    refine: bool | None = None,
    method: str = "robust",
    channel_axis: int | None = None,
) -> SymmetryAxis:
    """Find the line in which a picture is most nearly its own mirror image.

    It is the global minimum of the curve C(theta) of Pawlak, Panesar and Korytkowski (2020),
    unless damage or clutter has pulled that off the parts that match. Then those parts decide.
    Of two lines that fit an object about equally, the one along it wins.

    Parameters
    ----------
    image
        One picture, (rows, columns) or with a colour axis. NaN means missing.
    order
        The highest order of the moments. Default: 20, or less on a disc under 30 pixels in radius.
    disc
        The region to mirror; what lies outside the picture is missing. Default: `Disc.around`,
        widened so that the window's edge falls on the background, whose lighting is evened out.
        Without an object, it may move to an axis of `find_axes` if no line fits the whole frame.
    mask
        True for the pixels to use. Holes do not bias the axis.
    prefer
        "long", "short" or an angle in radians: search within 30 degrees of that direction.
    refine
        Whether to move the disc across the axis, to where it fits best. Default: only if `disc` is
        not given. False keeps `find_axes` out as well.
    method
        "robust"; "windowed" for the minimum of C(theta) and nothing else; or "ridge" for the
        paper's own estimator (42), which is slower, is biased by holes and has no standard error.
        That takes the pixels as they are and cannot be refined.
    channel_axis
        The colour axis, if there is one. All channels count alike.

    Examples
    --------
    >>> import math
    >>> import zwidgets as zw
    >>> axis = symmetry_axis(zw.samples.butterfly(128, angle=math.radians(70)))
    >>> round(math.degrees(axis.angle), 1), axis.is_distinct, axis.asymmetry < 0.01
    (70.0, True, True)
    >>> torn = symmetry_axis(zw.samples.damaged_butterfly(128))
    >>> round(math.degrees(torn.angle)), torn.is_partial
    (90, True)
    """
    shift = disc is None if refine is None else check_flag(refine, "refine")
    preference = check_preference(prefer)
    check_choice(method, "method", ("robust", "windowed", "ridge"))
    if method == "ridge" and refine:
        raise ValueError("method='ridge' cannot be refined; leave out refine=True")
    picture = check_scene(image, mask, channel_axis)
    given = locate(picture, disc, order)
    crop = crop_for_search(given, shift and method != "ridge")
    if method == "ridge":
        return axis_of(Precision(ridge_fit(given, crop, preference)), method)
    fit = (robust_fit if method == "robust" else best_fit)(given, crop, preference, shift)
    precision = Precision(fit)
    axis = axis_of(precision, method)

    may_move = method == "robust" and disc is None and shift and not given.found
    # The score is tested first, because the asymmetry needs an estimate of the noise.
    if may_move and axis.score < 1 - _POOR and fit.support < _HALF and precision.exceeds(_POOR):
        return _axis_in_clutter(given, preference) or axis
    return axis


def _axis_in_clutter(given: SymmetryInput, prefer: Preference) -> SymmetryAxis | None:
    """The axis on the first disc of `find_axes`, if that is more symmetric than the whole frame."""
    if min(given.shape) < max(_SMALLEST_PHOTOGRAPH, max(given.shape) / MAX_ASPECT):
        return None
    frame = _axis_on(given, given.disc, _JUDGING_ORDER, prefer)
    if frame.score > _GOOD_SCORE:
        return None
    pixels = _as_photo(given.channels)
    if given.usable is not None:
        pixels = np.where(given.usable, pixels, np.float32(np.nan))
    found = search_photo(pixels, count=1)
    if not found or given.order > 2 * found[0].disc.radius:
        return None
    disc = found[0].disc
    part = _axis_on(given, disc, min(_JUDGING_ORDER, int(2 * disc.radius)), prefer)
    if not (part.score > frame.score and part.is_distinct):
        return None
    given = replace(given, disc=disc)
    return axis_of(Precision(robust_fit(given, crop_for_search(given, True), prefer, True)))


def _axis_on(given: SymmetryInput, disc: Disc, order: int, prefer: Preference) -> SymmetryAxis:
    given = replace(given, disc=disc, order=order)
    return axis_of(Precision(fit_through_center(given, given.crop(disc), prefer)))


def _as_photo(channels: NDArray[Any]) -> NDArray[Any]:
    """Grey or RGB, because `find_axes` would take a second or fourth channel for alpha."""
    return channels if len(channels) in (1, 3) else to_grey(channels)[None]
