"""The turn or mirror that lays one object on another, and what differs after it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import arrange_pictures, flatten_alpha, has_alpha
from zwidgets.checks import Floats, Shape
from zwidgets.display import Result
from zwidgets.geometry import Disc, with_margin
from zwidgets.resample import blurred
from zwidgets.symmetry.cropping import (
    MAX_SHIFT,
    WINDOW_EDGE,
    DiscCrop,
    SymmetryInput,
    check_flag,
    default_order,
    locate,
)
from zwidgets.symmetry.curve import pixel_share, stands_out
from zwidgets.symmetry.overlay import MAX_ZOOM, SAME_OBJECT, align
from zwidgets.symmetry.views import Pair, is_bare_ground, other_views

# Distances: another view is refined if it is under the first, and taken if then under the second.
_PROMISING, _FAIR = 0.5, 0.35


@dataclass(frozen=True, eq=False, repr=False)
class Match(Result):
    """How object a is best laid on object b: mirrored or turned, resized and moved.

    Attributes
    ----------
    angle
        Radians. The anticlockwise turn, in [0, 2 pi); or if `reflected`, the mirror line, in
        [0, pi). Either is about the centre of `disc_a`, which then moves onto `disc_b`.
    reflected
        Whether a is mirrored.
    distance
        |a - b| / 2 between the aligned moments, each without its mean and of length 1. It is 0
        for equal shapes, whatever their brightness and contrast, and about 0.7 for unrelated ones.
        It is 1 if a picture is blank.
    other_distance
        The same with the other value of `reflected`. If it is as small, the objects are symmetric.
    is_distinct
        False where no angle is preferred, as for round or unrelated objects.
    disc_a, disc_b
        Corresponding regions of the two pictures.
    order
        The highest order of the moments.
    channel_axis
        Where `aligned` and `difference` have their colour axis; None for grey.
    """

    angle: float
    reflected: bool
    distance: float
    other_distance: float
    is_distinct: bool
    disc_a: Disc
    disc_b: Disc
    order: int
    channel_axis: int | None
    _pictures: tuple[np.ndarray, np.ndarray]

    @property
    def scale(self) -> float:
        """The size of b over that of a."""
        return self.disc_b.radius / self.disc_a.radius

    def transform(self, points: ArrayLike) -> Floats:
        """Where points (..., 2) of picture a, as (row, column), land in picture b."""
        offsets = np.asarray(points, dtype=np.float64)
        if offsets.shape[-1:] != (2,):
            raise ValueError(f"points must be (..., 2) as (row, column), got shape {offsets.shape}")
        return (offsets - self.disc_a.center) @ self._matrix().T + self.disc_b.center

    @cached_property
    def aligned(self) -> Floats:
        """Picture a as it falls on the pixels of b; NaN where it does not reach."""
        from scipy.ndimage import affine_transform

        source, target = self._pictures
        source, shape = source.astype(np.float64), (target.shape[1], target.shape[2])
        if self.scale < 0.75:  # shrinking without smoothing would alias
            source = blurred(source, (1 / self.scale - 1) / 2)
        inverse = self._matrix().T / self.scale**2
        offset = self.disc_a.center - inverse @ self.disc_b.center
        out = np.array(
            [affine_transform(c, inverse, offset, shape, order=1, mode="nearest") for c in source]
        )
        out[:, ~_covered(inverse, offset, source.shape[1:], shape)] = np.nan
        return self._laid_out(out)

    @property
    def difference(self) -> Floats:
        """Picture b minus `aligned`, inside `disc_b`; NaN elsewhere."""
        target = self._pictures[1]
        inside = self.disc_b.mask(target.shape[1:])
        return self._laid_out(np.where(inside, target, np.nan)) - self.aligned

    def _laid_out(self, channels: Floats) -> Floats:
        axis = self.channel_axis
        return channels[0] if axis is None else np.moveaxis(channels, 0, axis)

    def _matrix(self) -> Floats:
        """The linear part of the map, on (row, column)."""
        turn = 2 * self.angle if self.reflected else self.angle
        cos, sin, flip = math.cos(turn), math.sin(turn), -1 if self.reflected else 1
        return self.scale * np.array([[flip * cos, -sin], [flip * sin, cos]])

    def _summary(self) -> dict[str, object]:
        facts: dict[str, object] = {
            "mirror_degrees" if self.reflected else "turn_degrees": math.degrees(self.angle),
            "scale": self.scale,
            "distance": self.distance,
            "order": self.order,
        }
        return facts if self.is_distinct else facts | {"note": "no preferred angle"}


def _covered(inverse: Floats, offset: Floats, source: Shape, target: Shape) -> np.ndarray:
    rows, columns = np.ogrid[: target[0], : target[1]]
    down, across = (
        np.abs(line[0] * rows + line[1] * columns + start - (size - 1) / 2) <= size / 2
        for line, start, size in zip(inverse, offset, source, strict=True)
    )
    return down & across


def match(
    image_a: ArrayLike,
    image_b: ArrayLike,
    *,
    order: int | None = None,
    disc_a: Disc | None = None,
    disc_b: Disc | None = None,
    reflect: bool | None = None,
    channel_axis: int | None = None,
) -> Match:
    """Find the rotation or reflection between two objects, such as a left and a right wing.

    Parameters
    ----------
    image_a, image_b
        One picture each, of any sizes. They may be cropped tightly, and one may have a light
        ground and the other a dark one. No pixel inside the discs may be missing.
    order
        The highest order of the moments. Default: 20, or less for small objects.
    disc_a, disc_b
        Default: around each object. Unless it is given, `disc_b` is moved and resized to fit.
    reflect
        True or False allows only mirrors or only turns. Default: a turn, unless a mirror is
        clearly better.
    channel_axis
        The colour axis of both pictures, if there is one.

    Examples
    --------
    >>> import zwidgets as zw
    >>> letter = zw.samples.letter("F", 96)
    >>> turned, mirrored = match(letter, np.rot90(letter)), match(letter, letter[:, ::-1])
    >>> round(math.degrees(turned.angle)), turned.reflected
    (90, False)
    >>> round(math.degrees(mirrored.angle)), mirrored.reflected
    (90, True)
    """
    reflect = None if reflect is None else check_flag(reflect, "reflect")
    shown_a, shown_b = _shown({"image_a": image_a, "image_b": image_b}, channel_axis)
    a = locate((shown_a, None), disc_a, order, "image_a")
    b = locate((shown_b, None), disc_b, order, "image_b")
    if len(a.channels) != len(b.channels):
        raise ValueError(f"image_a has {len(a.channels)} channels, but image_b {len(b.channels)}")
    pictures = _copies(a.channels, b.channels)

    def matched(views: Pair, refine: bool) -> Match:
        result = _matched(*views, order, reflect, refine, channel_axis, pictures)
        return replace(result, disc_b=disc_b) if disc_b else result

    best = matched((a, b), disc_b is None)
    if disc_a or disc_b:
        return best
    if any(other.found and is_bare_ground(one) for one, other in ((a, b), (b, a))):
        return replace(best, distance=1.0, other_distance=1.0, is_distinct=False)
    if best.distance > SAME_OBJECT:
        rough = [(matched(views, False).distance, views) for views in other_views(a, b)]
        distance, views = min(rough, key=lambda pair: pair[0], default=(1.0, (a, b)))
        if distance < _PROMISING:
            other = matched(views, True)
            best = other if other.distance < min(_FAIR, 0.7 * best.distance) else best
    return best


def _shown(images: dict[str, ArrayLike], channel_axis: int | None) -> list[np.ndarray]:
    """Each as (channels, rows, columns), with the backdrop wherever it is transparent."""
    pictures, are_clear = [], []
    for name, image in images.items():
        channels, axis = arrange_pictures(image, channel_axis, name, single=True)
        pictures.append(channels)
        are_clear.append(has_alpha(image, channels, axis))
    if len(pictures[0]) == len(pictures[1]) and not all(are_clear):
        return pictures  # the last channel is a measurement in one, and so in both
    return [
        flatten_alpha(p) if is_clear else p for p, is_clear in zip(pictures, are_clear, strict=True)
    ]


def _copies(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In one allocation. glibc reuses one large block, but maps two afresh in every call."""
    both = np.concatenate([a, b], axis=None)
    return both[: a.size].reshape(a.shape), both[a.size :].reshape(b.shape)


def _matched(
    a: SymmetryInput,
    b: SymmetryInput,
    order: int | None,
    reflect: bool | None,
    refine: bool,
    channel_axis: int | None,
    pictures: tuple[np.ndarray, np.ndarray],
) -> Match:
    if a.found and b.found:  # give both discs the margin that suits the smaller object
        smaller = min(a.found.radius, b.found.radius)
        ratio = float(with_margin(smaller, WINDOW_EDGE)) / smaller
        a, b = (_with_radius(each, ratio * each.found.radius) for each in (a, b) if each.found)
    order = order or default_order(min(a.disc.radius, b.disc.radius))
    crop_a, crop_b = (
        _complete_crop(a, 0.0),
        _complete_crop(b, MAX_SHIFT + MAX_ZOOM if refine else 0.0),
    )
    hands = align(crop_a, crop_b, order, refine, reflect)
    if hands is None:  # nothing is like a blank, whose moments have no direction
        return Match(
            0.0, bool(reflect), 1.0, 1.0, False, a.disc, b.disc, order, channel_axis, pictures
        )
    turned, mirrored = hands
    radius = min(crop_a.disc.radius, crop_b.disc.radius)
    if reflect is None:  # a symmetric object fits both ways; report the turn then
        limit = 1.5 * mirrored.squared_distance + pixel_share(order, radius) / 10
        reflect = bool(turned.squared_distance > limit)
    best, other = (mirrored, turned) if reflect else (turned, mirrored)
    # Moments with q = 0 add the same distance at every angle, so they are left out here.
    mean = best.not_round / 4
    is_distinct = bool(stands_out(mean, max(mean - best.depth, 0.0), order, radius))
    return Match(
        best.angle if reflect else 2 * best.angle,
        reflect,
        math.sqrt(best.squared_distance),
        math.sqrt(other.squared_distance),
        is_distinct,
        a.disc,
        Disc(crop_b.in_picture(best.disc.center), best.disc.radius * crop_b.factor),
        order,
        channel_axis,
        pictures,
    )


def _complete_crop(given: SymmetryInput, margin: float) -> DiscCrop:
    crop = given.crop(given.disc, margin)
    if crop.hole_weights is not None:
        raise ValueError(
            f"{given.name} has missing pixels in {given.disc}; choose a disc inside the "
            "picture, or fill the holes with zwidgets.fit"
        )
    return crop


def _with_radius(given: SymmetryInput, radius: float) -> SymmetryInput:
    if math.isclose(radius, given.disc.radius):
        return given
    return replace(given, disc=Disc(given.disc.center, radius))
