"""The noise level of a picture, from differences that cancel smooth content."""

from statistics import NormalDist

import numpy as np

from zwidgets.checks import Booleans, Floats

_QUARTILE = NormalDist().inv_cdf(0.75)


def noise_differences(picture: Floats, usable: Booleans | None = None) -> Floats:
    """Second differences along x of second differences along y, scaled to the noise's variance.

    Only 3 x 3 neighbourhoods that are usable and free of NaN count. Constant ones are skipped, or
    a blank background would make the median zero.
    """
    if usable is not None:
        picture = np.where(usable, picture, np.nan)
    across, down = np.diff(picture, axis=1), np.diff(picture, axis=0)
    steps = across[:, 1:] - across[:, :-1]
    differences = (steps[2:] - steps[1:-1]) - (steps[1:-1] - steps[:-2])
    varies = (across[:, 1:] != 0) | (across[:, :-1] != 0)
    varies = varies[2:] | varies[1:-1] | varies[:-2]
    varies |= (down[1:, 1:-1] != 0) | (down[:-1, 1:-1] != 0)
    return differences[varies & ~np.isnan(differences)] / 6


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
