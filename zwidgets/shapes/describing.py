"""The moments of shapes, free of their place and size.

They are those of a field that is 1/2 on the outline and goes smoothly to 1 inside and 0 outside.
Unlike the mask, it changes nearly linearly as the outline moves, so its mean is a shape too.
Each is held as cosine - j sine coefficient for q >= 0, which keeps distances.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_distances import (
    centroid_and_spread,
    signed_distances,
    smooth_outline,
)
from zwidgets.kernels.symmetry.best_poses import Complexes
from zwidgets.moments.transforms import chords
from zwidgets.moments.zernike import ZernikeMoments
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.shapes.filling import Filled

REACH = 2.4  # the disc's radius, in radii of gyration, so that no single tip sets it
SOFTNESS = 0.25  # the distance from the outline at which the field is (1 + tanh 1) / 2
MOST_ORDER = 60
_SMOOTHING = 0.06  # of the outline, in radii of gyration: less than the grid's pitch
_DRAWN = 256, 256  # the picture that `reconstruct` gives by default


class Described(NamedTuple):
    """Arrays with a row per shape.

    `rounded` is of the shape after it is stretched to the same spread in every direction. That
    shows its lobes and tips apart from its slenderness. `places` holds the centroid's row and
    column and the radius of gyration along each, in the user's coordinates.
    """

    plain: Complexes
    rounded: Complexes
    places: Floats


@cache
def repetitions(order: int) -> Integers:
    """The q of each coefficient."""
    q = zernike_indices(order)[1]
    return as_input(q[q >= 0], np.intp)


def describe(shapes: Sequence[Filled], order: int) -> Described:
    """For a few dozen shapes: their fields are held at once."""
    runs = [as_input(shape.runs, np.intp) for shape in shapes]
    row, column, tall, wide, mixed = np.transpose([centroid_and_spread(own) for own in runs])
    aspect = np.array([shape.aspect for shape in shapes])
    gyration = np.sqrt(wide + aspect**2 * tall)
    a, c = (2 * (wide - mixed**2 / tall)) ** -0.5, (2 * tall) ** -0.5
    b = -a * mixed / tall
    frames = [[row, column, 1 / gyration, 0 * b, aspect / gyration], [row, column, a, b, c]]

    size = 8 * max(6, -(-3 * order // 10))
    grid = as_input((np.arange(size) - (size - 1) / 2) * (2 * REACH / size))
    fields = np.empty((len(shapes), 2, size, size), np.float32)
    widths = np.maximum(_SMOOTHING * gyration, 1.0)
    for n, pair in enumerate(as_input(np.transpose(frames, (2, 0, 1)))):
        outline = smooth_outline(runs[n], widths[n])
        signed_distances(outline, pair[0], grid, fields[n, 0])
        signed_distances(outline, pair[1], grid, fields[n, 1])
    fields /= SOFTNESS
    np.tanh(fields, out=fields)
    fields += 1
    fields /= 2
    values = chords.analyze(fields, Disc.inscribed((size, size)), order, "area")

    q = zernike_indices(order)[1]
    cosines = np.flatnonzero(q >= 0)
    plain, rounded = np.moveaxis(
        values[..., cosines] - 1j * (q[cosines] > 0) * values[..., cosines - q[cosines]], 1, 0
    )
    # The frame's shear also turned the shape; a pure stretch would not have.
    rounded = turned(rounded, -np.arctan2(b, a * aspect + c), order)
    places = np.column_stack([row, column, gyration / aspect, gyration])
    places *= [[shape.step] for shape in shapes]
    places[:, :2] += [shape.origin for shape in shapes]
    return Described(plain, rounded, places)


def join(parts: Sequence[Described]) -> Described:
    return Described(*map(np.concatenate, zip(*parts, strict=True)))


def turned(shapes: Complexes, angles: Floats | float, order: int) -> Complexes:
    """Each shape turned anticlockwise by its angle."""
    factors = np.exp(-1j * np.multiply.outer(angles, np.arange(order + 1)))
    return shapes * factors[..., repetitions(order)]


def as_moments(shapes: Complexes, order: int) -> ZernikeMoments:
    """The library's own result, for one shape or a stack."""
    q = zernike_indices(order)[1]
    own = shapes[..., (np.cumsum(q >= 0) - 1)[np.arange(len(q)) - np.minimum(q, 0)]]
    values = np.where(q < 0, -own.imag, own.real)
    return ZernikeMoments(values, order, _DRAWN, "coefficients", None, Disc.inscribed(_DRAWN))
