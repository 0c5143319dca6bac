"""The noise at the finest scale, from differences that cancel smooth content."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.second_differences import second_differences

_QUARTILE = NormalDist().inv_cdf(0.75)


class Differences(NamedTuple):
    """The result of `noise_differences`."""

    values: Floats  # of `difference_map`, in the windows that are free of NaN and not constant
    windows: int  # the number that are free of NaN
    bends: float  # in the same windows, the mean square of second differences along one axis
    steps: float  # and of first differences; white noise gives both its variance


def noise_differences(picture: Floats, weights: Floats | None = None) -> Differences:
    """The differences that tell of noise; those of a blank background would make a median zero.

    With `weights`, the inverses of the pixels' relative variances, they are at a weight of 1.
    """
    differences, varies, sums = _map(picture)
    count = float(np.count_nonzero(varies))
    if weights is not None:
        from scipy.ndimage import correlate

        shares = np.outer([1, 4, 1], [1, 4, 1]) / 36
        variances = correlate(1 / np.maximum(weights, 1e-200), shares)[1:-1, 1:-1]
        differences /= np.sqrt(variances)
        count = variances[varies].sum()
    bends, steps = (each / (count or 1.0) for each in sums)
    if varies.all():
        return Differences(differences.ravel(), varies.size, bends, steps)
    windows = varies.size - int(np.count_nonzero(np.isnan(differences)))
    return Differences(differences[varies], windows, bends, steps)


def difference_map(pictures: Floats) -> Floats:
    """Second differences across and down, scaled so that white noise keeps its variance.

    (channels, rows, columns) gives (channels, rows - 2, columns - 2), one for each 3 x 3 window.
    """
    return np.array([_map(picture)[0] for picture in pictures])


def _map(picture: Floats) -> tuple[Floats, Booleans, tuple[float, float]]:
    shape = [max(size - 2, 0) for size in picture.shape]
    differences, varies = np.empty(shape), np.empty(shape, bool)
    return differences, varies, second_differences(as_input(picture), differences, varies)


def robust_noise(differences: NDArray[Any], overwrite: bool = False) -> float:
    """The standard deviation of values about zero, by their median size; 0 for none."""
    if not differences.size:
        return 0.0
    # np.median partitions at several places at once, which is five times slower.
    sizes, middle = (
        np.abs(differences, out=differences if overwrite else None),
        differences.size // 2,
    )
    sizes.partition(middle)
    lower = sizes[: sizes.size - middle]
    return (float(sizes[middle]) / 2 + float(lower[lower.argmax()]) / 2) / _QUARTILE


def rms_noise(differences: Floats) -> float:
    """The standard deviation by the mean square: efficient, but inflated by texture."""
    largest = np.abs(differences).max(initial=0.0)
    return float(largest * np.sqrt(np.mean((differences / largest) ** 2))) if largest else 0.0
