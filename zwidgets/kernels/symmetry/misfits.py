"""What a mirror or a turn leaves unexplained in moments, and the steps that lessen it.

A misfit is (1 + parameters, values): the residual, then its derivative by each parameter.
"""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.symmetry.mirror_curve import Series

_FAST = 0.8  # while the sum of squares falls below this share, Gauss and Newton's matrix serves
_FLATTEST = 0.25  # the least factor by which one step rescales the curvature


@subroutine
def _waves(order: int, angle: float) -> Series:
    waves, step = np.empty(order + 1, np.complex128), complex(math.cos(angle), math.sin(angle))
    for q in range(order + 1):
        waves[q] = waves[q - 1] * step if q else 1.0
    return waves


@kernel
def mirror_misfit(slopes: Floats, order: int, angle: float, mixing: Floats) -> Floats:
    """The misfit of a mirror at `angle`: the antisymmetric part of `disc_slopes`.

    Each parameter changes the angle, the row and the column as its row of `mixing` says. With
    no parameters, `slopes` may hold the moments alone.
    """
    waves, place = _waves(order, angle), 0
    out = np.empty((1 + len(mixing), slopes.shape[1] * ((order + 1) ** 2 // 4)))
    for channel in range(slopes.shape[1]):
        own = slopes[0, channel]
        for p in range(1, order + 1):
            for q in range(2 - p % 2, p + 1, 2):
                b, cos, sin = (p * (p + 2) - q) // 2, waves[q].real, waves[q].imag
                out[0, place] = own[b] * cos - own[b + q] * sin
                for k in range(len(mixing)):
                    change = -mixing[k, 0] * q * (own[b] * sin + own[b + q] * cos)
                    for row in range(1, 3):
                        part = slopes[row, channel, b] * cos - slopes[row, channel, b + q] * sin
                        change += mixing[k, row] * part
                    out[k + 1, place] = change
                place += 1
    return out


@kernel
def match_misfit(
    slopes: Floats, target: Floats, order: int, turn: float, hand: float, radius: float
) -> Floats:
    """`disc_slopes` less the moments `target`, mirrored in the x axis if `hand` is -1, and turned.

    The parameters are the turn, in pixels along the rim, and the disc's row, column and radius.
    """
    channels, count = target.shape
    waves, out = _waves(order, turn), np.zeros((5, channels * count))
    for channel in range(channels):
        first = channel * count
        for row in range(4):
            for index in range(count):
                out[row + (row > 0), first + index] = slopes[row, channel, index]
        for p in range(order + 1):
            for q in range(p % 2, p + 1, 2):
                b = (p * (p + 2) - q) // 2
                sine = hand * target[channel, b] if q else 0.0
                turned = complex(target[channel, b + q], sine) * waves[q]
                out[0, first + b + q] -= turned.real
                out[0, first + b] -= turned.imag
                out[1, first + b + q] += q * turned.imag / radius
                out[1, first + b] -= q * turned.real / radius
    return out


@kernel
def match_series(values: Floats, target: Floats, order: int) -> tuple[Series, float]:
    """The squared distance / 4 of moments from `target`, as series (2, order + 1) in half its
    turn and in the angle of its mirror; and the energy of both in the moments with q > 0."""
    series, round_part, not_round = np.zeros((2, order + 1), np.complex128), 0.0, 0.0
    for channel in range(len(values)):
        own, other = values[channel], target[channel]
        for p in range(order + 1):
            if p % 2 == 0:
                round_part += (own[p * (p + 2) // 2] - other[p * (p + 2) // 2]) ** 2
            for q in range(2 - p % 2, p + 1, 2):
                b = (p * (p + 2) - q) // 2
                pair = complex(-own[b + q] / 2, -own[b] / 2)
                series[0, q] += pair * complex(other[b + q], -other[b])
                series[1, q] += pair * complex(other[b + q], other[b])
                not_round += own[b] ** 2 + own[b + q] ** 2 + other[b] ** 2 + other[b + q] ** 2
    series[0, 0] = series[1, 0] = (not_round + round_part) / 4
    return series, not_round


@subroutine
def _learn(curvature: Floats, step: Floats, before: Floats, after: Floats) -> None:
    """Update `curvature` by the gradients `before` and `after` a step: self-scaling BFGS."""
    size = len(step)
    bent, expected, seen = np.zeros(size), 0.0, 0.0
    for i in range(size):
        for j in range(size):
            bent[i] += curvature[i, j] * step[j]
        expected += step[i] * bent[i]
        seen += step[i] * (after[i] - before[i])
    if not expected > 0:
        return
    scale = min(max(seen / expected, _FLATTEST), 1.0)
    for i in range(size):
        for j in range(size):
            curvature[i, j] *= scale
            if seen > _FLATTEST**2 * expected:
                curvature[i, j] += (after[i] - before[i]) * (after[j] - before[j]) / seen
                curvature[i, j] -= scale * bent[i] * bent[j] / expected


@subroutine
def _solve(system: Floats, step: Floats) -> None:
    """Gaussian elimination on a positive matrix, whose last column is the right side."""
    size = len(step)
    for i in range(size):
        for row in range(i + 1, size):
            factor = system[row, i] / system[i, i]
            for j in range(size + 1):
                system[row, j] -= factor * system[i, j]
    for i in range(size - 1, -1, -1):
        step[i] = system[i, size]
        for j in range(i + 1, size):
            step[i] -= system[i, j] * step[j]
        step[i] /= system[i, i]


@kernel
def plan_step(
    misfit: Floats, point: Floats, bounds: Floats, longest: float, least: float, state: Floats
) -> tuple[float, float, float]:
    """Plan a quasi-Newton step from `point`: (sum of squares, gain expected, longest move).

    `state` (3 + parameters, parameters) holds the last point kept, whose sum was `least`, the
    gradient there, the next point, and the curvature. It is left alone if this point is worse.
    """
    size, value = len(point), 0.0
    for index in range(misfit.shape[1]):
        value += misfit[0, index] ** 2
    if not value <= least:
        return value, 0.0, 0.0
    products, step, curvature = np.empty((size + 1, size)), np.empty(size), state[3:]
    for i in range(size + 1):
        for j in range(size):
            total = 0.0
            for index in range(misfit.shape[1]):
                total += misfit[i, index] * misfit[j + 1, index]
            products[i, j] = total
    gradient, trace = products[0], 1e-300
    for i in range(size):
        step[i], trace = point[i] - state[0, i], trace + products[i + 1, i]
        for j in range(size if value < _FAST * least else 0):
            curvature[i, j] = products[i + 1, j]
    if value >= _FAST * least:
        _learn(curvature, step, state[1], gradient)
    system = np.zeros((size, size + 1))
    for i in range(size):
        # A parameter that presses on its bound stays there.
        if point[i] > bounds[i, 0] if gradient[i] > 0 else point[i] < bounds[i, 1]:
            for j in range(size):
                system[i, j] = curvature[i, j]
            system[i, size] = -gradient[i]
        system[i, i] += 1e-12 * trace
    _solve(system, step)
    gain = move = 0.0
    for i in range(size):
        gain, move = gain - gradient[i] * step[i], max(move, abs(step[i]))
    scale = longest / move if move > longest else 1.0
    for i in range(size):
        state[0, i], state[1, i] = point[i], gradient[i]
        state[2, i] = min(max(point[i] + scale * step[i], bounds[i, 0]), bounds[i, 1])
    return value, gain, move
