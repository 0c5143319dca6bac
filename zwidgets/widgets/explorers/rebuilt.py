"""The panels of a reconstruction and of a signed difference, which several explorers show."""

import numpy as np

from zwidgets.arrays import to_grey
from zwidgets.checks import Booleans, Floats
from zwidgets.moments.base import Moments
from zwidgets.widgets.core.panels import ImagePanel
from zwidgets.widgets.core.picture_panel import pixel_namer
from zwidgets.widgets.core.state import State

# The colour scale of a difference is fixed, so that one sees it fade as the fit improves.
DIFFERENCE_SHARE = 0.25


def rebuilt_panel(title: str, moments: Moments, state: State, outside: Booleans) -> ImagePanel:
    """The reconstruction, blank `outside` its domain."""
    values = blank_outside(moments.reconstruct(), outside)
    return ImagePanel(title, values, state.picture.limits, place=pixel_namer(state, values))


def blank_outside(values: Floats, outside: Booleans) -> Floats:
    """Write NaN into `values`, plane by plane as a reconstruction is stored, and return it."""
    for plane in np.atleast_3d(values).transpose(2, 0, 1):
        np.copyto(plane, np.nan, where=outside)
    return values


def difference_panel(title: str, first: Floats, second: ImagePanel, state: State) -> ImagePanel:
    """`first` minus what `second` shows, in grey."""
    values = grey(first - second.values)
    limit = DIFFERENCE_SHARE * state.picture.span
    return ImagePanel(title, values, (-limit, limit), "signed", place=second.place)


def grey(values: Floats) -> Floats:
    return to_grey(np.atleast_3d(values).transpose(2, 0, 1))
