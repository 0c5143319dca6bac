"""Zernike moments of each object of a label image, on a disc of its own."""

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_grey
from zwidgets.checks import Floats, Shape
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.moments.pixel_integrals import integrate_lines
from zwidgets.kernels.moments.region_sums import analyze_regions
from zwidgets.kernels.moments.turning import chords_to_zernike
from zwidgets.moments.zernike import ZernikeMoments
from zwidgets.objects.regions import Regions, box_areas

_NO_PICTURE = as_input(np.empty((0, 0)))
_UNIT_DISC = Disc((0, 0), 1)


def check_intensity(intensity: ArrayLike, shape: Shape) -> Floats:
    """Return a grey picture of the labels' shape, as kernels take it."""
    picture = check_grey(intensity, "intensity")
    if picture.shape != shape:
        raise ValueError(f"intensity has shape {picture.shape}, but the labels have {shape}")
    return as_input(picture)


def region_moments(
    regions: Regions, picture: Floats | None, discs: Floats, order: int, method: str
) -> Floats:
    """(objects, count), as `chords.analyze` gives for each object with all else set to zero.

    Without a picture the objects have the value 1. For "area", discs must cover whole pixels.
    """
    table, edges = tables(order), method == "area"
    canvas = np.empty(box_areas(regions.boxes).max(initial=0))
    values = analyze_regions(
        regions.runs,
        regions.starts,
        regions.boxes,
        _NO_PICTURE if picture is None else picture,
        as_input(discs),
        order + edges,
        edges,
        table.to_integrals if edges else table.to_legendre,
        table.gegenbauer,
        (canvas, as_input(canvas)),
    )
    chords_to_zernike(values, order + edges, table.turning)
    if not edges:
        return values
    return integrate_lines(values, np.zeros((len(values), order + 3, 2)), order)  # 0 on the rim


def as_moments(values: Floats, order: int) -> ZernikeMoments:
    """Coefficients as a result on a placeholder disc, for its `complex` and `magnitudes`."""
    return ZernikeMoments(values, order, (1, 1), "area", None, _UNIT_DISC)
