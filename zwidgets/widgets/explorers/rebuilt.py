"""The panels of a reconstruction and of a signed difference, which several explorers show."""

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.moments.base import Moments
from zwidgets.widgets.core.explorer import State, placer
from zwidgets.widgets.core.panels import ImagePanel

# The colour scale of a difference is fixed, so that one sees it fade as the fit improves.
DIFFERENCE_SHARE = 0.25


def rebuilt_panel(title: str, moments: Moments, state: State, outside: Booleans) -> ImagePanel:
    """The reconstruction, blank `outside` its domain."""
    values = moments.reconstruct()
    for plane in np.atleast_3d(values).transpose(2, 0, 1):
        np.copyto(plane, np.nan, where=outside)
    return ImagePanel(title, values, state.picture.limits, place=placer(state, values))


def difference_panel(title: str, first: Floats, second: ImagePanel, state: State) -> ImagePanel:
    """`first` less what `second` shows, averaged over colour channels."""
    values = first - second.values
    if values.ndim == 3:
        values = (values[..., 0] + values[..., 1] + values[..., 2]) / 3
    limit = DIFFERENCE_SHARE * state.picture.span
    return ImagePanel(title, values, (-limit, limit), "signed", place=second.place)
