"""Zernike moments of a photograph's edges, in a small disc about every node of a lattice."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers, Shape
from zwidgets.geometry import Disc
from zwidgets.kernels.symmetry.photo_patches import (
    FIELD_COUNT,
    ORIENTATION,
    SLOPE,
    STRENGTH,
    Singles,
    edge_fields,
    slide,
)
from zwidgets.moments.transforms.chords import analyze
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.symmetry.photographs.thumbnail import thumbnail

PATCH_RADIUS = 5.4  # nodes
PIXELS_PER_NODE = 2  # of the thumbnail whose edges are taken

_ORDER = 4
_REACH = math.ceil(PATCH_RADIUS - 0.5)
# Each field's first plane, spin (how fast its values turn with the picture), orders and weight.
_FIELDS = (
    (STRENGTH, 0, range(1, 5), 1.0),
    (SLOPE, 1, range(1, 4), 0.7),
    (ORIENTATION, 2, range(1, 4), 1.0),
)
_FAINT = 0.1  # a patch with this share of the mean energy counts half
_STRAIGHT = 0.9  # the discount on a lone straight edge, which matches every other one
_COLOUR_WEIGHTS = np.array([0.35, 1, 1], np.float32)
_COLOUR_BLUR = 2.5  # nodes


@dataclass(frozen=True)
class Patches:
    """What the kernels in `mirror_votes` compare.

    Attributes
    ----------
    moments
        (rows, columns, 2 * count): real parts, then imaginary parts. A patch's norm is at most 1.
    colours
        (rows, columns, 3), scaled so that a difference of 1 halves a match.
    turns
        (count,): each moment's repetition q minus the spin of its field.
    """

    moments: Singles
    colours: Singles
    turns: Floats


def describe(
    pixels: NDArray[Any], corner: tuple[float, float], pitch: float, shape: Shape
) -> Patches:
    """The patches on a lattice of `shape`, with nodes `pitch` pixels apart from `corner` on."""
    rows, columns = shape
    fine = pitch / PIXELS_PER_NODE
    lead = fine * (PIXELS_PER_NODE + 1) / 2  # half a node, and the rim that gradients need
    fine_shape = rows * PIXELS_PER_NODE, columns * PIXELS_PER_NODE
    colours = thumbnail(
        pixels, (corner[0] - lead, corner[1] - lead), fine, (fine_shape[0] + 2, fine_shape[1] + 2)
    )
    fields = np.zeros((FIELD_COUNT, *fine_shape), np.float32)
    edge_fields(colours, fields)
    real = local_moments(_pool(fields))

    mixing, turns = _mixing()
    moments = real.reshape(-1, rows * columns).T @ mixing
    energy = np.einsum("ij,ij->i", moments, moments)
    alignment = np.hypot(real[0, ORIENTATION], real[0, ORIENTATION + 1]) / (
        real[0, STRENGTH] + 1e-9
    )
    interest = 1 - _STRAIGHT * alignment.ravel() ** 2
    moments *= np.sqrt(interest / (energy + _FAINT * energy.mean() + 1e-9))[:, None]
    return Patches(
        moments.reshape(rows, columns, -1), _node_colours(_pool(colours[:, 1:-1, 1:-1])), turns
    )


def local_moments(planes: Singles) -> Singles:
    """Real Zernike moments (count, *planes.shape) of the disc about every node of each plane."""
    count, rows, columns = planes.shape
    # Flattened, the zeros after one row or plane also pad the next one.
    height, width = rows + _REACH, columns + _REACH
    start = _REACH * (width + 1)
    values = np.zeros(count * height * width + 2 * start, np.float32)
    values[start:-start].reshape(count, height, width)[:, :rows, :columns] = planes

    up, right, weights, parities = _filters()
    taps = start + np.outer(up, [-width, -width, width, width]) + np.outer(right, [1, -1, 1, -1])
    moments = np.zeros((len(parities), count * height * width), np.float32)
    slide(values, taps, weights, parities, moments)
    return moments.reshape(-1, count, height, width)[..., :rows, :columns]


def _pool(planes: Singles) -> Singles:
    """The mean of the pixels of each node."""
    size = PIXELS_PER_NODE
    rows = np.add.reduce([planes[:, start::size] for start in range(size)])
    return np.add.reduce([rows[..., start::size] for start in range(size)]) / size**2


def _node_colours(colours: Singles) -> Singles:
    """The blurred colour at each node, divided by the spread of colours in the picture."""
    is_known = np.isfinite(colours).all(axis=0)
    known = np.where(is_known, colours, 0)
    down, across = (gaussian_matrix(size, _COLOUR_BLUR) for size in is_known.shape)
    blurred = (down @ known @ across) / (down @ is_known.astype(np.float32) @ across + 1e-9)
    spread = np.sqrt(blurred.var(axis=(1, 2)).sum()) + 1e-3
    scaled = np.zeros((*is_known.shape, 3), np.float32)
    scaled[..., : len(colours)] = np.moveaxis(blurred, 0, -1)
    return scaled * (_COLOUR_WEIGHTS / spread)


def gaussian_matrix(size: int, width: Any) -> Singles:
    """Gaussian smoothing matrices (..., size, size) with a peak of 1, for `width` (..., 1, 1)."""
    places = np.arange(size, dtype=np.float32)
    gaps = (places[:, None] - places) / np.float32(width)
    return np.exp(-0.5 * np.minimum(gaps * gaps, 60))  # the cap avoids slow subnormal floats


@cache
def _filters() -> tuple[Integers, Integers, Singles, Integers]:
    """The nodes in a quadrant of a patch, their share in each moment, and each one's parity."""
    side = 2 * _REACH + 1
    impulses = np.eye(side * side).reshape(side, side, side, side)
    shares = analyze(impulses, Disc((_REACH, _REACH), PATCH_RADIUS), _ORDER, "area")
    quadrant = shares[_REACH::-1, _REACH:].copy()
    quadrant[0] /= 2  # a node on an axis is its own mirror image
    quadrant[:, 0] /= 2
    up, right = np.nonzero(quadrant[..., 0] > 1e-9)
    q = zernike_indices(_ORDER)[1]
    return up, right, quadrant[up, right].astype(np.float32), (q + (q < 0)) % 2 + 2 * (q < 0)


@cache
def _mixing() -> tuple[Singles, Floats]:
    """The matrix from the planes' real moments to the fields' complex ones, and their turns."""
    columns, turns = [], []
    degrees, repetitions = zernike_indices(_ORDER)
    for plane, spin, orders, weight in _FIELDS:
        for p, q in zip(degrees, repetitions, strict=True):
            if p not in orders or (spin == 0 and q < 0):  # a real field repeats itself at -q
                continue
            cosine = (degrees == p) & (repetitions == abs(q))
            sine = (degrees == p) & (repetitions == -abs(q))
            column = np.zeros((len(degrees), FIELD_COUNT), complex)
            column[:, plane] = weight * (cosine - 1j * np.sign(q) * sine)
            if spin:
                column[:, plane] /= math.sqrt(2) if q else 1
                column[:, plane + 1] = 1j * column[:, plane]
            columns.append(column.ravel())
            turns.append(q - spin)
    matrix = np.transpose(columns)
    return np.hstack([matrix.real, matrix.imag]).astype(np.float32), np.array(turns, float)
