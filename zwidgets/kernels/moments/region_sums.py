"""The chord transform of many small objects in one call, from the arrays of `Regions`."""

import numpy as np

from zwidgets.checks import Floats, Integers
from zwidgets.kernels.jit import kernel
from zwidgets.kernels.moments.analysis import analyze_chords


@kernel
def analyze_regions(
    runs: Integers,
    starts: Integers,
    boxes: Integers,
    picture: Floats,
    discs: Floats,
    order: int,
    edges: bool,
    conversion: Floats,
    gegenbauer: Floats,
    scratch: tuple[Floats, Floats],
) -> Floats:
    """`analyze_chords` of each object alone on its disc (row, column, radius).

    An object's pixels have the values of `picture`, or 1 if that is empty. `scratch` is a buffer
    for the largest box and a read-only view of it, the type that `analyze_chords` is compiled for.
    """
    out = np.empty((len(discs), (order + 1) * (order + 2) // 2))
    for index in range(len(discs)):
        top, left = boxes[index, 0], boxes[index, 1]
        height, width = boxes[index, 2] - top, boxes[index, 3] - left
        canvas = scratch[0][: height * width]
        canvas.fill(0.0)
        for run in range(starts[index], starts[index + 1]):
            row, first, stop = runs[run, 0], runs[run, 1], runs[run, 2]
            offset = (row - top) * width - left
            # Slices need no test for a negative index, so these loops vectorise.
            painted = canvas[offset + first : offset + stop]
            if picture.size:
                pixels = picture[row, first:stop]
                for column in range(len(painted)):
                    painted[column] = pixels[column]
            else:
                painted.fill(1.0)
        alone = scratch[1][: height * width].reshape(1, height, width)
        grid = discs[index, 0] - top, discs[index, 1] - left, discs[index, 2], discs[index, 2]
        values = analyze_chords(alone, alone[:0], grid, order, edges, conversion, gegenbauer)
        for place in range(out.shape[1]):
            out[index, place] = values[0, place]
    return out
