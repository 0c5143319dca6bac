"""Rotational symmetry. A picture with k folds has only moments whose q is a multiple of k."""

import math
from dataclasses import dataclass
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
from zwidgets.symmetry.curve import pixel_share
from zwidgets.symmetry.descent import descend
from zwidgets.symmetry.masked_curve import normal_equations
from zwidgets.symmetry.pairs import MAX_MATRIX_ORDER, noise_gains, unit_length
from zwidgets.symmetry.precision import corrected_index
from zwidgets.symmetry.scene import DEFAULT_ORDER, Scene
from zwidgets.symmetry.search import line_in_scene
from zwidgets.symmetry.subject import MAX_SHIFT, Subject, check_flag, check_subject
from zwidgets.symmetry.whitening import measure_noise

_TOLERANCE = 0.1  # the share of the energy that is not round which a symmetry may leave over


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
    subject = check_subject(image, order, disc, mask, channel_axis)
    order = subject.order
    if (max_folds or 2) > order:
        raise ValueError(f"order {order} cannot see {max_folds or 2} folds; raise the order")
    choices = np.arange(2, (max_folds or order) + 1)
    disc = _best_center(subject, choices) if shift else subject.disc
    scene = subject.scene(disc)
    raw, noise, spread = _shares(scene, order, choices)
    slack = pixel_share(order, scene.disc.radius) + 3 * spread
    left = np.maximum(raw - noise[:-1], 0)
    folds, is_round = int(_choose(left, choices, slack)), bool(left[-1] <= slack)
    indices = {
        k: corrected_index(raw[place], noise[place], noise[-1])
        for place, k in enumerate(choices.tolist())
    }
    axis = axis_of(line_in_scene(disc, scene, order, None, None))
    allowed = min(_TOLERANCE * left[-1], 2 * left[folds - 2] if folds > 1 else math.inf) + slack
    mirrors = not is_round and axis.is_distinct and axis.asymmetry**2 * (1 - noise[-1]) <= allowed
    mirror = Axis(axis.angle, disc, axis.score) if mirrors else None
    return RotationalSymmetry(folds, indices, is_round, mirror, disc, order)


def rotation_indices(values: Floats, order: int, max_folds: int = 8) -> Floats:
    """(objects, max_folds - 1): the index of each k from 2, for moments (objects, count).

    Nothing is checked, and nothing is corrected for noise.
    """
    return np.sqrt(_raw_shares(values, order, np.arange(2, max_folds + 1))[:, :-1])


def best_folds(values: Floats, order: int, radii: ArrayLike, max_folds: int = 8) -> Integers:
    """The best k of each object, or 1, as `rotational_symmetry` chooses it. Radii are in pixels."""
    choices = np.arange(2, max_folds + 1)
    slack = pixel_share(order, np.asarray(radii, dtype=np.float64))
    return _choose(_raw_shares(values, order, choices), choices, slack)


def _broken(order: int, choices: Integers) -> Booleans:
    """(choices + 1, count): the moments that each k forbids, then those that roundness does."""
    return zernike_indices(order)[1] % np.append(choices, order + 1)[:, None] != 0


def _raw_shares(values: Floats, order: int, choices: Integers) -> Floats:
    varying = values[:, 1:]
    energies = (varying / np.maximum(np.abs(varying).max(axis=1, keepdims=True), 1e-300)) ** 2
    totals = np.maximum(energies.sum(axis=1, keepdims=True), 1e-300)
    return np.minimum(energies @ _broken(order, choices)[:, 1:].T / totals, 1.0)


def _choose(shares: Floats, choices: Integers, slack: Any) -> Integers:
    """The best k from the shares (..., choices + 1) of the energy that `_broken` marks."""
    left, not_round, slack = shares[..., :-1], shares[..., -1:], np.asarray(slack)[..., None]
    allowed = np.minimum(_TOLERANCE * not_round, 2 * left.min(axis=-1, keepdims=True))
    # The slack excuses noise and pixels, but never the loss of the pattern itself.
    fits = (left <= allowed + np.minimum(slack, 0.25 * not_round)) & (not_round - left > slack)
    return np.where(fits, choices, 1).max(axis=-1)


def _misfits(scene: Scene, disc: Disc, order: int, broken: Booleans) -> Floats:
    """(symmetries, channels, count): vectors whose squared lengths are the shares left over."""
    if scene.trust is None:
        return unit_length(scene.moments(disc, order))[0] * broken[:, None]
    from scipy.linalg import solve_triangular

    if order > MAX_MATRIX_ORDER:
        raise ValueError(
            f"order must be at most {MAX_MATRIX_ORDER} with missing pixels, got {order}"
        )
    matrix, sides, _ = normal_equations(scene, disc, order)
    factor = np.linalg.cholesky(matrix)
    gaps = [
        sides.T - matrix[:, kept] @ np.linalg.solve(matrix[np.ix_(kept, kept)], sides.T[kept])
        for kept in ~broken
    ]
    return np.array([solve_triangular(factor, gap, lower=True).T for gap in gaps])


def _shares(scene: Scene, order: int, choices: Integers) -> tuple[Floats, Floats, float]:
    """The share of the energy that each symmetry leaves over, the part of each and of the whole
    that is noise, and the standard deviation of the last."""
    disc, broken = scene.disc, _broken(order, choices)
    raw = np.sum(_misfits(scene, disc, order, broken) ** 2, axis=(1, 2))
    weights = scene.weights(disc)
    noise = measure_noise(scene, weights)
    if scene.trust is None:
        norm = unit_length(scene.moments(disc, order))[1]
        gains = noise_gains(weights, disc, order)
        traces = np.append(broken @ gains, gains[1:].sum())
    else:
        matrix, _, norm = normal_equations(scene, disc, order)
        covariance = Gram(weights**2, disc, order).matrix() * noise.thinning / disc.radius**2
        places = [np.ix_(kept, kept) for kept in (*~broken, np.ones(len(matrix), dtype=bool))]
        fitted = np.array([np.linalg.solve(matrix[at], covariance[at]).trace() for at in places])
        traces = np.append(fitted[-1] - fitted[:-1], fitted[-1])
    in_noise = traces * (noise.typical / norm) ** 2 if norm else 0 * traces
    # The estimate of the noise is uncertain too, and a median is less precise than a mean.
    scatter = math.sqrt(2.5 / broken.shape[1] + 4 / max(noise.freedom, 1.0))
    return raw, in_noise, float(in_noise[-1]) * scatter


def _best_center(subject: Subject, choices: Integers) -> Disc:
    """The subject's disc, moved to where the most promising k fits best."""
    scene = subject.scene(subject.disc, MAX_SHIFT)
    # With holes every step is a dense fit, and the usual order finds the centre as well.
    order = subject.order if scene.trust is None else min(subject.order, DEFAULT_ORDER)
    (row, column), radius = scene.disc.center, scene.disc.radius
    broken = _broken(order, choices)
    shares = np.sum(_misfits(scene, scene.disc, order, broken) ** 2, axis=(1, 2))
    # Any divisor of the true k leads to the same centre. Chance alone leaves 1 - 1/k over.
    promising = broken[[np.argmin(shares[:-1] / (1 - 1 / choices))]]

    def moved(point: Floats) -> Disc:
        return Disc((row + point[0], column + point[1]), radius)

    limit = np.full(2, MAX_SHIFT * radius)
    point, _ = descend(lambda at: _misfits(scene, moved(at), order, promising), -limit, limit)
    if np.hypot(*point) >= limit[0]:  # no centre lies near
        return subject.disc
    return subject.moved(scene.in_picture(moved(point)).center)
