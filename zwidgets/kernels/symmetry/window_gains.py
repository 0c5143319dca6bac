"""How much white noise each Zernike moment takes in under a window."""

import math

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.pixels.disc_windows import Circle


@kernel
def radial_square_sums(weights: Floats, circle: Circle, order: int) -> Floats:
    """(count,): the sum over the pixels of (weight x R_pq)^2, with the pixels grouped in rings.

    Rings are equally spaced in arcsin(rho), in which the functions oscillate evenly.
    """
    rings = 4 * order + 32
    limits, rho, totals = np.empty(rings + 2), np.empty(rings), np.zeros(rings + 1)
    for ring in range(rings + 1):
        limits[ring] = (circle[2] * math.sin(ring * math.pi / 2 / rings)) ** 2
    limits[-1], ring = math.inf, 0
    for row in range(len(weights)):
        line, down, total = weights[row], (row - circle[0]) ** 2, 0.0
        for column in range(len(line)):
            squared = down + (column - circle[1]) ** 2
            if not limits[ring] <= squared < limits[ring + 1]:
                totals[ring], total = totals[ring] + total, 0.0
                while squared < limits[ring]:
                    ring -= 1
                while squared >= limits[ring + 1]:
                    ring += 1
            total += line[column] * line[column]
        totals[ring] += total
    for ring in range(rings):
        rho[ring] = math.sin((ring + 0.5) * math.pi / 2 / rings)
    # R_pq = rho (R_p-1,|q-1| + R_p-1,q+1) - R_p-2,q, in a row for each q.
    radial, sums = np.zeros((order + 2, rings)), np.empty((order + 1) * (order + 2) // 2)
    for p in range(order + 1):
        for q in range(p % 2, p + 1, 2):
            own, before, after, total = radial[q], radial[abs(q - 1)], radial[q + 1], 0.0
            for ring in range(rings):
                own[ring] = rho[ring] * (before[ring] + after[ring]) - own[ring] if p else 1.0
                total += own[ring] * own[ring] * totals[ring]
            sums[(p * (p + 2) - q) // 2] = sums[(p * (p + 2) + q) // 2] = total
    return sums
