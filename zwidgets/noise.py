"""The noise level of a picture, from differences that cancel smooth content."""

from collections.abc import Iterable
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats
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
    """The entries of `difference_map` for the windows that are free of NaN and not constant.

    A blank background would otherwise make their median zero.
    """
    return _differences(picture, weights)[0]


def difference_map(pictures: Floats) -> Floats:
    """Second differences across and down, scaled so that white noise keeps its variance.

    (channels, rows, columns) gives (channels, rows - 2, columns - 2), one for each 3 x 3 window.
    """
    return np.array([_map(picture)[0] for picture in pictures])


def _map(picture: Floats) -> tuple[Floats, Booleans]:
    shape = [max(size - 2, 0) for size in picture.shape]
    differences, varies = np.empty(shape), np.empty(shape, bool)
    second_differences(as_input(picture), differences, varies)
    return differences, varies


def _differences(picture: Floats, weights: Floats | None) -> tuple[Floats, int]:
    """(the differences that tell of noise, the number of windows free of NaN)."""
    differences, varies = _map(picture)
    if weights is not None:
        from scipy.ndimage import correlate

        shares = np.outer([1, 4, 1], [1, 4, 1]) / 36
        differences /= np.sqrt(correlate(1 / np.maximum(weights, 1e-200), shares)[1:-1, 1:-1])
    if varies.all():
        return differences.ravel(), varies.size
    return differences[varies], varies.size - int(np.count_nonzero(np.isnan(differences)))


def robust_noise(differences: NDArray[Any]) -> float:
    """The standard deviation of values about zero, by their median size; 0 for none."""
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
