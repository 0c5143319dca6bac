"""From runs of pixels to connected pieces and back to pixels. See `run_measures` for runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers
from zwidgets.kernels.jit import inlined, kernel


@kernel
def runs_at(places: Integers, kept: Integers, width: int, top: int) -> Integers:
    """The `kept` of the runs between flat `places`, in a band of rows that starts at `top`."""
    runs, row = np.empty((len(kept), 3), np.intp), 0
    for run in range(len(kept)):
        begin, stop = places[kept[run]], places[kept[run] + 1]
        while begin >= (row + 1) * width:
            row += 1
        runs[run, 0], runs[run, 1], runs[run, 2] = (
            row + top,
            begin - row * width,
            stop - row * width,
        )
    return runs


@kernel
def gather_runs(
    runs: Integers, numbers: Integers, order: Integers
) -> tuple[Integers, Integers, Integers, Integers, int]:
    """Take runs in an `order` that keeps each object's together, and its rows rising.

    Returns the objects' numbers, runs, starts and boxes, and the sum of the boxes' areas.
    """
    count = min(len(order), 1)
    for run in range(1, len(order)):
        count += numbers[order[run]] != numbers[order[run - 1]]
    labels, starts = np.empty(count, np.intp), np.empty(count + 1, np.intp)
    out, boxes, index = np.empty((len(order), 3), np.intp), np.empty((count, 4), np.intp), -1
    for run in range(len(order)):
        own = order[run]
        row, first, stop = runs[own, 0], runs[own, 1], runs[own, 2]
        out[run, 0], out[run, 1], out[run, 2] = row, first, stop
        if not run or numbers[own] != labels[index]:
            index += 1
            labels[index], starts[index] = numbers[own], run
            boxes[index, 0], boxes[index, 1], boxes[index, 3] = row, first, stop
        boxes[index, 1], boxes[index, 2] = min(boxes[index, 1], first), row + 1
        boxes[index, 3] = max(boxes[index, 3], stop)
    starts[count], covered = len(order), 0
    for index in range(count):
        covered += (boxes[index, 2] - boxes[index, 0]) * (boxes[index, 3] - boxes[index, 1])
    return labels, out, starts, boxes, covered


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
