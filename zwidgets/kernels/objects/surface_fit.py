"""A polynomial surface through some points of a grid."""

import numpy as np

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.jit import kernel


@kernel
def fit_surface(
    polynomials: Floats, places: Integers, samples: Floats, kept: Booleans, degree: int
) -> tuple[Floats, Floats, float]:
    """Least squares on the `kept` of `samples` (channels, points), up to a total degree.

    Point i takes its polynomials down and across from the rows places[:, i] of `polynomials`.
    Returns the coefficients (channels, down, across), each point's worst misfit, and the
    greatest standard deviation of a channel's surface over the kept points.
    """
    (channels, points), size = samples.shape, (degree + 1) * (degree + 2) // 2
    terms, term = np.empty((size + channels, points)), 0
    for down in range(degree + 1):
        for across in range(degree + 1 - down):
            for point in range(points):
                row, column = np.uintp(places[0, point]), np.uintp(places[1, point])
                terms[term, point] = polynomials[row, down] * polynomials[column, across]
            term += 1
    for channel in range(channels):
        for point in range(points):
            terms[size + channel, point] = samples[channel, point]
    # The normal equations beside their right-hand sides, solved by Gauss and Jordan's method.
    system = np.empty((size, size + channels))
    for i in range(size):
        for j in range(i, size + channels):
            total = 1e-6 if i == j else 0.0
            for point in range(points):
                total += kept[point] * terms[i, point] * terms[j, point]
            system[i, j] = total
            if j < size:
                system[j, i] = total
    for pivot in range(size):
        for i in range(size):
            share = system[i, pivot] / system[pivot, pivot] if i != pivot else 0.0
            for j in range(pivot, size + channels):
                system[i, j] -= share * system[pivot, j]
    coefficients = np.zeros((channels, polynomials.shape[1], polynomials.shape[1]))
    misfits, variance = np.zeros(points), 0.0
    for channel in range(channels):
        surface, term = np.zeros(points), 0
        for down in range(degree + 1):
            for across in range(degree + 1 - down):
                value = system[term, size + channel] / system[term, term]
                coefficients[channel, down, across] = value
                for point in range(points):
                    surface[point] += value * terms[term, point]
                term += 1
        count = total = squares = 0.0
        for point in range(points):
            misfits[point] = max(misfits[point], abs(samples[channel, point] - surface[point]))
            value = kept[point] * surface[point]
            count, total, squares = count + kept[point], total + value, squares + value * value
        variance = max(variance, squares / count - (total / count) ** 2)
    return coefficients, misfits, np.sqrt(variance)
