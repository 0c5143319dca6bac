"""Series in R(rho) exp(j q phi) at pixel centres, four mirror images at a time."""

import math

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel, subroutine

TAPS = 12  # table rows that one interpolated radial profile reads


@subroutine
def _lagrange_weights(t: float, weights: Floats) -> None:
    """The weights of points 0 to TAPS - 1 in the polynomial through them, at `t`."""
    product = 1.0
    for n in range(TAPS):
        weights[n] = product
        product *= (t - n) * (1.0 / (n + 1))
    product = 1.0
    for n in range(TAPS):
        weights[TAPS - 1 - n] *= product
        product *= (TAPS - 1 - n - t) * (1.0 / (n + 1))


@kernel
def paint_harmonics(
    profiles: Floats,
    x: Floats,
    y: Floats,
    columns: Integers,
    rows: Integers,
    limit: float,
    picture: Floats,
) -> None:
    """Sum a_q(rho) cos(q phi) + b_q(rho) sin(q phi) at (+-x, +-y), where rho squared <= `limit`.

    `profiles` holds a_0, b_0, a_1, ... for an even number of q, in rows equally spaced in
    arcsin(sqrt(rho)) with TAPS / 2 more past each end. `columns` and `rows` hold the pixels at
    the positive and the negative coordinate, or -1.
    """
    scale = (len(profiles) - TAPS - 1) / (math.pi / 2)
    weights, local = np.empty(TAPS), np.empty(profiles.shape[1])
    for i in range(len(y)):
        for j in range(len(x)):
            if x[j] * x[j] > limit - y[i] * y[i]:
                continue
            rho = math.sqrt(x[j] * x[j] + y[i] * y[i])
            place = math.asin(math.sqrt(min(rho, 1.0))) * scale
            below = min(int(place), len(profiles) - TAPS - 2)
            _lagrange_weights(place - below + TAPS // 2 - 1, weights)
            near = profiles[below + 1 : below + 1 + TAPS]
            for n in range(len(local)):
                total = 0.0
                for tap in range(TAPS):
                    total += weights[tap] * near[tap, n]
                local[n] = total
            # The centre has no angle, so it gets the mean over all angles: q = 0 alone.
            odd_x, odd_y = (x[j] / rho, y[i] / rho) if rho else (0.0, 0.0)
            turn_x, turn_y = odd_x * odd_x - odd_y * odd_y, 2 * odd_x * odd_y
            even_x, even_y = 1.0, 0.0
            even_cos = even_sin = odd_cos = odd_sin = 0.0
            for n in range(len(local) // 4):
                even_cos += local[4 * n] * even_x
                even_sin += local[4 * n + 1] * even_y
                odd_cos += local[4 * n + 2] * odd_x
                odd_sin += local[4 * n + 3] * odd_y
                even_x, even_y = (
                    even_x * turn_x - even_y * turn_y,
                    even_x * turn_y + even_y * turn_x,
                )
                odd_x, odd_y = odd_x * turn_x - odd_y * turn_y, odd_x * turn_y + odd_y * turn_x
            for down in range(2):
                for left in range(2):
                    if rows[i, down] >= 0 and columns[j, left] >= 0:
                        sign_x, sign_y = 1 - 2 * left, 1 - 2 * down
                        picture[rows[i, down], columns[j, left]] = (
                            even_cos + sign_x * odd_cos + sign_y * (odd_sin + sign_x * even_sin)
                        )


@kernel
def add_terms(
    radial: Floats, coefficients: Floats, places: Integers, turns: Floats, steps: Floats
) -> None:
    """Add radial[k] coefficients[k, w] turns[w] to steps[w, places[k]]; w is cosine or sine."""
    for k in range(len(radial)):
        for w in range(2):
            step, coefficient = steps[w, places[k]], coefficients[k, w]
            for n in range(len(step)):
                step[n] += coefficient * radial[k, n] * turns[w, n]


@kernel
def sum_running_errors(steps: Floats, targets: Floats, weights: Floats) -> Floats:
    """Per order, the weighted squared errors of the running sum of `steps` at mirrored points.

    `steps` is (parity of q, cosine or sine, order, point). `targets` and `weights` are
    (sign of y, sign of x, point).
    """
    errors, left = np.zeros(steps.shape[2]), np.empty(steps.shape[3])
    for down in range(2):
        for back in range(2):
            sign_x, sign_y, weight = 1.0 - 2 * back, 1.0 - 2 * down, weights[down, back]
            for n in range(len(left)):
                left[n] = targets[down, back, n]
            for order in range(len(errors)):
                total = 0.0
                for n in range(len(left)):
                    cosines = steps[0, 0, order, n] + sign_x * steps[1, 0, order, n]
                    sines = steps[1, 1, order, n] + sign_x * steps[0, 1, order, n]
                    left[n] -= cosines + sign_y * sines
                    total += weight[n] * left[n] * left[n]
                errors[order] += total
    return errors
