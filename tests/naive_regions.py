"""Slow, obvious measurements of single objects."""

from itertools import combinations

import numpy as np
from scipy.special import eval_jacobi


def pairs(order):
    return [(n, m) for n in range(order + 1) for m in range(n % 2, n + 1, 2)]


def zernike_sums(x, y, weights, order):
    """The sum of weights * R_nm(rho) exp(j m phi) for each pair."""
    z = x + 1j * y
    radial = [eval_jacobi((n - m) // 2, 0, m, 2 * abs(z) ** 2 - 1) * z**m for n, m in pairs(order)]
    return np.array(radial) @ weights


def smallest_circle(points):
    """Try the circle on every two and through every three points of a list of complex numbers."""
    centres = [(a + b) / 2 for a, b in combinations(points, 2)]
    for a, b, c in combinations(points, 3):
        if (w := (c - a) / (b - a)).imag != 0:
            centres.append(a + (b - a) * (w - abs(w) ** 2) / (2j * w.imag))
    radii = np.abs(np.subtract.outer(centres, points)).max(axis=1)
    return centres[radii.argmin()], radii.min()


def cellprofiler(mask, intensity, order):
    """The shape features, and the complex intensity features."""
    rows, columns = np.nonzero(mask)
    centre, radius = smallest_circle(rows + 1j * columns)
    down, across = (rows - centre.real) / radius, (columns - centre.imag) / radius
    shape = zernike_sums(down, across, np.ones(len(rows)), order) / (np.pi * radius**2)
    return np.abs(shape), zernike_sums(down, across, intensity[mask], order) / len(rows)


def mahotas(picture, radius, order, centre=None):
    rows, columns = np.indices(picture.shape)
    centre = centre or [(axis * picture).sum() / picture.sum() for axis in (rows, columns)]
    y, x = (rows - centre[0]) / radius, (columns - centre[1]) / radius
    kept = (np.sqrt(x**2 + y**2) <= 1) & (picture > 0)
    sums = zernike_sums(x[kept], y[kept], picture[kept] / picture[kept].sum(), order)
    return np.abs(sums) * [(n + 1) / np.pi for n, _ in pairs(order)]


def left_minus_right(mask, row, column, angle, fine=60):
    """Count the points of a fine grid on each side of a directed line."""
    rows, columns = (np.array(np.nonzero(np.kron(mask, np.ones((fine, fine))))) + 0.5) / fine - 0.5
    return (
        np.sign((row - rows) * np.cos(angle) - (columns - column) * np.sin(angle)).sum() / fine**2
    )
