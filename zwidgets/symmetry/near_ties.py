"""Between two lines that fit an object about equally, the one that a table would give it."""

import math
from dataclasses import replace

import numpy as np

from zwidgets.kernels.symmetry.mirror_curve import find_minima
from zwidgets.objects.regions import Regions, label_regions
from zwidgets.symmetry.cropping import DiscCrop, SymmetryInput
from zwidgets.symmetry.precision import Precision
from zwidgets.symmetry.search import AxisFit, best_fit
from zwidgets.symmetry.ties import break_ties

_NEARLY = 1.6  # the ratio of indices within which two lines are tied
_EXACT, _POOR = 0.02, 0.15  # outside these indices the lowest decides
_SOLID = 0.3  # of the greatest contrast


def settle_tie(given: SymmetryInput, crop: DiscCrop, fit: AxisFit, shift: bool) -> AxisFit:
    """`fit`, or its runner-up if `break_ties` prefers that, as for the midrib of a bent leaf."""
    if fit.series is None or not _EXACT**2 < fit.squared_index < _POOR**2:
        return fit
    angles, squares = find_minima(fit.series[None], np.array([math.nan]))[0, :2].T
    if not squares[1] < _NEARLY**2 * squares[0]:
        return fit
    asymmetry = Precision(fit).asymmetry  # noise raises both indices, and makes them look alike
    rival = math.sqrt(asymmetry**2 + squares[1] - squares[0])
    if asymmetry < max(_EXACT, rival / _NEARLY):
        return fit
    outline = outline_of(fit.crop)
    if not break_ties(outline, angles[None], np.array([[asymmetry, rival]]), np.zeros(1))[0][0]:
        return fit
    return replace(best_fit(given, crop, float(angles[1]), shift), preferred=math.nan)


def outline_of(crop: DiscCrop) -> Regions:
    """The solid part of the object in a crop whose background is 0."""
    contrast = np.abs(crop.pixels).max(axis=0)
    return label_regions(2 * (contrast > _SOLID * contrast.max()))
