"""Rotational symmetry. A picture with k folds has only moments whose q is a multiple of k."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import Booleans, Floats, Integers, check_integer
from zwidgets.display import Result
from zwidgets.geometry import Disc
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.gram import Gram
from zwidgets.symmetry.axis import Axis, axis_of
from zwidgets.symmetry.cropping import (
    DEFAULT_ORDER,
    MAX_SHIFT,
    DiscCrop,
    SymmetryInput,
    check_flag,
    check_picture,
    locate,
)
from zwidgets.symmetry.curve import pixel_share
from zwidgets.symmetry.descent import descend
from zwidgets.symmetry.masked_curve import normal_equations
from zwidgets.symmetry.pairs import MAX_MATRIX_ORDER, noise_gains, unit_length
from zwidgets.symmetry.precision import corrected_index
from zwidgets.symmetry.search import fit_through_center
from zwidgets.symmetry.whitening import whiten_noise

_TOLERANCE = 0.1  # of the energy with q != 0: the most that a symmetry may leave unexplained


@dataclass(frozen=True, eq=False, repr=False)
class RotationalSymmetry(Result):
    """How nearly a picture is unchanged by a k-th of a turn.

    Attributes
    ----------
    folds
        The best k: the largest that fits about as well as any. It is 1 if none leaves less than a
        tenth of the energy that is not round, and for a round object.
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
    image, order, disc, mask, channel_axis
        As for `symmetry_axis`. With missing pixels the order may be at most 40.
    max_folds
        The largest k. Default: the order, beyond which the moments cannot see.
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
    given = locate(check_picture(image, mask, channel_axis), disc, order)
    order = given.order
    if (max_folds or 2) > order:
        raise ValueError(f"order {order} cannot see {max_folds or 2} folds; raise the order")
    choices = np.arange(2, (max_folds or order) + 1)
    disc = _best_center(given, choices) if shift else given.disc
    crop = given.crop(disc)
    raw, noise, spread = _shares(crop, order, choices)
    slack = pixel_share(order, crop.disc.radius) + 3 * spread
    left = np.maximum(raw - noise[:-1], 0)
    folds, is_round = int(_choose(left, choices, slack)), bool(left[-1] <= slack)
    indices = {
        k: corrected_index(raw[place], noise[place], noise[-1])
        for place, k in enumerate(choices.tolist())
    }
    axis = axis_of(fit_through_center(replace(given, disc=disc), crop, None))
    allowed = min(_TOLERANCE * left[-1], 2 * left[folds - 2] if folds > 1 else math.inf) + slack
    mirrors = not is_round and axis.is_distinct and axis.asymmetry**2 * (1 - noise[-1]) <= allowed
    mirror = Axis(axis.angle, disc, axis.score) if mirrors else None
    return RotationalSymmetry(folds, indices, is_round, mirror, disc, order)


def best_folds(values: Floats, order: int, radii: Floats, max_folds: int) -> tuple[Any, Floats]:
    """`folds` and `asymmetry` for moments (objects, count), not corrected for noise."""
    choices, varying = np.arange(2, max_folds + 1), values[:, 1:]
    energies = (varying / np.maximum(np.abs(varying).max(axis=1, keepdims=True), 1e-300)) ** 2
    totals = np.maximum(energies.sum(axis=1, keepdims=True), 1e-300)
    shares = np.minimum(energies @ _forbidden(order, choices)[:, 1:].T / totals, 1.0)
    folds = _choose(shares, choices, pixel_share(order, radii))
    of_best = shares[np.arange(len(folds)), np.maximum(folds - 2, 0)]
    return folds, np.sqrt(np.where(folds > 1, of_best, shares[:, :-1].min(axis=1)))


def _forbidden(order: int, choices: Integers) -> Booleans:
    """(choices + 1, count): the moments that each k forbids, then all with q != 0."""
    return zernike_indices(order)[1] % np.append(choices, order + 1)[:, None] != 0


def _choose(shares: Floats, choices: Integers, slack: Any) -> Integers:
    """The best k from the shares (..., choices + 1) of the energy that `_forbidden` marks."""
    left, not_round, slack = shares[..., :-1], shares[..., -1:], np.asarray(slack)[..., None]
    allowed = np.minimum(_TOLERANCE * not_round, 2 * left.min(axis=-1, keepdims=True))
    # Allow for noise and pixel error, up to a quarter of the energy with q != 0.
    fits = (left <= allowed + np.minimum(slack, 0.25 * not_round)) & (not_round - left > slack)
    return np.where(fits, choices, 1).max(axis=-1)


def _misfits(crop: DiscCrop, disc: Disc, order: int, forbidden: Booleans) -> Floats:
    """(symmetries, channels, count): vectors whose squared lengths are the unexplained shares."""
    if crop.hole_weights is None:
        return unit_length(crop.moments(disc, order))[0] * forbidden[:, None]
    from scipy.linalg import solve_triangular

    if order > MAX_MATRIX_ORDER:
        raise ValueError(
            f"order must be at most {MAX_MATRIX_ORDER} with missing pixels, got {order}"
        )
    matrix, sides, _ = normal_equations(crop, disc, order)
    factor = np.linalg.cholesky(matrix)
    gaps = [
        sides.T - matrix[:, kept] @ np.linalg.solve(matrix[np.ix_(kept, kept)], sides.T[kept])
        for kept in ~forbidden
    ]
    return np.array([solve_triangular(factor, gap, lower=True).T for gap in gaps])


def _shares(crop: DiscCrop, order: int, choices: Integers) -> tuple[Floats, Floats, float]:
    """(The share of the energy in each row of `_forbidden`; the share due to noise in each row,
    then in all moments; the standard deviation of that last share)."""
    disc, forbidden = crop.disc, _forbidden(order, choices)
    raw = np.sum(_misfits(crop, disc, order, forbidden) ** 2, axis=(1, 2))
    weights = crop.weights(disc)
    noise = whiten_noise(crop, weights)
    if crop.hole_weights is None:
        norm = unit_length(crop.moments(disc, order))[1]
        gains = noise_gains(weights, disc, order)
        traces = np.append(forbidden @ gains, gains[1:].sum())
    else:
        matrix, _, norm = normal_equations(crop, disc, order)
        covariance = Gram(weights**2, disc, order).matrix() * noise.gap_factor / disc.radius**2
        places = [np.ix_(kept, kept) for kept in (*~forbidden, np.ones(len(matrix), dtype=bool))]
        fitted = np.array([np.linalg.solve(matrix[at], covariance[at]).trace() for at in places])
        traces = np.append(fitted[-1] - fitted[:-1], fitted[-1])
    in_noise = traces * (noise.typical / norm) ** 2 if norm else 0 * traces
    # The estimate of the noise is uncertain too, and a median is less precise than a mean.
    scatter = math.sqrt(2.5 / forbidden.shape[1] + 4 / max(noise.freedom, 1.0))
    return raw, in_noise, float(in_noise[-1]) * scatter


def _best_center(given: SymmetryInput, choices: Integers) -> Disc:
    """The disc, moved to where the most promising k fits best."""
    crop = given.crop(given.disc, MAX_SHIFT)
    # With holes every step is a dense fit, and the usual order finds the centre as well.
    order = given.order if crop.hole_weights is None else min(given.order, DEFAULT_ORDER)
    (row, column), radius = crop.disc.center, crop.disc.radius
    forbidden = _forbidden(order, choices)
    shares = np.sum(_misfits(crop, crop.disc, order, forbidden) ** 2, axis=(1, 2))
    # Any divisor of the true k leads to the same centre. A random picture has the share 1 - 1/k.
    promising = forbidden[[np.argmin(shares[:-1] / (1 - 1 / choices))]]

    def moved(point: Floats) -> Disc:
        return Disc((row + point[0], column + point[1]), radius)

    limit = np.full(2, MAX_SHIFT * radius)
    point, _ = descend(lambda at: _misfits(crop, moved(at), order, promising), -limit, limit)
    if np.hypot(*point) >= limit[0]:  # no minimum within reach
        return given.disc
    return given.moved(crop.in_picture(moved(point).center))
