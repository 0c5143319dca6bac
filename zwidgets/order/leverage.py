"""Degrees of freedom at every order: the trace of reconstruction after analysis.

A pixel's leverage is its weight in its own reconstruction. The leverages sum to the degrees of
freedom, and cross-validation weights them by a local variance.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.kernels.moments.chord_tables import tables
from zwidgets.kernels.order.leverage_sums import sum_leverages
from zwidgets.kernels.pixels.second_differences import Fold, add_local_variances
from zwidgets.kernels.simd import LANES
from zwidgets.limits import RIM_TOLERANCE
from zwidgets.moments.base import Moments
from zwidgets.moments.legendre import center_samples, pixel_weights
from zwidgets.moments.transforms.chords import grid_of
from zwidgets.moments.transforms.chunks import row_bands
from zwidgets.moments.transforms.quadrature import gauss_rule
from zwidgets.order.basis_options import BasisOptions
from zwidgets.threads import thread_map


def legendre_dof(options: BasisOptions) -> Floats:
    """The sum of the leverages at each order."""
    down, across = (axis_traces(size, options.order, options.method)[0] for size in options.shape)
    if options.summation == "square":
        return down.cumsum() * across.cumsum()
    return np.convolve(down, across)[: options.order + 1].cumsum()


def legendre_leverages(pictures: list[Floats], moments: Moments, integrated: bool) -> Floats:
    """What each moment adds to the sum of leverage times variance.

    If `integrated`, a leverage is the mean over the pixel instead of the value at its centre.
    """
    rows, columns = moments.shape
    down, across = (_products(size, moments.order, moments.method) for size in (rows, columns))
    # Both tables are even functions, so the variances can be folded into one quarter first.
    folds = (_fold(slice(0, size), (size - 1) / 2)[0] for size in (rows, columns))
    quarter = _folded_variances(pictures, *folds)
    sums = (down[int(integrated)].T @ quarter @ across[int(integrated)]).T
    return sums[moments.indices]


@lru_cache(maxsize=2)  # the two sides of one picture; a long side's table is large
def _products(size: int, order: int, method: str) -> Floats:
    """(2, pixel, k): a pixel's weight times psi_k at its centre, and times its mean of psi_k.

    The pixels are those from the middle on.
    """
    weights = pixel_weights(size, order, method)[size // 2 :]
    return weights * np.array([center_samples(size, order)[size // 2 :], weights * (size / 2)])


@lru_cache(maxsize=16)
def axis_traces(size: int, order: int, method: str) -> Floats:
    """(2, k): the sums over all pixels of the weight times psi_k, and times its mean of psi_k."""
    products = _products(size, order, method)
    return 2 * products.sum(axis=1) - size % 2 * products[:, 0]


class FoldedDisc(NamedTuple):
    """The pixels about a disc, with those that mirror each other in its centre added up."""

    weights: Floats  # (rows, 2, columns): how many were added, and the sum of their variances
    disc: Disc

    @staticmethod
    def of(pictures: list[Floats], disc: Disc) -> "FoldedDisc":
        crop, inner = disc.crop((pictures[0].shape[0], pictures[0].shape[1]))
        down, row_counts, row = _fold(crop[0], inner.center[0])
        across, column_counts, column = _fold(crop[1], inner.center[1])
        weights = np.empty((len(row_counts), 2, len(column_counts)))
        weights[:, 0] = row_counts[:, None] * column_counts
        weights[:, 1] = _folded_variances(pictures, down, across)
        return FoldedDisc(weights, Disc((row, column), disc.radius))


def zernike_leverages(folded: FoldedDisc, order: int, method: str) -> Floats:
    """(2, order + 1): at each order, the sum of the leverages, and of leverage times variance."""
    weights, disc = folded
    rows, _, columns = weights.shape
    area = method == "area"
    nodes, starts = _gauss_nodes(disc, rows, columns, order) if area else _row_centers(disc, rows)
    factors, scales, degrees = _chord_tables(order)

    def sum_band(band: slice) -> Floats:
        span = band.start, band.stop
        box = sum_leverages(weights, grid_of(disc), span, nodes, starts, area, factors) * scales
        return np.array([np.bincount(degrees, part.ravel())[: order + 1] for part in box])

    bands = row_bands(rows, columns, order, work_per_pixel=8)
    return np.sum(thread_map(sum_band, bands), axis=0).cumsum(axis=1)


@lru_cache(maxsize=4)
def _chord_tables(order: int) -> tuple[Floats, Floats, Integers]:
    """By [j, k], padded to whole vectors: W_jk's recurrence factor, squared scale and degree."""
    width = (order // LANES + 1) * LANES
    factors, scales = tables(order).gegenbauer[:, :width, : order + 1].transpose(0, 2, 1)
    degrees = np.add.outer(np.arange(order + 1), np.arange(width))
    return factors.copy(), np.where(degrees <= order, scales, 0) ** 2, degrees.ravel()


def _fold(window: slice, center: float) -> tuple[Fold, Floats, float]:
    """How to add the window's lines that mirror each other in `center`, counted from its start.

    Also returns how many lines each sum then has, and the centre among the sums.
    """
    size = window.stop - window.start
    if 2 * center % 1 or not 0 <= center <= size - 1:
        return Fold(window.start, window.start, window.stop, 0), np.ones(size), center
    before = int(center + 0.5)
    fold = Fold(window.start, window.start + before, window.stop, int(center % 1 == 0))
    counts = np.zeros(_length(fold))
    counts[: size - before] += 1
    counts[fold.skip : fold.skip + before] += 1
    return fold, counts, -(center % 1)


def _length(fold: Fold) -> int:
    return max(fold.stop - fold.middle, fold.middle - fold.start + fold.skip)


def _folded_variances(pictures: list[Floats], down: Fold, across: Fold) -> Floats:
    """The local variances, summed over the channels."""
    folded = np.zeros((_length(down), _length(across)))
    for picture in pictures:
        add_local_variances(picture, down, across, folded)
    return folded


def _row_centers(disc: Disc, rows: int) -> tuple[Floats, Integers]:
    y = (disc.center[0] - np.arange(rows)) / disc.radius
    inside = y * y <= 1 + RIM_TOLERANCE
    y = y[inside]
    nodes = np.stack([y, np.sqrt(np.maximum(1 - y * y, 0)), np.full_like(y, disc.radius**-2)], 1)
    return nodes, np.r_[0, np.cumsum(inside)]


@lru_cache(maxsize=4)
def _gauss_nodes(disc: Disc, rows: int, columns: int, order: int) -> tuple[Floats, Integers]:
    """Nodes in arcsin(y), with a cut at each row edge and wherever a column edge meets the rim."""
    (row, column), radius = disc.center, disc.radius
    row_edges = np.arcsin(np.clip((np.arange(rows + 1) - 0.5 - row) / radius, -1, 1))
    meetings = np.arccos(np.minimum(np.abs(np.arange(columns + 1) - 0.5 - column) / radius, 1))
    cuts = np.unique(np.clip(np.r_[row_edges, meetings, -meetings], row_edges[0], row_edges[-1]))
    low, width = cuts[:-1], np.diff(cuts)
    owner = row_edges.searchsorted(low, side="right") - 1
    # An interval needs nodes in proportion to order x width, and more where the rim cuts a pixel.
    # These factors keep the relative error near 1e-5.
    beside_rim = np.sqrt(width * np.abs(np.sin(2 * low + width)))
    counts = 2 + (order * (width / 2 + beside_rim / 10)).astype(int)
    counts[((owner - row) ** 2 > radius**2 * (1 + RIM_TOLERANCE)) | (width < 1e-12)] = 0
    piece = np.repeat(np.arange(len(counts)), counts)
    rank = np.arange(len(piece)) - (np.cumsum(counts) - counts)[piece]
    rules = _gauss_rules(1 << int(counts.max()).bit_length())
    places, shares = rules[:, counts[piece], rank] * width[piece]
    angles = low[piece] + places
    s = np.cos(angles)
    nodes = np.stack([-np.sin(angles), s, shares * s * s], axis=1)
    return nodes, owner[piece].searchsorted(np.arange(rows + 1))


@cache
def _gauss_rules(size: int) -> Floats:
    """(2, count, rank): the nodes and weights on [0, 1] of every rule of fewer than `size`."""
    rules = np.zeros((2, size, size))
    for count in range(1, size):
        rules[:, count, :count] = gauss_rule(count)
    return rules
