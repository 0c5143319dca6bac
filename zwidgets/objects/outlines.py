"""Sure object and sure ground grow until they meet at the steepest edge."""

from dataclasses import dataclass

import numpy as np

from zwidgets.checks import Booleans
from zwidgets.kernels.contrast import Singles
from zwidgets.kernels.flooding import GROUND, OBJECT, WALL, flood
from zwidgets.objects.forms import narrowed, widened
from zwidgets.objects.ground import Contrast, dimmed_ground
from zwidgets.objects.overview import Overview, quantile, thinned

_SURE_GROUND = 0.08  # of the bold level
_PALEST = 0.2  # of the bold level
_RINGING = 8  # blocks: how far JPEG compression disturbs the ground beside a bold edge
# A pale object's edge is at most this many times as wide as a bold one's:
_CRISP, _CRISP_IF_LIKE_SHADE = 2.5, 1.4


@dataclass(frozen=True, eq=False)
class Outlines:
    """The objects of an overview, and the evidence for them.

    Attributes
    ----------
    mask, shows_ground
        True on the objects, and on what surely has the colour of the ground.
    left_out
        True on what stands out but is no object, such as a frame or a shadow.
    distance, level
        Each block's distance from the ground's colour, and the one past which it is bold.
    slope
        The size of the gradient.
    scatter, roughness
        The usual distance and slope on the ground itself.
    metric
        The linear map under which colours are compared.
    """

    mask: Booleans
    shows_ground: Booleans
    left_out: Booleans
    distance: Singles
    slope: Singles
    level: float
    scatter: float
    roughness: float
    metric: Singles


def bold_level(contrast: Contrast) -> float:
    """The distance past which a pixel is surely no ground: Otsu's threshold, clear of the noise."""
    values = np.append(thinned(contrast.distance), contrast.distance.max())
    counts = np.bincount((values * (127.5 / max(values[-1], 1e-30))).astype(np.intp), minlength=128)
    below, sums = counts.cumsum(), (counts * np.arange(0.5, 128)).cumsum()
    dim, bright = sums / np.maximum(below, 1), (sums[-1] - sums) / np.maximum(below[-1] - below, 1)
    split = (below * (below[-1] - below) * (bright - dim) ** 2).argmax()
    # Between two pure levels every split is as good; the midpoint puts edges where they belong.
    return max((dim[split] + bright[split]) / 2 * values[-1] / 127.5, 5 * contrast.scatter, 1e-5)


def outlined(overview: Overview, contrast: Contrast) -> Outlines:
    """What differs boldly from the ground, or lies behind a crisp edge."""
    distance, slope, level = contrast.distance, contrast.slope, bold_level(contrast)
    is_bold = distance > level
    is_ground = distance <= min(max(2 * contrast.scatter, _SURE_GROUND * level), level / 2)
    marks = is_ground * np.uint8(GROUND) + is_bold * np.uint8(WALL)
    passes = flood(marks, slope, max(float(slope.max()), 1e-30))
    # A plateau is an object if most of its height was gained in one step, unlike a soft shadow's.
    core = narrowed(is_bold)
    steepness = quantile(slope[is_bold & ~core], 0.5) / (
        2 * level
    )  # of a bold edge, for its height
    is_crisp = passes > np.maximum(distance * (steepness / _CRISP), 3 * contrast.roughness)
    is_clear = distance > max(5 * contrast.scatter, _PALEST * level)
    is_pale = is_crisp & is_clear & (passes > 2 * slope) & ~widened(is_bold, 2)
    is_pale &= (distance > 2 * _PALEST * level) | ~widened(is_bold, _RINGING)
    is_soft = is_pale & (passes < distance * (steepness / _CRISP_IF_LIKE_SHADE))
    is_shade = dimmed_ground(is_soft, overview, contrast)
    # A bold pixel on the outer slope of an edge would flood the shadow beyond it, so none starts.
    mask = is_bold | grown(core | is_pale & ~is_shade, is_ground | ~(is_clear | is_crisp | is_bold), slope)
    noise, shows_ground = (contrast.scatter, contrast.roughness), ~mask & (distance < level / 2)
    return Outlines(
        mask, shows_ground, np.zeros_like(mask), distance, slope, level, *noise, contrast.metric
    )


def grown(is_object: Booleans, is_ground: Booleans, slope: Singles) -> Booleans:
    """The watershed of `slope` between two sets of pixels that do not overlap."""
    marks = is_ground * np.uint8(GROUND) + is_object * np.uint8(OBJECT)
    flood(marks, slope, max(float(slope.max()), 1e-30))
    return np.asarray(marks == OBJECT)
