"""Least squares over a few shifts and turns, each measured in pixels."""

from collections.abc import Callable

import numpy as np

from zwidgets.checks import Floats

Residual = Callable[[Floats], Floats]

_PROBE = 0.01  # pixels; the step of the finite differences
_SETTLED = 0.002  # pixels; a shorter step ends the search


def descend(residual: Residual, low: Floats, high: Floats) -> tuple[Floats, float]:
    """Gauss-Newton steps from zero, within bounds: (parameters, sum of squares).

    It takes about a third of the evaluations of `scipy.optimize.least_squares`, because it knows
    the scale of the parameters, and each evaluation is a transform of the picture.
    """
    point = np.zeros(len(low))
    current = residual(point).ravel()
    for _ in range(15):
        probes = point + _PROBE * np.eye(len(point))
        slopes = np.array([residual(probe).ravel() - current for probe in probes]).T / _PROBE
        step = np.linalg.lstsq(slopes, -current, rcond=1e-6)[0]
        for _ in range(4):
            trial = np.clip(point + step, low, high)
            outcome = residual(trial).ravel()
            if outcome @ outcome <= current @ current:
                break
            step /= 3
        else:
            break
        moved, gain = np.abs(trial - point).max(), current @ current - outcome @ outcome
        point, current = trial, outcome
        if moved < _SETTLED or gain < 1e-5 * (current @ current):
            break
    return point, float(current @ current)
