"""Mirror lines on a lattice of patches, proposed by votes. Lengths are in nodes."""

import math
from collections.abc import Iterator

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.simd_singles import LANES, Singles
from zwidgets.kernels.symmetry import mirror_votes as kernels
from zwidgets.symmetry.photographs.patches import Patches, gaussian_matrix

ANGLE_STEP = math.pi / 24

_NEAR_ROW_STEP = 2  # between the rows of patches that vote
_LENGTH = 0.85  # of the Gaussian window along a line, in radii
_BLUR = 1.4  # across lines, to tolerate a little perspective
_SIZE_POWER = 0.5  # votes are divided by this power of the radius
_LEAST_VOTES = 1e-4
_WEAKEST = 0.15  # proposals need this share of the best score at their angle
_FAR_COST = 0.2  # the share of its votes that a line loses at the end of its reach


def propose(patches: Patches, angles: Floats, radii: Floats, row_step: int) -> Floats:
    """Rows of (score, angle, row, column, radius): the local maxima of the votes.

    The rows of patches that vote are `row_step` apart.
    """
    rows, columns = patches.records.shape[:2]
    found = []
    for maps, lines in _vote_maps(patches, angles, radii, row_step):
        floor = max(_LEAST_VOTES, _WEAKEST * float(maps.max()))
        found.append(kernels.local_maxima(maps, lines, floor))
    counts = [len(peaks) for peaks in found]
    angle, cos, sin = np.repeat([angles, np.cos(angles), np.sin(angles)], counts, axis=1)
    score, ring, bins, across = np.concatenate(found).T
    along = bins * (row_step * kernels.ROWS_PER_BIN)
    down, right = -along * sin - across * cos, along * cos - across * sin
    row, column = (rows - 1) / 2 + down, (columns - 1) / 2 + right
    is_inside = (np.abs(down) < rows / 2 - 2) & (np.abs(right) < columns / 2 - 2)
    return np.column_stack([score, angle, row, column, radii[ring.astype(int)]])[is_inside]


def propose_near(
    patches: Patches, angles: Floats, radius: float, reach: float
) -> tuple[float, float, float]:
    """(score, angle, offset to the left) of the best line within `reach` of the lattice's middle.

    The score is 0 if no line has any votes.
    """
    best = 0.0, 0.0, 0.0
    offsets = np.arange(-round(reach), round(reach) + 1)
    nearness = 1 - _FAR_COST * (offsets / reach) ** 2
    for angle, (maps, lines) in zip(
        angles, _vote_maps(patches, angles, np.array([radius], float), _NEAR_ROW_STEP), strict=True
    ):
        bins = maps.shape[1]
        scores = (
            (maps[0, bins // 2] + maps[0, (bins - 1) // 2])[lines // 2 + offsets] * nearness / 2
        )
        if scores.max() > max(best[0], _LEAST_VOTES):
            best = float(scores.max()), float(angle), float(offsets[scores.argmax()])
    return best


def _vote_maps(
    patches: Patches, angles: Floats, radii: Floats, row_step: int
) -> Iterator[tuple[Singles, int]]:
    """Per angle, the votes (radii, along, across) in a window about each point of each line.

    The last axis is padded, so the number of lines comes with them.
    """
    rows, columns = patches.records.shape[:2]
    bin_length = row_step * kernels.ROWS_PER_BIN
    size = math.ceil(math.hypot(rows, columns)) + kernels.STEP
    along_window = gaussian_matrix(
        size // bin_length + 1, radii[:, None, None] * _LENGTH / bin_length
    )
    along_window *= (row_step / kernels.STEP * radii**-_SIZE_POWER)[:, None, None]
    across_window = gaussian_matrix(2 * kernels.BLUR_REACH + 1, _BLUR)[kernels.BLUR_REACH]
    for angle in angles:
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        bins = math.ceil((columns * cos + rows * sin) / bin_length - 1e-6)
        lines = 2 * math.ceil((columns * sin + rows * cos) / kernels.STEP - 1e-6) - 1
        votes = np.empty((len(radii), bins, (lines // LANES + 2) * LANES), np.float32)
        kernels.vote(*patches, angle, row_step, radii, across_window, lines, votes)
        yield along_window[:, :bins, :bins] @ votes, lines
