"""From runs of pixels to connected pieces and back to pixels. See `kernels.regions` for runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers
from zwidgets.kernels.jit import inlined, kernel


@kernel
def connect_runs(runs: Integers, kinds: Integers, diagonal: bool) -> Integers:
    """Number the pieces of runs in reading order from 1. Only runs of one kind are joined."""
    parents, upper = np.arange(len(runs)), 0
    for run in range(len(runs)):
        row, first, stop = runs[run, 0], runs[run, 1] - diagonal, runs[run, 2] + diagonal
        while runs[upper, 0] < row - 1 or (runs[upper, 0] < row and runs[upper, 2] <= first):
            upper += 1
        other = upper
        while runs[other, 0] < row and runs[other, 1] < stop:
            if kinds[other] == kinds[run]:
                a, b = root(parents, other), root(parents, run)
                parents[max(a, b)] = min(a, b)
            other += 1
    count = 0
    for run in range(len(runs)):  # a parent comes first, so it holds its number already
        count += parents[run] == run
        parents[run] = count if parents[run] == run else parents[parents[run]]
    return parents


@inlined
def root(parents: Integers, member: int) -> int:
    """The first member of a union-find set."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def paint_runs(
    runs: Integers, values: Integers, top: int, left: int, stride: int, out: NDArray[Any]
) -> None:
    """Give each run's pixels its value. `out` shows every `stride`-th pixel from (top, left)."""
    for run in range(len(runs)):
        row, rest = divmod(runs[run, 0] - top, stride)
        if not rest:
            first, stop = -((left - runs[run, 1]) // stride), -((left - runs[run, 2]) // stride)
            pixels, value = out[row, first:stop], values[run]
            for column in range(len(pixels)):
                pixels[column] = value
