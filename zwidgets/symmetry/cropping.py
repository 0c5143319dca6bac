"""The steps before any symmetry search: find the picture's object, and crop to a disc."""

import math
import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Shape, check_integer
from zwidgets.geometry import Disc, check_disc, edge_distance, with_margin
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.disc_windows import (
    Box,
    Corner,
    all_below,
    apply_window,
    keep_pairs,
    taper_weights,
)
from zwidgets.kernels.symmetry.gap_filling import fill_from_neighbours
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.transforms.chords import analyze
from zwidgets.resample import LARGEST, binned, block_centers, check_moderate
from zwidgets.symmetry.pairs import antisymmetric_part

if TYPE_CHECKING:
    from zwidgets.objects.main_object import FoundObject

DEFAULT_ORDER = 20
MAX_SHIFT = 0.2  # of the radius: how far refining may move a disc
WINDOW_EDGE = 4.0  # pixels over which the window fades out; a hard rim would alias fine detail

_RIM_SLACK = 0.35  # pixels; nearer to the rim the window is below 2%, so gaps there are ignored
_LEAST_BINNED_RADIUS, _ROUGH_RADIUS = 96, 32  # pixels
_KEPT_WORKSPACE = 2**20  # values
_thread = threading.local()


@dataclass(frozen=True, eq=False)
class DiscCrop:
    """A copy of the pixels about a disc, with gaps filled in, and binned if the disc is large.

    Attributes
    ----------
    pixels
        (channels, rows, columns).
    disc
        In the coordinates of `pixels`, as are the discs that the methods take.
    taper
        The width of the window's edge, as a share of the radius.
    observed, hole_weights
        None for complete data. Else True on real pixels, and smooth weights that are 0 in holes.
    origin, factor
        Where pixel (0, 0) lies in the picture, and how many of the picture's pixels it spans.
    """

    pixels: Floats
    disc: Disc
    taper: float
    observed: Booleans | None
    hole_weights: Floats | None
    origin: tuple[float, float]
    factor: int

    def weights(self, disc: Disc, angle: float | None = None) -> Floats:
        """The window, which is 0 in holes. Given a mirror's `angle`, also in the holes' images."""
        weights = np.empty(self.pixels.shape[1:])
        self._weigh(weights, (0, 0), disc, angle)
        return weights

    def _weigh(self, out: Floats, corner: Corner, disc: Disc, angle: float | None) -> None:
        (row, column), radius = disc.center, disc.radius
        taper_weights(out, (row - corner[0], column - corner[1], radius), self.taper * radius)
        if self.hole_weights is not None:
            mirror = math.nan if angle is None else float(angle)
            keep_pairs(
                out, self.hole_weights, self._hole_box, corner, (row, column, radius), mirror
            )

    @cached_property
    def _hole_box(self) -> Box:
        is_near = np.asarray(self.hole_weights) < 1
        rows, columns = (np.flatnonzero(is_near.any(axis=axis)) for axis in (1, 0))
        if not rows.size:
            return 0.0, 0.0, 0.0, 0.0
        return rows[0] - 2.0, rows[-1] + 2.0, columns[0] - 2.0, columns[-1] + 2.0

    def paired_shares(self, angles: list[float]) -> list[float]:
        """For lines through the centre: the share of the edges whose mirror image is in no hole."""
        edges = np.abs(np.gradient(self.pixels, axis=(1, 2))).sum(axis=(0, 1))
        total = np.vdot(edges, self.weights(self.disc))
        return [float(np.vdot(edges, self.weights(self.disc, angle)) / total) for angle in angles]

    def moments(
        self, disc: Disc, order: int, angle: float | None = None, with_slope: bool = False
    ) -> Floats:
        """(channels, count): the moments of the picture less its mean, under `weights`.

        `with_slope` adds as many rows for those under the slope of the window.
        """
        (row, column), radius, (count, rows, columns) = disc.center, disc.radius, self.pixels.shape
        top, left = corner = max(math.ceil(row - radius), 0), max(math.ceil(column - radius), 0)
        bottom, right = min(int(row + radius) + 1, rows), min(int(column + radius) + 1, columns)
        windowed = _workspace((count * (1 + with_slope), bottom - top, right - left))
        self._weigh(windowed[-1], corner, disc, angle)
        circle = row - top, column - left, radius
        apply_window(self.pixels, corner, circle, self.taper * radius, windowed)
        return analyze(
            windowed, Disc(circle[:2], radius) if top or left else disc, order, "midpoint"
        )

    def antisymmetric_moments(self, weights: Floats, order: int, angle: float) -> Floats:
        """(channels, pairs): the `antisymmetric_part` of the moments, with the least pixel error.

        On a grid the window's edge is slightly asymmetric, in proportion to the values under it.
        So their level is subtracted, in place of the picture's mean.
        """
        edge = weights * (1 - weights) + 1e-12
        level = np.tensordot(self.pixels, edge / edge.sum(), 2)[:, None, None]
        values = analyze(weights * (self.pixels - level), self.disc, order, "midpoint")
        return antisymmetric_part(values, order, angle)

    def in_picture(self, center: tuple[float, float]) -> tuple[float, float]:
        """A point of this crop in the coordinates of the picture."""
        return self.origin[0] + center[0] * self.factor, self.origin[1] + center[1] * self.factor

    def in_crop(self, disc: Disc) -> Disc:
        """A disc of the picture in the coordinates of this crop."""
        (row, column), (top, left), factor = disc.center, self.origin, self.factor
        return Disc(((row - top) / factor, (column - left) / factor), disc.radius / factor)

    def about(self, disc: Disc) -> "DiscCrop":
        """The same pixels for a slightly different disc."""
        return self if disc == self.disc else replace(self, disc=disc, taper=_taper(disc))

    def trimmed(self, disc: Disc) -> "DiscCrop":
        """This crop, cut down to a disc that lies within it."""
        (rows, columns), inner = disc.crop(self.pixels.shape[1:], 1.5)
        observed = hole_weights = None
        if self.observed is not None and self.hole_weights is not None:
            observed = self.observed[rows, columns].copy()
            hole_weights = self.hole_weights[rows, columns].copy()
        pixels, origin = self.pixels[:, rows, columns], self.in_picture((rows.start, columns.start))
        return DiscCrop(
            pixels.copy(), inner, _taper(inner), observed, hole_weights, origin, self.factor
        )

    def reduced(self, order: int) -> "DiscCrop":
        """This crop on the fewest pixels that a rough search at `order` needs; perhaps itself."""
        step = int(self.disc.radius / max(_ROUGH_RADIUS, 1.5 * order))
        if step < 2:
            return self
        middle, (row, column) = (step - 1) / 2, self.disc.center
        disc = Disc(((row - middle) / step, (column - middle) / step), self.disc.radius / step)
        pixels, observed, hole_weights = binned(self.pixels, self.observed, step), None, None
        if self.observed is not None:
            try:
                observed, hole_weights = _fill_gaps(pixels, disc, "")
            except ValueError:  # too few blocks are left
                return self
        origin, factor = self.in_picture((middle, middle)), self.factor * step
        return DiscCrop(pixels, disc, _taper(disc), observed, hole_weights, origin, factor)


@dataclass(frozen=True, eq=False)
class SymmetryInput:
    """A checked picture, with its object if it has one, and the disc and order to study it at.

    `channels` is a view of the caller's array, so no result may keep this.
    """

    channels: NDArray[Any]
    usable: Booleans | None
    disc: Disc
    order: int
    found: "FoundObject | None"
    name: str

    @property
    def shape(self) -> Shape:
        return self.channels.shape[1], self.channels.shape[2]

    @property
    def direction(self) -> float | None:
        return self.found.direction if self.found else None

    @property
    def binning(self) -> int:
        """The side of the largest blocks whose means keep the detail that the order resolves."""
        return max(1, int(self.disc.radius / max(_LEAST_BINNED_RADIUS, 3 * self.order)))

    def moved(self, center: tuple[float, float]) -> Disc:
        """The disc about another centre: still around the object, or still inside the picture."""
        radius = self.disc.radius
        if self.found is not None:
            radius += math.dist(center, self.disc.center)
        elif self.disc.fits(self.shape, _RIM_SLACK):
            radius = min(radius, edge_distance(center, self.shape))
        return Disc(center, radius)

    def crop(self, disc: Disc, margin: float = 0.0) -> DiscCrop:
        """Cut out `disc` plus `margin` radii. Around a found object, the background becomes 0."""
        factor = self.binning
        reach = disc.radius * (1 + margin) + (factor if margin else 0)
        (row, column), (rows, columns) = disc.center, self.shape
        top, bottom = math.floor(row - reach) + 1, math.ceil(row + reach)
        left, right = math.floor(column - reach) + 1, math.ceil(column + reach)
        window = slice(max(top, 0), bottom), slice(max(left, 0), right)
        usable = None if self.usable is None else self.usable[window]
        pixels = self.channels[:, window[0], window[1]]
        if self.found is None or usable is not None or factor > 1:  # else `contrast` copies them
            pixels = binned(pixels, usable, factor)
        first_row, first_column = window[0].start, window[1].start
        if self.found is not None:
            down = block_centers(first_row, pixels.shape[1], factor)
            across = block_centers(first_column, pixels.shape[2], factor)
            pixels = self.found.contrast(pixels, down, across)
        if max(excess := (-top, bottom - rows, -left, right - columns)) > 0:
            above, below, before, after = (-(-max(side, 0) // factor) for side in excess)
            pixels = self._padded(pixels, (above, below, before, after), disc)
            first_row, first_column = first_row - above * factor, first_column - before * factor
        origin = first_row + (factor - 1) / 2, first_column + (factor - 1) / 2
        center = (row - origin[0]) / factor, (column - origin[1]) / factor
        inner = disc if origin == (0, 0) and factor == 1 else Disc(center, disc.radius / factor)
        observed = hole_weights = None
        if not all_below(as_input(pixels).ravel(), LARGEST):
            observed, hole_weights = _fill_gaps(pixels, inner, self.name)
        return DiscCrop(pixels, inner, _taper(inner), observed, hole_weights, origin, factor)

    def _padded(self, pixels: Floats, widths: tuple[int, ...], disc: Disc) -> Floats:
        """Pad past the picture's edge: with the background around an object, else as missing."""
        (count, rows, columns), (above, below, before, after) = pixels.shape, widths
        out = np.zeros((count, above + rows + below, before + columns + after))
        bottom, right = above + rows, before + columns
        out[:, above:bottom, before:right] = pixels
        if self.found is not None:
            return out
        if disc.fits(self.shape, _RIM_SLACK):  # only the margin lies outside
            out[:, above:bottom, :before] = pixels[..., :1]
            out[:, above:bottom, right:] = pixels[..., -1:]
            out[:, :above], out[:, bottom:] = out[:, above, None], out[:, bottom - 1, None]
        else:
            out[:, :above] = out[:, bottom:] = out[..., :before] = out[..., right:] = np.nan
        return out


def locate(
    picture: tuple[NDArray[Any], Booleans | None],
    disc: Disc | None,
    order: int | None,
    name: str = "image",
) -> SymmetryInput:
    """Put a disc around the picture's object, unless one is given, and choose an order for it."""
    shape, found = picture[0].shape[1:], None
    if order is not None:
        order = check_integer(order, "order", 1, MAX_ORDER)
    if disc is None:
        from zwidgets.objects.main_object import main_object  # loads SciPy

        if found := main_object(*picture):
            disc = Disc(found.center, float(with_margin(found.radius, WINDOW_EDGE)))
    disc = check_disc(disc, shape)
    if disc.radius < 2 or min(shape) < 3:
        raise ValueError(
            f"{name} has {shape[0]} x {shape[1]} pixels and the disc a radius of {disc.radius:g}, "
            "too few to show symmetry; the radius must be at least 2"
        )
    if order is not None and order > 2 * disc.radius:
        raise ValueError(
            f"order {order} is finer than the pixels of a disc of radius {disc.radius:g}; "
            f"use at most {int(2 * disc.radius)}"
        )
    return SymmetryInput(*picture, disc, order or default_order(disc.radius), found, name)


def default_order(radius: float) -> int:
    """The order for a disc of `radius` pixels: a third of its diameter, and at most 20."""
    return min(DEFAULT_ORDER, max(2, int(2 * radius / 3)))


def check_flag(value: Any, name: str) -> bool:
    """Return `value` if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def _taper(disc: Disc) -> float:
    return min(WINDOW_EDGE / disc.radius, 0.25)


def _workspace(shape: tuple[int, ...]) -> Floats:
    """An array that this thread reuses, because allocating costs more than the transform."""
    size = math.prod(shape)
    if size > _KEPT_WORKSPACE:
        return np.empty(shape)
    if not hasattr(_thread, "values"):
        _thread.values = np.empty(_KEPT_WORKSPACE)
    return _thread.values[:size].reshape(shape)


def _fill_gaps(pixels: Floats, disc: Disc, name: str) -> tuple[Booleans | None, Floats | None]:
    """Fill missing pixels from their neighbours, in place: (observed, hole_weights).

    Scattered gaps are filled well enough to keep their weight. Around a hole the weight falls
    smoothly, so that it can be interpolated at the mirror images of pixels.
    """
    inside = Disc(disc.center, disc.radius - _RIM_SLACK).mask(pixels.shape[1:])
    observed = np.asarray(((pixels < LARGEST) & (pixels > -LARGEST)).all(axis=0))
    known, lost = observed & inside, inside > observed
    check_moderate(pixels.reshape(len(pixels), -1).compress(lost.ravel(), axis=1), name)
    if (count := np.count_nonzero(known)) < 9:
        raise ValueError(
            f"{name} has {count} usable pixels in the disc, too few to show symmetry; "
            "check the mask, the disc and the NaN"
        )
    missing = fill_from_neighbours(pixels, observed, known)
    if not lost.any():
        return None, None
    is_near = missing > 0
    usual = 1.0 if 2 * np.count_nonzero(is_near & known) < count else 1 - np.median(missing[known])
    depth = np.clip(2 * (1 - missing[is_near]) / usual - 1, 0, 1)
    weights = np.ones_like(missing)
    weights[is_near] = depth * depth * (3 - 2 * depth)
    return observed, weights
