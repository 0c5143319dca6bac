"""Zernike moments of a photograph's edges, in a small disc about every node of a lattice."""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers, Shape
from zwidgets.geometry import Disc
from zwidgets.kernels.simd_singles import LANES, Singles
from zwidgets.kernels.symmetry.photo_patches import (
    EVEN_FILTERS,
    FIELD_COUNT,
    FILTERS,
    ORIENTATION,
    REACH,
    SLOPE,
    STRENGTH,
    edge_fields,
    patch_records,
)
from zwidgets.moments.transforms.chords import analyze
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.symmetry.photographs.thumbnail import thumbnail

PATCH_RADIUS = REACH + 0.4  # nodes
PIXELS_PER_NODE = 2  # of the thumbnail whose edges are taken

_ORDER = 4
# Each field's first plane, spin (how fast its values turn with the picture), orders and weight.
_FIELDS = (
    (STRENGTH, 0, range(1, 5), 1.0),
    (SLOPE, 1, range(1, 4), 0.7),
    (ORIENTATION, 2, range(1, 4), 1.0),
)
_COLOUR_WEIGHTS = np.array([0.35, 1, 1], np.float32)
_COLOUR_BLUR = 2.5  # nodes


class Patches(NamedTuple):
    """What the kernels in `mirror_votes` and `line_polish` compare.

    Attributes
    ----------
    records
        (rows, columns, RECORD), as in `photo_patches`. The norm of a patch's moments is at most 1.
        Colours are scaled so that a difference of 1 halves a match.
    turns
        Each moment's repetition q minus the spin of its field.
    """

    records: Singles
    turns: Integers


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
    width = math.ceil(columns / LANES) * LANES
    fields = np.zeros((FIELD_COUNT, rows + 2 * REACH, width + 2 * REACH), np.float32)
    means = np.zeros((3, rows, columns), np.float32)
    edge_fields(colours, fields, means)
    del colours
    sources, factors, turns = _mixing()
    return Patches(
        patch_records(fields, _node_colours(means), *_filters(), sources, factors), turns
    )


def _node_colours(colours: Singles) -> Singles:
    """The blurred colour at each node, divided by the spread of colours in the picture."""
    is_known = np.isfinite(colours.sum(axis=0))
    down, across = map(_colour_blur, is_known.shape)
    blurred = down @ np.where(is_known, colours, 0) @ across.T
    if not is_known.all():
        blurred /= down @ is_known.astype(np.float32) @ across.T + 1e-10
    spread = np.sqrt(blurred.var(axis=(1, 2)).sum()) + 1e-3
    return blurred * (_COLOUR_WEIGHTS / spread)[:, None, None]


@lru_cache(maxsize=4)
def _colour_blur(size: int) -> Singles:
    matrix = gaussian_matrix(size, _COLOUR_BLUR)
    return matrix / matrix.sum(axis=1, keepdims=True)


def gaussian_matrix(size: int, width: Any) -> Singles:
    """Gaussian smoothing matrices (..., size, size) with a peak of 1, for `width` (..., 1, 1)."""
    places = np.arange(size, dtype=np.float32)
    gaps = (places[:, None] - places) / np.float32(width)
    return np.exp(-0.5 * np.minimum(gaps * gaps, 60))  # the cap avoids slow subnormal floats


@cache
def _slots() -> Integers:
    """For each real moment, its parity in y times FILTERS, plus its place among those filters."""
    q = zernike_indices(_ORDER)[1]
    firsts = FILTERS * (q < 0) + EVEN_FILTERS * ((q + (q < 0)) % 2)
    return firsts + np.tril(firsts[:, None] == firsts, -1).sum(axis=1)


@cache
def _filters() -> tuple[Integers, Singles]:
    """The nodes in a quadrant of a patch, and their share in each real moment."""
    side = 2 * REACH + 1
    impulses = np.eye(side * side).reshape(side, side, side, side)
    shares = analyze(impulses, Disc((REACH, REACH), PATCH_RADIUS), _ORDER, "area")
    quadrant = shares[REACH::-1, REACH:].copy()
    quadrant[0] /= 2  # a node on an axis is its own mirror image
    quadrant[:, 0] /= 2
    is_used = quadrant[..., 0] > 1e-9
    weights = np.zeros((is_used.sum(), 2 * FILTERS), np.float32)
    weights[:, _slots()] = quadrant[is_used]
    return np.argwhere(is_used).copy(), np.stack(np.hsplit(weights, 2))


@cache
def _mixing() -> tuple[Integers, Singles, Integers]:
    """The two real moments and factors that give each entry of a record, and the moments' turns."""
    entries, turns = [], []
    degrees, repetitions = zernike_indices(_ORDER)
    for plane, spin, orders, weight in _FIELDS:
        for p, q in zip(degrees, repetitions, strict=True):
            if p not in orders or (spin == 0 and q < 0):  # a real field repeats itself at -q
                continue
            cosine = (degrees == p) & (repetitions == abs(q))
            sine = (degrees == p) & (repetitions == -abs(q))
            shares = np.zeros((FIELD_COUNT, 2 * FILTERS), complex)
            shares[plane, _slots()] = weight * (cosine - 1j * np.sign(q) * sine)
            if spin:
                shares[plane] /= math.sqrt(2) if q else 1
                shares[plane + 1] = 1j * shares[plane]
            entries += [shares.real.ravel(), shares.imag.ravel()]
            turns.append(q - spin)
    matrix = np.array(entries, np.float32)
    sources = np.abs(matrix).argsort(axis=1)[:, -2:].copy()
    return sources, np.take_along_axis(matrix, sources, axis=1), np.array(turns, np.int64)
