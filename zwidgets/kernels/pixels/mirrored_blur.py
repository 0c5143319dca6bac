"""A separable blur of pictures that are mirrored at their borders."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel


@inlined
def _mirrored(index: int, size: int) -> int:
    index %= 2 * size
    return min(index, 2 * size - 1 - index)


@inlined
def _add_pair(weight: float, first: Floats, second: Floats, out: Floats) -> None:
    for j in range(len(out)):
        out[j] += weight * (first[j] + second[j])


@kernel
def mirrored_blur(pictures: Floats, weights: Floats, out: Floats) -> None:
    """Add the blur of (pictures, rows, columns) to `out`; `weights` run from the middle outwards.

    Each weight serves both sides, so the first is half the middle pixel's share.
    """
    (count, rows, columns), reach = pictures.shape, len(weights) - 1
    line = np.empty(columns + 2 * reach)
    middle = line[reach : reach + columns]
    for index in range(count):
        picture = pictures[index]
        for i in range(rows):
            middle.fill(0.0)
            for k in range(reach + 1):
                above, below = picture[_mirrored(i - k, rows)], picture[_mirrored(i + k, rows)]
                _add_pair(weights[k], above, below, middle)
            for k in range(reach):
                line[reach - 1 - k] = middle[_mirrored(k, columns)]
                line[reach + columns + k] = middle[_mirrored(columns + k, columns)]
            for k in range(reach + 1):
                _add_pair(weights[k], line[reach - k :], line[reach + k :], out[index, i])
