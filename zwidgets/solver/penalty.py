"""Diagonal penalties on orthonormal Zernike coefficients, in the frame of the mirror axis."""

from dataclasses import dataclass, replace

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.moments.zernike_functions import zernike_indices, zernike_norms


@dataclass(frozen=True)
class Penalty:
    """The penalties `fixed + amount * slope`. An infinite entry holds a coefficient at zero."""

    fixed: Floats
    slope: Floats

    def at(self, amount: float | Floats) -> Floats:
        return self.fixed + amount * self.slope

    def with_strength(self, asymmetric: Booleans, strength: float, level: float) -> "Penalty":
        """Shrink the `asymmetric` coefficients of complete data by a further 1 - `strength`."""
        if strength == 1:
            return replace(self, fixed=np.where(asymmetric, np.inf, self.fixed))
        growth = np.where(asymmetric, 1 / (1 - strength), 1)
        return Penalty(self.fixed * growth + level * (growth - 1), self.slope * growth)


def graded_penalty(order: int) -> Penalty:
    """alpha (p + 1)^2, with the mean left free."""
    p = zernike_indices(order)[0]
    return Penalty(np.zeros(len(p)), np.where(p > 0, (p + 1.0) ** 2, 0))


def ridge_penalty(order: int, radius: float) -> Penalty:
    """lambda times the squared norm of the coefficients A and B, whose functions peak at 1."""
    slope = 1 / (zernike_norms(*zernike_indices(order)) * radius) ** 2
    return Penalty(np.zeros(len(slope)), slope)
