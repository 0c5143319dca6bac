"""What the symmetry functions are asked to study, checked, and the scenes cut from it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_mask, check_pictures
from zwidgets.checks import Booleans, Floats, Shape, check_integer
from zwidgets.geometry import Disc, check_disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.disc_windows import all_below
from zwidgets.limits import MAX_ORDER
from zwidgets.resample import LARGEST, binned, block_centers, check_moderate
from zwidgets.symmetry.scene import Scene, default_order

if TYPE_CHECKING:
    from zwidgets.objects.main_object import FoundObject

_TAPER = 4.0  # pixels; without it fine detail leaks in at the jagged rim
MAX_SHIFT = 0.2  # of the radius: how far refining may move a disc
_RIM_SLACK = 0.35  # pixels; nearer to the rim the window is below 2%, and nothing is missed
_DETAIL = 96  # pixels of radius that binning leaves at least


@dataclass(frozen=True, eq=False)
class Subject:
    """A checked picture, with the disc and the order at which to study it.

    `channels` is a view of the caller's array, so no result may keep a subject.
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
    def binning(self) -> int:
        """How many pixels along a side may be merged without a loss that the order could see."""
        return max(1, int(self.disc.radius / max(_DETAIL, 3 * self.order)))

    def room(self, disc: Disc) -> float:
        """The radius of the largest disc in the picture about the same centre."""
        (row, column), (rows, columns) = disc.center, self.shape
        return min(row + 0.5, column + 0.5, rows - 0.5 - row, columns - 0.5 - column)

    def moved(self, center: tuple[float, float]) -> Disc:
        """The disc about another centre: still around the object, or still inside the picture."""
        disc = Disc(center, self.disc.radius)
        if self.found is not None:
            return Disc(center, disc.radius + math.dist(center, self.disc.center))
        if self.room(self.disc) >= disc.radius - _RIM_SLACK:
            return Disc(center, min(disc.radius, self.room(disc)))
        return disc

    def scene(self, disc: Disc, margin: float = 0.0, factor: int | None = None) -> Scene:
        """Cut out `disc`, with room for it to move by `margin` times its radius."""
        factor = factor or self.binning
        reach = disc.radius * (1 + margin) + (factor if margin else 0)
        (row, column), (rows, columns) = disc.center, self.shape
        top, bottom = math.floor(row - reach) + 1, math.ceil(row + reach)
        left, right = math.floor(column - reach) + 1, math.ceil(column + reach)
        window = slice(max(top, 0), bottom), slice(max(left, 0), right)
        usable = None if self.usable is None else self.usable[window]
        pixels = binned(self.channels[:, window[0], window[1]], usable, factor)
        first_row, first_column = window[0].start, window[1].start
        if self.found is not None:
            pixels = self.found.contrast(
                pixels,
                block_centers(first_row, pixels.shape[1], factor),
                block_centers(first_column, pixels.shape[2], factor),
            )
        if top < 0 or left < 0 or bottom > rows or right > columns:
            above, below, before, after = (
                -(-max(excess, 0) // factor)
                for excess in (-top, bottom - rows, -left, right - columns)
            )
            pixels = self._extended(pixels, ((0, 0), (above, below), (before, after)), disc)
            first_row, first_column = first_row - above * factor, first_column - before * factor
        origin = first_row + (factor - 1) / 2, first_column + (factor - 1) / 2
        center = (row - origin[0]) / factor, (column - origin[1]) / factor
        inner = disc if origin == (0, 0) and factor == 1 else Disc(center, disc.radius / factor)
        observed = trust = None
        if not all_below(as_input(pixels).ravel(), LARGEST):
            pixels, observed, trust = _bridge_gaps(pixels, inner, self.name)
        taper = min(_TAPER / inner.radius, 0.25)
        return Scene(pixels, inner, taper, observed, trust, origin, factor)

    def _extended(self, pixels: Floats, widths: Any, disc: Disc) -> Floats:
        """Beyond the picture lies an object's background, and otherwise nothing that is known."""
        if self.found is not None:
            return np.pad(pixels, widths)
        if self.room(disc) >= disc.radius - _RIM_SLACK:  # only the margin lies outside
            return np.pad(pixels, widths, mode="edge")
        return np.pad(pixels, widths, constant_values=np.nan)


def check_subject(
    image: ArrayLike,
    order: int | None,
    disc: Disc | None,
    mask: ArrayLike | None,
    channel_axis: int | None,
    name: str = "image",
) -> Subject:
    """Check the arguments that the symmetry functions share, and fill in their defaults."""
    channels = check_pictures(image, channel_axis, name, single=True)
    shape = channels.shape[1], channels.shape[2]
    usable = None if mask is None else check_mask(mask, shape)
    if order is not None:
        order = check_integer(order, "order", 1, MAX_ORDER)
    found = None
    if disc is None:
        from zwidgets.objects.main_object import main_object  # loads SciPy

        if found := main_object(channels, usable):
            # The window's edge must fall on the background, and leave some of it in sight.
            radius = found.radius
            disc = Disc(found.center, radius + max(_TAPER, radius / 8))
    disc = check_disc(disc, shape)
    if disc.radius < 2 or min(shape) < 3:
        raise ValueError(
            f"{name} has {shape[0]} x {shape[1]} pixels and the disc a radius of {disc.radius:g}, "
            "too few to show symmetry; the radius must be at least 2"
        )
    if order is None:
        order = default_order(disc.radius)
    elif order > 2 * disc.radius:
        raise ValueError(
            f"order {order} is finer than the pixels of a disc of radius {disc.radius:g}; "
            f"use at most {int(2 * disc.radius)}"
        )
    return Subject(channels, usable, disc, order, found, name)


def check_flag(value: Any, name: str) -> bool:
    """Return `value` if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def _bridge_gaps(
    pixels: Floats, disc: Disc, name: str
) -> tuple[Floats, Booleans | None, Floats | None]:
    """Fill missing pixels from their neighbours: (pixels, observed, trust).

    Scattered gaps are bridged well enough to keep their weight. Holes fade out smoothly, so that
    the weights can be mirrored between pixels.
    """
    from scipy.ndimage import gaussian_filter

    inside = Disc(disc.center, disc.radius - _RIM_SLACK).mask(pixels.shape[1:])
    check_moderate(pixels[:, inside], name)
    observed = np.asarray((np.abs(pixels) < LARGEST).all(axis=0))
    known = observed & inside
    if known.sum() < 9:
        raise ValueError(
            f"{name} has {known.sum()} usable pixels in the disc, too few to show symmetry; "
            "check the mask, the disc and the NaN"
        )
    level = np.median(pixels[:, known], axis=1)[:, None, None]
    density = gaussian_filter(observed.astype(np.float64), 1.5)
    nearby = gaussian_filter(np.where(observed, pixels - level, 0.0), 1.5, axes=(1, 2))
    filled = np.where(observed, pixels, level + nearby / np.maximum(density, 1e-3))
    if known.sum() == inside.sum():
        return filled, None, None
    depth = np.clip(2 * density / np.median(density[known]) - 1, 0, 1)
    return filled, observed, depth * depth * (3 - 2 * depth)
