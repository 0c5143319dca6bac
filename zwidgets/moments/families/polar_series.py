"""The series of a radial family at pixel centres. Pixels that mirror each other share the work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.series_at_pixels import add_terms, paint_harmonics, sum_running_errors
from zwidgets.limits import RIM_TOLERANCE
from zwidgets.moments.transforms import radial_tables
from zwidgets.moments.transforms.radial_tables import RadialBasis
from zwidgets.threads import thread_map

_CHUNK_PIXELS = 2**15
_CHUNK_POINTS = 1000


def synthesize(values: Floats, x: Floats, y: Floats, order: int, basis: RadialBasis) -> Floats:
    """The series of `values` (..., count) on the grid of `x` and `y`, as (..., len(y), len(x))."""
    stack = values.reshape(-1, values.shape[-1])
    pictures = np.zeros((len(stack), len(y), len(x)))
    (x, columns), (y, rows) = _fold(x), _fold(y)
    band = max(1, _CHUNK_PIXELS // max(len(x), 1))

    def paint(index: int) -> None:
        table = _profile_table(stack[index], order, basis)

        def paint_band(start: int) -> None:
            part = slice(start, start + band)
            limit = 1 + RIM_TOLERANCE
            paint_harmonics(table, x, y[part], columns, rows[part], limit, pictures[index])

        thread_map(paint_band, range(0, len(y), band))

    thread_map(paint, range(len(stack)))
    return pictures.reshape(*values.shape[:-1], *pictures.shape[1:])


def mean_squared_errors(
    values: Floats, picture: NDArray[Any], x: Floats, y: Floats, order: int, basis: RadialBasis
) -> Floats:
    """The series of one picture's `values`, cut at each order, against `picture` over the disc."""
    (x, columns), (y, rows) = _fold(x), _fold(y)
    i, j = np.nonzero(x * x <= 1 + RIM_TOLERANCE - (y * y)[:, None])
    box = _box(values / radial_tables.norms(basis, order), order, basis)
    degrees = [np.array(basis.degrees(q, order), dtype=np.intp) for q in range(order + 1)]
    terms = [(q, box[q, p], np.maximum(p, q)) for q, p in enumerate(degrees)]

    def sum_points(start: int) -> tuple[Floats, float]:
        down, across = i[start : start + _CHUNK_POINTS], j[start : start + _CHUNK_POINTS]
        rho = np.minimum(np.hypot(x[across], y[down]), 1)
        unit = (x[across] + 1j * y[down]) / np.where(rho, rho, 1)
        steps, turn = np.zeros((2, 2, order + 1, len(rho))), np.ones_like(unit)
        for q, coefficients, places in terms:
            radial = basis.polynomials(q, len(places), rho)
            add_terms(radial, coefficients, places, np.array([turn.real, turn.imag]), steps[q % 2])
            turn *= unit
        row, column = rows[down].T[:, None], columns[across].T[None]
        present = (row >= 0) & (column >= 0)
        targets = as_input(np.where(present, picture[row, column], 0))
        return sum_running_errors(steps, targets, as_input(present)), present.sum()

    sums, counts = zip(*thread_map(sum_points, range(0, len(i), _CHUNK_POINTS)), strict=True)
    with np.errstate(over="ignore"):
        return np.sum(sums, axis=0) / sum(counts)


def _box(values: Floats, order: int, basis: RadialBasis) -> Floats:
    """`values` as (q, p, cosine or sine)."""
    box = np.zeros((order + 1, order + 1, 2))
    box.ravel()[radial_tables.layout(basis, order).places] = values
    return box


def _profile_table(values: Floats, order: int, basis: RadialBasis) -> Floats:
    """The radial profiles of cos(q phi) and sin(q phi), as `paint_harmonics` takes them."""
    box = _box(values, order, basis)
    at_nodes = np.zeros((order + 2, (order + 2) // 2 * 2, 2))
    for q, table, _ in radial_tables.node_tables(basis, order):
        at_nodes[:, q] = (table.transpose(0, 2, 1) @ box[q]).transpose(1, 0, 2)
    return radial_tables.node_interpolation(order) @ at_nodes.reshape(order + 2, -1)


def _fold(coordinates: Floats) -> tuple[Floats, Integers]:
    """The distinct |coordinates|, and for each the index of +|c| and of -|c|, or -1 if absent."""
    magnitudes, which = np.unique(np.abs(coordinates), return_inverse=True)
    places = np.full((len(magnitudes), 2), -1)
    places[which, (coordinates < 0).astype(int)] = np.arange(len(coordinates))
    return magnitudes, places
