"""Zernike moments of each object of a label image, on a disc of its own."""

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_grey
from zwidgets.checks import Floats, Shape
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.analysis import analyze_chords
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.moments.pixel_integrals import integrate_lines
from zwidgets.kernels.moments.region_sums import analyze_regions
from zwidgets.kernels.moments.spans import Grid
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
    regions: Regions, picture: Floats | None, discs: Floats, order: int, method: str = "area"
) -> Floats:
    """(objects, count), as `chords.analyze` gives for each object with all else set to zero.

    Without a picture the objects have the value 1. For "area", discs must cover whole pixels.
    On oblong pixels a disc is an ellipse of the grid, with its radius in pixel widths.
    """
    table, edges = tables(order), method == "area"
    conversion = table.to_integrals if edges else table.to_legendre
    options = order + edges, edges, conversion, table.gegenbauer
    if regions.aspect == 1:
        canvas = np.empty(box_areas(regions.boxes).max(initial=0))
        runs, starts, boxes = regions.runs, regions.starts, regions.boxes
        pixels, scratch = _NO_PICTURE if picture is None else picture, (canvas, as_input(canvas))
        values = analyze_regions(runs, starts, boxes, pixels, as_input(discs), *options, scratch)
    else:
        objects = (_alone(regions[i : i + 1], picture, disc) for i, disc in enumerate(discs))
        values = np.concatenate(
            [analyze_chords(alone, alone[:0], grid, *options) for alone, grid in objects]
        )
    chords_to_zernike(values, order + edges, table.turning)
    if not edges:
        return values
    return integrate_lines(values, np.zeros((len(values), order + 3, 2)), order)  # 0 on the rim


def _alone(region: Regions, picture: Floats | None, disc: Floats) -> tuple[Floats, Grid]:
    """One object in its box, as a stack of one picture, and its disc there."""
    (top, left, bottom, right), (row, column, radius) = region.boxes[0].tolist(), disc.tolist()
    alone = np.zeros((1, bottom - top, right - left))
    for line, first, stop in region.runs.tolist():
        pixels = 1 if picture is None else picture[line, first:stop]
        alone[0, line - top, first - left : stop - left] = pixels
    return as_input(alone), (row - top, column - left, radius / region.aspect, radius)


def as_moments(values: Floats, order: int) -> ZernikeMoments:
    """Coefficients as a result on a placeholder disc, for its `complex` and `magnitudes`."""
    return ZernikeMoments(values, order, (1, 1), "area", None, _UNIT_DISC)
