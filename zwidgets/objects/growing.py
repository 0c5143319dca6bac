"""Sure object and sure ground grow until they meet at the steepest edge."""

from dataclasses import dataclass

import numpy as np

from zwidgets.checks import Booleans, Integers
from zwidgets.kernels.objects.colour_distances import Singles
from zwidgets.kernels.objects.flooding import GROUND, OBJECT, UNMARKED, WALL, flood
from zwidgets.kernels.objects.masked_sums import otsu_level
from zwidgets.objects.ground import Contrast, Evidence
from zwidgets.objects.morphology import Parts, narrowed, widened
from zwidgets.objects.overview import Overview, quantile, stride_for
from zwidgets.objects.probes import means_inside

_SURE_GROUND = 0.08  # of the bold level
PALEST = 0.2  # of the bold level
_CONVEX = 0.95  # of the convex hull's area
_RINGING = 8  # blocks: how far JPEG compression disturbs the ground beside a bold edge
# How many times as wide as a bold edge a pale object's may be. One with the colour of shade must
# be sharp.
_CRISP, _SHARP = 2.5, 1.4


@dataclass(frozen=True, eq=False)
class Outlines:
    """The objects of an overview, and the evidence for them."""

    mask: Booleans
    shows_ground: Booleans  # what surely has the colour of the ground
    left_out: Booleans  # what stands out but is no object, such as a frame or a shadow
    level: float  # the distance past which a block is bold
    evidence: Evidence


def bold_level(distance: Singles, noise_limit: float) -> float:
    """The distance past which a pixel is surely no ground: Otsu's threshold, clear of the noise."""
    level = otsu_level(distance, stride_for(distance.shape, 2**13), float(distance.max()))
    return max(level, 1.2 * noise_limit, 1e-5)


def outlined(overview: Overview, contrast: Contrast) -> Outlines:
    """What differs boldly from the ground, or lies behind a crisp edge."""
    distance, level = contrast.distance, bold_level(contrast.distance, contrast.noise_limit)
    is_bold = distance > level
    is_ground = distance <= min(max(2 * contrast.scatter, _SURE_GROUND * level), level / 2)
    # A bold pixel on the outer slope of an edge would flood the shadow beyond it, so none starts.
    is_object = narrowed(is_bold)
    pale, faint = _pale_and_faint(overview, contrast, level, is_bold, is_object, is_ground)
    is_object.ravel()[pale] = is_ground.ravel()[faint] = True
    mask = _without_fringes(is_bold | grown(is_object, is_ground, contrast.slope), is_bold)
    return Outlines(mask, ~mask & (distance < level / 2), np.zeros_like(mask), level, contrast)


def _pale_and_faint(
    overview: Overview,
    contrast: Contrast,
    level: float,
    is_bold: Booleans,
    core: Booleans,
    is_ground: Booleans,
) -> tuple[Integers, Integers]:
    """Of the flat places between ground and bold: those of pale objects, and those of the ground.

    A plateau is an object if most of its height was gained in one step, unlike a soft shadow's.
    """
    marks = is_ground * np.uint8(GROUND) + is_bold * np.uint8(WALL)
    places = np.flatnonzero(marks == UNMARKED)
    passes = flood(marks, places, contrast.slope)
    distance, slope = contrast.distance.take(places), contrast.slope.take(places)
    # The slope that a bold edge would have, if it were as high as this place.
    steep = distance * (quantile(contrast.slope[is_bold ^ core], 0.5) / (2 * level))
    is_sharp = passes > np.maximum(steep / _SHARP, 2 * contrast.roughness)
    is_crisp = is_sharp | (passes > np.maximum(steep / _CRISP, 3 * contrast.roughness))
    is_clear = distance > max(contrast.noise_limit, PALEST * level)
    is_pale = is_crisp & is_clear & (passes > 2 * slope)
    is_pale &= is_bold.any()
    if is_pale.any():
        # Beside a bold edge, ringing and grain in a shadow make single blocks look pale.
        plateau = np.zeros_like(is_bold)
        plateau.ravel()[places] = is_pale & (distance > 2 * PALEST * level)
        is_pale &= (narrowed(plateau) | ~widened(is_bold, _RINGING)).take(places)
    if (is_soft := is_pale & ~is_sharp).any():
        is_pale &= ~(is_soft & contrast.dimmed(overview).take(places))
    return places[is_pale], places[~(is_clear | is_crisp)]


def _without_fringes(mask: Booleans, is_bold: Booleans) -> Booleans:
    """Without the pale bumps that shade and compression add to a bold, convex object.

    A true pale margin or tip leaves the object as convex, and a stalk reaches farther out.
    """
    solid = mask & widened(is_bold)
    whole, cores = Parts(mask), Parts(solid)
    has_fringes = np.count_nonzero(mask) >= 1.01 * np.count_nonzero(solid)
    if not has_fringes or not (cores.forms.convex > _CONVEX).any():
        return mask
    owners = whole.regions.painted()[*cores.regions.runs[cores.regions.starts[:-1], :2].T] - 1
    is_spoilt = cores.forms.convex > np.maximum(whole.forms.convex[owners] + 0.01, _CONVEX)
    is_spoilt &= cores.forms.area > 0.6 * whole.forms.area[owners]
    if not is_spoilt.any():
        return mask
    fringes = Parts(mask & ~solid).regions
    is_bump = means_inside(fringes, ~widened(is_bold, 2 * _RINGING)) == 0
    spoilt = whole.regions.chosen(np.isin(np.arange(len(whole.regions)), owners[is_spoilt]))
    return mask & (~fringes.chosen(is_bump).mask() | ~spoilt.mask())


def grown(is_object: Booleans, is_ground: Booleans, slope: Singles) -> Booleans:
    """The watershed of `slope` between two sets of pixels that do not overlap."""
    marks = is_ground * np.uint8(GROUND) + is_object * np.uint8(OBJECT)
    flood(marks, np.flatnonzero(marks == UNMARKED), slope)
    return np.asarray(marks == OBJECT)
