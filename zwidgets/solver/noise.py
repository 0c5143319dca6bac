"""The noise level of a picture, from differences that cancel smooth content."""

from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.neighbours import second_differences

_QUARTILE = NormalDist().inv_cdf(0.75)


class Noise(NamedTuple):
    """The result of `estimate_noise`."""

    level: float  # the standard deviation where the picture is not blank
    mean_variance: float  # over all pixels: what a risk estimate needs, as blank parts have none
    windows: int  # usable 3 x 3 neighbourhoods per channel


def estimate_noise(channels: Iterable[Floats]) -> Noise:
    """A robust estimate, averaged over channels (rows, columns) with NaN for unused pixels."""
    variances, shares, windows = [], [], 0
    for channel in channels:
        differences, windows = _differences(channel)
        variances.append(robust_noise(differences) ** 2)
        shares.append(differences.size / max(windows, 1))
    mean_variance = float(np.mean(np.multiply(variances, shares)))
    return Noise(float(np.sqrt(np.mean(variances))), mean_variance, windows)


def noise_differences(picture: Floats) -> Floats:
    """Second differences along x of second differences along y, scaled to the noise's variance.

    Only 3 x 3 neighbourhoods that are free of NaN count. Constant ones are skipped, or a blank
    background would make the median zero.
    """
    return _differences(picture)[0]


def _differences(picture: Floats) -> tuple[Floats, int]:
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
