"""Whether a picture departs from mirror symmetry by more than its noise explains."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import check_integer, check_number
from zwidgets.display import Result
from zwidgets.geometry import Disc
from zwidgets.solver.gram import Gram
from zwidgets.symmetry.axis import Axis, axis_of
from zwidgets.symmetry.cropping import check_flag, check_picture, locate
from zwidgets.symmetry.pairs import MAX_MATRIX_ORDER, antisymmetric_part
from zwidgets.symmetry.precision import WEAK, Precision
from zwidgets.symmetry.search import best_fit, crop_for_search, fit_at_angle
from zwidgets.symmetry.whitening import CORRELATED, NOISELESS

_DEFAULT_ORDER = 10  # higher orders add mostly noise, which lowers the test's power
_BEYOND_DOUBT = 1e-4  # a p-value this low is reported despite correlated noise or a weak axis


@dataclass(frozen=True, eq=False, repr=False)
class SymmetryTest(Result):
    """The outcome of a test of mirror symmetry.

    Attributes
    ----------
    p_value
        The chance that noise makes a symmetric picture look at least this asymmetric. None where
        it cannot be trusted.
    caveat
        Why there is no p-value; empty where there is.
    strength
        For `Mirror`: the share of the asymmetric part that is noise, whose removal brings the
        picture closest to the truth. None without a p-value.
    statistic
        The energy of the asymmetric part over that of the noise: about `dof` under symmetry.
    dof, noise_dof
        The degrees of freedom of the F distribution of `statistic / dof`.
    noise
        The standard deviation per pixel that the test used. Texture raises it, which makes the
        test cautious. It refers to blocks of pixels on a disc over 192 pixels in radius.
    axis
        The line that was tested.
    order
        The highest order of the moments that were tested.
    """

    p_value: float | None
    caveat: str
    strength: float | None
    statistic: float
    dof: int
    noise_dof: float
    noise: float
    axis: Axis
    order: int

    def _summary(self) -> dict[str, object]:
        facts = {"p_value": self.p_value, "strength": self.strength, "order": self.order}
        line = {"degrees": math.degrees(self.axis.angle), "disc": self.axis.disc}
        return {**facts, **line, **({"caveat": self.caveat} if self.caveat else {})}


def symmetry_test(
    image: ArrayLike,
    *,
    order: int | None = None,
    disc: Disc | None = None,
    mask: ArrayLike | None = None,
    axis: Axis | float | None = None,
    refine: bool = True,
    channel_axis: int | None = None,
) -> SymmetryTest:
    """Test whether a picture is a mirror-symmetric one plus independent noise.

    Parameters
    ----------
    image
        One picture, (rows, columns) or with a colour axis. NaN means missing.
    order
        The highest order tested, from 3 to 40. Default: 10. Higher orders see finer asymmetry, but
        need more of it.
    disc, mask, channel_axis
        As for `symmetry_axis`, but the default disc never comes from `find_axes`.
    axis
        A line known beforehand: an angle in radians, or an `Axis`, which brings its disc.
        Default: the best line, with the test allowing for the search.
    refine
        Whether the line may move across itself. Without that, a centre that is a tenth of a pixel
        off counts as asymmetry.

    Examples
    --------
    >>> import zwidgets as zw
    >>> image = zw.samples.butterfly(64) + np.random.default_rng(0).normal(0, 0.02, (64, 64))
    >>> symmetry_test(image).p_value > 0.05
    True
    >>> image[20:28, 38:46] += 0.2
    >>> symmetry_test(image).p_value < 0.001
    True
    """
    shift = check_flag(refine, "refine")
    if order is not None:
        order = check_integer(order, "order", 3, MAX_MATRIX_ORDER)
    if isinstance(axis, Axis):
        disc, axis = disc or axis.disc, axis.angle
    angle = None if axis is None else check_number(axis, "axis")
    given = locate(check_picture(image, mask, channel_axis), disc, order)
    if order is None:
        given = replace(given, order=min(max(given.order, 3), _DEFAULT_ORDER))
    if angle is None:
        fit = best_fit(given, crop_for_search(given, shift), None, shift)
        return _test(Precision(fit), axis_of(fit))
    fit = fit_at_angle(given, angle % math.pi, shift)
    return _test(Precision(fit, is_turned=False), Axis(fit.angle, fit.disc, axis_of(fit).score))


def _test(precision: Precision, axis: Axis) -> SymmetryTest:
    from scipy.special import fdtrc

    noise, order = precision.noise, precision.fit.order
    if not noise.levels.size or not precision.norm:
        return SymmetryTest(None, NOISELESS, None, 0.0, 0, 0.0, 0.0, axis, order)
    statistic, dof = _wald_statistic(precision)
    level = math.hypot(*noise.levels) / math.sqrt(noise.whitening.shape[1])
    freedom = noise.freedom * len(noise.levels)
    bound = precision.noise_bound
    if dof < 1:
        return SymmetryTest(None, WEAK, None, statistic, 0, freedom, level, axis, order)
    p_value = float(fdtrc(dof, freedom, statistic / bound / dof))
    if p_value > _BEYOND_DOUBT:
        weak = precision.is_turned and precision.is_weak
        if caveat := CORRELATED if bound > 1 else WEAK if weak else "":
            return SymmetryTest(None, caveat, None, statistic, dof, freedom, level, axis, order)
    statistic, level = statistic / bound, level * math.sqrt(bound)
    strength = dof / max(statistic, dof)
    return SymmetryTest(p_value, "", strength, statistic, dof, freedom, level, axis, order)


def _wald_statistic(precision: Precision) -> tuple[float, int]:
    """v' V^-1 v for the antisymmetric part v, minimised over the line's estimated parameters."""
    fit, noise = precision.fit, precision.noise
    disc = fit.crop.disc
    covariance = Gram(precision.weights**2, disc, fit.order).matrix()
    for _ in range(2):
        covariance = antisymmetric_part(covariance, fit.order, fit.angle).T
    variances, directions = np.linalg.eigh(covariance * noise.gap_factor / disc.radius**2)
    # Drop the directions that the window nearly hides: whitening would amplify their aliasing.
    seen = variances > max(0.1 * variances[-1], 0.0)
    whitening = directions[:, seen] / np.sqrt(variances[seen])
    part = fit.crop.antisymmetric_moments(precision.weights, fit.order, fit.angle)
    part = (noise.whitening @ part @ whitening).ravel()
    slopes = noise.whitening * precision.norm @ precision.derivatives[0] @ whitening
    slopes = slopes.reshape(len(slopes), part.size).T
    step, _, fitted, _ = np.linalg.lstsq(slopes, part, rcond=1e-8)
    part -= slopes @ step
    return float(part @ part), part.size - int(fitted)
