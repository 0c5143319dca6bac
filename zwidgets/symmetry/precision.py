"""How far noise moves a mirror line and raises its index."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.transforms.chords import synthesize
from zwidgets.symmetry.pairs import (
    from_reversed,
    noise_gains,
    pair_places,
    reversed_part,
    unit_length,
)
from zwidgets.symmetry.search import Line, misfit
from zwidgets.symmetry.whitening import (
    CORRELATED,
    NOISELESS,
    Noise,
    coarse_noise_bound,
    measure_noise,
)

WEAK = "The signal is too weak to fix an axis; a lower order may help."
OFF_CENTER = "The best line misses the centre of the disc; pass refine=True."

_STEP = 0.1  # pixels, for derivatives
_LEAST_DEPTH = 6.0  # standard deviations, which allows for the search over angles and offsets
_LEAST_CURVATURE = 6.0  # in its own standard deviations; below, intervals cover too seldom


@dataclass(frozen=True, eq=False)
class Precision:
    """What follows from a line and the noise about it, each computed when first asked for.

    `is_turned` says whether the angle was estimated. Moments here have unit length.
    """

    line: Line
    is_turned: bool = True

    @cached_property
    def weights(self) -> Floats:
        return self.line.scene.weights(self.line.scene.disc, self.line.angle)

    @cached_property
    def norm(self) -> float:
        return unit_length(self.line.values)[1]

    @cached_property
    def noise(self) -> Noise:
        return measure_noise(self.line.scene, self.weights)

    @cached_property
    def gains(self) -> Floats:
        gains = noise_gains(self.weights, self.line.scene.disc, self.line.order)
        return gains * self.noise.thinning

    @cached_property
    def noise_bound(self) -> float:
        """Above 1 if the noise is correlated; see `coarse_noise_bound`."""
        return coarse_noise_bound(self.line.scene, self.weights, self.noise, self.line.angle)

    @cached_property
    def derivatives(self) -> tuple[Floats, Floats]:
        """The slopes (parameters, channels, pairs) of the reversed part, and the Hessian of half
        its squared length, by the estimated ones of (turn, shift) in pixels."""
        line = self.line
        residual = misfit(line.scene, line.order, line.angle, self.is_turned, line.is_shifted)
        steps = _STEP * np.eye(self.is_turned + line.is_shifted)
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
        """The most by which noise alone lets the best mirror keep more energy than it reverses."""
        gains = self.gains[pair_places(self.line.order)[1]]
        deviation = 2 * (self.noise.typical / self.norm) ** 2 * float(np.linalg.norm(gains))
        return _LEAST_DEPTH * deviation / math.sqrt(max(len(self.noise.levels), 1))

    @cached_property
    def is_weak(self) -> bool:
        """Whether noise alone could bend the curve about as much as its minimum is bent."""
        hessian = self.derivatives[1]
        if self.norm == 0 or np.linalg.eigvalsh(hessian)[0] <= 1e-12 * np.trace(hessian):
            return True
        curvature = self.line.scene.disc.radius**2 / np.linalg.inv(hessian)[0, 0]
        q, cosines, sines = pair_places(self.line.order)
        # The search favours minima that noise has deepened. It does not favour energy, which for
        # a symmetric picture gives the same curvature.
        energies = np.sum((self.line.values / self.norm) ** 2, axis=0)
        energies -= self.gains * (self.noise.typical / self.norm) ** 2
        curvature = min(curvature, q**2 @ (energies[cosines] + energies[sines]))
        variance = np.linalg.norm((self.noise.levels / self.norm) ** 2)
        chance = 2 * variance * np.linalg.norm(q**2 * self.gains[cosines])
        return bool(curvature < _LEAST_CURVATURE * chance)

    @cached_property
    def caveat(self) -> str:
        """Why the angle has no standard error, or ""."""
        if not self.noise.levels.size:
            return NOISELESS
        if self.is_weak:
            return WEAK
        if self.noise_bound > 1:
            return CORRELATED
        return OFF_CENTER if not self.line.is_shifted and self._is_off_center() else ""

    def _is_off_center(self) -> bool:
        """Whether the line clearly lies beside the disc's centre, by enough to bias its angle."""
        free = Precision(replace(self.line, is_shifted=True))
        slopes, hessian = free.derivatives
        if np.linalg.eigvalsh(hessian)[0] <= 1e-12 * np.trace(hessian):
            return True
        part = reversed_part(self.line.values / self.norm, self.line.order, self.line.angle)
        turn, shift = np.abs(np.linalg.solve(hessian, np.tensordot(slopes, part, 2)))
        matters = turn / self.line.scene.disc.radius > 0.3 * self.angle_stderr
        return bool(matters and shift > 3 * self._stderr(free.derivatives, 1))

    @cached_property
    def angle_stderr(self) -> float:
        return self._stderr(self.derivatives, 0) / self.line.scene.disc.radius

    def _stderr(self, derivatives: tuple[Floats, Floats], parameter: int) -> float:
        """Each pixel's pull on a parameter times the noise there, which need not be even."""
        line, (slopes, hessian) = self.line, derivatives
        scene = line.scene
        direction = np.tensordot(np.linalg.inv(hessian)[parameter], slopes, 1)
        values = from_reversed(direction, line.order, line.angle)
        pull = synthesize(values, scene.disc, self.weights.shape, line.order) * self.weights
        differences = self.noise.differences / self.norm
        known = ~np.isnan(differences[0])
        covariance = differences[:, known] @ differences[:, known].T / known.sum()
        variance = np.sum(np.sum(pull * differences, axis=0)[known] ** 2)
        variance += np.vdot(pull[:, ~known], covariance @ pull[:, ~known])
        return math.sqrt(variance * self.noise.thinning) / scene.disc.radius**2

    @cached_property
    def asymmetry(self) -> float:
        """The index with the expected energy of the noise taken from both of its terms."""
        if self.norm == 0:
            return 0.0
        gains = self.gains * (self.noise.typical / self.norm) ** 2
        pairs = gains[pair_places(self.line.order)[1]]
        fitted = (self.is_turned + self.line.is_shifted) / len(self.line.values)
        in_reversed = pairs.sum() * max(1 - fitted / len(pairs), 0.0)
        return corrected_index(self.line.square, in_reversed, gains[1:].sum())


def corrected_index(square: float, noise_in_part: float, noise_in_whole: float) -> float:
    """The index from its raw square and the noise's shares of the whole energy."""
    # Where noise is nearly all there is, the quotient would be one of two accidents.
    signal = max(1 - noise_in_whole, 0.25)
    return math.sqrt(min(max((square - noise_in_part) / signal, 0.0), 1.0))
