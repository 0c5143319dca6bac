"""Other libraries' Zernike features from our kernels, so that a pipeline keeps its values.

All list n = 0..order and, within n, m = n mod 2, ..., n in steps of 2. They sample the functions
at pixel centres, as the originals do, but keep their digits above order 30.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_grey, check_labels
from zwidgets.checks import Floats, check_order
from zwidgets.geometry import Disc, check_disc
from zwidgets.kernels.objects.run_measures import enclosing_circles
from zwidgets.moments.base import refuse_non_finite
from zwidgets.moments.transforms import chords
from zwidgets.moments.transforms.per_object import as_moments, check_intensity, region_moments
from zwidgets.objects.regions import Regions, label_regions
from zwidgets.threads import thread_map

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["cellprofiler_radial_zernike", "cellprofiler_zernike", "mahotas_zernike"]


def mahotas_zernike(
    im: ArrayLike, radius: float, degree: int = 8, cm: tuple[float, float] | None = None
) -> Floats:
    """The numbers of `mahotas.features.zernike_moments`.

    As there, only positive pixels count, and they are scaled to sum to 1. If the disc holds
    none, the result is zeros.

    Parameters
    ----------
    im
        A grey picture.
    radius
        Of the disc, in pixels.
    degree
        The highest order.
    cm
        (row, column) of the disc's centre. Default: the whole picture's centre of mass.

    Returns
    -------
    ndarray
        A magnitude for each (n, m).

    Examples
    --------
    >>> mahotas_zernike(np.ones((9, 9)), 4, degree=2).round(3)
    array([0.318, 0.   , 0.019, 0.   ])
    """
    degree, picture = check_order(degree, "degree"), check_grey(im, "im")
    with np.errstate(invalid="ignore", over="ignore"):
        rows, columns = picture.sum(axis=1), picture.sum(axis=0)
        mass = rows.sum()
        moment = rows @ np.arange(len(rows)), columns @ np.arange(len(columns))
    if cm is None:
        if not np.isfinite([mass, *moment]).all():
            refuse_non_finite(picture)
        if mass == 0 and picture.any():
            raise ValueError("im sums to 0, so it has no centre of mass; pass cm=(row, column)")
        cm = (moment[0] / mass, moment[1] / mass) if mass else (0, 0)
    disc = check_disc(Disc(cm, radius), picture.shape)
    window, inner = disc.crop(picture.shape)
    weights = np.maximum(picture[window], 0)
    _drop_rounded_rim(weights, window, disc)
    values = chords.analyze(weights, inner, degree, "midpoint")
    if not np.isfinite(values).all():
        refuse_non_finite(weights[inner.mask(weights.shape)])
    magnitudes = as_moments(values, degree).magnitudes
    return magnitudes / (math.pi * magnitudes[0]) if magnitudes[0] else magnitudes


def _drop_rounded_rim(weights: Floats, window: tuple[slice, slice], disc: Disc) -> None:
    """Zero the rim pixels whose radius rounds to more than 1, since mahotas leaves them out."""
    (center_row, center_column), radius = disc.center, disc.radius
    y = (np.arange(window[0].start, window[0].stop) - center_row) / radius
    half_chord = radius * np.sqrt(np.maximum(1 - y * y, 0))
    ends = np.rint(center_column + half_chord * [[-1], [1]])
    ends = ends.clip(window[1].start, window[1].stop - 1)
    side, row = np.nonzero(np.sqrt(((ends - center_column) / radius) ** 2 + y**2) > 1)
    weights[row, ends[side, row].astype(np.intp) - window[1].start] = 0


def cellprofiler_zernike(labels: ArrayLike, order: int = 9) -> "pd.DataFrame":
    """CellProfiler's AreaShape_Zernike features, as cp-measure computes them by default.

    Parameters
    ----------
    labels
        A label image with 0 for the background; labels may have gaps. A boolean, 0/255 or 0/65535
        mask is split into its connected objects.
    order
        The highest order.

    Returns
    -------
    DataFrame
        Indexed by label, with columns AreaShape_Zernike_<n>_<m>. An object of one pixel has a
        disc of no area, and its row is NaN, as it is there.

    Examples
    --------
    >>> cellprofiler_zernike(np.pad(np.full((3, 3), 7), 2), order=1).round(3)
           AreaShape_Zernike_0_0  AreaShape_Zernike_1_1
    label...
    7                      1.432                    0.0
    """
    order = check_order(order)
    regions = label_regions(check_labels(labels))
    sums, _ = _object_sums(regions, None, order)
    return _frame(regions, np.abs(sums), ["AreaShape_Zernike"], order)


def cellprofiler_radial_zernike(
    labels: ArrayLike, intensity: ArrayLike, order: int = 9
) -> "pd.DataFrame":
    """CellProfiler's Zernike features of intensity: cp-measure's `get_radial_zernikes`.

    Parameters
    ----------
    labels, order
        As for `cellprofiler_zernike`.
    intensity
        A grey picture of the same shape, finite inside the objects.

    Returns
    -------
    DataFrame
        Indexed by label, with columns RadialDistribution_ZernikeMagnitude_<n>_<m> and
        RadialDistribution_ZernikePhase_<n>_<m>. Phases are in radians and keep CellProfiler's
        convention, in which m = 0 gives plus or minus pi/2. One-pixel objects give NaN.

    Examples
    --------
    >>> cellprofiler_radial_zernike(np.ones((3, 3), int), np.full((3, 3), 5), 0).to_numpy().round(3)
    array([[5.   , 1.571]])
    """
    order, labels = check_order(order), check_labels(labels)
    picture = check_intensity(intensity, labels.shape)
    regions = label_regions(labels)
    sums, radii = _object_sums(regions, picture, order)
    if not np.isfinite(sums[radii > 0]).all():
        refuse_non_finite(picture[labels != 0])
    # CellProfiler's angle starts from the downward direction, and it swaps arctan2's arguments.
    repetitions = as_moments(np.empty(0), order).pairs[1]
    turned = sums.conj() * np.array([1, 1j, -1, -1j])[repetitions % 4]
    magnitudes = np.abs(sums) * (math.pi * radii**2 / regions.areas())[:, None]
    values = np.stack([magnitudes, np.arctan2(turned.real, turned.imag)], axis=-1)
    names = ["RadialDistribution_ZernikeMagnitude", "RadialDistribution_ZernikePhase"]
    return _frame(regions, values.reshape(len(regions), 2 * sums.shape[1]), names, order)


def _object_sums(
    regions: Regions, picture: Floats | None, order: int
) -> tuple[NDArray[np.complex128], Floats]:
    """Each object's sums of R_nm exp(-j m phi) over its circle's area, and the circles' radii."""
    circles = enclosing_circles(regions.runs, regions.starts)
    radii = circles[:, 2].copy()
    circles[radii == 0, 2] = 1
    parts = thread_map(
        lambda part: region_moments(regions[part], picture, circles[part], order, "midpoint"),
        regions.groups(order),
    )
    moments = as_moments(np.concatenate(parts), order)
    with np.errstate(invalid="ignore", over="ignore"):  # callers check for NaN and infinity
        sums = moments.complex / (moments.pairs[0] + 1)
    sums[radii == 0] = np.nan
    return sums, radii


def _frame(regions: Regions, values: Floats, names: list[str], order: int) -> "pd.DataFrame":
    import pandas as pd

    pairs = zip(*as_moments(np.empty(0), order).pairs, strict=True)
    columns = [f"{name}_{n}_{m}" for n, m in pairs for name in names]
    return pd.DataFrame(values, pd.Index(regions.labels, name="label"), columns)
