"""Zernike moments by regression: Pawlak, Panesar and Korytkowski (2020), sections 4 and 5."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import Floats, Shape, check_number
from zwidgets.display import Result
from zwidgets.fitting.options import Graded, Ridge, Symmetry
from zwidgets.fitting.preparation import PreparedFit, prepare
from zwidgets.geometry import Disc
from zwidgets.moments.zernike import ZernikeMoments
from zwidgets.solver import tuning
from zwidgets.solver.least_squares import least_squares
from zwidgets.solver.problem import Problem
from zwidgets.solver.pupil_fit import unpenalized
from zwidgets.solver.system import MAX_DENSE, Solution, System


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """The result of `fit`.

    Attributes
    ----------
    moments
        The estimated moments; with `psf=`, those of the sharp picture.
    penalty, symmetry
        As resolved: they hold the amount and the axis that were used.
    """

    moments: ZernikeMoments
    penalty: Graded | Ridge | None
    symmetry: Symmetry
    _prepared: PreparedFit = field(repr=False)
    _amount: float = field(repr=False)

    def reconstruct(self, shape: Shape | None = None) -> Floats:
        """The fitted picture, holes included, on its own grid or on one of `shape`."""
        return self.moments.reconstruct(shape=shape)

    @cached_property
    def residual(self) -> Floats:
        """The picture less the fit (blurred, with `psf=`); zero where pixels were not used."""
        problem, moments = self._prepared.problem, self.moments
        solution = problem.from_moments(moments.values.reshape(problem.right.shape))
        residual = problem.residual(solution)
        residual *= problem.scale
        if residual.shape[1:] != moments.shape:
            spans = zip(problem.window, moments.shape, strict=True)
            residual = np.pad(residual, [(0, 0), *((s.start, size - s.stop) for s, size in spans)])
        return moments.laid_out(residual)

    @cached_property
    def dof(self) -> float:
        """Degrees of freedom per channel: the trace of the map from the pixels to their fit.

        It is exact up to order 43, and a seeded estimate within about 0.5% above that, or where a
        large picture has a `psf`.
        """
        return self._system().degrees_of_freedom()

    @cached_property
    def noise(self) -> float:
        """A robust estimate of the noise's standard deviation in a pixel of weight 1."""
        problem = self._prepared.problem
        return problem.noise.level * problem.scale

    def bias(self, truth: ZernikeMoments | None = None) -> ZernikeMoments:
        """The expected estimate less the true moments: equation (33).

        Parameters
        ----------
        truth
            The true moments, of the same order and layout. Default: this fit's own.
        """
        truth = self.moments if truth is None else truth
        if not isinstance(truth, ZernikeMoments) or truth.values.shape != self.moments.values.shape:
            raise ValueError(f"truth must be like {self.moments!r}, got {truth!r}")
        problem = self._prepared.problem
        model = problem.model
        values = truth._values_for(0.0).reshape(problem.right.shape) / problem.scale
        expected = self._system().solve(model.gram(model.to_frame(values))).values
        bias = (model.from_frame(expected) - values) * problem.scale
        return replace(self.moments, values=bias.reshape(truth.values.shape))

    def covariance(self, noise: float | None = None) -> Floats:
        """The covariance matrix of one channel's `moments.values`: equations (29) and (34).

        Parameters
        ----------
        noise
            The standard deviation in a pixel of weight 1. Default: the estimate `noise`.
        """
        model = self._prepared.problem.model
        sigma = check_number(self.noise if noise is None else noise, "noise", 0, 1e150)
        if model.count > MAX_DENSE:
            raise ValueError(
                f"the covariance of {model.count} moments is past the limit of {MAX_DENSE}; "
                "use a lower order"
            )
        turned = model.from_frame(model.from_frame(self._system().covariance()).T)
        return turned * (sigma / model.disc.radius) ** 2

    def _system(self) -> System:
        return self._prepared.problem.system(self._prepared.penalty.at(self._amount))

    def _summary(self) -> dict[str, object]:
        facts = {"order": self.moments.order, "disc": self.moments.disc, "penalty": self.penalty}
        return facts | ({"symmetry": self.symmetry} if self.symmetry else {})


def fit(
    image: ArrayLike,
    order: int,
    *,
    disc: Disc | None = None,
    mask: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    penalty: Graded | Ridge | None = Graded(),  # noqa: B008 - frozen
    symmetry: Symmetry = None,
    psf: ArrayLike | None = None,
    channel_axis: int | None = None,
    start: Fit | None = None,
) -> Fit:
    """Fit a Zernike series to the pixel centres, through noise, holes and blur.

    Parameters
    ----------
    image
        (..., rows, columns). NaN means missing. Channels, and the pictures of a stack, share one
        penalty.
    order
        The highest degree p, up to 500.
    disc
        Default: the round or annular pupil that NaN or the mask marks, if there is one; else the
        inscribed disc. With `symmetry`, that of the axis or of the object. Any part of it beyond
        the picture is missing.
    mask
        (rows, columns); True for the pixels to use.
    weights
        (rows, columns); each pixel's weight, ideally the inverse of its noise variance.
    penalty
        `Graded`, `Ridge`, or None for plain least squares, which is refused where the order is too
        high for the pixels. On a pupil the default becomes `Graded(0)` where that is better.
    symmetry
        A `Mirror`, a `Rotation`, or one of each for dihedral symmetry.
    psf
        The blur to undo, centred at index `size // 2` of each axis. It is scaled to sum to 1.
    channel_axis
        The colour axis, if there is one.
    start
        An earlier, similar fit to start from, which saves time under a slider.

    Examples
    --------
    >>> x, y = Disc.inscribed((32, 32)).coordinates((32, 32))
    >>> defocus = np.sqrt(3) * (2 * (x**2 + y**2) - 1)
    >>> annulus = fit(defocus, 6, mask=x**2 + y**2 > 0.4**2, penalty=None)
    >>> round(float(annulus.moments.coefficients("noll")[4]), 9)
    1.0
    """
    if not isinstance(start, Fit | None):
        raise TypeError(f"start must be an earlier result of fit, got {type(start).__name__}")
    prepared = prepare(
        image,
        order,
        disc=disc,
        mask=mask,
        weights=weights,
        penalty=penalty,
        symmetry=symmetry,
        psf=psf,
        channel_axis=channel_axis,
    )
    problem, guess = prepared.problem, None
    amount = penalty.alpha if isinstance(penalty, Graded) else penalty.lam if penalty else 0.0
    if amount is None:
        amount, guess = tuning.choose_by_risk(problem, prepared.penalty)
    elif amount == "rule":
        amount = tuning.choose_by_rule(problem)
    elif isinstance(amount, str):
        amount = tuning.choose_by_cross_validation(problem, prepared.penalty)

    system = problem.system(prepared.penalty.at(amount))
    if amount == 0:
        values = least_squares(problem, system)
    else:
        solution = system.solve(problem.right, guess or _guess(problem, system, start))
        values = solution.values
        if prepared.pupil and penalty == Graded():
            # Without an outer rim this may be a photograph, whose hole is there to be filled.
            hole = prepared.pupil.obscuration if prepared.pupil.has_rim else 0.0
            plain = unpenalized(problem, prepared.penalty, amount, solution, hole)
            if plain is not None:
                amount, values = 0.0, plain
    resolved = None if penalty is None else type(penalty)(amount)
    return Fit(prepared.moments(values), resolved, prepared.symmetry, prepared, amount)


def _guess(problem: Problem, system: System, start: Fit | None) -> Solution | None:
    """The earlier fit's moments, cut or padded to this order, if they suit these pictures."""
    if start is None or len(start._prepared.problem.right) != len(problem.right):
        return None
    if not 0.1 < start._prepared.problem.scale / problem.scale < 10:
        return None
    earlier = start.moments.values.reshape(len(problem.right), -1)[:, : problem.model.count]
    missing = problem.model.count - earlier.shape[1]
    return system.start_at(problem.from_moments(np.pad(earlier, [(0, 0), (0, missing)])))
