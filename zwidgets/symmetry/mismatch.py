"""The difference between a picture's halves, and two kinds of noise that show only there.

Smooth noise and the steps along enlarged edges are lost among the picture's own detail, which
cancels between the halves. Where the rest lies tells noise from asymmetry: smooth noise is equally
strong everywhere, and steps roughen every edge alike.
"""

import math
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.noise import noise_differences, robust_noise
from zwidgets.noise.low_orders import likely_variances, passed_by_degree
from zwidgets.resample import blurred
from zwidgets.symmetry.search import AxisFit

LEAST_RADIUS = 14  # pixels; on fewer, interpolating blurs by more than a cell

_CELLS = 24  # in a radius; each is the picture's mean under a Gaussian of one cell
_ACROSS, _ALONG = np.mgrid[-_CELLS : _CELLS + 1, -_CELLS : _CELLS + 1].astype(float)
_DISTANCES = np.hypot(_ACROSS, _ALONG)
_SPLINE_VARIANCE = 1 / 3  # square pixels
_INSIDE = 0.93  # of a blur's weight, for a cell to be clear of the rim and of holes
_FEWEST_CELLS = 100

_SCALES = 2 ** (np.arange(4) / 2)  # cells; a band lies between such a blur and the next
_INDEPENDENT = 0.22  # values in a band, per square of its scale
_BAND_WEIGHTS = np.array([2, 3, 2, 1]) / 8  # coarse bands have few values, the finest has aliasing
# The most `_unevenness` of noise, by the rise in power from the finest band to the coarsest.
# Smoother noise has fewer independent values, so it varies more.
_RISES, _MOST_UNEVEN = (15, 30), (0.1, 0.2)
_OUTER, _LEAST_AT_RIM = 1.16, 0.35  # the outer two fifths of a disc; their least relative power
_EVIDENCE = 3.0  # standard deviations
_SHADING = 3.8  # the rise to the coarsest band under a filter of a quarter of the radius
_TYPICAL_DEGREE = 7  # of the tested moments
_WIDE_INDEX, _UNMATCHED = 0.25, 0.35  # an asymmetry; the odd fine detail's power over the even's
_STEEP = 3.1  # the rise from the finest band to the next; an irregular texture has less
_WIDTHS = np.geomspace(0.5, 8, 13).repeat(9)  # cells: the filters that are tried
_WHITE_SHARES = np.tile(np.geomspace(1e-4, 1, 9), 13)[:, None]  # of their plateaus, beneath them

_DRAWN = 0.5  # the most of the disc that a drawing's edges cover
_MEDIAN_SQUARE = 0.455  # of a normal variable
_MOST_TILT = 0.012  # the mean square that steps of one cell can give; it grows as their cube
_TILT_GAIN = 1 / (12.8 * math.pi)  # the mean square of `np.gradient` under unit white noise
_STEP_FREEDOM = 20.0  # edges that nearly follow the grid have few, long steps


class _Cells(NamedTuple):
    """A picture on a coarse grid whose middle row is the mirror line."""

    odd: Floats  # the part that the mirror negates
    even: Floats  # the part that it keeps
    slopes: Floats  # (2, rows, columns): those of the picture's mean with its mirror image
    is_known: Booleans
    is_padding: Booleans  # past the picture's frame, where there is no noise
    pitch: float  # pixels


class HiddenNoise(NamedTuple):
    """The result of `hidden_noise`."""

    variances: Floats  # per pixel, at each degree
    freedom: float
    is_smooth: bool


def hidden_noise(fit: AxisFit, picture: Floats, weights: Floats, assumed: float) -> HiddenNoise:
    """The smooth noise in a mixture of the crop's channels, or else that of its steps; perhaps 0.

    `assumed` is the variance that the low moments were given without it.
    """
    cells = _cells(fit, picture, weights)
    bands = _even_bands(cells)
    if bands and _is_filtered(*bands, assumed, _are_unrelated(cells, fit.squared_index)):
        seen = _passed_by_band() + _WHITE_SHARES
        wanted = passed_by_degree(_WIDTHS, fit.order, _CELLS) + _WHITE_SHARES
        typical = min(fit.order, _TYPICAL_DEGREE)
        return HiddenNoise(*likely_variances(*bands, seen, wanted, typical), True)
    return HiddenNoise(np.full(fit.order + 1, _step_variance(cells, picture)), _STEP_FREEDOM, False)


def _cells(fit: AxisFit, picture: Floats, weights: Floats) -> _Cells:
    from scipy.ndimage import map_coordinates

    (row, column), pitch = fit.crop.disc.center, fit.crop.disc.radius / _CELLS
    sine, cosine = pitch * math.sin(fit.angle), pitch * math.cos(fit.angle)
    places = row - _ALONG * sine - _ACROSS * cosine, column + _ALONG * cosine - _ACROSS * sine
    smooth = blurred(picture, math.sqrt(pitch**2 - _SPLINE_VARIANCE))
    values = map_coordinates(smooth, places, mode="nearest", prefilter=False)
    rows, columns = (np.rint(places[i]).clip(0, picture.shape[i] - 1).astype(int) for i in (0, 1))
    is_known = (weights[rows, columns] > 0.05) & (_DISTANCES < _CELLS)
    in_rows, in_columns = (np.asarray(picture.any(axis=axis)) for axis in (1, 0))
    is_padding = ~(in_rows[rows] & in_columns[columns])
    return _Cells(
        (values - values[::-1]) / math.sqrt(2),
        (values + values[::-1]) / math.sqrt(2),
        np.array(np.gradient((values + values[::-1]) / 2)),
        is_known & is_known[::-1],
        is_padding | is_padding[::-1],
        pitch,
    )


def _even_bands(cells: _Cells) -> tuple[Floats, Floats] | None:
    """(The power in each band, its count of independent values), if it is spread as noise is.

    A power is the variance per pixel of the white noise that would give it.
    """
    across, along = cells.slopes
    # Noise moves the line, and the edges then differ as under a shift and a turn.
    finer = np.array([cells.odd, across, _ALONG * across - _ACROSS * along])
    usable = cells.is_known & ~cells.is_padding
    if np.count_nonzero(usable) < _FEWEST_CELLS or not _reaches_rim(finer, usable):
        return None
    fields, inside = np.array([*(finer * usable), usable]), _inside(usable)
    (powers, counts), unevenness = np.zeros((2, len(_SCALES))), 0.0
    for index, scale in enumerate(_SCALES):
        sums = blurred(fields, math.sqrt(2 * scale**2 - 1))
        coarser = sums[:3] / (sums[3] + 1e-9)
        band = (finer - coarser)[:, inside & (scale < _ACROSS)]
        finer, inside = coarser, sums[3] > _INSIDE
        if band.shape[1] < _FEWEST_CELLS:
            return None
        sizes = _unexplained(band)
        unevenness += _BAND_WEIGHTS[index] * _unevenness(sizes)
        if unevenness > _MOST_UNEVEN[-1]:
            return None
        powers[index] = np.mean(sizes**2) * 24 * math.pi * (scale * cells.pitch) ** 2
        counts[index] = _INDEPENDENT * sizes.size / scale**2
    is_even = unevenness <= np.interp(powers[-1] / powers[0], _RISES, _MOST_UNEVEN)
    return (powers, counts) if is_even else None


def _reaches_rim(fields: Floats, usable: Booleans) -> bool:
    """False for a broad blemish, which can fill the middle of the disc as evenly as noise."""
    squares, distances = _unexplained(fields[:, usable]) ** 2, _DISTANCES[usable]
    is_outer = distances >= _OUTER * distances.mean()
    return bool(squares @ is_outer >= _LEAST_AT_RIM * squares.mean() * is_outer.sum())


def _unexplained(rows: Floats) -> Floats:
    """The sizes of what is left of the first row after fitting it with the others."""
    return np.abs(rows[0] - np.linalg.lstsq(rows[1:].T, rows[0])[0] @ rows[1:]) + 1e-100


def _are_unrelated(cells: _Cells, squared_index: float) -> bool:
    """Whether the halves differ widely, and in their fine detail too, which smooth noise spares."""
    if squared_index < _WIDE_INDEX**2:
        return False
    parts = np.array([cells.odd, cells.even])
    odd, even = np.sum((parts - blurred(parts, 1.0))[:, _inside(cells.is_known)] ** 2, axis=1)
    return bool(odd > _UNMATCHED * even)


def _inside(is_known: Booleans) -> Booleans:
    return blurred(1.0 * is_known, 1.0) > _INSIDE


def _is_filtered(powers: Floats, counts: Floats, assumed: float, are_unrelated: bool) -> bool:
    """Whether even bands show filtered noise, and neither shading nor an irregular texture."""
    rises = powers[1:] / powers[:-1]
    if rises[-1] > max(_SHADING, rises[0]):  # a filter's spectrum levels off
        return False
    if are_unrelated and rises[0] < _STEEP:
        return False
    # Only the finer bands have enough values for their evenness to be evidence.
    variances = 2 / counts[:2]
    excess = np.max(np.log(powers[:2] / assumed) / np.sqrt(variances))
    return bool(max(excess, math.log(rises[0]) / math.sqrt(variances.sum())) > _EVIDENCE)


def _unevenness(sizes: Floats) -> float:
    """0 for the sizes of normal values of one variance; more where a few places stand out."""
    return math.log(2 / math.pi * np.mean(sizes**2) / sizes.mean() ** 2)


def _passed_by_band() -> Floats:
    """(filter, band): the share of white noise's power that each of `_WIDTHS` leaves."""
    ratios = 2 * (_WIDTHS[:, None] / _SCALES) ** 2
    return 24 / ((2 + ratios) * (3 + ratios) * (4 + ratios))


def _step_variance(cells: _Cells, picture: Floats) -> float:
    """The variance per pixel of white noise as strong as the steps along a drawing's edges.

    A step tilts an edge against its mirror image, which a bend or a bulge hardly does.
    """
    inside = _inside(cells.is_known) & (_ACROSS > 0)
    across, along = cells.slopes[:, inside]
    edges = across**2 + along**2 + 1e-100
    if edges.size < _FEWEST_CELLS or np.sqrt(edges).mean() ** 2 > _DRAWN * edges.mean():
        return 0.0
    odd_across, odd_along = np.array(np.gradient(cells.odd))[:, inside]
    tilts = ((odd_along * across - odd_across * along) / edges) ** 2
    usual = np.quantile(tilts, 0.5, weights=edges, method="inverted_cdf") / _MEDIAN_SQUARE
    if usual > (most := _MOST_TILT / cells.pitch**3):
        usual = min(usual, most * _enlargement(picture) ** 3)
    return float(usual * edges.mean() * cells.pitch**2 / _TILT_GAIN)


def _enlargement(picture: Floats) -> float:
    """The side that a drawing's pixels have grown to: from its edges' width, or repeated rows."""
    found = noise_differences(picture)
    white = robust_noise(found.values) ** 2 if 2 * found.values.size > found.windows else 0.0
    bends = max(found.bends - white, 0.05 * found.bends, 1e-100)
    width = math.sqrt(2 / 3 * max(found.steps - white, 0) / bends)
    changes = np.sum(np.diff(picture, axis=0) ** 2, axis=1)
    changing = np.flatnonzero(changes >= 0.05 * changes.mean())
    return max(width, float(np.ptp(changing) + 1) / changing.size)
