"""The columns that describe each object's mirror axis and rotational symmetry."""

import numpy as np

from zwidgets.batch.columns import Columns
from zwidgets.checks import Floats
from zwidgets.geometry import with_margin
from zwidgets.objects.regions import Regions
from zwidgets.symmetry.curve import Preference
from zwidgets.symmetry.outlines import ASYMMETRY_ORDER, asymmetry_about, outline_axes

_ALIKE = 0.02  # asymmetries below this are as good as each other


def search(regions: Regions, discs: Floats, order: int | None, prefer: Preference) -> Columns:
    """The columns for what `outline_axes` finds."""
    columns = outline_axes(regions, discs, order, prefer)._asdict()
    points, runner_up = columns.pop("points"), columns.pop("runner_up")
    has_rival = np.isfinite(runner_up)
    return columns | {
        "asymmetry_order": np.full(len(regions), order or ASYMMETRY_ORDER),
        "asymmetry_radius": with_margin(discs[:, 2]),
        "axis_row": points[:, 0],
        "axis_column": points[:, 1],
        "runner_up_degrees": np.degrees(runner_up),
        "runner_up_row": np.where(has_rival, discs[:, 0], np.nan),
        "runner_up_column": np.where(has_rival, discs[:, 1], np.nan),
        "axis_source": np.full(len(regions), "found", object),
        "runner_up_source": np.where(has_rival, "runner-up", "").astype(object),
    }


def on_lines(regions: Regions, discs: Floats, order: int, lines: Floats) -> Columns:
    """The columns for given lines (row, column, angle), at their points nearest the centres."""
    asymmetry, points, radii = asymmetry_about(regions, discs, order, lines)
    place = {"angle": lines[:, 2] % np.pi, "axis_row": points[:, 0], "axis_column": points[:, 1]}
    return place | {"asymmetry": asymmetry, "asymmetry_radius": radii}


def rivalry(axes: Columns) -> Floats:
    """From 0, where there is no other axis, to 1, where the runner-up fits as well."""
    ratio = (axes["asymmetry"] + _ALIKE) / (axes["runner_up_asymmetry"] + _ALIKE)
    return np.fmax(np.minimum(ratio, 1), 0)
