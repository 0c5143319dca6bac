"""Weighted sums over the pixels of products of Zernike functions, at a cost free of their number.

A product of two functions is a polynomial of twice the order, so its sum depends only on the
weights' moments up to that order. One transform takes those, and an exact quadrature on a small
polar grid does the rest.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.moments.transforms.chords import analyze
from zwidgets.moments.transforms.quadrature import gauss_rule
from zwidgets.moments.zernike_functions import zernike_indices, zernike_norms

MAX_GRAM_ORDER = 150  # the table of radial functions then takes 28 MB


class Gram:
    """The sums over the pixels of weight x function x function, divided by the radius squared."""

    def __init__(self, weights: NDArray[Any], disc: Disc, order: int) -> None:
        grid, top = _grid(order), 2 * order
        moments = analyze(weights, disc, top, "midpoint") / zernike_norms(*zernike_indices(top))
        harmonics = np.zeros((2 * top + 1, len(grid.rho)))
        for p, rows in enumerate(radial_rows(top, grid.rho)):
            harmonics[top - p : top + p + 1 : 2] += rows * moments[_entries(p), None]
        self.order = order
        self.node_weights = grid.waves.T @ harmonics * grid.areas  # (spoke, ring)

    def apply(self, values: Floats) -> Floats:
        """The matrix times each row of `values`, (n, count)."""
        grid = _grid(self.order)
        waves = grid.waves[self.order : 3 * self.order + 1]
        boxes = np.zeros((len(waves), len(values), grid.radial.shape[1]))
        boxes[grid.wave, :, grid.rank] = values.T
        nodes = np.tensordot(waves.T, boxes @ grid.radial, 1) * self.node_weights[:, None]
        boxes = np.tensordot(waves, nodes, 1) @ grid.radial.transpose(0, 2, 1)
        return np.ascontiguousarray(boxes[grid.wave, :, grid.rank].T)

    def matrix(self, kept: Integers | slice = slice(None), angle: float = 0.0) -> Floats:
        """The rows and columns `kept`, for the functions turned anticlockwise by `angle`."""
        grid = _grid(self.order)
        wave, waves = grid.wave[kept], _waves(self.order, grid.phi - angle)
        radial = grid.radial[wave, grid.rank[kept]]
        matrix = np.empty((len(wave), len(wave)))
        for index in np.unique(wave):
            rows, couplings = wave == index, (waves * waves[index]) @ self.node_weights
            matrix[rows] = radial[rows] @ (radial * couplings[wave]).T
        return matrix


def radial_rows(order: int, rho: Floats) -> Iterator[Floats]:
    """For each degree p, R_pq at the radii `rho` as (p + 1, radii), over q = -p, -p + 2, ..., p."""
    older, newer = np.zeros((0, len(rho))), np.ones((1, len(rho)))
    yield newer
    for p in range(1, order + 1):
        # R_pq = rho (R_p-1,q-1 + R_p-1,q+1) - R_p-2,q, with zeros beyond |q| = p.
        raised, current = rho * newer, np.zeros((p + 1, len(rho)))
        current[1:] = raised
        current[:-1] += raised
        current[1:-1] -= older
        older, newer = newer, current
        yield current


class _Grid(NamedTuple):
    rho: Floats
    phi: Floats
    areas: Floats  # of a node on each ring
    waves: Floats  # (q, spoke), to twice the order
    radial: Floats  # (q, rank, ring): R_pq over its norm, where p = |q| + 2 rank
    wave: Integers  # where each coefficient stands in `radial`
    rank: Integers


@lru_cache(maxsize=3)
def _grid(order: int) -> _Grid:
    squares, shares = gauss_rule(order + 1)
    rho, phi = np.sqrt(squares), np.linspace(0, 2 * math.pi, 4 * order + 1, endpoint=False)
    p, q = zernike_indices(order)
    wave, rank = q + order, (p - np.abs(q)) // 2
    radial = np.zeros((2 * order + 1, order // 2 + 1, len(rho)))
    radial[wave, rank] = np.concatenate([*radial_rows(order, rho)]) / zernike_norms(p, q)[:, None]
    areas = shares * math.pi / len(phi)
    return _Grid(rho, phi, areas, _waves(2 * order, phi), radial, wave, rank)


def _waves(order: int, phi: Floats) -> Floats:
    """(q, angle) for q = -order..order: sines for negative q, and cosines for the rest."""
    q = np.arange(-order, order + 1)[:, None]
    return np.where(q < 0, np.sin(-q * phi), np.cos(q * phi))


def _entries(p: int) -> slice:
    return slice(p * (p + 1) // 2, (p + 1) * (p + 2) // 2)
