"""The normal equations (G + P) v = b, for a model's Gram operator G and a diagonal penalty P."""

import math
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

from zwidgets.checks import Floats
from zwidgets.solver.gram import MAX_GRAM_ORDER
from zwidgets.solver.model import Model

MAX_DENSE = 6000  # unknowns; the matrix then takes 288 MB
_MAX_STEPS = 20_000
_MAX_CONDITION = 1e12
_BATCH_PIXELS = 2**20


class System:
    """`penalty` is (count,), and infinite for coefficients held at zero.

    Conjugate gradients solve it. Where they would take longer than building the matrix does, and
    it fits in memory, a Cholesky factor takes over.
    """

    def __init__(self, model: Model, penalty: Floats, level: float = 1.0) -> None:
        """`level` is the typical weight of a pixel, and so the size of G's diagonal."""
        self.model, self.level = model, level
        self.free = np.flatnonzero(np.isfinite(penalty))
        self.penalty = penalty[self.free]
        # Scaled by this on both sides, the matrix has a diagonal near 1.
        self.scaling = 1 / np.sqrt(level + self.penalty)

    def multiply(self, scaled: Floats) -> Floats:
        """The scaled matrix times each row of `scaled`, (n, free)."""
        values = scaled * self.scaling
        product = self._restrict(self.model.gram(self._expand(values)))
        return (product + self.penalty * values) * self.scaling

    def solve(
        self, right: Floats, start: Floats | None = None, tolerance: float | None = None
    ) -> Floats:
        """The solution for each row of `right`, (n, count); by default to about seven digits."""
        scaled = self._restrict(right) * self.scaling
        norms = np.linalg.norm(scaled, axis=1, keepdims=True)
        norms[norms == 0] = 1
        if tolerance is None:  # the error is about the residual over the least penalty
            tolerance = float(np.clip(1e-7 * np.median(self.penalty) / self.level, 1e-12, 1e-8))
        guess = None if start is None else self._restrict(start) / (self.scaling * norms)
        solution = self._iterate(scaled / norms, guess, tolerance)
        if solution is None:
            return self.solve_directly(right)
        return self._expand(solution * norms * self.scaling)

    def solve_directly(self, right: Floats) -> Floats:
        """As `solve`, by the Cholesky factor."""
        scaled = self._restrict(right) * self.scaling
        solution = linalg.cho_solve((self.factor, False), scaled.T, check_finite=False).T
        return self._expand(solution * self.scaling)

    def penalize(self, values: Floats) -> Floats:
        """P times each row of `values`, (n, count), leaving out what is held at zero."""
        return self._expand(self._restrict(values) * self.penalty)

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
        vector = probes(1, len(self.free)) / np.sqrt(len(self.free))
        diagonal: list[float] = []
        previous, couplings = np.zeros_like(vector), [0.0]
        estimate = 1.0
        # Lanczos finds an eigenvalue `ratio` times below the top in a few sqrt(ratio) steps.
        while len(diagonal) < 8 + 3 * np.sqrt(estimate) and estimate <= limit:
            product = self.multiply(vector) - couplings[-1] * previous
            diagonal.append(np.vdot(product, vector))
            product -= diagonal[-1] * vector
            couplings.append(float(np.linalg.norm(product)))
            is_exhausted = couplings[-1] <= 1e-12 * max(diagonal)
            if is_exhausted or len(diagonal) % (1 + len(diagonal) // 8) == 0:
                ritz = linalg.eigvalsh_tridiagonal(diagonal, couplings[1:-1])
                estimate = ritz[-1] / ritz[0] if ritz[0] > 0 else np.inf
            if is_exhausted:
                break
            previous, vector = vector, product / couplings[-1]
        return float(estimate)

    def probe_dof(self, count: int, start: Floats | None = None) -> tuple[float, Floats]:
        """The hat matrix's trace from `count` seeded probes, and a `start` for a similar system."""
        right = self._expand(probes(count, len(self.free)) * np.sqrt(self.penalty))
        answers = self.solve(right, start, tolerance=3e-3)
        # This form of right . answers has an error that is quadratic in the solver's.
        scaled = self._restrict(answers) / self.scaling
        shrinkage = 2 * np.vdot(right, answers) - np.vdot(scaled, self.multiply(scaled))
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
        return size - float(np.diag(inverse) @ (self.penalty * self.scaling**2))

    def covariance(self) -> Floats:
        """(G + P)^-1 G (G + P)^-1, as (count, count)."""
        inverse = self.solve_directly(np.eye(self.model.count))
        return inverse - self.penalize(inverse) @ inverse

    def _matrix(self) -> Floats:
        """The scaled matrix. Only a blur makes it cost a pair of transforms per unknown."""
        model, size = self.model, len(self.free)
        if model.blur is None and model.order <= MAX_GRAM_ORDER:
            matrix = model.products.matrix(self.free, model.angle)
            matrix[np.diag_indices(size)] += self.penalty
            matrix *= self.scaling
            matrix *= self.scaling[:, None]
            return matrix
        matrix = np.empty((size, size))
        batch = max(1, _BATCH_PIXELS // max(math.prod(model.shape), model.count))
        for first in range(0, size, batch):
            units = np.eye(min(batch, size - first), size, first)
            matrix[first : first + batch] = self.multiply(units)
        return matrix

    def _iterate(self, right: Floats, guess: Floats | None, tolerance: float) -> Floats | None:
        size = len(self.free)
        operator = LinearOperator(
            (right.size, right.size),
            lambda flat: self.multiply(flat.reshape(right.shape)).ravel(),
            dtype=np.float64,
        )
        steps = _MAX_STEPS if size > MAX_DENSE else 20 + size // (1 + len(right))
        start = None if guess is None else guess.ravel()
        solution, unfinished = cg(operator, right.ravel(), start, rtol=tolerance, maxiter=steps)
        return None if unfinished else solution.reshape(right.shape)

    def _restrict(self, values: Floats) -> Floats:
        return values if len(self.free) == self.model.count else values.take(self.free, axis=1)

    def _expand(self, values: Floats) -> Floats:
        if len(self.free) == self.model.count:
            return values
        whole = np.zeros((len(values), self.model.count))
        whole[:, self.free] = values
        return whole


def probes(count: int, size: int) -> Floats:
    """Seeded vectors of random signs."""
    return np.random.default_rng(0).integers(0, 2, (count, size)) * 2.0 - 1
