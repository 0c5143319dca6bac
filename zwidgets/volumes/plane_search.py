"""The search for mirror planes, on a thumbnail about the object.

A plane is four numbers: its unit normal, and its distance from the middle in thumbnail voxels.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.volumes.plane_sums import count_matches, settle_plane
from zwidgets.volumes import slabs
from zwidgets.volumes.ball import Ball
from zwidgets.volumes.bodies import Body
from zwidgets.volumes.harmonics import TO_XYZ, mirror_correlations
from zwidgets.volumes.smoothing import blur_width, smoothed
from zwidgets.voxels import Spacing

SAME_PLANE = math.radians(12)
LEAD = 1.08  # the ratio of supports by which a new plane must beat that of least squares

_RADIUS, _MARGIN = 26, 3  # of the thumbnail, in its voxels
_ROUNDING = 1e-12
_TILTS = 30  # from the pole to the equator; the azimuths are as close
_STARTS = 6
_STEPS = 40
_REACH = 0.45  # radii: how far from the centre damage may leave the plane

_EDGE_SHARE, _FAINT_EDGE = 0.25, 0.03  # of the ball's voxels; of the steepest gradient
_ABOVE_NOISE = 2.5  # of the median gradient; noise passes it in one voxel of 500
_CREST = 0.6  # of the steepest gradient among a voxel's neighbours
_EDGES, _FEW_EDGES = 4000, 200
_NORMALS, _OFFSETS = 700, 15
_LOOSE, _STRICT = 1.0, 0.5  # how far two gradients may differ, as a share of their size


class Verdict(NamedTuple):
    """A plane, and the shares of the edges that it, its best rival and least squares match."""

    plane: Floats
    support: float
    rival: float
    least_squares: float


class _Fit(NamedTuple):
    plane: Floats
    mismatch: float
    support: float


class Thumbnail:
    """A smooth cube of samples about a ball, less the ground of its `body`, or else the mean."""

    def __init__(
        self, volume: NDArray[Any], spacing: Spacing, ball: Ball, body: Body | None
    ) -> None:
        self.pitch = max(ball.radius / _RADIUS, min(spacing), max(spacing) / 2)
        self.radius = ball.radius / self.pitch
        self._middle = math.ceil(self.radius) + _MARGIN
        steps = np.arange(-self._middle, self._middle + 1)
        places = [c + steps * self.pitch / s for c, s in zip(ball.center, spacing, strict=True)]
        values = smoothed(volume, spacing, places, blur_width(self.pitch, spacing))
        if body and body.is_whole:
            values[np.isnan(values)] = body.ground
        self._distances = np.sqrt(steps[:, None, None] ** 2 + steps[:, None] ** 2 + steps**2)
        inside = values[self._distances <= self.radius]
        inside = inside[~np.isnan(inside)]
        if not body and len(inside) < 2:
            raise ValueError(f"{ball} covers too little of the volume to have a mirror plane")
        if not body and np.ptp(inside) <= _ROUNDING * np.abs(inside).max():
            raise ValueError("volume is flat (it has one value), so every plane mirrors it")
        self.ground = body.ground if body else float(inside.mean())
        self._values = (values - self.ground) / np.abs(inside - self.ground).max()
        self._has_body = body is not None
        self._field = _with_gradient(self._values)

    def least_squares(self, order: int) -> list[Floats]:
        """The local minima of the distance to the mirror image, best first."""
        ball = Ball((self._middle,) * 3, self.radius)
        moments = slabs.analyze(np.nan_to_num(self._values), ball, (1, 1, 1), order, "midpoint")
        azimuths = np.linspace(0, 2 * np.pi, 4 * _TILTS, endpoint=False, dtype=np.float64)
        tilts = azimuths[:_TILTS] + azimuths[1] / 2
        scores = mirror_correlations(moments, order, tilts, azimuths)
        # Past the pole and past the equator lie the same planes, half a turn of azimuth away.
        beyond = np.roll(scores[[0, -1]], 2 * _TILTS, axis=1)
        highest = ndimage.maximum_filter(np.r_[beyond[:1], scores, beyond[1:]], 3, mode="wrap")
        rows, columns = np.nonzero(scores == highest[1:-1])
        peaks = _planes(tilts[rows], azimuths[columns])[np.argsort(-scores[rows, columns])]

        parity = np.indices(self._values.shape, sparse=True)
        is_used = ((parity[0] + parity[1]) % 2 == 0) & ((parity[0] + parity[2]) % 2 == 0)
        points = self._points(self._field, is_used)  # a quarter are enough, as they are smooth
        fits = [self._settle(self._field, points, start, 0.0) for start in _distinct(peaks)]
        return _distinct([fit.plane for fit in sorted(fits, key=lambda fit: fit.mismatch)])

    def by_edges(self, minima: list[Floats]) -> Verdict:
        """The plane that matches most edges, sought from the `minima` and from a grid of planes.

        The field is judged as it is, which suits a smooth object, and without its shading, which
        suits one with detail. The one in which the plane leads its rivals further decides.
        """
        is_edge = self._edges()
        edges = self._points(self._field, is_edge)
        trials = _trial_planes() * [1, 1, 1, _REACH * self.radius]
        counts = count_matches(self._field, _thinned(edges, _FEW_EDGES), trials, _LOOSE)
        starts = [*minima, *_distinct(trials[np.argsort(-counts)[: 20 * _OFFSETS]])]
        some = _thinned(edges, _EDGES // 4)
        starts = [self._settle(self._field, some, start, _LOOSE).plane for start in starts]
        verdicts = []
        for field in self._field, self._without_shading():
            points = _thinned(self._points(field, is_edge), _EDGES)
            found = [self._settle(field, points, start, _STRICT) for start in _merged(starts)]
            plane, _, support = max(
                found, key=lambda fit: fit.support * (LEAD if is_same(fit.plane, minima[0]) else 1)
            )
            rival = max((s for other, _, s in found if not is_same(other, plane)), default=0.0)
            first = self._settle(field, points, minima[0], _STRICT, steps=0).support
            verdicts.append(Verdict(plane, support, rival, first))
        return max(verdicts, key=lambda verdict: verdict.support - verdict.rival)

    def _without_shading(self) -> Floats:
        known = np.isfinite(self._values)
        total, weight = (
            ndimage.gaussian_filter(np.where(known, part, 0.0), 2, truncate=3)
            for part in (self._values, 1)
        )
        return _with_gradient(self._values - total / np.where(known, weight, 1))

    def _edges(self) -> Booleans:
        """The crests of the gradient's size, so that a bright edge counts no more than a faint."""
        slopes = np.nan_to_num(np.linalg.norm(self._field[..., 1:], axis=-1))
        inside = slopes[self._distances <= self.radius]
        least = max(np.quantile(inside, 1 - _EDGE_SHARE), _FAINT_EDGE * inside.max())
        around = slopes[(self._distances > self.radius) & (slopes > 0)]
        if self._has_body and len(around):  # what lies around an object is noise
            least = max(least, min(_ABOVE_NOISE * np.median(around), inside.max() / 2))
        return slopes > np.maximum(least, _CREST * ndimage.maximum_filter(slopes, 3))

    def _points(self, field: Floats, is_used: Any) -> Floats:
        places = np.nonzero(is_used & (self._distances <= self.radius))
        points = np.column_stack([np.transpose(places) - self._middle, field[places]])
        return points[np.isfinite(points @ np.ones(7))]

    def _settle(
        self, field: Floats, points: Floats, start: Floats, slack: float, steps: int = _STEPS
    ) -> _Fit:
        plane, bounds = start.copy(), (self.radius, _REACH * self.radius)
        return _Fit(plane, *settle_plane(field, points, plane, slack, bounds, steps))


def _with_gradient(values: Floats) -> Floats:
    return as_input(np.stack([values, *np.gradient(values)], axis=-1))


def _thinned(points: Floats, count: int) -> Floats:
    return points[np.linspace(0, len(points) - 1, min(count, len(points))).astype(int)]


def _planes(tilts: Floats, azimuths: Floats) -> Floats:
    """Through the middle, with these normals in (x, y, z)."""
    across = np.sin(tilts)
    normals = np.c_[across * np.cos(azimuths), across * np.sin(azimuths), np.cos(tilts)] @ TO_XYZ
    return np.c_[normals, np.zeros(len(normals))]


@cache
def _trial_planes() -> Floats:
    """Normals on a spiral over half the sphere, each with offsets from -1 to 1."""
    turns = np.arange(_NORMALS) + 0.5
    planes = _planes(np.arccos(turns / _NORMALS), turns * np.pi * (3 - 5**0.5)).repeat(_OFFSETS, 0)
    planes[:, 3] = np.tile(np.linspace(-1, 1, _OFFSETS), _NORMALS)
    return planes


def is_same(plane: Floats, other: Floats) -> bool:
    """Whether two planes are too near in direction to be rivals."""
    return bool(abs(plane[:3] @ other[:3]) > math.cos(SAME_PLANE))


def _merged(planes: list[Floats]) -> list[Floats]:
    """Without those that have settled on one before them."""
    return [
        plane
        for index, plane in enumerate(planes)
        if not any(
            abs(cosine := plane[:3] @ other[:3]) > 0.9999
            and abs(cosine * plane[3] - other[3]) < 0.2
            for other in planes[:index]
        )
    ]


def _distinct(planes: Any) -> list[Floats]:
    """The first few that differ from all before them."""
    kept: list[Floats] = []
    for plane in planes:
        if len(kept) < _STARTS and not any(is_same(plane, other) for other in kept):
            kept.append(plane)
    return kept
