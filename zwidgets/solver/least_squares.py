"""Fits without a penalty, which are refused where they would be useless."""

from functools import lru_cache

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.solver.model import Model
from zwidgets.solver.problem import Problem
from zwidgets.solver.system import System

_MAX_CONDITION = 1e4


def least_squares(problem: Problem, system: System) -> Floats:
    """The solution, if the order suits the disc's size and the usable pixels determine it.

    The second test is lenient: a pupil's central hole makes the condition number large, yet
    the fit is sound where there is light.
    """
    model, disc = problem.model, problem.model.disc
    # A disc that the picture cuts is judged at no more than the picture's size.
    radius = min(disc.radius, float(np.hypot(*model.shape)))
    phase = disc.center[0] % 1, disc.center[1] % 1
    if len(system.free) > problem.pixels or not _resolves(phase, radius, model.order):
        raise ValueError(
            f"order {model.order} is too high for plain least squares on {problem.pixels} pixels "
            f"of a disc {2 * disc.radius:g} across: the fit would swing between them; "
            "lower the order, or use the default penalty"
        )
    if problem.is_complete or system.condition_number(_MAX_CONDITION) <= _MAX_CONDITION:
        return system.solve(problem.right).values
    # The normal equations square the condition number. Refining on the pixels recovers the digits.
    solution = np.zeros_like(problem.right)
    for _ in range(3):
        parts = [
            model.correlate(problem.residual(solution, g)) for g in model.groups(len(solution))
        ]
        solution += system.solve_directly(np.concatenate(parts) - system.penalty * solution)
    return solution


@lru_cache(maxsize=64)
def _resolves(phase: tuple[float, float], radius: float, order: int) -> bool:
    """Whether a complete disc, centred `phase` from a pixel, has the pixels for this order."""
    margin = int(radius) + 1
    disc = Disc((phase[0] + margin, phase[1] + margin), radius)
    model = Model(disc, (2 * margin + 2, 2 * margin + 2), order)
    return System(model, np.zeros(model.count)).condition_number(_MAX_CONDITION) <= _MAX_CONDITION
