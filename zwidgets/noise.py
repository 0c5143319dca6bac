"""The noise level of a picture, from differences that cancel smooth content."""

from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.second_differences import second_differences

_QUARTILE = NormalDist().inv_cdf(0.75)


class Noise(NamedTuple):
    """The result of `estimate_noise`."""

    level: float  # the standard deviation where the picture is not blank
    mean_variance: float  # over all pixels: what a risk estimate needs, as blank parts have none
    windows: int  # usable 3 x 3 neighbourhoods per channel


def estimate_noise(channels: Iterable[Floats], weights: Floats | None = None) -> Noise:
    """A robust estimate, averaged over channels (rows, columns) with NaN for unused pixels.

    With `weights`, the inverses of the pixels' relative variances, it is that at a weight of 1.
    """
    variances, shares, windows = [], [], 0
    for channel in channels:
        differences, windows = _differences(channel, weights)
        variances.append(robust_noise(differences) ** 2)
        shares.append(differences.size / max(windows, 1))
    mean_variance = float(np.mean(np.multiply(variances, shares)))
    return Noise(float(np.sqrt(np.mean(variances))), mean_variance, windows)


def noise_differences(picture: Floats, weights: Floats | None = None) -> Floats:
    """Second differences along x of second differences along y, scaled to the noise's variance.

    Only 3 x 3 neighbourhoods that are free of NaN count. Constant ones are skipped, or a blank
    background would make the median zero.
    """
    return _differences(picture, weights)[0]


def difference_map(pictures: Floats) -> Floats:
    """The difference of every neighbourhood, in its place: (..., rows - 2, columns - 2)."""
    return np.diff(np.diff(pictures, 2, axis=-2), 2, axis=-1) / 6


def _weighted_differences(picture: Floats, weights: Floats) -> tuple[Floats, int]:
    from scipy import ndimage

    differences, filled = difference_map(picture), np.nan_to_num(picture)
    is_known = ~np.isnan(differences)
    varies = (ndimage.maximum_filter(filled, 3) > ndimage.minimum_filter(filled, 3))[1:-1, 1:-1]
    shares = np.outer([1, 4, 1], [1, 4, 1]) / 36
    variances = ndimage.correlate(1 / np.maximum(weights, 1e-200), shares)[1:-1, 1:-1]
    return (differences / np.sqrt(variances))[is_known & varies], int(is_known.sum())


def _differences(picture: Floats, weights: Floats | None) -> tuple[Floats, int]:
    if weights is not None:
        return _weighted_differences(picture, weights)
    differences = np.empty(picture.size)
    count, windows = second_differences(as_input(picture), differences)
    return differences[:count], windows


def robust_noise(differences: Floats) -> float:
    """The standard deviation by the median, which edges hardly move; 0 without differences."""
    if not differences.size:
        return 0.0
    # np.median partitions at several places at once, which is five times slower.
    sizes, middle = np.abs(differences), differences.size // 2
    sizes.partition(middle)
    return float(sizes[middle] / 2 + sizes[: sizes.size - middle].max() / 2) / _QUARTILE


def rms_noise(differences: Floats) -> float:
    """The standard deviation by the mean square: efficient, but inflated by texture."""
    largest = np.abs(differences).max(initial=0.0)
    return float(largest * np.sqrt(np.mean((differences / largest) ** 2))) if largest else 0.0
