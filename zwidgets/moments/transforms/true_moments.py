"""Zernike moments of objects' true shapes, whatever the shape of their pixels."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.analysis import analyze_chords
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.moments.pixel_integrals import integrate_lines
from zwidgets.kernels.moments.turning import chords_to_zernike
from zwidgets.moments.transforms.per_object import region_moments
from zwidgets.objects.regions import Regions


def true_moments(regions: Regions, picture: Floats | None, discs: Floats, order: int) -> Floats:
    """`region_moments` by exact areas. On oblong pixels a disc is an ellipse of the grid."""
    if regions.aspect == 1:
        return region_moments(regions, picture, discs, order, "area")
    table, chords = tables(order), []
    for index, (row, column, radius) in enumerate(discs.tolist()):
        top, left, bottom, right = regions.boxes[index].tolist()
        alone = np.zeros((1, bottom - top, right - left))
        for line, first, stop in regions[index : index + 1].runs.tolist():
            pixels = 1 if picture is None else picture[line, first:stop]
            alone[0, line - top, first - left : stop - left] = pixels
        grid = row - top, column - left, radius / regions.aspect, radius
        chords.append(
            analyze_chords(
                as_input(alone), grid, order + 1, True, table.to_integrals, table.gegenbauer
            )
        )
    values = np.concatenate(chords)
    chords_to_zernike(values, order + 1, table.turning)
    return integrate_lines(values, np.zeros((len(values), order + 3, 2)), order)  # an empty rim
