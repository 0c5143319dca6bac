"""Moments on a polar tiling of the disc (Pawlak, Panesar and Korytkowski 2020, section 3).

The picture is resampled at the middle of each sector and taken as flat there. Over a sector,
R(rho) exp(j q phi) splits into a radial and an angular integral, and both are exact. The angular
sums do not depend on the radial polynomials, so every radial family shares them.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers, check_integer
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.ring_sums import ring_harmonics
from zwidgets.limits import MAX_SIDE
from zwidgets.moments.transforms import radial_tables
from zwidgets.moments.transforms.radial_tables import RadialBasis
from zwidgets.threads import thread_map

_MIN_RINGS = 32  # so that even a small disc's sectors are narrow
_CHUNK_RINGS = 128
_CHUNK_ENTRIES = 2**18
_CUBIC_REACH = 2  # pixels that bicubic interpolation reads past the rim

ZERNIKE = RadialBasis(
    degrees=lambda q, order: range(q, order + 1, 2),
    polynomials=lambda q, count, rho: radial_tables.jacobi(count, q, 2 * rho**2 - 1, rho**q),
)


@dataclass(frozen=True)
class PolarTiling:
    """The unit disc cut into rings of equal width, and those into sectors of equal area.

    Ring u, counted from 0, has 4 (2 u + 1) sectors, the first of which starts at the +x axis.

    Examples
    --------
    >>> PolarTiling(3).sector_counts.tolist()
    [4, 12, 20]
    """

    rings: int

    def __post_init__(self) -> None:
        check_integer(self.rings, "rings", 1, MAX_SIDE)

    @staticmethod
    def for_disc(disc: Disc) -> "PolarTiling":
        """The tiling that the transform uses: no ring is wider than a pixel."""
        return PolarTiling(max(math.ceil(disc.radius), _MIN_RINGS))

    @property
    def edges(self) -> Floats:
        """The radii between rings, from 0 to 1."""
        return np.arange(self.rings + 1) / self.rings

    @property
    def sector_counts(self) -> Integers:
        """The number of sectors in each ring."""
        return 8 * np.arange(self.rings) + 4

    @property
    def centers(self) -> tuple[Floats, Floats]:
        """(rho, phi) of the middle of every sector, ring by ring and anticlockwise."""
        ring = np.repeat(np.arange(self.rings), self.sector_counts)
        sector = np.arange(len(ring)) - 4 * ring**2
        return (ring + 0.5) / self.rings, (sector + 0.5) * (np.pi / 2) / (2 * ring + 1)


def analyze(pictures: NDArray[Any], disc: Disc, order: int, basis: RadialBasis) -> Floats:
    """Orthonormal coefficients (..., count) of checked pictures (..., rows, columns)."""
    rings = PolarTiling.for_disc(disc).rings
    (rows, columns), disc = disc.crop(pictures.shape[-2:], _CUBIC_REACH)
    stack = pictures[..., rows, columns]
    stack = stack.reshape(-1, *stack.shape[-2:])
    places = radial_tables.layout(basis, order).places
    values = np.empty((len(stack), len(places)))
    size = max(1, _CHUNK_ENTRIES // max(stack[0].size, (order + 1) * (order + _CHUNK_RINGS)))

    def analyze_chunk(start: int) -> None:
        at_nodes = _harmonics_at_nodes(as_input(stack[start : start + size]), disc, rings, order)
        box = np.empty((len(at_nodes), order + 1, order + 1, 2))
        with np.errstate(invalid="ignore", over="ignore"):
            for q, table, _ in radial_tables.node_tables(basis, order):
                np.matmul(table, at_nodes[:, q], out=box[:, q])
        values[start : start + size] = box.reshape(len(box), -1)[:, places]

    thread_map(analyze_chunk, range(0, len(stack), size))
    return values.reshape(*pictures.shape[:-2], -1)


def _harmonics_at_nodes(stack: Floats, disc: Disc, rings: int, order: int) -> Floats:
    """(picture, q, node, 2): weights of R(node) in the integrals of f R cos and f R sin(q phi)."""
    width = disc.radius / rings
    # Only the rings between the picture's nearest and farthest points are visited.
    offsets = [abs(c - (n - 1) / 2) for c, n in zip(disc.center, stack.shape[1:], strict=True)]
    halves = [n / 2 for n in stack.shape[1:]]
    nearest = math.hypot(*(max(o - h, 0) for o, h in zip(offsets, halves, strict=True)))
    farthest = math.hypot(*(o + h for o, h in zip(offsets, halves, strict=True)))
    end = min(rings, math.ceil(farthest / width))

    def integrate(start: int) -> Floats:
        stop = min(start + _CHUNK_RINGS, end)
        sums = np.zeros((len(stack), stop - start, order + 1, 2))
        ring_harmonics(stack, disc.center, width, start, sums)
        with np.errstate(invalid="ignore", over="ignore"):
            weights = radial_tables.ring_weights(order, rings, start, stop)
            return weights @ sums.reshape(len(stack), stop - start, -1)

    starts = range(min(int(nearest / width), end - 1), end, _CHUNK_RINGS)
    total = np.zeros((len(stack), order + 2, 2 * order + 2))
    for batch in range(0, len(starts), 32):  # bounds the partial sums held at once
        with np.errstate(invalid="ignore", over="ignore"):
            for part in thread_map(integrate, starts[batch : batch + 32]):
                total += part
    return total.reshape(len(stack), order + 2, order + 1, 2).transpose(0, 2, 1, 3)
