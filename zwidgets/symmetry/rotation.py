"""Rotational symmetry. A picture with k folds has only moments whose q is a multiple of k."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_scene
from zwidgets.checks import Booleans, Floats, Integers, check_integer
from zwidgets.display import Result
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.ring_samples import fill_by_turns
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.symmetry.axis import Axis, axis_of
from zwidgets.symmetry.cropping import (
    DEFAULT_ORDER,
    MAX_SHIFT,
    DiscCrop,
    SymmetryInput,
    check_flag,
    locate,
)
from zwidgets.symmetry.curve import pixel_share
from zwidgets.symmetry.descent import by_differences, descend
from zwidgets.symmetry.moving import MovingMoments
from zwidgets.symmetry.pairs import noise_gains, unit_length
from zwidgets.symmetry.petals import count_repeats
from zwidgets.symmetry.precision import Precision, corrected_index
from zwidgets.symmetry.repeats import likeness, most_repeats
from zwidgets.symmetry.rings import Count
from zwidgets.symmetry.search import fit_through_center
from zwidgets.symmetry.teeth import MOST_TEETH
from zwidgets.symmetry.whitening import whiten_noise

# Of the energy with q != 0: the most that a symmetry, and an exact one, may leave unexplained.
_TOLERANCE, _EXACT = 0.1, 0.02
_OUTLINE_DOUBT = 0.12  # of the likeness: a bare outline has few waves, which agree more often
_BILATERAL = 0.1  # of what rough repeats leave unexplained: the most that a mirror leaves instead
_ROUGH = 0.45  # the likeness below which the moments may overrule the repeats
_MOST_TURNS = 12  # whose images fill a hole
_REGULAR = 0.65  # the likeness of repeats whose centre the moments can refine


@dataclass(frozen=True, eq=False, repr=False)
class RotationalSymmetry(Result):
    """How nearly a picture is unchanged by a k-th of a turn.

    Attributes
    ----------
    folds
        The largest k that fits exactly, but for noise; or else the number of petals or spokes,
        which may differ a little. A toothed rim gives its teeth, whatever lies within. It is 1
        where nothing repeats, and for a round object.
    indices
        For each k, the distance to the average over k turns, over the norm without the mean and
        corrected for noise: from 0 to 1.
    is_round
        Whether the picture is round or featureless, so that every k fits.
    mirror
        A mirror line through the centre that fits as well as the turns do, if there is one.
    disc, order
        Those of the moments.
    """

    folds: int
    indices: dict[int, float]
    is_round: bool
    mirror: Axis | None
    disc: Disc
    order: int

    @property
    def asymmetry(self) -> float:
        """The index of `folds`, or the lowest one where `folds` is 1."""
        return self.indices.get(self.folds, min(self.indices.values()))

    @property
    def group(self) -> str:
        """Such as "C5" for turns alone, "D5" for turns and mirrors, or "round"."""
        return "round" if self.is_round else f"{'D' if self.mirror else 'C'}{self.folds}"

    def _summary(self) -> dict[str, object]:
        facts = {"folds": self.folds, "group": self.group, "asymmetry": self.asymmetry}
        return {**facts, "order": self.order, "disc": self.disc}


def rotational_symmetry(
    image: ArrayLike,
    *,
    order: int | None = None,
    disc: Disc | None = None,
    mask: ArrayLike | None = None,
    max_folds: int | None = None,
    refine: bool | None = None,
    channel_axis: int | None = None,
) -> RotationalSymmetry:
    """Measure the k-fold symmetry of a picture for each k, and choose the best.

    Parameters
    ----------
    image, mask, channel_axis
        As for `symmetry_axis`.
    order
        The highest order of the moments. Default: as for `symmetry_axis`, or as high as the folds
        need.
    disc
        Default: around the object, or in a photograph around what repeats most clearly.
    max_folds
        The largest k. Default: `order` if that is given, and else 128.
    refine
        Whether to move the disc to the best centre. Default: only if `disc` is not given.

    Examples
    --------
    >>> y, x = np.mgrid[-40:41, -40:41]
    >>> flower = np.hypot(x, y) < 24 + 6 * np.cos(5 * np.arctan2(y, x))
    >>> result = rotational_symmetry(flower)
    >>> result.folds, result.group
    (5, 'D5')
    """
    shift = disc is None if refine is None else check_flag(refine, "refine")
    if max_folds is not None:
        max_folds = check_integer(max_folds, "max_folds", 2, MAX_ORDER)
    given = locate(check_scene(image, mask, channel_axis), disc, order)
    finest = order or min(int(2 * given.disc.radius), MAX_ORDER)
    if (max_folds or 2) > finest:
        remedy = "raise the order" if order else "the disc has too few pixels"
        raise ValueError(f"order {finest} cannot see {max_folds or 2} folds; {remedy}")
    crop = given.crop(given.disc, MAX_SHIFT if shift else 0.0)
    most = max_folds or order or min(finest, MOST_TEETH)
    count = count_repeats(given, crop, most, shift, shift and disc is None and not given.found)
    if (
        count.folds > 1
        and count.likeness < _ROUGH
        and _is_round(crop, max(given.order, 2 * count.folds))
    ):
        count = Count(1, given.disc, 0.0)  # the steps of a jagged circle repeat too
    if order is None:
        # A function of order p with q near p lies at the very rim, outside the object.
        needed = 6 + 5 * count.folds // 4 if count.folds > 0.75 * given.order else given.order
        given = replace(given, order=min(max(needed, max_folds or 0), finest))
    choices = np.arange(2, (max_folds or given.order) + 1)
    if shift:
        given = _centered(given, crop, count, choices)
    return _measured(given, count, choices)


def _measured(given: SymmetryInput, count: Count, choices: Integers) -> RotationalSymmetry:
    disc, order = given.disc, given.order
    crop = given.crop(disc)
    # Without holes, the turns and the mirror see the same moments and the same noise.
    line = Precision(fit_through_center(given, crop, None)) if crop.hole_weights is None else None
    raw, noise, spread = _shares(crop, order, choices, line)
    slack = pixel_share(order, crop.disc.radius) + 3 * spread
    left = np.maximum(raw - noise[:-1], 0)
    folds = count.folds if count.is_toothed else int(_choose(left, choices, slack, count.folds))
    is_round = folds == 1 and bool(left[-1] <= slack)
    indices = {
        k: corrected_index(raw[place], noise[place], noise[-1])
        for place, k in enumerate(choices.tolist())
    }
    if folds > 1 and crop.hole_weights is not None:
        crop = _completed(crop, crop.disc, folds)
    axis = axis_of(line or Precision(fit_through_center(given, crop, None)))
    unmirrored = axis.asymmetry**2 * (1 - noise[-1]) if axis.is_distinct else math.inf
    # The wings of a butterfly repeat as roughly as petals do, but a mirror fits it far better.
    if folds > 2 and count.likeness < _ROUGH and unmirrored + slack < _BILATERAL * left[folds - 2]:
        folds = 1
    allowed = _TOLERANCE * left[-1]
    if folds > 1:  # as well as the turns fit, which leave more where petals differ
        allowed = max(min(allowed, 2 * left[folds - 2]), min(2 * allowed, left[folds - 2] / 2))
    mirrors = not is_round and unmirrored <= allowed + slack
    mirror = Axis(axis.angle, disc, axis.score) if mirrors else None
    return RotationalSymmetry(folds, indices, is_round, mirror, disc, order)


def best_folds(values: Floats, order: int, radii: Floats, max_folds: int) -> tuple[Any, Floats]:
    """`folds` and `asymmetry` for moments (objects, count), not corrected for noise."""
    choices, varying = np.arange(2, max_folds + 1), values[:, 1:]
    energies = (varying / np.maximum(np.abs(varying).max(axis=1, keepdims=True), 1e-300)) ** 2
    q = np.arange(order + 1)
    spectra = energies @ (np.abs(zernike_indices(order)[1][1:, None]) == q)
    spectra /= np.maximum(spectra.sum(axis=1, keepdims=True), 1e-300)
    shares = np.minimum(spectra @ (q[:, None] % np.append(choices, order + 1) != 0), 1.0)
    slack, doubt = pixel_share(order, radii), np.where(choices > 2, _OUTLINE_DOUBT, 0.0)
    folds = _choose(
        shares, choices, slack, most_repeats(likeness(spectra, max_folds, slack, doubt))
    )
    of_best = shares[np.arange(len(folds)), np.maximum(folds - 2, 0)]
    return folds, np.sqrt(np.where(folds > 1, of_best, shares[:, :-1].min(axis=1)))


def _forbidden(order: int, choices: Integers) -> Booleans:
    """(choices + 1, count): the moments that each k forbids, then all with q != 0."""
    return zernike_indices(order)[1] % np.append(choices, order + 1)[:, None] != 0


def _choose(shares: Floats, choices: Integers, slack: Any, repeats: Any) -> Integers:
    """The best k from the shares (..., choices + 1) of the energy that `_forbidden` marks, given
    the number of `repeats` that are only alike."""
    left, not_round, slack = shares[..., :-1], shares[..., -1:], np.asarray(slack)[..., None]
    allowed = np.minimum(_TOLERANCE * not_round, 2 * left.min(axis=-1, keepdims=True))
    # Allow for noise and pixel error, up to a quarter of the energy with q != 0.
    left = left - np.minimum(slack, 0.25 * not_round)
    fits = (left <= allowed) & (not_round - shares[..., :-1] > slack)
    fitting = np.where(fits, choices, 1).max(axis=-1)
    # Any long thing fits a half turn roughly, so more is asked of that.
    is_exact = (fits & (left <= np.where(choices > 2, _EXACT, _EXACT / 3) * not_round)).any(axis=-1)
    repeats = np.where((not_round > slack)[..., 0], repeats, 1)
    return np.where(is_exact | ((repeats == 1) & (fitting > 2)), fitting, repeats)


def _completed(crop: DiscCrop, disc: Disc, folds: int) -> DiscCrop:
    """The crop with its holes filled so that they add nothing to the asymmetry of `folds`."""
    steps = np.linspace(1, folds - 1, min(folds - 1, _MOST_TURNS)).round()
    pixels = crop.pixels - np.average(crop.pixels, (1, 2), crop.weights(disc), keepdims=True)
    filled, trust, circle = pixels.copy(), crop.hole_weights, (*disc.center, disc.radius)
    turns = as_input(np.append(0, 2 * math.pi / folds * steps))
    fill_by_turns(as_input(pixels), as_input(np.asarray(trust)), circle, turns, filled)
    return replace(crop, pixels=filled, observed=None, hole_weights=None)


def _misfits(crop: DiscCrop, disc: Disc, order: int, folds: Integers) -> Iterator[Floats]:
    """For each k, the moments that it forbids, over the norm of all that were observed."""
    values, norm = unit_length(crop.moments(disc, order))
    q = zernike_indices(order)[1]
    for k in folds.tolist():
        if crop.hole_weights is not None and norm:
            values = _completed(crop, disc, k).moments(disc, order) / norm
        yield values * (q % k != 0)


def _raw_shares(crop: DiscCrop, order: int, folds: Integers) -> Floats:
    return np.array([np.vdot(part, part) for part in _misfits(crop, crop.disc, order, folds)])


def _is_round(crop: DiscCrop, order: int) -> bool:
    share = _raw_shares(crop, order, np.array([order + 1]))[0]
    return bool(share <= pixel_share(order, crop.disc.radius))


def _shares(
    crop: DiscCrop, order: int, choices: Integers, line: Precision | None
) -> tuple[Floats, Floats, float]:
    """(The share of the energy in each row of `_forbidden`; the share due to noise in each row,
    then in all moments; the standard deviation of that last share)."""
    disc, folds = crop.disc, np.append(choices, order + 1)
    if line is None:
        weights, norm = crop.weights(disc), unit_length(crop.moments(disc, order))[1]
        noise = whiten_noise(crop, weights)
        gains = noise_gains(weights, disc, order) * noise.gap_factor
    else:
        norm, noise, gains = line.norm, line.noise, line.gains
    traces = np.append(_forbidden(order, choices) @ gains, gains[1:].sum())
    if line is None:
        # Of the k images of a pixel, those that were seen count, less one for their mean.
        seen = weights.sum() / replace(crop, hole_weights=None).weights(disc).sum()
        traces[:-1] *= (folds * seen - 1 + (1 - seen) ** folds) / ((folds - 1) * seen)
    in_noise = traces * (noise.typical / norm) ** 2 if norm else 0 * traces
    # The estimate of the noise is uncertain too, and a median is less precise than a mean.
    scatter = math.sqrt(2.5 / len(gains) + 4 / max(noise.freedom, 1.0))
    return _raw_shares(crop, order, folds), in_noise, float(in_noise[-1]) * scatter


def _centered(
    given: SymmetryInput, crop: DiscCrop, count: Count, choices: Integers
) -> SymmetryInput:
    """With the disc where the repeats were counted, or where the most promising k fits best."""
    order, (row, column) = min(given.order, DEFAULT_ORDER), crop.disc.center
    start = np.subtract(count.disc.center, given.disc.center) / crop.factor
    if count.folds > 1:
        is_near = np.hypot(*start) < 0.9 * MAX_SHIFT * crop.disc.radius
        is_near &= count.disc.radius > 0.8 * given.disc.radius
        if count.folds > 0.75 * order or count.likeness < _REGULAR or not is_near:
            return replace(given, disc=count.disc)
        promising = np.array([count.folds])
    else:
        # Any divisor of the true k leads to the same centre. By chance the share is 1 - 1/k.
        start, choices = np.zeros(2), choices[choices <= order]
        promising = choices[[np.argmin(_raw_shares(crop, order, choices) / (1 - 1 / choices))]]

    def moved(point: Floats) -> Disc:
        return Disc((row + start[0] + point[0], column + start[1] + point[1]), crop.disc.radius)

    limit = MAX_SHIFT * crop.disc.radius
    moving, forbidden = MovingMoments(crop, order), zernike_indices(order)[1] % promising != 0

    def whole(point: Floats) -> Floats:
        return (moving.slopes(moved(point))[:3] * forbidden).reshape(3, -1)

    holed = by_differences(lambda point: next(_misfits(crop, moved(point), order, promising)))
    misfit = whole if crop.hole_weights is None else holed
    point, _ = descend(misfit, np.add.outer(-start, [-limit, limit]), moving.longest_step)
    if np.hypot(*(start + point)) >= limit:  # no minimum within reach
        return replace(given, disc=count.disc) if count.folds > 1 else given
    return replace(given, disc=given.moved(crop.in_picture(moved(point).center)))
