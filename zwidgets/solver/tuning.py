"""Choosing the amount of penalty from the data."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache

import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.noise import noise_differences, rms_noise
from zwidgets.solver.penalty import Penalty, graded_penalty, ridge_penalty
from zwidgets.solver.problem import Problem
from zwidgets.solver.system import Solution, System

_FOLDS = 5
_STEP = 3.0  # between amounts tried; the risk is flat enough for a parabola through three
_FEWEST_WINDOWS = 50


class Risk:
    """Stein's unbiased estimate of a fit's mean squared error, as a function of the amount.

    Where too few pixels have neighbours to estimate the noise from, generalised cross-validation
    stands in. Each evaluation starts from the last one's solution.
    """

    def __init__(self, problem: Problem, penalty: Penalty) -> None:
        self.problem, self.penalty = problem, penalty
        noise = self.noise = problem.noise
        self.variance = noise.total_variance if noise.windows >= _FEWEST_WINDOWS else None
        self.solution: Solution | None = None
        self._answers: Solution | None = None
        self._system = lru_cache(maxsize=1)(lambda amount: problem.system(penalty.at(amount)))

    def fit(self, amount: float) -> tuple[Floats, float]:
        """The solution and its mean squared residual."""
        problem, system = self.problem, self._system(amount)
        self.solution = system.solve(problem.right, self.solution, _search_tolerance(problem))
        squares = problem.squares(self.solution)
        return self.solution.values, squares / (problem.pixels * len(problem.data))

    def dof(self, amount: float) -> float:
        # With few pixels one probe gives a noisy trace, so use more; they are cheap then.
        count = min(8, 1 + 4000 // self.problem.pixels)
        dof, self._answers = self._system(amount).probe_dof(count, self._answers)
        return dof

    def estimate(self, residual: float, dof: float) -> float:
        share = dof / self.problem.pixels
        if self.variance is None:
            return residual / max(1 - share, 1e-3) ** 2
        return residual + 2 * share * self._fitted_variance(dof) - self.variance

    def _fitted_variance(self, dof: float) -> float:
        """The noise's mean variance in the moments that a fit with `dof` lets through."""
        if self.noise.excess is None:
            return self.noise.mean_variance
        return float(np.interp(dof, *self._variances_by_dof))

    @cached_property
    def _variances_by_dof(self) -> tuple[Floats, Floats]:
        """Rising degrees of freedom and those variances, if the Gram matrix were the identity."""
        kept = 1 - self._shrinkage(graded_floor(self.problem) * _STEP ** np.arange(20, -5, -0.5))
        return kept.sum(axis=1), kept @ self._variances / kept.sum(axis=1)

    @cached_property
    def _variances(self) -> Floats:
        """The noise's variance in each moment that is not held at zero."""
        model = self.problem.model
        degrees = zernike_indices(model.order)[0][np.isfinite(self.penalty.fixed)]
        return self.noise.in_zernike(model.order, model.disc.radius)[degrees]

    def _shrinkage(self, amounts: Floats) -> Floats:
        """(amounts, moments): the share of each of those that an amount takes away."""
        penalties = self.penalty.at(amounts[:, None])[:, np.isfinite(self.penalty.fixed)]
        return penalties / (self.problem.level + penalties)

    def __call__(self, amount: float) -> float:
        return self.estimate(self.fit(amount)[1], self.dof(amount))

    def first_guess(self, floor: float) -> float:
        """The minimum if the Gram matrix were the identity, which needs no transform.

        It looks a little below `floor`, to tell whether a search is worth its time.
        """
        problem, free = self.problem, np.isfinite(self.penalty.fixed)
        energies = np.mean(problem.right[:, free] ** 2, axis=0) * problem.model.disc.radius**2
        amounts = floor * _STEP ** np.arange(-2, 20)
        shrunk = self._shrinkage(amounts)
        risks = shrunk**2 @ energies / problem.level
        if self.variance:
            risks -= 2 * shrunk @ self._variances
        return float(amounts[risks.argmin()])


def _search_tolerance(problem: Problem) -> float:
    """Enough to compare fits; tighter where a few heavy pixels make up most of the right side."""
    return 1e-4 * problem.typical_level / problem.level


def graded_floor(problem: Problem) -> float:
    """The least alpha that keeps a fit from oscillating between pixel centres."""
    return 0.025 * problem.typical_level / problem.model.disc.radius**2


def ridge_floor(problem: Problem) -> float:
    """The least lambda that a rule may choose, so that noise-free data stay solvable."""
    return 0.002 * problem.typical_level * problem.model.disc.radius


def choose_by_risk(problem: Problem, penalty: Penalty) -> tuple[float, Solution | None]:
    """Alpha, and a solution near that of it."""
    risk, floor = Risk(problem, penalty), graded_floor(problem)
    if not problem.is_complete:
        floor = _floor_for_holes(risk, floor)
    if problem.relative_weights is not None:  # the Gram matrix is then far from the identity
        return _descend(risk, floor, floor), risk.solution
    guess = risk.first_guess(floor) if risk.variance != 0 else 0
    if risk.variance is not None and guess < floor / _STEP**1.5:
        return floor, risk.solution
    return _descend(risk, max(guess, floor), floor), risk.solution


def _floor_for_holes(risk: Risk, floor: float) -> float:
    """Raise the floor as far as the picture has detail beyond the order.

    The risk sees only the pixels that are there. A fit can follow that detail a little better by
    swinging wildly inside a hole, unless the top degree is shrunk by about a tenth.
    """
    problem, order = risk.problem, risk.problem.model.order
    highest = 0.1 * problem.typical_level / (order + 1) ** 2
    if highest <= floor:
        return floor
    solution, residual = risk.fit(highest)
    beyond = residual - (risk.variance or 0) * max(0, 1 - problem.model.count / problem.pixels)
    within = np.mean(solution**2 @ graded_penalty(order).slope) * 10 * highest / np.pi
    return max(floor, highest * min(1, float(beyond / within))) if within else floor


def choose_by_rule(problem: Problem) -> float:
    """Equation (37): lambda = d sigma^2 / |beta|^2, with beta from a pilot fit at lambda = 1."""
    if not problem.noise.windows:
        raise ValueError(
            'the rule needs pixels with all eight neighbours to estimate the noise; use Ridge("cv")'
        )
    penalty = ridge_penalty(problem.model.order, problem.model.disc.radius)
    system = problem.system(penalty.at(problem.typical_level))
    pilot = system.solve(problem.right, tolerance=1e-6).values
    energy = np.mean(pilot**2 @ penalty.slope) * problem.model.disc.radius**2
    differences = [noise_differences(each, problem.relative_weights) for each in problem.channels()]
    noise = rms_noise(np.concatenate([each.values for each in differences]))
    amount = problem.model.count * noise**2 / energy if energy else 0
    return max(float(amount), ridge_floor(problem))


def choose_by_cross_validation(problem: Problem, penalty: Penalty) -> float:
    """The lambda that best predicts each fifth of the pixels from the rest; the split is seeded."""
    folds = np.random.default_rng(0).integers(0, _FOLDS, problem.model.shape).astype(np.uint8)
    models = [problem.model.reweighted(problem.weights * (folds != k)) for k in range(_FOLDS)]
    rights = [model.correlate(problem.data) for model in models]
    solutions: list[Solution | None] = [None] * _FOLDS

    def held_out_error(amount: float) -> float:
        error = 0.0
        for k, model in enumerate(models):
            system = System(model, penalty.at(amount), problem.level)
            solutions[k] = found = system.solve(rights[k], solutions[k], _search_tolerance(problem))
            error += problem.weighted_squares(found.values, problem.weights * (folds == k))
        return error

    return _descend(held_out_error, ridge_floor(problem) * _STEP**5, ridge_floor(problem))


def _descend(cost: Callable[[float], float], start: float, floor: float) -> float:
    """Walk downhill from `start` by factors, no lower than `floor`, and finish with a parabola."""
    at = cache(lambda rung: cost(floor * _STEP**rung))
    rung = round(np.log(start / floor) / np.log(_STEP))
    while rung < 30 and at(rung) > at(rung + 1):
        rung += 1
    while rung > 0 and at(rung - 1) < at(rung):
        rung -= 1
    if rung == 0:
        return floor
    low, here, high = at(rung - 1), at(rung), at(rung + 1)
    shift = (low - high) / (2 * (low - 2 * here + high)) if here < min(low, high) else 0
    return float(floor * _STEP ** (rung + shift))


def ridge_moments(problem: Problem, amount: float | None = None) -> Floats:
    """Equation (31) as orthonormal moments (n, count); by default lambda follows the rule (37)."""
    penalty = ridge_penalty(problem.model.order, problem.model.disc.radius)
    system = problem.system(penalty.at(choose_by_rule(problem) if amount is None else amount))
    return problem.to_moments(system.solve(problem.right).values)
