"""Mirror axes in a whole photograph, or near a given disc."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.checks import Floats, check_integer, check_number
from zwidgets.geometry import Disc, check_disc, edge_distance
from zwidgets.kernels.symmetry.line_polish import Line, climb, next_distinct, sharpness
from zwidgets.symmetry.axis import Axis
from zwidgets.symmetry.cropping import check_flag
from zwidgets.symmetry.curve import wrapped
from zwidgets.symmetry.photographs import lines
from zwidgets.symmetry.photographs.patches import PIXELS_PER_NODE, Patches, describe
from zwidgets.symmetry.photographs.thumbnail import check_photo

MAX_COUNT = 100

# The lattice's nodes along the side of a square with the photograph's area. A small photograph
# gets fewer, since it cannot show the small objects that the rest would find.
_NODES_PER_PIXEL, _FEWEST_NODES, _MOST_NODES = 0.75, 88, 104
_RADII = np.array([0.1, 0.14, 0.2, 0.28, 0.4, 0.55])  # of that side
# Nodes between the rows that vote, in a large and a small picture. Closer rows find no more axes.
_ROW_STEP, _SMALL_ROW_STEP = 4, 6
_LEEWAY = math.radians(15)  # about the vertical, or about a given angle

# Photographers tend to stand their subject upright and near the middle.
_UPRIGHT_BONUS = 0.5
_UPRIGHT_WIDTH = math.radians(15)
_CENTRE_BONUS = 1.0
_CENTRE_WIDTH = 0.25  # of the picture's height and width

_SHORTLIST = 8
_SHARPNESS_POWER, _SHARPNESS_NODES = 0.4, 300
# Rounds of polish: the size of the steps, and the most nodes that judge them.
_ROUGH, _FINE = ((1.0, 80), (0.6, 150)), ((0.3, 300),)
_THOROUGH = (1.0, 300), (0.6, 300), *_FINE

# Two axes count as one within an angle, a sideways offset in nodes, and a distance in radii.
_NEARBY = math.radians(16), 3.5, 0.5
_IN_LINE = math.radians(2), 1.0, 1.0

_SNAP_RADIUS = 16  # nodes
_SNAP_REACH = 0.3  # radii
_SNAP_SAMPLES = 2  # the least pixels read along each side of a thumbnail's pixel


def find_axes(photo: ArrayLike, *, count: int = 5, upright: bool = False) -> list[Axis]:
    """Find mirror axes in a cluttered photograph, with no hint of place, size or angle.

    Small discs all over the picture are described by the Zernike moments of their edges. Each pair
    votes for the line between them, as far as one is the other's mirror image. Upright and central
    axes are favoured.

    Parameters
    ----------
    photo
        (rows, columns), or (rows, columns, channels) for grey or RGB with or without alpha. Any
        real type and range, at least 8 pixels a side. NaN means missing.
    count
        The most axes to return, up to 100. It does not change the first ones.
    upright
        Search only within 15 degrees of the vertical.

    Returns
    -------
    list of Axis
        Best first. Each line passes through the centre of its disc, which roughly covers the
        symmetric region and may reach past the picture. Scores rank the axes of one photograph;
        they do not say that it holds anything symmetric. A blank picture gives an empty list.

    Examples
    --------
    >>> photo = np.random.default_rng(0).random((30, 40)).repeat(4, 0).repeat(4, 1)
    >>> photo[20:100, 100:140] = photo[20:100, 60:100][:, ::-1]
    >>> best = find_axes(photo)[0]
    >>> round(math.degrees(best.angle)), round(best.disc.center[1] + 0.5)
    (90, 100)
    """
    pixels = check_photo(photo)
    count = check_integer(count, "count", 1, MAX_COUNT)
    return search_photo(pixels, count, check_flag(upright, "upright"))


def search_photo(pixels: NDArray[Any], count: int, upright: bool = False) -> list[Axis]:
    """`find_axes` on checked (channels, rows, columns)."""
    sides = np.array(pixels.shape[1:])
    side = math.sqrt(sides.prod())
    nodes = min(max(_NODES_PER_PIXEL * side, _FEWEST_NODES), _MOST_NODES)
    pitch = side / nodes
    shape = np.rint(sides / pitch).astype(int)
    corner = (sides - 1 - (shape - 1) * pitch) / 2
    patches = describe(pixels, tuple(corner), pitch, tuple(shape))
    angles, limits = _angles(math.pi / 2 if upright else None)
    row_step = _SMALL_ROW_STEP if nodes < _MOST_NODES else _ROW_STEP
    proposals = lines.propose(patches, angles, nodes * _RADII, row_step)
    proposals[:, 0] *= _prior(proposals, shape)

    ranked = islice(_rank(patches, proposals, limits), count)
    return [
        _axis((angle, row, column), corner, pitch, radius * pitch, score)
        for score, angle, row, column, radius in ranked
    ]


def snap_axis(photo: ArrayLike, disc: Disc, angle: float | None = None) -> Axis:
    """Move a disc sideways onto the nearest good mirror axis, fast enough to follow a drag.

    Parameters
    ----------
    photo
        As for `find_axes`. Only the pixels near the disc are read.
    disc
        It keeps its radius, and moves by up to about 0.3 of it.
    angle
        Radians. If given, the axis stays within 15 degrees of it.

    Returns
    -------
    Axis
        Where no axis is near, as on a blank, the disc comes back unmoved with a score of 0.

    Examples
    --------
    >>> photo = np.random.default_rng(0).random((30, 40)).repeat(4, 0).repeat(4, 1)
    >>> photo[20:100, 100:140] = photo[20:100, 60:100][:, ::-1]
    >>> axis = snap_axis(photo, Disc((60, 92), 40))
    >>> round(math.degrees(axis.angle)), round(axis.disc.center[1] + 0.5)
    (90, 100)
    """
    pixels = check_photo(photo)
    disc = check_disc(disc, pixels.shape[1:])
    if angle is not None:
        angle = check_number(angle, "angle") % math.pi

    pitch = disc.radius / _SNAP_RADIUS
    middle = round(_SNAP_RADIUS * (1 + _SNAP_REACH))
    corner = np.array(disc.center) - middle * pitch
    patches = _describe_nearby(pixels, corner, pitch, 2 * middle + 1)
    angles, limits = _angles(angle)
    score, turn, offset = lines.propose_near(
        patches, angles, _SNAP_RADIUS, _SNAP_REACH * _SNAP_RADIUS
    )
    if score == 0:
        return Axis(math.pi / 2 if angle is None else wrapped(angle), disc, 0.0)
    line = turn, middle - offset * math.cos(turn), middle - offset * math.sin(turn)
    axis = _axis(
        _polish(patches, line, _SNAP_RADIUS, limits, _THOROUGH), corner, pitch, disc.radius, score
    )
    # The centre must stay on the picture, or the disc could not be dragged back.
    is_inside = edge_distance(axis.disc.center, pixels.shape[1:]) >= 0
    return axis if is_inside else Axis(axis.angle, disc, 0.0)


def _rank(patches: Patches, proposals: Floats, limits: tuple[float, float]) -> Iterator[Floats]:
    """Distinct proposals, polished and scored again a shortlist at a time, best first."""
    proposals = proposals[np.argsort(-proposals[:, 0])]
    tried, count = np.empty_like(proposals), 0
    taken, ceiling = np.empty((0, 5)), math.inf
    while len(proposals):
        shortlist: list[tuple[float, Line, float]] = []
        while len(proposals) and len(shortlist) < _SHORTLIST:
            votes, angle, row, column, radius = tried[count] = proposals[0].tolist()
            count += 1
            proposals = proposals[1 + next_distinct(proposals[1:], tried[:count], _NEARBY) :]
            line = _polish(patches, (angle, row, column), radius, limits, _ROUGH)
            sharp = sharpness(*patches, line, radius, _SHARPNESS_NODES)
            shortlist.append((votes * (radius * sharp) ** _SHARPNESS_POWER, line, radius))
        for score, line, radius in sorted(shortlist, reverse=True):
            if _is_new(np.array([[score, *line, radius]]), taken):
                ceiling = min(score, ceiling)  # a later shortlist ranks below
                entry = np.array(
                    [[ceiling, *_polish(patches, line, radius, limits, _FINE), radius]]
                )
                if _is_new(entry, taken):
                    taken = np.concatenate([taken, entry])
                    yield entry[0]


def _is_new(entry: Floats, taken: Floats) -> bool:
    return not (next_distinct(entry, taken, _NEARBY) or next_distinct(entry, taken, _IN_LINE))


def _polish(
    patches: Patches,
    line: Line,
    radius: float,
    limits: tuple[float, float],
    rounds: Iterable[tuple[float, int]],
) -> Line:
    for size, most in rounds:
        line = climb(*patches, line, float(radius), limits, size, most)
    return line


def _describe_nearby(pixels: NDArray[Any], corner: Floats, pitch: float, size: int) -> Patches:
    """Describe a square lattice from a bounded number of pixels, however large it is."""
    stride = max(1, int(pitch / (PIXELS_PER_NODE * _SNAP_SAMPLES)))
    first = np.maximum(corner - pitch - 1, 0).astype(int)
    stop = (corner + size * pitch + 2).astype(int)
    crop = pixels[:, first[0] : stop[0] : stride, first[1] : stop[1] : stride]
    return describe(crop, tuple((corner - first) / stride), pitch / stride, (size, size))


def _angles(near: float | None) -> tuple[Floats, tuple[float, float]]:
    """The angles to try, and the limits within which they may be polished."""
    if near is None:
        return lines.ANGLE_STEP * np.arange(math.pi / lines.ANGLE_STEP - 0.5), (-math.inf, math.inf)
    steps = round(_LEEWAY / lines.ANGLE_STEP)
    return near + lines.ANGLE_STEP * np.arange(-steps, steps + 1), (near - _LEEWAY, near + _LEEWAY)


def _prior(proposals: Floats, shape: NDArray[Any]) -> Floats:
    tilt = (proposals[:, 1] - math.pi / 2) / _UPRIGHT_WIDTH
    down, right = (((proposals[:, 2 + i] + 0.5) / shape[i] - 0.5) / _CENTRE_WIDTH for i in (0, 1))
    upright = 1 + _UPRIGHT_BONUS * np.exp(-(tilt**2) / 2)
    return upright * (1 + _CENTRE_BONUS * np.exp(-(down**2 + right**2) / 2))


def _axis(line: Line, corner: Floats, pitch: float, radius: float, score: float) -> Axis:
    angle, row, column = line
    center = corner[0] + row * pitch, corner[1] + column * pitch
    return Axis(wrapped(angle), Disc(center, radius), float(score))
