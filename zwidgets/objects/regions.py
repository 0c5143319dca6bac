"""The objects of a label image as runs of pixels, which cost in proportion to their outlines."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.checks import Booleans, Floats, Integers, Shape, check_real, check_shape
from zwidgets.kernels.jit import as_input

WHITES = (255, 65535)

_BAND = 1 << 18  # pixels scanned at once
_GROUP_PIXELS = 1 << 19  # objects are measured in groups whose boxes add up to about this
_MOST_BOX_PIXELS = 10**10
_MOST_MOMENTS = 10**8


@dataclass(frozen=True, eq=False)
class Regions:
    """Objects in rising order of label. `kernels.regions` describes runs, starts and boxes.

    `doubts` holds, for each reason why an outline may be wrong, which objects it applies to.
    """

    shape: Shape
    labels: NDArray[np.int64]
    runs: Integers
    starts: Integers
    boxes: Integers
    doubts: dict[str, Booleans] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, part: slice) -> "Regions":
        first, stop, _ = part.indices(len(self))
        starts = self.starts[first : stop + 1]
        runs = self.runs[starts[0] : starts[-1]]
        starts = as_input(starts - starts[0], np.intp)
        doubts = {reason: flags[part] for reason, flags in self.doubts.items()}
        return Regions(self.shape, self.labels[part], runs, starts, self.boxes[part], doubts)

    def chosen(self, kept: NDArray[np.bool_]) -> "Regions":
        """The objects where `kept` is True."""
        counts = np.diff(self.starts)
        arrays = (
            self.runs[np.repeat(kept, counts)],
            np.r_[0, counts[kept].cumsum()],
            self.boxes[kept],
        )
        runs, starts, boxes = (as_input(array, np.intp) for array in arrays)
        doubts = {reason: flags[kept] for reason, flags in self.doubts.items()}
        return Regions(self.shape, self.labels[kept], runs, starts, boxes, doubts)

    def renumbered(self) -> "Regions":
        return replace(self, labels=np.arange(1, len(self) + 1))

    def painted(self) -> NDArray[np.int32]:
        """A label image, summed up from the steps at the ends of the runs."""
        dtype: Any = np.int32 if self.labels.max(initial=0) < 2**31 else np.int64
        steps = np.zeros(self.shape[0] * self.shape[1] + 1, dtype)
        values, offsets = (
            np.repeat(self.labels, np.diff(self.starts)),
            self.runs[:, 0] * self.shape[1],
        )
        steps[offsets + self.runs[:, 1]] = values
        steps[offsets + self.runs[:, 2]] -= values
        return np.cumsum(steps, out=steps)[:-1].reshape(self.shape)

    def groups(self, order: int) -> list[slice]:
        """Pieces of work for threads. They depend on the objects alone."""
        count = (order + 1) * (order + 2) // 2
        if len(self) * count > _MOST_MOMENTS:
            raise ValueError(
                f"order {order} for {len(self)} objects is past the limit of "
                f"{_MOST_MOMENTS:.0e} moments; lower the order or measure fewer objects at once"
            )
        work = np.cumsum(box_areas(self.boxes) + count) // _GROUP_PIXELS
        cuts = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), len(self)]
        return list(map(slice, cuts[:-1], cuts[1:]))

    def areas(self) -> Integers:
        """Pixels per object."""
        return np.add.reduceat(self.runs[:, 2] - self.runs[:, 1], self.starts[:-1])

    def centroids(self) -> Floats:
        """(objects, 2): row and column."""
        row, first, stop = self.runs.T
        twice = np.array([2 * row, first + stop - 1]) * (stop - first)
        return (np.add.reduceat(twice, self.starts[:-1], axis=1) / (2 * self.areas())).T

    def discs_about(self, centers: Floats) -> Floats:
        """(objects, 3): `centers` and the radii that just cover every corner of every pixel."""
        row, first, stop = self.runs.T
        center_row, center_column = np.repeat(centers, np.diff(self.starts), axis=0).T
        down = np.abs(row - center_row) + 0.5
        across = np.maximum(center_column - first, stop - 1 - center_column) + 0.5
        radii = np.sqrt(np.maximum.reduceat(down * down + across * across, self.starts[:-1]))
        return np.column_stack([centers, radii])

    def touch_border(self) -> NDArray[np.bool_]:
        return ((self.boxes[:, :2] == 0) | (self.boxes[:, 2:] == self.shape)).any(axis=1)


def check_labels(labels: ArrayLike, name: str = "labels") -> NDArray[Any]:
    """Return a 2-D array of labels or a mask. A masked array's hidden pixels are background."""
    array = check_real(np.ma.filled(labels, 0) if np.ma.isMaskedArray(labels) else labels, name)
    if array.ndim != 2:
        raise ValueError(f"{name} must have shape (rows, columns), got {array.shape}; pick a page")
    check_shape(array.shape, name)
    return array


def find_regions(labels: NDArray[Any], mask_values: tuple[int, ...] | None = None) -> Regions:
    """The objects of checked labels, where 0 is the background.

    A mask is split into its 8-connected parts, numbered from 1 in reading order. A mask is boolean
    or has one value besides 0; `mask_values` restricts what that value may be.
    """
    runs, values = _scan(labels)
    if len(values) and values.min() == values.max():
        value = values[0]
        if labels.dtype == bool or mask_values is None or value in mask_values:
            parts = _connect(runs, labels.shape[1])
            values = parts if parts.max() > 1 or value in WHITES else values
    # Sorting 16-bit keys takes linear time.
    keys = values.astype(np.uint16) if values.max(initial=0) < 2**16 else values
    sorting = np.argsort(keys, kind="stable")
    runs, values = runs.take(sorting, axis=0), values[sorting]
    starts = np.flatnonzero(np.diff(values, prepend=0, append=0))
    starts = starts if len(starts) else np.zeros(1, np.intp)
    first, last = starts[:-1], starts[1:] - 1
    left, right = np.minimum.reduceat(runs[:, 1], first), np.maximum.reduceat(runs[:, 2], first)
    boxes = np.column_stack([runs[first, 0], left, runs[last, 0] + 1, right])
    if box_areas(boxes).sum() > _MOST_BOX_PIXELS:
        raise ValueError(
            f"labels has {len(boxes)} objects scattered across the picture, as the grey levels of "
            "a photograph would be; segment it first"
        )
    runs, starts, boxes = (as_input(array, np.intp) for array in (runs, starts, boxes))
    return Regions((labels.shape[0], labels.shape[1]), values[first], runs, starts, boxes)


def box_areas(boxes: Integers) -> Integers:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def _scan(labels: NDArray[Any]) -> tuple[Integers, NDArray[np.int64]]:
    """Runs of one non-zero value in reading order, and their values."""
    width = labels.shape[1]
    step = max(1, _BAND // width)
    runs, found = [], []
    for top in range(0, len(labels), step):
        flat = labels[top : top + step].ravel()
        begins = np.empty(flat.size + 1, bool)
        np.not_equal(flat[1:], flat[:-1], out=begins[1:-1])
        begins[::width] = True
        places = np.flatnonzero(begins)
        values = flat[places[:-1]]
        kept = np.flatnonzero(values)
        begin = places[kept]
        row = begin // width
        runs.append(
            np.column_stack([row + top, begin - row * width, places[kept + 1] - row * width])
        )
        found.append(_whole_numbers(values[kept]))
    return np.concatenate(runs), np.concatenate(found)


def _whole_numbers(values: NDArray[Any]) -> NDArray[np.int64]:
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    if (wrong := (whole != values) | (whole < 0)).any():
        raise ValueError(
            f"labels must be whole numbers, with 0 for the background, got {values[wrong][0]}; "
            "read files with zwidgets.read_labels, or threshold the picture"
        )
    return whole


def _connect(runs: Integers, width: int) -> NDArray[np.int64]:
    """Number the connected parts, working on runs so that no second label image is needed."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    first, stop = (runs[:, 0] * (width + 1) + runs[:, end] for end in (1, 2))
    low = np.searchsorted(stop, first + width + 1)  # the runs in the next row that each touches
    counts = np.searchsorted(first, stop + width + 1, side="right") - low
    offsets = np.concatenate([[0], np.cumsum(counts)])
    neighbours = np.arange(offsets[-1]) + np.repeat(low - offsets[:-1], counts)
    graph = csr_array((np.ones(len(neighbours)), neighbours, offsets), (len(runs),) * 2)
    return connected_components(graph, directed=False)[1].astype(np.int64) + 1
