"""How far noise moves a mirror line and raises its index."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.transforms.chords import synthesize
from zwidgets.symmetry import pairs, whitening
from zwidgets.symmetry.mirror_noise import MirrorNoise, mirror_noise
from zwidgets.symmetry.refining import line_residual
from zwidgets.symmetry.search import AxisFit

WEAK = "The signal is too weak to fix an axis; a lower order may help."
OFF_CENTER = "The best line misses the centre of the disc; pass refine=True."

_CAUTION = 3.0  # times the correction for noise that a reduced crop suggests
_LONG_STEPS = 2.0  # an edge that nearly follows the grid turns the axis more than white steps do
_STEP = 0.1  # pixels, for derivatives
_LEAST_DEPTH = 6.0  # standard deviations, which allows for the search over angles and offsets
_LEAST_CURVATURE = 6.0  # in its own standard deviations; below it, intervals are too narrow


@dataclass(frozen=True, eq=False)
class Precision:
    """The standard error and corrected index of a fitted axis, computed when first read.

    `is_turned` says whether the angle was estimated. `like` is that of another line under the same
    weights, whose noise need not be estimated again. Moments here have unit length.
    """

    fit: AxisFit
    is_turned: bool = True
    like: "Precision | None" = None

    @cached_property
    def weights(self) -> Floats:
        return self.fit.crop.weights(self.fit.crop.disc, self.fit.angle)

    @cached_property
    def norm(self) -> float:
        return pairs.unit_length(self.fit.values)[1]

    @cached_property
    def noise(self) -> whitening.WhitenedNoise:
        return self.like.noise if self.like else whitening.whiten_noise(self.fit.crop, self.weights)

    @cached_property
    def gains(self) -> Floats:
        if self.like:
            return self.like.gains
        gains = pairs.noise_gains(self.weights, self.fit.crop.disc, self.fit.order)
        return gains * self.noise.gap_factor

    @cached_property
    def coarse_noise(self) -> MirrorNoise:
        return mirror_noise(self.fit, self.weights, self.noise, spared=0)

    @cached_property
    def derivatives(self) -> tuple[Floats, Floats]:
        """The Jacobian (parameters, channels, pairs) of the residual, and the Hessian of half its
        squared length. The parameters are the turn and the shift, where each was estimated."""
        fit = self.fit
        residual = line_residual(fit.crop, fit.order, fit.angle, self.is_turned, fit.is_shifted)
        steps = _STEP * np.eye(self.is_turned + fit.is_shifted)
        here = residual(np.zeros(len(steps)))
        ahead, behind = (
            np.reshape([residual(sign * step) for step in steps], (-1, *here.shape))
            for sign in (1, -1)
        )
        slopes = (ahead - behind) / (2 * _STEP)
        bends = np.diag(np.tensordot(ahead + behind - 2 * here, here, 2))
        if len(steps) == 2:
            diagonal = residual(steps.sum(axis=0)) + residual(-steps.sum(axis=0)) - 2 * here
            bends[0, 1] = bends[1, 0] = (np.vdot(diagonal, here) - np.trace(bends)) / 2
        return slopes, np.tensordot(slopes, slopes, ((1, 2), (1, 2))) + bends / _STEP**2

    @property
    def chance_depth(self) -> float:
        """The most by which noise alone lets the symmetric energy exceed the antisymmetric."""
        gains = self.gains[pairs.pair_places(self.fit.order)[1]]
        deviation = 2 * (self.noise.typical / self.norm) ** 2 * float(np.linalg.norm(gains))
        return _LEAST_DEPTH * deviation / math.sqrt(max(len(self.noise.levels), 1))

    @cached_property
    def is_weak(self) -> bool:
        """Whether noise alone could explain the curvature at the minimum."""
        hessian = self.derivatives[1]
        if self.norm == 0 or np.linalg.eigvalsh(hessian)[0] <= 1e-12 * np.trace(hessian):
            return True
        curvature = self.fit.crop.disc.radius**2 / np.linalg.inv(hessian)[0, 0]
        q, cosines, sines = pairs.pair_places(self.fit.order)
        # The search picks minima that noise has sharpened, so this curvature is biased upwards.
        # The energy times q^2 equals it for a symmetric picture, without that bias. Use the lower.
        energies = np.sum((self.fit.values / self.norm) ** 2, axis=0)
        energies -= self.gains * (self.noise.typical / self.norm) ** 2
        curvature = min(curvature, q**2 @ (energies[cosines] + energies[sines]))
        variance = max(
            float(np.linalg.norm((self.noise.levels / self.norm) ** 2)),
            (self.noise.typical / self.norm) ** 2 / math.sqrt(max(len(self.noise.levels), 1)),
        )
        chance = 2 * variance * np.linalg.norm(q**2 * self.gains[cosines])
        return bool(curvature < _LEAST_CURVATURE * chance)

    @cached_property
    def caveat(self) -> str:
        """Why the angle has no standard error, or ""."""
        if not self.noise.levels.size:
            return whitening.NOISELESS
        if self.is_weak:
            return WEAK
        return OFF_CENTER if not self.fit.is_shifted and self._is_off_center() else ""

    def _is_off_center(self) -> bool:
        """Whether the line clearly lies beside the disc's centre, by enough to bias its angle."""
        free = Precision(replace(self.fit, is_shifted=True))
        slopes, hessian = free.derivatives
        if np.linalg.eigvalsh(hessian)[0] <= 1e-12 * np.trace(hessian):
            return True
        part = pairs.antisymmetric_part(self.fit.values / self.norm, self.fit.order, self.fit.angle)
        turn, shift = np.abs(np.linalg.solve(hessian, np.tensordot(slopes, part, 2)))
        matters = turn / self.fit.crop.disc.radius > 0.3 * self.angle_stderr
        return bool(matters and shift > 3 * self._stderr(free.derivatives, 1))

    @cached_property
    def angle_stderr(self) -> float:
        return self._stderr(self.derivatives, 0) / self.fit.crop.disc.radius

    def _stderr(self, derivatives: tuple[Floats, Floats], parameter: int) -> float:
        """From each pixel's influence on a parameter and the noise there, which may vary."""
        fit, (slopes, hessian) = self.fit, derivatives
        crop = fit.crop
        direction = np.tensordot(np.linalg.inv(hessian)[parameter], slopes, 1)
        influence = self._influence(direction).reshape(len(direction), -1)
        differences = self.noise.differences.reshape(influence.shape) / self.norm
        is_sampled = self.noise.is_sampled.ravel()
        effects = np.einsum("ij,ij->j", influence, differences)
        covariance = differences @ differences.T / np.count_nonzero(is_sampled)
        influence *= ~is_sampled
        variance = effects @ effects + np.vdot(covariance, influence @ influence.T)
        if (coarse := self.coarse_noise).steps:  # they lie on the edges, as the differences then do
            variance *= max(_LONG_STEPS * (coarse.steps / self.norm) ** 2 / np.trace(covariance), 1)
        if not coarse.is_white:
            scaled = np.linalg.pinv(coarse.mixing * self.norm).T @ direction * coarse.deviations
            widening = 1 + 2.5 * len(scaled) / coarse.freedom  # from the normal to Student's t
            variance = max(variance, np.sum(self._influence(scaled) ** 2) * widening)
        return math.sqrt(variance * self.noise.gap_factor) / crop.disc.radius**2

    def _influence(self, part: Floats) -> Floats:
        """The weight of each pixel in a sum of antisymmetric moments with the factors `part`."""
        fit = self.fit
        values = pairs.from_antisymmetric(part, fit.order, fit.angle)
        return synthesize(values, fit.crop.disc, self.weights.shape, fit.order) * self.weights

    @cached_property
    def asymmetry(self) -> float:
        """The index with the expected noise energy subtracted from numerator and denominator."""
        if self.norm == 0:
            return 0.0
        gains = self.gains * (self.noise.typical / self.norm) ** 2
        in_pairs = gains[pairs.pair_places(self.fit.order)[1]]
        fitted = (self.is_turned + self.fit.is_shifted) / len(self.fit.values)
        in_part = in_pairs.sum() * max(1 - fitted / len(in_pairs), 0.0)
        return corrected_index(self.fit.squared_index, in_part, gains[1:].sum())

    def exceeds(self, limit: float) -> bool:
        """Whether `asymmetry` is over `limit`. A reduced crop often shows that, and far sooner."""
        fit = self.fit
        if (crop := fit.crop.reduced(fit.order)) is not fit.crop:
            rough = Precision(replace(fit, crop=crop), self.is_turned).asymmetry
            if fit.squared_index - _CAUTION * abs(fit.squared_index - rough**2) > limit**2:
                return True
        return self.asymmetry > limit


def corrected_index(squared_index: float, noise_in_part: float, noise_in_whole: float) -> float:
    """The index without noise, from its raw square and the noise's shares of the energy."""
    # If noise is most of the energy, both terms are near 0. Keep the divisor at 0.25 or more.
    signal = max(1 - noise_in_whole, 0.25)
    return math.sqrt(min(max((squared_index - noise_in_part) / signal, 0.0), 1.0))
