"""Slow, obvious versions of what the kernels compute."""

import itertools

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import eval_jacobi, eval_legendre


def zernike_indices(order):
    return [(p, q) for p in range(order + 1) for q in range(-p, p + 1, 2)]


def radial(p, q, rho):
    return rho ** abs(q) * eval_jacobi((p - abs(q)) // 2, 0, abs(q), 2 * rho**2 - 1)


def norm(p, q):
    return np.sqrt(np.pi / (p + 1) / (1 if q == 0 else 2))


def orthonormal(p, q, x, y):
    phi = np.arctan2(y, x)
    return (
        radial(p, q, np.hypot(x, y)) * (np.sin(-q * phi) if q < 0 else np.cos(q * phi)) / norm(p, q)
    )


def centers(shape, disc):
    """The mask of the disc, and x and y of the pixel centres in it."""
    rows, columns = np.indices(shape)
    dx, dy = columns - disc.center[1], disc.center[0] - rows
    inside = dx**2 + dy**2 <= disc.radius**2
    return inside, dx[inside] / disc.radius, dy[inside] / disc.radius


def design(shape, disc, order):
    """The mask of the disc, and the orthonormal functions at its pixels: (pixels, moments)."""
    inside, x, y = centers(shape, disc)
    return inside, np.stack([orthonormal(p, q, x, y) for p, q in zernike_indices(order)], axis=1)


def midpoint_moments(image, disc, indices):
    inside, x, y = centers(image.shape, disc)
    return np.array([image[inside] @ orthonormal(p, q, x, y) for p, q in indices]) / disc.radius**2


def area_moments(image, disc, indices, nodes=12):
    """Gauss quadrature over every pixel's part of the disc, in x and in asin(y)."""
    (row, column), radius = disc.center, disc.radius
    x_edges = (np.arange(image.shape[1] + 1) - 0.5 - column) / radius
    y_edges = (row + 0.5 - np.arange(image.shape[0] + 1)) / radius
    corners = np.arccos(np.clip(np.abs(x_edges), 0, 1))
    cuts = np.unique(np.r_[np.arcsin(np.clip(y_edges, -1, 1)), corners, -corners])
    unit, weights = leggauss(nodes)
    samples = []
    for low, high in itertools.pairwise(cuts):
        i = round(row - radius * np.sin((low + high) / 2))
        if not 0 <= i < len(image):
            continue
        for node, weight in zip(unit, weights, strict=True):
            angle = (low + high + node * (high - low)) / 2
            edges = np.clip(x_edges, -np.cos(angle), np.cos(angle))
            widths = np.diff(edges)[:, None]
            x = edges[:-1, None] + widths * (unit + 1) / 2
            mass = image[i, :, None] * widths * weights * weight * (high - low) * np.cos(angle) / 4
            samples.append(np.stack(np.broadcast_arrays(x, np.sin(angle), mass)).reshape(3, -1))
    x, y, mass = np.concatenate(samples, axis=1)
    x, y, mass = x[mass != 0], y[mass != 0], mass[mass != 0]
    return np.array([mass @ orthonormal(p, q, x, y) for p, q in indices])


def legendre_weights(size, order, method):
    """H[i, k] by quadrature over each pixel."""
    unit, weights = {
        "area": leggauss(order // 2 + 1),
        "simpson": (np.array([-1, 0, 1]), np.array([1, 4, 1]) / 3),
        "midpoint": (np.array([0]), np.array([2])),
    }[method]
    x = (2 * np.arange(size)[:, None] + 1 + unit) / size - 1
    return np.stack(
        [np.sqrt(k + 0.5) * eval_legendre(k, x) @ weights / size for k in range(order + 1)], axis=1
    )
