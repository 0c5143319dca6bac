"""The one object that a picture shows, for the functions that put a disc around it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.objects.colour_distances import Singles
from zwidgets.noise import robust_noise
from zwidgets.objects.growing import Outlines
from zwidgets.objects.lighting import Background, fit_background
from zwidgets.objects.morphology import Parts, border_of, widened
from zwidgets.objects.overview import Overview, overview_of, usual_factor
from zwidgets.objects.segmentation import are_resolved, found_outlines
from zwidgets.resample import block_centers, enlarged

_COARSE = 80 * 80  # blocks
_FRINGE, _CORE = 0.1, 0.4  # of the object's mean contrast
_LEAST_PART = 0.03  # of the heaviest part


@dataclass(frozen=True, eq=False)
class FoundObject:
    """The one object of a picture, which may have several parts.

    Attributes
    ----------
    center, radius
        Its centre of mass as (row, column), and the radius about it that covers its faint fringe.
    direction
        Of its greatest extent, in radians.
    intruders
        True on shadows, frames and what reaches in from the border, in blocks of `factor` pixels.
    """

    center: tuple[float, float]
    radius: float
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


def main_object(channels: NDArray[Any], usable: Booleans | None) -> FoundObject | None:
    """The object in (channels, rows, columns), or None where none stands clear of the border."""
    shape = channels.shape[1], channels.shape[2]
    if min(shape) < 3:
        return None
    factor = usual_factor(shape)
    overview = overview_of(channels, usable, factor)
    found, left_out = _found_and_left_out(overview)
    if not found.any():
        return None
    is_ground = ~(found | left_out)
    rows, columns = (np.arange(size, dtype=np.float64) for size in overview.shape)
    background = fit_background(overview, is_ground)
    backgrounds = background.lightings(overview.means, rows, columns, found)
    strength = _strength(backgrounds[0].contrast(overview.means, rows, columns), overview)
    clutter = _clutter(strength, is_ground, overview.blur)
    parts = _parts_of_one(found, left_out, strength, clutter)
    if parts is None:
        return None
    inside, count, intruders = parts

    down, across = np.nonzero(inside)
    mass = strength[inside].astype(np.float64) + 1e-12
    rows = block_centers(0, inside.shape[0], factor)[down]
    columns = block_centers(0, inside.shape[1], factor)[across]
    center = mass @ rows / mass.sum(), mass @ columns / mass.sum()
    x, y = columns - center[1], center[0] - rows
    radius = math.sqrt(((np.abs(x) + factor / 2) ** 2 + (np.abs(y) + factor / 2) ** 2).max())
    # Scattered things that reach the border or the corners are a field, not parts of one object.
    if count > 1 and ((intruders & found).any() or radius > min(shape) / 2 * 1.05):
        return None
    direction = math.atan2(2 * (x @ y), x @ x - y @ y) / 2 % math.pi
    extent = inside.shape[0] * factor, inside.shape[1] * factor
    backgrounds = [replace(background, shape=extent) for background in backgrounds]
    return FoundObject(
        center, radius, direction, backgrounds, intruders if intruders.any() else None, factor
    )


def _found_and_left_out(overview: Overview) -> tuple[Booleans, Booleans]:
    """The segmenter's objects, and what it leaves out. The exact outline comes from the strength,
    so a coarse look will do unless the objects are small or a shadow or a frame adjoins them."""
    step = math.isqrt(math.prod(overview.shape) // _COARSE)
    outlines = found_outlines(overview_of(overview.means, None, step) if step > 1 else overview)
    if step > 1 and (_leaves_out(outlines) or not are_resolved(outlines.mask)):
        step, outlines = 1, found_outlines(overview)
    found = enlarged(outlines.mask, max(step, 1), overview.shape)
    if not _leaves_out(outlines):
        return found, np.zeros_like(found)
    return found, widened(outlines.left_out, 2) & ~found


def _leaves_out(outlines: Outlines) -> bool:
    return bool(np.count_nonzero(outlines.left_out) > 0.01 * np.count_nonzero(outlines.mask))


def _strength(contrast: Floats, overview: Overview) -> Singles:
    """The size of the contrast, smoothed as the overview is."""
    scaled = np.divide(contrast, overview.span, out=np.empty(contrast.shape, np.float32))
    if overview.blur:
        ndimage.gaussian_filter(scaled, overview.blur, output=scaled, axes=(1, 2), mode="constant")
    return np.abs(scaled[0]) if len(scaled) == 1 else np.sqrt(np.square(scaled).sum(axis=0))


def _clutter(strength: Singles, is_ground: Booleans, blur: float) -> float:
    """The standard deviation of the ground along the border, inside what smoothing has dimmed."""
    inset = min(math.ceil(blur), (min(strength.shape) - 1) // 2)
    inner = tuple(slice(inset, size - inset) for size in strength.shape)
    return robust_noise(border_of(strength[inner])[border_of(is_ground[inner])])


def _parts_of_one(
    found: Booleans, left_out: Booleans, strength: Singles, clutter: float
) -> tuple[Booleans, int, Booleans] | None:
    """(its blocks, its number of parts, the blocks of other things), if there is one object."""
    typical = float(strength[found].mean())
    # The faint fringe of a part belongs to it, and may graze the border.
    is_fringe = strength > min(max(_FRINGE * typical, 3 * clutter), max(typical / 2, 4.5 * clutter))
    core = found & (strength > _CORE * typical)
    regions = Parts(core | is_fringe & ~left_out).regions
    labels, count = regions.painted(), len(regions)
    mass = np.bincount(labels[core], strength[core], count + 1)
    touches = np.bincount(border_of(labels), minlength=count + 1) > 0.2 * sum(labels.shape)
    touches[0] = False
    touches[border_of(labels)[border_of(core)]] = True
    clear = np.where(touches, 0.0, mass)
    chosen = clear > _LEAST_PART * clear.max()
    if not chosen.any() or mass[chosen].sum() < 2 / 3 * mass.sum():
        return None
    inside = chosen.take(labels)
    intruders = touches.take(labels) | left_out if touches.any() else left_out
    # Accept the object only if it is much stronger than the RMS of the rest.
    solid, rest = strength[core & inside], strength[~(inside | intruders)]
    margin = 5 if solid @ solid > 2 * (rest @ rest) and not intruders.any() else 12
    if solid.mean() ** 2 * rest.size < margin**2 * (rest @ rest):
        return None
    return inside, int(chosen.sum()), intruders
