"""Zernike coefficients as cosine and sine pairs, and the weighted products of their functions."""

import math
from functools import lru_cache

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.moments.chords import analyze
from zwidgets.moments.zernike_functions import zernike_indices

MAX_GRAM_ORDER = 40  # the matrix grows as the fourth power of the order


@lru_cache(maxsize=16)
def pair_places(order: int) -> tuple[Integers, Integers, Integers]:
    """For each pair with q > 0: q, and where its cosine and its sine coefficient stand."""
    q = zernike_indices(order)[1]
    cosines = np.flatnonzero(q > 0)
    return q[cosines], cosines, cosines - q[cosines]


def reversed_part(values: Floats, order: int, angle: float) -> Floats:
    """(..., pairs): the coefficients v of the part that a mirror at `angle` reverses."""
    q, cosines, sines = pair_places(order)
    return values[..., sines] * np.cos(q * angle) - values[..., cosines] * np.sin(q * angle)


def from_reversed(part: Floats, order: int, angle: float) -> Floats:
    """(..., count): the transpose of `reversed_part`."""
    q, cosines, sines = pair_places(order)
    values = np.zeros((*part.shape[:-1], (order + 1) * (order + 2) // 2))
    values[..., sines], values[..., cosines] = part * np.cos(q * angle), -part * np.sin(q * angle)
    return values


def unit_length(values: Floats) -> tuple[Floats, float]:
    """`values` over their norm, and the norm, without overflow. Zeros stay zeros."""
    largest = float(np.abs(values).max())
    if largest < 1e-300:
        return np.zeros_like(values), 0.0
    norm = largest * float(np.linalg.norm(values / largest))
    return values / norm, norm


def radial_parts(order: int, rho: Floats) -> Floats:
    """(count, points): the orthonormal functions without their cosine or sine."""
    p, q = zernike_indices(order)
    parts = np.empty((len(p), len(rho)))
    # R_pq = rho (R_p-1,q-1 + R_p-1,q+1) - R_p-2,q over q = -p..p, with zeros beyond.
    older, newer = np.zeros((0, len(rho))), np.ones((1, len(rho)))
    parts[0] = 1.0
    for degree in range(1, order + 1):
        current = np.zeros((degree + 1, len(rho)))
        current[1:] = rho * newer
        current[:-1] += rho * newer
        current[1:-1] -= older
        older, newer = newer, current
        parts[degree * (degree + 1) // 2 :][: degree + 1] = current
    return parts * np.sqrt((p + 1) * np.where(q == 0, 1, 2) / math.pi)[:, None]


def gram_matrix(weights: Floats, disc: Disc, order: int) -> Floats:
    """(count, count): the sums over the pixels of weight x function x function, over radius^2.

    A product of two functions is a polynomial of twice the order, so it sees no more of the
    weights than their moments to that order. One transform takes those, and an exact quadrature
    on a polar grid does the rest, whatever the number of pixels.
    """
    radial, angular, areas, functions = _polar_grid(order)
    moments = analyze(weights, disc, 2 * order, "midpoint")
    smooth_weights = (radial.T * moments) @ angular * areas[:, None]
    return (functions * smooth_weights.ravel()) @ functions.T


@lru_cache(maxsize=3)
def _polar_grid(order: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Both factors of the functions to twice the order, the nodes' areas, and those to `order`."""
    nodes, areas = np.polynomial.legendre.leggauss(order + 1)
    spokes = 4 * order + 1
    q = zernike_indices(2 * order)[1][:, None]
    phi = 2 * math.pi * np.arange(spokes) / spokes
    radial = radial_parts(2 * order, np.sqrt((nodes + 1) / 2))
    angular = np.where(q < 0, np.sin(-q * phi), np.cos(q * phi))
    count = (order + 1) * (order + 2) // 2
    functions = (radial[:count, :, None] * angular[:count, None, :]).reshape(count, -1)
    return radial, angular, areas * math.pi / (2 * spokes), functions


def noise_gains(weights: Floats, disc: Disc, order: int) -> Floats:
    """(count,): the variance of each windowed moment under white noise of variance 1.

    A cosine and its sine get their mean, which depends on the window's radial profile alone.
    """
    x, y = disc.coordinates(weights.shape)
    rings = 4 * order + 32
    # Rings are equally spaced in arcsin(rho), in which the functions oscillate evenly.
    place = np.arcsin(np.sqrt(np.minimum(x * x + y * y, 1))) * (2 * rings / math.pi)
    totals = np.bincount(place.astype(np.intp).ravel(), (weights**2).ravel(), rings + 1)[:rings]
    rho = np.sin((np.arange(rings) + 0.5) * (math.pi / 2 / rings))
    halves = np.where(zernike_indices(order)[1] == 0, 1.0, 0.5)
    gains = sum(
        radial_parts(order, rho[first : first + 64]) ** 2 @ totals[first : first + 64]
        for first in range(0, rings, 64)
    )
    return halves * gains / disc.radius**4
