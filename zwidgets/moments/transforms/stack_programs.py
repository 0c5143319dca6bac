"""The chord transform of a centred disc as stored sparse products, for stacks of small pictures.

On a small picture the recurrences of `analysis` are too short to fill the vectors. In a stack,
pictures fill them, and all share the weights. The three stages are those of `analysis` and
`turning`, on the upper left quarter of the disc.
"""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers, Shape
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.moments.pixel_integrals import integrate_lines, trace_rim
from zwidgets.kernels.moments.stack_products import (
    CHANGE,
    COLUMN_SLOTS,
    Layout,
    analyze_stack,
    synthesize_stack,
)
from zwidgets.kernels.moments.strips import TILE, Program
from zwidgets.kernels.moments.turning import chords_to_zernike
from zwidgets.moments.transforms.chunks import tile_groups
from zwidgets.moments.transforms.sparse_products import UNUSED, Products, make_program
from zwidgets.threads import thread_map

_FEWEST_PICTURES = 400  # making a program takes about as long as it saves on so many
_HIGHEST_ORDER, _LONGEST_SIDE = 64, 160  # past these, its weights outgrow the caches

_PARTS = np.arange(4)


class _Slots:
    """Hands out the slots of the kernels' `work`."""

    def __init__(self) -> None:
        self.count = 0

    def take(self, *shape: int) -> Integers:
        slots = self.count + np.arange(np.prod(shape)).reshape(shape)
        self.count += slots.size
        return slots


def suits_stack(shape: tuple[int, ...], disc: Disc, order: int) -> bool:
    """Whether a program applies to pictures (count, rows, columns), and repays its making."""
    count, rows, columns = shape
    return (
        count >= _FEWEST_PICTURES
        and disc.center == ((rows - 1) / 2, (columns - 1) / 2)
        and 1 <= order <= _HIGHEST_ORDER
        and 3 <= columns <= _LONGEST_SIDE >= rows
    )


def analyze_together(stack: NDArray[Any], radius: float, order: int, method: str) -> Floats:
    """Moments (pictures, count) of a stack that `suits_stack`."""
    program = _program(stack.shape[1:], radius, order, method)
    out = np.empty((len(stack), (order + 1) * (order + 2) // 2))
    groups = tile_groups(stack.shape, TILE)
    thread_map(lambda group: analyze_stack(as_input(stack[group]), *program, out[group]), groups)
    return out


def synthesize_together(values: Floats, radius: float, shape: Shape, order: int) -> Floats:
    """The pictures of moments (pictures, count), if they are a stack that `suits_stack`."""
    program, out = _program(shape, radius, order, "samples"), np.empty((len(values), *shape))
    groups = tile_groups(out.shape, TILE)
    thread_map(
        lambda group: synthesize_stack(as_input(values[group]), *program, out[group]), groups
    )
    return out


@lru_cache(maxsize=4)
def _program(shape: Shape, radius: float, order: int, rule: str) -> tuple[Program, Layout]:
    """For the rule "area" or "midpoint"; or with "samples" for the way back."""
    slots, width, is_area = _Slots(), (shape[1] + 1) // 2, rule == "area"
    pixels = slots.take(width + 1, COLUMN_SLOTS)[:width].T  # columns are read in pairs
    top = order + is_area
    y, along = (
        _line_weights(shape, radius, top) if is_area else _row_weights(shape, radius, top, rule)
    )
    series = slots.take(len(y), 2, top + 1)  # by chord, parity in y, and k
    # The jumps at mirror-image lines run in opposite directions, which swaps the parity in y.
    parts = pixels[CHANGE + (_PARTS ^ 2)] if is_area else pixels[_PARTS]
    row_stages = [
        Products(series[..., p::2], along[:, None, p::2], parts[None, p::2]) for p in (0, 1)
    ]
    # By degree + 1: its chord coefficients, and for the area rule two terms of the rim's spectrum.
    degrees = slots.take(top + 2, top + 1 + 2 * is_area)
    last_stages = _across_chords(y, top, series, degrees[1:])
    if is_area:
        copying, summing = _along_rim(shape, radius, len(y), pixels, degrees[:, -2:], slots)
        row_stages.append(copying)
        last_stages.append(summing)
    moments = slots.take((order + 1) * (order + 2) // 2)
    last_stages.append(_to_zernike(order, is_area, degrees, moments))
    if rule == "samples":
        row_stages = [stage.transposed() for stage in row_stages]
        last_stages = [stage.transposed() for stage in reversed(last_stages)]
    stages = [(None, stage) for stage in row_stages] + [(len(y), stage) for stage in last_stages]
    program = make_program(stages, len(y) + 1, slots.count)
    return program, Layout(_first_columns(program, width), int(moments[0]), slots.count + 1)


def _half_chords(y: Floats) -> Floats:
    return np.sqrt(np.maximum((1 - y) * (1 + y), 0))


def _positions(offsets: NDArray[Any], radius: float, y: Floats) -> Floats:
    """(chords, offsets): x / s for offsets in pixels, limited to the left half of each chord."""
    s = _half_chords(y)[:, None]
    return np.clip(offsets / (radius * np.where(s > 0, s, np.inf)), -1, 0)


def _row_weights(shape: Shape, radius: float, order: int, rule: str) -> tuple[Floats, Floats]:
    """y of each row, and (rows, k, columns): the weight of each pixel in the sum against P_k."""
    up, right = (np.arange((size + 1) // 2) - (size - 1) / 2 for size in shape)
    y, disc = -up / radius, Disc((-up[0], -right[0]), radius)
    shares = disc.mask((len(up), len(right))).astype(float)
    if rule == "midpoint":  # a middle row or column is its own mirror image, so it is read twice
        shares /= np.outer(1 + (up == 0), 1 + (right == 0)) * radius**2
    return y, (legvander(_positions(right, radius, y), order) * shares[..., None]).swapaxes(1, 2)


def _line_weights(shape: Shape, radius: float, order: int) -> tuple[Floats, Floats]:
    """The same for the lines between rows, with the integral of P_k over each pixel's edge."""
    y = (shape[0] / 2 - np.arange(shape[0] // 2 + 1)) / radius
    corners = np.arange((shape[1] + 1) // 2 + 1) - shape[1] / 2
    steps = np.diff(legvander(_positions(corners, radius, y), order + 1), axis=1).swapaxes(1, 2)
    steps[:, 2:] -= steps[:, :-2].copy()
    lengths = _half_chords(y) / (1 + (y == 0))
    return y, steps[:, 1:] * lengths[:, None, None] / (2 * np.arange(order + 1)[:, None] + 1)


def _across_chords(y: Floats, order: int, series: Integers, degrees: Integers) -> list[Products]:
    """From the Legendre sums of each chord to the coefficients of W_jk."""
    factors, scales = tables(order).gegenbauer[:, : order + 1, : order + 1, None]
    k, j = np.ogrid[: order + 1, : order + 1]
    profiles = np.zeros((order + 1, order + 2, len(y)))
    profiles[:, 0] = _half_chords(y) ** k
    for i in range(order):
        profiles[:, i + 1] = factors[:, i] * y * profiles[:, i] - profiles[:, i - 1]
    weights = profiles[:, :-1] * scales
    targets = np.where(j + k <= order, degrees[np.minimum(j + k, order), j], UNUSED)
    return [Products(targets[:, p::2], weights[:, p::2], series[:, p].T) for p in (0, 1)]


def _along_rim(
    shape: Shape, radius: float, steps: int, pixels: Integers, spectrum: Integers, slots: _Slots
) -> tuple[Products, Products]:
    """Products that put the rim's pixels aside at each row, and those that give its `spectrum`."""
    rim = trace_rim(((shape[0] - 1) / 2, (shape[1] - 1) / 2, radius, radius), *shape)
    cosines, sines, arcs, _, places = rim[:, (rim[0] < 0) & (rim[3] < 0) & (rim[4] >= 0)]
    rows, columns = np.divmod(places.astype(int), shape[1])
    kept = slots.take(len(rows), 4)
    targets = np.where(np.arange(steps)[:, None, None] == rows[:, None], kept, UNUSED)
    copying = Products(targets, np.eye(4), pixels[:4, columns].T)

    q = np.arange(len(spectrum) + len(spectrum) % 2).reshape(-1, 2).T[..., None]
    middles = q * (np.arctan2(sines, cosines) - arcs / 2)
    weights = np.array([np.cos(middles), np.sin(middles)]) * arcs * np.sinc(q * arcs / (2 * np.pi))
    targets = np.r_[spectrum, [[UNUSED, UNUSED]]].T[:, q[..., 0]]
    return copying, Products(targets, weights, kept.T[[[0, 1], [3, 2]]])


def _to_zernike(order: int, is_area: bool, degrees: Integers, moments: Integers) -> Products:
    """The last stage, read off from what the kernels for one picture make of unit vectors.

    Moments of degree n depend on the same degree, or for the area rule on n - 1 and n + 1. So
    degrees that lie four apart share a probe.
    """
    top, width = order + is_area, degrees.shape[1]
    probes = np.eye(4 * width).reshape(-1, 4, width)[:, np.arange(len(degrees)) % 4]
    values = np.ascontiguousarray(probes[:, 1:][:, *np.tril_indices(top + 1)])
    chords_to_zernike(values, top, tables(order).turning)
    if is_area:
        values = integrate_lines(values, np.ascontiguousarray(probes[..., -2:]), order)
    n, i = np.ogrid[: order + 1, : order + 1]
    needed = np.c_[n, n + 2] if is_area else n + 1
    index = n * (n + 1) // 2 + np.minimum(i, n)
    weights = values.T.reshape(-1, 4, width)[index[..., None], needed[:, None] % 4]
    sources = degrees[needed].reshape(order + 1, -1)
    return Products(
        np.where(i <= n, moments[index], UNUSED), weights.reshape(*index.shape, -1), sources
    )


def _first_columns(program: Program, width: int) -> Integers:
    """For `Layout`. A change is right only if the row before was read at its column too."""
    ends = program.strips[program.steps]
    slots = [program.sources[a:b].min(initial=width * COLUMN_SLOTS) for a, b in pairwise(ends)]
    return np.minimum(slots[:-1], slots[1:]).astype(np.intp) // COLUMN_SLOTS
