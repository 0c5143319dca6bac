"""The 2-D transform and its transpose, on the discs that a ball cuts from level sections."""

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel, subroutine
from zwidgets.kernels.moments.analysis import analyze_chords
from zwidgets.kernels.moments.chord_tables import Tables
from zwidgets.kernels.moments.pixel_integrals import integrate_lines, rim_spectrum, trace_rim
from zwidgets.kernels.moments.spans import Grid, span
from zwidgets.kernels.moments.synthesis import synthesize_chords
from zwidgets.kernels.moments.turning import chords_to_zernike, zernike_to_chords


@subroutine
def _section(grid: Grid, width: float) -> Grid:
    return grid[0], grid[1], grid[2] * width, grid[3] * width


@subroutine
def _blend(slab: Floats, plane: int, shares: Floats, grid: Grid, out: Floats) -> None:
    """Mix a plane with its two neighbours, in the box about a disc."""
    top, bottom = span(grid[0], grid[2] + 2, slab.shape[1])
    left, right = span(grid[1], grid[3] + 2, slab.shape[2])
    before, after = plane - (shares[0] != 0), plane + (shares[2] != 0)
    a, b, c = shares[0], shares[1], shares[2]
    for row in range(top, bottom + 1):
        lower, middle = slab[before, row, left:], slab[plane, row, left:]
        upper, mixed = slab[after, row, left:], out[0, row, left:]
        for j in range(right + 1 - left):
            mixed[j] = a * lower[j] + b * middle[j] + c * upper[j]


@kernel
def analyze_sections(
    slab: Floats,
    planes: Integers,
    shares: Floats,
    widths: Floats,
    grid: Grid,
    order: int,
    edges: bool,
    table: Tables,
    scratch: tuple[Floats, Floats],
    out: Floats,
) -> None:
    """Write the 2-D moments of each section to `out` (sections, count).

    A section is a plane of `slab` and its neighbours, mixed by `shares` (sections, 3). Its disc is
    `grid` scaled by its width. `edges` chooses the area rule. `scratch` is one array (1, rows,
    columns) and a read-only view of it, so that the 2-D kernels keep their one signature.
    """
    for i in range(len(planes)):
        disc, plane = _section(grid, widths[i]), planes[i]
        picture, share = slab[plane : plane + 1], shares[i, 1]
        if shares[i, 0] != 0 or shares[i, 2] != 0:
            _blend(slab, plane, shares[i], disc, scratch[0])
            picture, share = scratch[1], 1.0
        top, conversion = (order + 1, table.to_integrals) if edges else (order, table.to_legendre)
        values = analyze_chords(picture, slab[:0], disc, top, edges, conversion, table.gegenbauer)
        chords_to_zernike(values, top, table.turning)
        if edges:
            rim = trace_rim(disc, slab.shape[1], slab.shape[2])
            values = integrate_lines(values, rim_spectrum(picture, rim, order + 2), order)
        for k in range(out.shape[1]):
            out[i, k] = share * values[0, k]


@kernel
def paint_sections(
    discs: Floats, widths: Floats, grid: Grid, order: int, table: Tables, out: Floats
) -> None:
    """Evaluate each plane's 2-D series on its disc in `out`. `discs` is overwritten."""
    zernike_to_chords(discs, order, table.turning)
    for i in range(len(out)):
        disc, plane = _section(grid, widths[i]), out[i : i + 1]
        synthesize_chords(
            discs[i : i + 1], disc, order, table.from_legendre, table.gegenbauer, plane
        )
