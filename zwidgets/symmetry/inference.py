"""Whether a picture departs from mirror symmetry by more than its noise explains."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_scene
from zwidgets.checks import check_integer, check_number
from zwidgets.display import Result
from zwidgets.geometry import Disc
from zwidgets.solver.gram import Gram
from zwidgets.symmetry.axis import Axis, axis_of
from zwidgets.symmetry.cropping import check_flag, locate
from zwidgets.symmetry.intact import robust_fit
from zwidgets.symmetry.mirror_noise import TESTED_ORDER, MirrorNoise, mirror_noise
from zwidgets.symmetry.pairs import MAX_MATRIX_ORDER, antisymmetric_part
from zwidgets.symmetry.precision import WEAK, Precision
from zwidgets.symmetry.search import crop_for_search, fit_at_angle
from zwidgets.symmetry.whitening import NOISELESS

UNDECIDED = "The two halves differ widely, but on so few pixels correlated noise could do that."

# A picture that passes with an index above this has its own detail counted as noise.
_CLEAR, _UNEXPLAINED = 0.01, 0.2
_BEYOND_DOUBT = 1e-4  # a p-value this low is reported despite a weak axis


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
        The standard deviation per pixel that the test used; for correlated noise, that of white
        noise as strong in the tested moments. Texture raises it, which makes the test cautious.
        It refers to blocks of pixels on a disc over 192 pixels in radius.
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
    """Test whether a picture is a mirror-symmetric one plus noise, which may be correlated.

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
    given = locate(check_scene(image, mask, channel_axis), disc, order)
    if order is None:
        given = replace(given, order=min(max(given.order, 3), TESTED_ORDER))
    if angle is None:
        precision = Precision(robust_fit(given, crop_for_search(given, shift), None, shift))
        return _test(precision, axis_of(precision))
    precision = Precision(fit_at_angle(given, angle % math.pi, shift), is_turned=False)
    line = axis_of(precision)
    return _test(precision, Axis(line.angle, line.disc, line.score))


def _test(precision: Precision, axis: Axis) -> SymmetryTest:
    from scipy.special import fdtrc

    fit, order = precision.fit, precision.fit.order
    if not precision.noise.levels.size or not precision.norm:
        return SymmetryTest(None, NOISELESS, None, 0.0, 0, 0.0, 0.0, axis, order)
    noise = mirror_noise(fit, precision.weights, precision.noise, spared=order)
    statistic, dof = _wald_statistic(precision, noise)
    facts = statistic, max(dof, 0), noise.freedom, noise.level, axis, order
    if dof < 1:
        return SymmetryTest(None, WEAK, None, *facts)
    p_value = float(fdtrc(dof, noise.freedom, statistic / dof))
    is_searched = precision.is_turned and not fit.support  # a line from the edges is no minimum
    if p_value > _BEYOND_DOUBT and is_searched and precision.is_weak:
        return SymmetryTest(None, WEAK, None, *facts)
    if p_value > _CLEAR and not noise.is_white and precision.asymmetry > _UNEXPLAINED:
        return SymmetryTest(None, UNDECIDED, None, *facts)
    return SymmetryTest(p_value, "", dof / max(statistic, dof), *facts)


def _wald_statistic(precision: Precision, noise: MirrorNoise) -> tuple[float, int]:
    """v' V^-1 v for the antisymmetric part v, minimised over the line's estimated parameters."""
    fit, disc = precision.fit, precision.fit.crop.disc
    covariance = Gram(precision.weights**2, disc, fit.order).matrix()
    for _ in range(2):
        covariance = antisymmetric_part(covariance, fit.order, fit.angle).T
    covariance *= precision.noise.gap_factor / disc.radius**2
    variances, directions = np.linalg.eigh(covariance)
    # Drop the directions that the window nearly hides: whitening would amplify their aliasing.
    seen = variances > max(0.1 * variances[-1], 0.0)
    whitening = directions[:, seen] / np.sqrt(variances[seen])
    part = fit.crop.antisymmetric_moments(precision.weights, fit.order, fit.angle)
    part = (noise.mixing @ part / noise.deviations @ whitening).ravel()
    slopes = noise.mixing * precision.norm @ precision.derivatives[0] / noise.deviations @ whitening
    slopes = slopes.reshape(len(slopes), part.size).T
    step, _, fitted, _ = np.linalg.lstsq(slopes, part, rcond=1e-8)
    part -= slopes @ step
    return float(part @ part), part.size - int(fitted)
