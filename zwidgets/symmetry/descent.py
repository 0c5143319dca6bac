"""Least squares over a few shifts and turns, each measured in pixels."""

import math
from collections.abc import Callable

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.symmetry.misfits import plan_step

# Of a point: a residual of about unit-length moments. A misfit has its derivatives as further rows.
Residual = Callable[[Floats], Floats]
Misfit = Residual

_PROBE = 0.01  # pixels; the step of the finite differences
_SHORT, _SETTLED = 0.1, 0.0005  # pixels
LINEAR = 5e-5  # a step that changes the moments by less, squared, may go unchecked
ROUGH = 3e-4  # a tolerance, for a point at which another descent starts


def descend(
    misfit: Misfit, bounds: Floats, longest: float, tolerance: float = 0.0
) -> tuple[Floats, float]:
    """Quasi-Newton steps from zero within bounds (parameters, 2): (parameters, sum of squares).

    Each evaluation is a transform of the picture, so this uses far fewer than
    `scipy.optimize.least_squares`: it knows the scale of the parameters, and takes the last step
    unchecked. No step is over `longest`. With a `tolerance`, it ends at a short step, or once it
    expects to gain less than that share.
    """
    state = np.zeros((3 + len(bounds), len(bounds)))
    point, least, failures = state[0].copy(), math.inf, 0
    for _ in range(25):
        value, gain, move = plan_step(misfit(point), point, bounds, longest, least, state)
        if not value <= least:
            if (failures := failures + 1) == 4:
                break
            point = state[0] + (point - state[0]) / 3
            continue
        point, least, failures = state[2].copy(), value, 0
        left = max(value - gain, 0.0)
        if tolerance:
            is_done = move < _SHORT or gain < tolerance * value
        else:
            # An unchecked step errs by about its gain, which must be small beside the residual,
            # and by more as the residual grows and bends the sum of squares.
            is_linear = gain < min(LINEAR, 1e-6 + 0.002 * math.sqrt(left)) and gain * left < 1e-6
            is_done = move < _SHORT and is_linear
        if is_done or move < _SETTLED or gain <= 1e-7 * value:
            return (point if move < 5 * _SHORT else state[0]), left
    return state[0], least


def by_differences(residual: Residual) -> Misfit:
    """`residual` with its derivatives, for one more evaluation each."""

    def misfit(point: Floats) -> Floats:
        probes = point + _PROBE * np.eye(len(point) + 1, len(point), -1)
        rows = np.array([residual(probe).ravel() for probe in probes])
        rows[1:] = (rows[1:] - rows[0]) / _PROBE
        return rows

    return misfit
