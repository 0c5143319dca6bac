"""Telling objects from a light, dark or unevenly lit background."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from skimage.filters import threshold_otsu

from zwidgets.checks import Booleans, Floats, check_mask, check_picture, check_real, check_shape
from zwidgets.geometry.background import Background, fit_background
from zwidgets.geometry.binning import LARGEST, binned, block_centers, check_moderate
from zwidgets.geometry.disc import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.windows import all_below

_SEARCH_PIXELS = 2**19  # a larger picture is binned before its one object is looked for
_NEIGHBOURS = np.ones((3, 3), dtype=bool)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A picture split into objects and background.

    Attributes
    ----------
    foreground
        (rows, columns): True on every object, light or dark, and False on missing pixels.
    contrast
        Shaped as the picture: its values less the background, evened for the lighting.
    strength
        (rows, columns): the size of the contrast, smoothed as far as the noise demands, in units
        of the threshold that `foreground` exceeds. Missing pixels take their nearest neighbour's.
    clutter
        The standard deviation of the smoothed background, in the same units.
    backgrounds
        The one that was used, then the same with other plausible lightings.
    """

    foreground: Booleans
    contrast: Floats
    strength: Floats
    clutter: float
    backgrounds: list[Background]


@dataclass(frozen=True, eq=False)
class FoundObject:
    """The one object of a picture, which may have several parts.

    Attributes
    ----------
    direction
        Of its greatest extent, in radians.
    intruders
        True on other things, which reach in from the border; in blocks of `factor` pixels.
    """

    disc: Disc
    direction: float
    backgrounds: list[Background]
    intruders: Booleans | None
    factor: int

    def relit(self) -> list["FoundObject"]:
        """The same object under each other plausible lighting."""
        return [replace(self, backgrounds=[other]) for other in self.backgrounds[1:]]

    def contrast(self, channels: Floats, rows: Floats, columns: Floats) -> Floats:
        """`channels`, which lie on the given grid, with the object alone on a background of 0."""
        contrast = self.backgrounds[0].contrast(channels, rows, columns)
        if self.intruders is not None:
            down, across = (
                np.minimum(positions // self.factor, size - 1).astype(int)
                for positions, size in zip((rows, columns), self.intruders.shape, strict=True)
            )
            contrast[:, self.intruders[down[:, None], across]] = 0.0
        return contrast


def segment(picture: Floats) -> Segmentation:
    """Find every object in (rows, columns) or (channels, rows, columns). NaN means missing.

    The background is whatever smooth surface most of the border shows.
    """
    channels = picture.reshape(-1, *picture.shape[-2:])
    missing = None if all_below(as_input(channels).ravel(), LARGEST) else _missing_pixels(channels)
    if missing is not None:
        nearest = ndimage.distance_transform_edt(
            missing, return_distances=False, return_indices=True
        )
        channels = channels[:, nearest[0], nearest[1]]
    rows, columns = (np.arange(size, dtype=np.float64) for size in channels.shape[1:])
    background = fit_background(channels)
    contrast = background.contrast(channels, rows, columns)
    strength, clutter = _strength(contrast)
    backgrounds = background.lightings(channels, rows, columns, strength > 1)
    if backgrounds[0].response.any():
        del contrast, strength  # each is as large as the picture
        contrast = backgrounds[0].contrast(channels, rows, columns)
        strength, clutter = _strength(contrast)
    foreground = strength > 1
    if missing is not None:
        foreground[missing], contrast[:, missing] = False, np.nan
    return Segmentation(foreground, contrast.reshape(picture.shape), strength, clutter, backgrounds)


def _missing_pixels(channels: Floats) -> Booleans:
    check_moderate(channels, "image")
    missing = np.asarray(np.isnan(channels).any(axis=0))
    if missing.all():
        raise ValueError("image has no usable pixel: each one is NaN or masked out")
    return missing


def _strength(contrast: Floats) -> tuple[Floats, float]:
    """The smoothed size of the contrast and the background's clutter, over the threshold."""
    peak = max(contrast.max(), -contrast.min())
    if peak == 0:
        return np.zeros(contrast.shape[1:]), 0.0
    scaled = np.divide(contrast, peak, out=np.empty(contrast.shape, np.float32), casting="unsafe")
    # White noise falls by 2 sqrt(pi) times the width of a Gaussian; aim at 4% of the contrast.
    noise = _robust_size(np.diff(_border(scaled))) / math.sqrt(2) if scaled[0].size > 1 else 0.0
    width = min(noise / max(1 - 3 * noise, 0.05) / 0.04 / (2 * math.sqrt(math.pi)), 3.0)
    if width > 0.4:
        ndimage.gaussian_filter(
            scaled, max(width, 0.7), output=scaled, axes=(1, 2), mode="constant"
        )
    size = np.abs(scaled, out=scaled)[0] if len(scaled) == 1 else np.sqrt(np.mean(scaled**2, 0))
    stride = max(1, math.isqrt(size.size // 2**14))
    sample = np.append(size[::stride, ::stride], size.max())
    counts, edges = np.histogram(sample, 128, (0.0, float(sample[-1])))
    counts[0] += 1  # Otsu's method needs two levels
    split = edges[threshold_otsu(hist=counts) + 1]
    # Between two pure levels every split is as good; the midpoint puts edges where they belong.
    below, above = sample[sample < split], sample[sample >= split]
    split = (below.sum() / max(below.size, 1) + above.mean()) / 2
    inset = min(math.ceil(width), (min(size.shape) - 1) // 2) if width > 0.4 else 0
    clutter = _robust_size(_border(size[inset : len(size) - inset, inset : size.shape[1] - inset]))
    threshold = max(float(split), 4.5 * clutter)
    return np.divide(size, threshold, out=size), clutter / threshold


def _border(pixels: NDArray[Any]) -> NDArray[Any]:
    sides = pixels[..., 0, :], pixels[..., :, -1], pixels[..., -1, ::-1], pixels[..., ::-1, 0]
    return np.concatenate(sides, axis=-1)


def _robust_size(values: NDArray[Any]) -> float:
    """The standard deviation of values that scatter about zero."""
    return 1.4826 * float(np.median(np.abs(values)))


def find_object(channels: NDArray[Any], usable: Booleans | None) -> FoundObject | None:
    """The object in (channels, rows, columns), or None where none stands clear of the border."""
    shape = channels.shape[1], channels.shape[2]
    if min(shape) < 3:
        return None
    factor = min(math.ceil(math.sqrt(shape[0] * shape[1] / _SEARCH_PIXELS)), -(-min(shape) // 64))
    parts = segment(binned(channels, usable, factor))
    pieces = _object_pieces(parts)
    if pieces is None:
        return None
    inside, count, intruders = pieces
    down, across = np.nonzero(inside)
    mass = parts.strength[inside].astype(np.float64)
    rows = block_centers(0, inside.shape[0], factor)[down]
    columns = block_centers(0, inside.shape[1], factor)[across]
    center = mass @ rows / mass.sum(), mass @ columns / mass.sum()
    x, y = columns - center[1], center[0] - rows
    corners = (np.abs(x) + factor / 2) ** 2 + (np.abs(y) + factor / 2) ** 2
    direction = math.atan2(2 * (x @ y), x @ x - y @ y) / 2 % math.pi
    extent = inside.shape[0] * factor, inside.shape[1] * factor
    disc = Disc(center, math.sqrt(corners.max()))
    # Scattered things that reach the border or the corners are a field, not parts of one object.
    if count > 1 and (intruders is not None or disc.radius > min(shape) / 2 * 1.05):
        return None
    backgrounds = [replace(background, shape=extent) for background in parts.backgrounds]
    return FoundObject(disc, direction, backgrounds, intruders, factor)


def _object_pieces(parts: Segmentation) -> tuple[Booleans, int, Booleans | None] | None:
    """The object's pixels, its number of pieces and the intruders' pixels, if it is one object."""
    strength = parts.strength
    # The faint fringe of a piece belongs to it, and may graze the border.
    labels, count = ndimage.label(strength > min(max(0.2, 3 * parts.clutter), 1), _NEIGHBOURS)
    core = strength > 1
    mass = np.bincount(labels[core], strength[core], count + 1)
    touches = np.bincount(_border(labels), minlength=count + 1) > 0.2 * sum(labels.shape)
    touches[0] = False
    touches[_border(labels)[_border(core)]] = True
    clear = np.where(touches, 0.0, mass)
    chosen = clear > 0.03 * clear.max()
    if not chosen.any() or mass[chosen].sum() < 2 / 3 * mass.sum():
        return None
    # The brightest patch of a photograph stands out too, but not from a plain background.
    rest = strength[~(chosen | touches)[labels]]
    inside = chosen[labels]
    solid = strength[core & inside]
    margin = 5 if solid @ solid > 2 * (rest @ rest) else 12
    if solid.mean() ** 2 * rest.size < margin**2 * (rest @ rest):
        return None
    return inside, int(chosen.sum()), touches[labels] if touches.any() else None


def disc_around(image: ArrayLike, mask: ArrayLike | None = None) -> Disc:
    """What `Disc.around` returns."""
    picture = check_real(image, "image")
    if picture.ndim != 2:
        check_picture(picture)  # raises, with the usual advice
    shape = check_shape(picture.shape, "image")
    found = find_object(picture[None], None if mask is None else check_mask(mask, shape))
    return Disc.inscribed(shape) if found is None else found.disc
