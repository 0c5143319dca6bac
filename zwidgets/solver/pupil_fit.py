"""Leaving the penalty out where it only biases the coefficients of a wavefront.

The automatic penalty has floors that keep a fit calm inside holes. A pupil's central hole is not to
be filled, and the annular functions are large there, so those floors would shrink them severely.
"""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.annular import converted
from zwidgets.solver.least_squares import least_squares
from zwidgets.solver.penalty import Penalty
from zwidgets.solver.problem import Problem
from zwidgets.solver.system import Solution
from zwidgets.solver.tuning import Risk

_HIGHEST_ORDER = 36  # beyond it the attempt would take longer than the fit
_MOST_SWING = 2  # the mean square of a change over the whole pupil, to that at the pixels used


def unpenalized(
    problem: Problem, penalty: Penalty, amount: float, solution: Solution, obscuration: float
) -> Floats | None:
    """The least-squares solution, if it is better than `solution`, which has the `amount`.

    It must have the lower risk. It must also stay calm in the gaps outside `obscuration`, unless
    the penalty caused most of the error, as when the map holds nothing beyond the order.
    """
    model = problem.model
    if model.order > _HIGHEST_ORDER or model.blur:
        return None
    system = problem.system(penalty.at(0.0))
    try:
        plain = least_squares(problem, system)
    except ValueError:  # the pixels do not determine it
        return None
    risk, samples = Risk(problem, penalty), problem.pixels * len(problem.data)
    squares = [problem.squares(each) / samples for each in (system.start_at(plain), solution)]
    plain_risk = risk.estimate(squares[0], risk.dof(0.0))
    gain = risk.estimate(squares[1], risk.dof(amount)) - plain_risk
    change = converted(plain - solution.values, model.order, 0.0, obscuration)
    swing = np.sum(change**2) / (np.pi * len(change)) * problem.level
    is_calm = swing <= _MOST_SWING * (squares[1] - squares[0])
    return plain if gain > 0 and (is_calm or gain > plain_risk) else None
