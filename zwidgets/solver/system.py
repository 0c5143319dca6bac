"""The normal equations (G + P) v = b, for a model's Gram operator G and a diagonal penalty P."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from zwidgets.checks import Floats
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.deblurring import BlurInverse
from zwidgets.solver.gram import MAX_GRAM_ORDER
from zwidgets.solver.model import Model

MAX_DENSE = 6000  # unknowns; the matrix then takes 288 MB
_MAX_STEPS = 20_000
_MAX_CONDITION = 1e12
_BATCH_PIXELS = 2**20
# Preconditioning a blur pays below this weight of fine detail, and this times order^4 / pixels.
_MOST_KEPT, _MOST_COST = 0.2, 20


class Solution(NamedTuple):
    """Coefficients with G times them, which spares a product to whatever goes on from there."""

    values: Floats  # (n, count), and zero where they are held
    products: Floats  # which mean nothing there


class System:
    """`penalty` is (count,), and infinite for coefficients held at zero.

    Conjugate gradients solve it. Where they would take longer than building the matrix does, and
    it fits in memory, a Cholesky factor takes over.
    """

    def __init__(self, model: Model, penalty: Floats, level: float = 1.0) -> None:
        """`level` is the typical weight of a pixel, and so the size of G's diagonal."""
        self.model, self.level = model, level
        is_free = np.isfinite(penalty)
        self.free, self.penalty = np.flatnonzero(is_free), np.where(is_free, penalty, 0)
        self.has_sines = bool(is_free[zernike_indices(model.order)[1] < 0].any())
        # Scaled by this on both sides, the matrix has a diagonal near 1, or 0 where it is held.
        self.scaling = 1 / np.sqrt(level + penalty)

    def multiply(self, values: Floats) -> Floats:
        """G + P times each row of `values`, (n, count). Entries that are held mean nothing."""
        product = self.model.gram(values, self.has_sines)
        product += self.penalty * values
        return product

    def start_at(self, values: Floats) -> Solution:
        """A start for `solve` from any coefficients."""
        values = values * (self.scaling > 0)
        return Solution(values, self.model.gram(values, self.has_sines))

    def solve(
        self, right: Floats, start: Solution | None = None, tolerance: float | None = None
    ) -> Solution:
        """The solution for each row of `right`, (n, count); by default to about seven digits.

        `start` may be that of another penalty, on the same model and with the same entries held.
        """
        if tolerance is None:  # the error is about the residual over the least penalty
            usual = np.median(self.penalty[self.free])
            tolerance = min(max(1e-7 * float(usual) / self.level, 1e-12), 1e-8)
        norms = np.linalg.norm(right * self.scaling, axis=1, keepdims=True)
        norms[norms == 0] = 1
        values, residual = np.zeros(right.shape), right / norms
        goal = tolerance**2 * float(np.vdot(residual, residual * self.scaling**2))
        if start is not None and goal:
            values = start.values / norms
            residual -= start.products / norms + self.penalty * values
        if self._iterate(values, residual, goal):
            values, right = values * norms, right - residual * norms
        else:
            values = self.solve_directly(right)
        return Solution(values, right - self.penalty * values)

    def solve_directly(self, right: Floats) -> Floats:
        """The values of `solve`, by the Cholesky factor."""
        scaled, solution = (right * self.scaling)[:, self.free], np.zeros(right.shape)
        solution[:, self.free] = linalg.lapack.dpotrs(self.factor, scaled.T)[0].T
        return solution * self.scaling

    @cached_property
    def factor(self) -> Floats:
        """The upper Cholesky factor of the scaled matrix."""
        size = len(self.free)
        if size > MAX_DENSE:
            raise ValueError(
                f"the pixels leave this fit's {size} moments too ill-determined to solve for; "
                "use a stronger penalty or a lower order"
            )
        matrix = self._matrix().T  # symmetric, and so in Fortran's order without a copy
        norm = linalg.lapack.dlange("1", matrix)
        factor, failed = linalg.lapack.dpotrf(matrix, overwrite_a=True)
        if failed or linalg.lapack.dpocon(factor, norm)[0] < 1 / _MAX_CONDITION:
            raise ValueError(
                f"the usable pixels do not determine the {size} moments of order "
                f"{self.model.order}; use a lower order, or a penalty such as the default Graded()"
            )
        return factor

    def condition_number(self, limit: float) -> float:
        """Of the scaled matrix, from below, by Lanczos steps; it stops once past `limit`."""
        vector = self._probes(1) / np.sqrt(len(self.free))
        diagonal: list[float] = []
        previous, couplings = np.zeros_like(vector), [0.0]
        estimate = 1.0
        # Lanczos finds an eigenvalue `ratio` times below the top in a few sqrt(ratio) steps.
        while len(diagonal) < 8 + 3 * np.sqrt(estimate) and estimate <= limit:
            product = self.multiply(vector * self.scaling) * self.scaling - couplings[-1] * previous
            diagonal.append(np.vdot(product, vector))
            product -= diagonal[-1] * vector
            couplings.append(float(np.linalg.norm(product)))
            is_exhausted = couplings[-1] <= 1e-12 * max(diagonal)
            if is_exhausted or len(diagonal) % (1 + len(diagonal) // 8) == 0:
                ritz = linalg.lapack.dsterf(diagonal, couplings[1:-1] or [0])[0]
                estimate = ritz[-1] / ritz[0] if ritz[0] > 0 else np.inf
            if is_exhausted:
                break
            previous, vector = vector, product / couplings[-1]
        return float(estimate)

    def probe_dof(self, count: int, start: Solution | None = None) -> tuple[float, Solution]:
        """The hat matrix's trace from `count` seeded probes, and a `start` for a similar system."""
        right = self._probes(count) * np.sqrt(self.penalty)
        values, products = answers = self.solve(right, start, tolerance=3e-3)
        # This form of right . answers has an error that is quadratic in the solver's.
        shrinkage = np.vdot(values, 2 * right - products - self.penalty * values)
        return len(self.free) - float(shrinkage) / count, answers

    def degrees_of_freedom(self) -> float:
        """The trace of the hat matrix: exact where the matrix is cheap, else from seeded probes."""
        size = len(self.free)
        if not self.penalty.any():
            return float(size)
        is_slow = self.model.blur and size > 100 and size * math.prod(self.model.shape) > 2e7
        if size > 1000 or is_slow:
            return self.probe_dof(8)[0]
        inverse = linalg.lapack.dpotri(self.factor)[0]
        return size - float(np.diag(inverse) @ (self.penalty * self.scaling**2)[self.free])

    def covariance(self) -> Floats:
        """(G + P)^-1 G (G + P)^-1, as (count, count)."""
        inverse = self.solve_directly(np.eye(self.model.count))
        return inverse - (inverse * self.penalty) @ inverse

    def _matrix(self) -> Floats:
        """The scaled matrix. Only a blur makes it cost a pair of transforms per unknown."""
        model, size, scaling = self.model, len(self.free), self.scaling[self.free]
        if model.blur is None and model.order <= MAX_GRAM_ORDER:
            matrix = model.products.matrix(self.free)
        else:
            matrix = np.empty((size, size))
            batch = max(1, _BATCH_PIXELS // max(math.prod(model.shape), model.count))
            for first in range(0, size, batch):
                units = self.free[first : first + batch, None] == np.arange(model.count)
                matrix[first : first + batch] = model.gram(units * 1.0)[:, self.free]
        matrix[np.diag_indices(size)] += self.penalty[self.free]
        matrix *= scaling
        matrix *= scaling[:, None]
        return matrix

    def _iterate(self, values: Floats, residual: Floats, goal: float) -> bool:
        """Conjugate gradients in place, on all rows as one vector; False if they take too long.

        SciPy's `cg` would take longer over each step than the product does up to order 40.
        """
        size, inverse_diagonal = len(self.free), self.scaling**2
        steps = _MAX_STEPS if size > MAX_DENSE else 20 + size // (1 + len(values))
        direction, last = np.zeros(values.shape), 1.0
        for _ in range(steps):
            correction = residual * inverse_diagonal
            if (squares := float(np.vdot(residual, correction))) <= goal:
                return True
            if self._blur_inverse:
                correction = self._blur_inverse(residual)
                squares = float(np.vdot(residual, correction))
            direction *= squares / last
            direction += correction
            product = self.multiply(direction)
            length, last = squares / np.vdot(direction, product), squares
            values += length * direction
            residual -= length * product
        return False

    @cached_property
    def _blur_inverse(self) -> BlurInverse | None:
        """None where the penalty, or the detail that a mild blur keeps, makes the steps few."""
        model = self.model
        if model.blur is None:
            return None
        kept = np.sum(model.blur.psf**2) + np.median(self.penalty[self.free]) / self.level
        if kept > _MOST_KEPT or kept * model.order**4 > _MOST_COST * math.prod(model.shape):
            return None
        penalty = np.where(self.scaling, self.penalty, np.inf)
        return BlurInverse(model.blur_model, penalty, self.level) if model.blur_model else None

    def _probes(self, count: int) -> Floats:
        """Seeded rows of random signs, and zero where a coefficient is held."""
        rows = np.zeros((count, self.model.count))
        rows[:, self.free] = (
            np.random.default_rng(0).integers(0, 2, (count, len(self.free))) * 2 - 1
        )
        return rows
