"""The base of the families whose functions are plain powers, and so are far from orthogonal."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers, Shape
from zwidgets.kernels.jit import as_input
from zwidgets.moments.base import Moments

# Past this, rounding the moments to double precision can change the picture by over a percent.
MAX_CONDITION = 1e14
_LAST_ORDER_CHECKED = 48  # every condition number is past the limit by this order


@dataclass(frozen=True, eq=False, repr=False)
class PowerMoments(Moments):
    """Moments against powers. Rebuilding a picture from them is ill-posed."""

    @property
    def condition_number(self) -> float:
        """The most by which rebuilding multiplies a relative error in the moments.

        It is 1 for an orthogonal family, and for powers grows about 2.4-fold with each order.
        """
        return self._condition(self.order)

    def orthogonalized(self) -> Moments:
        """The orthogonal moments of the polynomial that has these moments.

        `reconstruct` and `errors` go through this, and like it are refused once the condition
        number passes 1e14.
        """
        if self._condition(min(self.order, _LAST_ORDER_CHECKED)) > MAX_CONDITION:
            usable = next(n for n in range(self.order) if self._condition(n + 1) > MAX_CONDITION)
            raise ValueError(
                f"order {self.order} is too high to rebuild from {type(self).__name__}: the "
                f"condition number passes {MAX_CONDITION:.0e} after order {usable}; use a lower "
                "order, or Legendre or Zernike moments, which hold the same polynomials"
            )
        with np.errstate(over="ignore", invalid="ignore"):
            moments = self._orthogonalized()
        if not np.isfinite(moments.values).all():
            raise ValueError("the moments are so large that rebuilding overflows; scale them down")
        return moments

    def _condition(self, order: int) -> float:
        raise NotImplementedError

    def _orthogonalized(self) -> Moments:
        raise NotImplementedError

    def _evaluate(self, shape: Shape) -> Floats:
        return self.orthogonalized()._evaluate(shape)

    def _mean_squared_errors(self, pictures: NDArray[Any]) -> Floats:
        return self.orthogonalized()._mean_squared_errors(pictures)

    def _position(self, first: int, second: int) -> int:
        """Where (first, second) stands in `values`: by total degree, then by the first index."""
        degree = first + second
        if min(first, second) < 0 or degree > self.order:
            raise IndexError(
                f"{type(self).__name__} of order {self.order} has no moment {first, second}"
            )
        return degree * (degree + 1) // 2 + first

    @property
    def indices(self) -> tuple[Integers, Integers]:
        return power_indices(self.order)

    @property
    def degrees(self) -> Integers:
        return np.add(*self.indices)

    def _summary(self) -> dict[str, object]:
        return super()._summary() | {"condition_number": self.condition_number}


@lru_cache(maxsize=16)
def power_indices(order: int) -> tuple[Integers, Integers]:
    """The pairs of exponents that sum to at most `order`: by their sum, then by the first."""
    degree, first = np.tril_indices(order + 1)
    return as_input(first, np.intp), as_input(degree - first, np.intp)
