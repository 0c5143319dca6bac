"""The one object that a picture shows, for the functions that put a disc around it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats
from zwidgets.objects.forms import border_of, components, widened
from zwidgets.objects.lighting import Background, fit_background
from zwidgets.objects.outlines import Outlines
from zwidgets.objects.overview import overview_of, usual_factor
from zwidgets.objects.segmentation import found_outlines
from zwidgets.resample import block_centers

_FRINGE = 0.2  # of the bold level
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
        True on shadows, frames and things that reach in from the border; in blocks of `factor` pixels.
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
    outlines = found_outlines(overview)
    parts = _parts_of_one(outlines)
    if parts is None:
        return None
    inside, count, intruders = parts

    rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
    box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    grid = [np.arange(part.start, part.stop, dtype=np.float64) for part in box]
    pixels, is_ground = overview.means[:, box[0], box[1]], ~widened(inside | intruders)
    background = fit_background(overview, is_ground if is_ground.any() else ~inside)
    backgrounds = background.lightings(pixels, *grid, (inside & outlines.mask)[box])
    down, across = np.nonzero(inside[box])
    contrast = backgrounds[0].contrast(pixels, *grid)[:, down, across] / overview.span
    mass = np.sqrt(np.einsum("ij,ij->j", contrast, contrast)) + 1e-12
    rows = block_centers(factor * box[0].start, len(grid[0]), factor)[down]
    columns = block_centers(factor * box[1].start, len(grid[1]), factor)[across]
    center = mass @ rows / mass.sum(), mass @ columns / mass.sum()
    x, y = columns - center[1], center[0] - rows
    radius = math.sqrt(((np.abs(x) + factor / 2) ** 2 + (np.abs(y) + factor / 2) ** 2).max())
    # Scattered things that reach the border or the corners are a field, not parts of one object.
    if count > 1 and ((intruders & outlines.mask).any() or radius > min(shape) / 2 * 1.05):
        return None
    direction = math.atan2(2 * (x @ y), x @ x - y @ y) / 2 % math.pi
    extent = inside.shape[0] * factor, inside.shape[1] * factor
    backgrounds = [replace(background, shape=extent) for background in backgrounds]
    return FoundObject(
        center, radius, direction, backgrounds, intruders if intruders.any() else None, factor
    )


def _parts_of_one(outlines: Outlines) -> tuple[Booleans, int, Booleans] | None:
    """(its blocks, its number of parts, the blocks of other things), if there is one object."""
    core, strength = outlines.mask, outlines.distance / np.float32(outlines.level)
    left_out = widened(outlines.left_out, 2) & ~core
    # The faint fringe of a part belongs to it, and may graze the border.
    is_fringe = strength > max(_FRINGE, 3 * outlines.scatter / outlines.level)
    labels, count = components(core | is_fringe & ~left_out)
    mass = np.bincount(labels[core], strength[core], count + 1)
    touches = np.bincount(border_of(labels), minlength=count + 1) > 0.2 * sum(labels.shape)
    touches[0] = False
    touches[border_of(labels)[border_of(core)]] = True
    clear = np.where(touches, 0.0, mass)
    chosen = clear > _LEAST_PART * clear.max()
    if not chosen.any() or mass[chosen].sum() < 2 / 3 * mass.sum():
        return None
    inside, intruders = chosen[labels], touches[labels] | left_out
    # Accept the object only if it is much stronger than the RMS of the rest.
    solid, rest = strength[core & inside], strength[~(inside | intruders)]
    margin = 5 if solid @ solid > 2 * (rest @ rest) else 12
    if solid.mean() ** 2 * rest.size < margin**2 * (rest @ rest):
        return None
    return inside, int(chosen.sum()), intruders
