"""The symmetry explorer's frames while a hole is being painted."""

from dataclasses import replace
from types import SimpleNamespace

from zwidgets.checks import Floats
from zwidgets.widgets.core.panels import Frame
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers import symmetry_steps as steps


def differs_by_hole(state: State, earlier: State) -> bool:
    """Whether the hole is all that has changed."""
    return (
        state.hole is not earlier.hole
        and (state.picture, state.original_disc) == (earlier.picture, earlier.original_disc)
        and all(state.settings[n] == v for n, v in earlier.settings.items() if n != "hole")
    )


def refilled(earlier: Frame, holed: Floats, state: State, extend: bool) -> Frame:
    """`earlier` with the moments of `holed`, for one fit: the axis and the penalty are held.

    The numbers that the hole changes are left out, until the whole frame is computed.
    """
    view = SimpleNamespace(**vars(earlier.details))
    if view.plain.fit is None:
        view.plain = steps.plain_moments(holed, view.result.disc, view.order, extend)
    else:
        view.plain = SimpleNamespace(**vars(view.plain) | {"image": holed})
    view.moments = steps.symmetrize(view.plain, view.angle, state.folds, state.strength)
    readings = {
        label: reading if label in ("Axis", "Best folds") else replace(reading, value=None)
        for label, reading in earlier.readings.items()
    }
    return Frame(earlier.result, earlier.panels, readings, unfinished=True, details=view)
