"""Choosing between mirror axes that fit about equally well.

A square has four, and a leaf is nearly as symmetric across its midrib as along it. Left to the
lowest asymmetry, pixels and blemishes would decide, and length and width would change as the object
turns. The axis across which the object is narrowest wins instead, unless its sides are dented, as
between the wings of a butterfly.
"""

import numpy as np

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_measures import extents, side_profiles, widths
from zwidgets.objects.regions import Regions

# A narrower axis may be more asymmetric by an allowance times the logarithm of the ratio of widths.
_ALLOWANCE = 0.22  # enough for a leaf that is bent or lopsided
# Where a notch or a head marks the wider axis: the allowance, and the one that must not change it.
_IF_DENTED, _DOUBT_IF_DENTED = 0.01, 0.1
_MOST_LOG_RATIO = 0.8  # without this cap, the axis along slender wings would beat the body
_LEVELLING = 0.95  # asymmetries below the pixel error are raised this far towards it
_DOUBT = 1.6  # a choice is unsure if an allowance this many times larger or smaller changes it
_SAME_WIDTH = 0.15  # as a logarithm
_MIDDLE, _BINS = 0.6, 31  # the part of the length in which dents count, and its bins
_DENT = 0.04  # of the width, beyond one pixel


def break_ties(
    regions: Regions, angles: Floats, asymmetries: Floats, from_pixels: Floats
) -> tuple[Integers, Booleans]:
    """Which of each object's candidates (objects, count) is its axis, and whether that is unsure.

    The first candidate fits best, and NaN marks none. `from_pixels` is the asymmetry that the grid
    may give a symmetric object.
    """
    fits = asymmetries + _LEVELLING * np.maximum(from_pixels[:, None] - asymmetries, 0)
    competes = fits <= fits[:, :1] + _DOUBT * _MOST_LOG_RATIO * _ALLOWANCE
    competes[:, 0] = competes[:, 1:].any(axis=1)
    spans = widths(
        regions.runs, regions.starts, as_input(np.where(competes, angles, np.nan)), regions.aspect
    )
    spans = np.log(spans + 1)
    narrowness = np.minimum(np.fmax.reduce(spans, axis=1)[:, None] - spans, _MOST_LOG_RATIO)

    def winner(allowed: Floats | float) -> Integers:
        return np.where(competes, fits - allowed * narrowness, np.inf).argmin(axis=1)

    objects, lenient = np.arange(len(regions)), winner(_DOUBT * _ALLOWANCE)
    gain = narrowness[objects, lenient] - narrowness[objects, winner(_IF_DENTED / _DOUBT)]
    is_dented = gain > _SAME_WIDTH  # no other object needs the test
    if is_dented.any():
        contested = np.flatnonzero(is_dented)
        is_dented[contested] = _is_dented(
            regions.chosen(is_dented), angles[objects, lenient][contested]
        )
    allowance = np.where(is_dented, _IF_DENTED, _ALLOWANCE)[:, None]
    lenient = np.where(is_dented, winner(_DOUBT_IF_DENTED), lenient)
    gain = narrowness[objects, lenient] - narrowness[objects, winner(allowance / _DOUBT)]
    return winner(allowance), gain > _SAME_WIDTH


def _is_dented(regions: Regions, angles: Floats) -> Booleans:
    """Whether the middle of a side along an axis dips below a line between two of its points."""
    lines = as_input(np.column_stack([regions.centroids(), angles]))
    along, across = extents(regions.runs, regions.starts, lines, regions.aspect).swapaxes(0, 1)
    spans = along.mean(axis=1, keepdims=True) + (np.diff(along) + 1) * _MIDDLE * [-0.5, 0.5]
    sides = side_profiles(
        regions.runs, regions.starts, lines, as_input(spans), _BINS, regions.aspect
    )
    sides[np.isinf(sides)] = np.nan  # between the pieces of an object
    dips = [
        (sides[..., : -2 * gap] + sides[..., 2 * gap :]) / 2 - sides[..., gap:-gap]
        for gap in range(1, _BINS // 2)
    ]
    deepest = np.fmax.reduce(np.concatenate(dips, axis=2), axis=(1, 2))
    return deepest > _DENT * np.diff(across)[:, 0] + max(regions.aspect, 1)
