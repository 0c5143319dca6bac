"""One thing in one piece, clear of the border of a plain ground. It needs no segmenter."""

import math

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.kernels.objects.colour_distances import Singles, like_shade
from zwidgets.kernels.objects.masked_sums import peaks
from zwidgets.objects.ground import contrast_with_ground
from zwidgets.objects.growing import PALEST, bold_level
from zwidgets.objects.lighting import Background, fit_background
from zwidgets.objects.morphology import Parts, border_of, narrowed, widened
from zwidgets.objects.overview import Overview
from zwidgets.objects.shadows import LEAST_SHADOW, MOST_SHADOW, without_shadows
from zwidgets.objects.strength import (
    Levels,
    Outline,
    clutter_of,
    hides_the_subject,
    mean_strength,
    stands_out,
    strength_against,
)
from zwidgets.objects.surroundings import may_be_surroundings
from zwidgets.resample import binned

_PLAIN_BORDER = 0.4  # of the picture's range
_NOISE = 4  # standard deviations
_SHADE_DEPTH = 5  # of them: the deepest shade on less light is lost in the noise
_STRAY = 0.02  # of what is found: more than this outside the object is a second, paler thing
_PALE_SHADE = 0.1  # of an object: so much pale shade may be a soft shadow or a grey wing


def lone_outline(overview: Overview) -> Outline | None:
    """None unless it is the only thing in sight, is no sheet or frame, and casts no shadow."""
    border = border_of(overview.colours.T)
    if max(np.maximum.reduce(border) - np.minimum.reduce(border)) > _PLAIN_BORDER:
        return None
    backgrounds = [fit_background(overview)]
    strength = strength_against(backgrounds[0], overview)
    clutter = clutter_of(strength, overview.blur)
    level = bold_level(strength, _NOISE * clutter)
    found = (strength > level) | narrowed(strength > max(PALEST * level, _NOISE * clutter))
    if not backgrounds[0].is_even:
        backgrounds = backgrounds[0].lightings(overview.means, *overview.grid, found)
        strength = strength_against(backgrounds[0], overview)
        clutter = clutter_of(strength, overview.blur)
    part = _only_part(found, strength, Levels(mean_strength(strength, found), clutter))
    if part is None or may_be_surroundings(part):
        return None
    shows_shade = _shows_shade(found, overview, backgrounds[0], clutter)
    if shows_shade and _may_cast_shadow(found & part.mask, overview):
        return None
    return Outline(part.mask, np.zeros(overview.shape, bool), strength, backgrounds)


def _only_part(found: Booleans, strength: Singles, levels: Levels) -> Parts | None:
    """What was `found`, with its fringe, if that is one part and stands clear of all else."""
    if max(levels.fringe, border_of(strength).max()) > levels.core:
        return None
    regions = Parts(strength > levels.fringe).regions
    is_bold = peaks(strength, regions.runs, regions.starts) > levels.bold
    if np.count_nonzero(is_bold) != 1 or hides_the_subject(found, found, strength, levels.clutter):
        return None
    index = int(is_bold.argmax())
    part = Parts.of(regions[index : index + 1])
    rest = ~part.mask
    is_alone = np.count_nonzero(found & rest) <= _STRAY * np.count_nonzero(found)
    return (
        part if is_alone and stands_out(strength, found & (strength > levels.core), rest) else None
    )


def _shows_shade(mask: Booleans, overview: Overview, ground: Background, clutter: float) -> bool:
    """Whether enough of the mask looks like dimmed ground to be a shadow."""
    step, darkest = overview.coarse_step, overview.low + overview.black * overview.span
    brightness = math.hypot(*(level - darkest for level in ground.coefficients[:, 0, 0].tolist()))
    if ground.is_even and brightness < _SHADE_DEPTH * clutter * overview.span:
        return False
    surface, cell = ground.coefficients, mask.size
    if not ground.is_even:
        surface, cell = ground.surface(*(places[::step] for places in overview.grid)), 1
    light = ((surface - darkest) / overview.span).astype(np.float32)
    colours, mask = np.ascontiguousarray(overview.colours[:, ::step, ::step]), mask[::step, ::step]
    shade = like_shade(colours, overview.black, light, cell, 2 * clutter) & mask
    least = LEAST_SHADOW / 4 * np.count_nonzero(mask)
    return bool(np.count_nonzero(shade) > least and np.count_nonzero(narrowed(shade)) > least)


def _may_cast_shadow(mask: Booleans, overview: Overview) -> bool:
    coarse, step = overview.coarse, overview.coarse_step
    if step > 1:
        mask = binned(mask[None].view(np.uint8), None, step)[0] > 0.5
    contrast = contrast_with_ground(coarse, ~widened(mask), is_known=True)
    level, parts = bold_level(contrast.distance, contrast.noise_limit), Parts(mask)
    shade = mask & contrast.dimmed(coarse)
    broad, pale = (
        np.count_nonzero(widened(narrowed(each))) / (np.count_nonzero(mask) or 1)
        for each in (shade, shade & (contrast.distance < level / 2))
    )
    # Where only a part looks like shade, the verdict turns on the segmenter's exact outline.
    if LEAST_SHADOW < broad < MOST_SHADOW or pale > _PALE_SHADE:
        return True
    return without_shadows(parts, coarse, contrast, level) is not parts
