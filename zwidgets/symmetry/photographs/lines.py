"""Mirror lines on a lattice of patches: proposed by votes, then polished. Lengths are in nodes."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.symmetry import mirror_votes as kernels
from zwidgets.kernels.symmetry.photo_patches import Singles
from zwidgets.symmetry.photographs.patches import Patches, gaussian_matrix

ANGLE_STEP = math.pi / 24

Line = tuple[float, float, float]  # angle, and the row and column of a point on it

_BIN = kernels.STEP * kernels.ROWS_PER_BIN
_LENGTH = 0.85  # of the Gaussian window along a line, in radii
_BLUR = 1.4  # across lines, to tolerate a little perspective
_SIZE_POWER = 0.5  # votes are divided by this power of the radius
_LEAST_VOTES = 1e-4
_WEAKEST = 0.15  # proposals need this share of the best score at their angle
_FAR_COST = 0.2  # the share of its votes that a line loses at the end of its reach
_POLISH_NODES = 300
_RIVAL_TURN = 0.3  # radians
_RIVAL_COST = 0.9  # below 1, so that something round still ranks by how well it matches
_LEAST_SHARPNESS = 1e-4


def propose(patches: Patches, angles: Floats, radii: Floats) -> Floats:
    """Rows of (score, angle, row, column, radius): the local maxima of the votes."""
    rows, columns = patches.moments.shape[:2]
    found = []
    for maps in _vote_maps(patches, angles, radii):
        peaks = np.empty((maps.size // 2 + 1, 4))
        peaks = peaks[
            : kernels.local_maxima(maps, max(_LEAST_VOTES, _WEAKEST * float(maps.max())), peaks)
        ]
        found.append(peaks - [0, 0, (maps.shape[1] - 1) / 2, (maps.shape[2] - 1) / 2])
    angle = np.repeat(angles, [len(peaks) for peaks in found])
    score, ring, bins, across = np.concatenate(found).T
    down = -bins * _BIN * np.sin(angle) - across * np.cos(angle)
    right = bins * _BIN * np.cos(angle) - across * np.sin(angle)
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
    for angle, maps in zip(
        angles, _vote_maps(patches, angles, np.array([radius], float)), strict=True
    ):
        bins, lines = maps.shape[1:]
        scores = (
            (maps[0, bins // 2] + maps[0, (bins - 1) // 2])[lines // 2 + offsets] * nearness / 2
        )
        if scores.max() > max(best[0], _LEAST_VOTES):
            best = float(scores.max()), float(angle), float(offsets[scores.argmax()])
    return best


def _vote_maps(patches: Patches, angles: Floats, radii: Floats) -> Iterator[Singles]:
    """Per angle, the votes (radii, along, across) in a window about each point of each line."""
    rows, columns = patches.moments.shape[:2]
    size = math.ceil(math.hypot(rows, columns)) + kernels.STEP
    along_window = gaussian_matrix(size // _BIN + 1, radii[:, None, None] * _LENGTH / _BIN)
    along_window *= (radii**-_SIZE_POWER)[:, None, None]
    across_window = gaussian_matrix(9, _BLUR)[4]
    for angle in angles:
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        bins = math.ceil((columns * cos + rows * sin) / _BIN - 1e-6)
        lines = 2 * math.ceil((columns * sin + rows * cos) / kernels.STEP - 1e-6) - 1
        votes = np.zeros((len(radii), bins, lines), np.float32)
        kernels.vote(patches.moments, patches.colours, patches.turns, angle, radii, votes)
        blurred = np.empty_like(votes)
        kernels.accumulate_votes(votes, across_window, blurred)
        yield along_window[:, :bins, :bins] @ blurred


def polish(patches: Patches, line: Line, radius: float, limits: tuple[float, float]) -> Line:
    """Turn a line within the angle `limits`, and move it sideways, to the best match nearby."""
    start, row, column = line
    nodes = _nodes(patches, row, column, radius)

    def place(angle: float, shift: float) -> Line:
        return angle, row - shift * math.cos(start), column - shift * math.sin(start)

    def match(angle: float, shift: float) -> float:
        return _match(patches, nodes, place(angle, shift))

    angle, shift = start, 0.0
    for step in (1, 0.6, 0.3):
        shift = _climb(lambda value: match(angle, value), shift, step * 0.7)  # noqa: B023
        angle = _climb(lambda value: match(value, shift), angle, step * ANGLE_STEP / 3)  # noqa: B023
        angle = min(max(angle, limits[0]), limits[1])
    return place(angle, shift)


def sharpness(patches: Patches, line: Line, radius: float) -> float:
    """How much better a disc matches about a line than about lines turned a little from it.

    Something round, such as the outline of a head, matches about all of them and scores lower.
    """
    angle, row, column = line
    nodes = _nodes(patches, row, column, radius)
    across = (row - nodes[:, 0]) * math.cos(angle) + (column - nodes[:, 1]) * math.sin(angle)
    nodes = nodes[np.abs(across) > kernels.STEP]  # the others would be compared with themselves
    before, here, after = (
        _match(patches, nodes, (angle + turn, row, column))
        for turn in (-_RIVAL_TURN, 0.0, _RIVAL_TURN)
    )
    excess = here - _RIVAL_COST * (before + after) / 2
    return max(excess / (nodes[:, 2].sum() + 1e-9), _LEAST_SHARPNESS)


def _match(patches: Patches, nodes: Floats, line: Line) -> float:
    return kernels.mirror_match(patches.moments, patches.colours, patches.turns, nodes, line)


def _nodes(patches: Patches, row: float, column: float, radius: float) -> Floats:
    """A few hundred (row, column, weight) spread over a disc, fading towards its rim."""
    rows, columns = patches.moments.shape[:2]
    stride = math.ceil(radius * math.sqrt(math.pi / _POLISH_NODES))
    i, j = np.arange(0, rows, stride), np.arange(0, columns, stride)
    weights = 1 - ((i[:, None] - row) ** 2 + (j - column) ** 2) / (1.1 * radius) ** 2
    down, across = np.nonzero(weights > 0)
    return np.column_stack([i[down], j[across], weights[down, across]])


def _climb(height: Callable[[float], float], start: float, step: float) -> float:
    """Move at most `step` towards the top of the parabola through three heights."""
    before, here, after = height(start - step), height(start), height(start + step)
    bend = max(2 * (2 * here - before - after), abs(after - before))
    return start + step * (after - before) / bend if bend > 0 else start
